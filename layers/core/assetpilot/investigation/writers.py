"""Where a result goes once it is stored."""

from collections.abc import Callable
from uuid import uuid4

from assetpilot.investigation.protocol import PhaseResult, canonical

__all__ = ["redis_writer", "store_only"]

ResultWriter = Callable[[PhaseResult, str], None]
"""Called once for each result, with the request's `result_stream`."""

TIMEOUT_SECONDS = 5


def store_only(result: PhaseResult, stream: str) -> None:
    """The harness reads results from `GET /invocations/{id}`."""


def redis_writer(url: str) -> ResultWriter:
    def append(result: PhaseResult, stream: str) -> None:
        from redis import Redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        payload = result.model_dump(mode="json")
        event = {
            "kind": "phase_result",
            "format_version": 2,
            "id": str(uuid4()),
            "time": payload["finished_at"],
            "payload": payload,
        }
        # The client would otherwise send a command again after a lost reply.
        once = Retry(NoBackoff(), 0)
        with Redis.from_url(
            url, retry=once, socket_timeout=TIMEOUT_SECONDS, socket_connect_timeout=TIMEOUT_SECONDS
        ) as redis:
            redis.xadd(stream, {"json": canonical(event)})

    return append
