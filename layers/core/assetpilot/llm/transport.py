"""What providers need of an HTTP response, whichever SDK made it."""

import socket
from contextlib import suppress

import httpx2


def retry_after(response: httpx2.Response) -> float:
    seconds = response.headers.get("retry-after", "")
    return float(seconds) if seconds.replace(".", "", 1).isdecimal() else 0


def hang_up(response: httpx2.Response) -> None:
    """Closing a socket does not wake a thread that is reading from it; shutting it down does."""
    if not response.is_closed and (stream := response.extensions.get("network_stream")):
        with suppress(OSError):
            stream.get_extra_info("socket").shutdown(socket.SHUT_RDWR)
