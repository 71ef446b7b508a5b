"""What providers need of an HTTP response, whichever SDK made it."""

import socket
from contextlib import suppress

import httpx2

from assetpilot.domain.retry_after import seconds_asked
from assetpilot.llm.protocol import ModelError

SPEND_LIMIT = "The account has reached its spend limit with the model provider, so trying again will not help."


def silent(seconds: float) -> ModelError:
    message = f"The model did not answer in time. AGENT_TIMEOUT_SECONDS allows {seconds:g} s of silence."
    return ModelError("model_unavailable", message, transient=True)


def should_retry(response: httpx2.Response | None, otherwise: bool) -> bool:
    """A provider that says so knows better than the status does."""
    said = response.headers.get("x-should-retry", "") if response else ""
    return {"true": True, "false": False}.get(said, otherwise)


def retry_after(response: httpx2.Response | None) -> float:
    return (seconds_asked(response.headers) or 0) if response else 0


def hang_up(response: httpx2.Response) -> None:
    """Closing a socket does not wake a thread that is reading from it; shutting it down does."""
    if not response.is_closed and (stream := response.extensions.get("network_stream")):
        with suppress(OSError):
            stream.get_extra_info("socket").shutdown(socket.SHUT_RDWR)
