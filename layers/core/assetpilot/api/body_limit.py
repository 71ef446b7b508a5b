"""Lets a route read its body only if the caller may use it, and only within the route's limits.

The framework reads a body before it runs a route's dependencies, so these checks are made at the first read.
"""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from assetpilot.api.admission import Endpoint, admit_body
from assetpilot.api.json_values import ValueCounter
from assetpilot.domain.bodies import FORM, BodyLimits
from assetpilot.domain.errors import AssetPilotError, Unavailable

# In base64 this still fits the 6 MB of a Lambda's request.
MAX_UPLOAD_BYTES = 4_000_000
PLACE_WAIT_SECONDS = 30
SILENCE_SECONDS, SLOWEST_BYTES_A_SECOND = 30, 50_000


def takes_body(limits: BodyLimits) -> Callable[[Endpoint], Endpoint]:
    """An unmarked route takes a small form."""

    def mark(endpoint: Endpoint) -> Endpoint:
        vars(endpoint)["body_limits"] = limits
        return endpoint

    return mark


class RefusedBody(HTTPException):
    """FastAPI turns any other exception that it meets while reading a body into a 400."""

    def __init__(self, error: AssetPilotError) -> None:
        super().__init__(400, error.message)
        self.error = error


class _Places:
    """Only the event loop touches it. A request that waits has not been read, and so takes no memory."""

    def __init__(self) -> None:
        self._held: Counter[str] = Counter()
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def one(self, limits: BodyLimits, caller_id: str) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(PLACE_WAIT_SECONDS):
                while self._held.total() >= limits.places or self._held[caller_id] >= limits.places_per_caller:
                    await self._freed.wait()
        except TimeoutError:
            raise Unavailable("The server is busy with other large requests. Try again shortly.") from None
        self._held[caller_id] += 1
        try:
            yield
        finally:
            self._held -= Counter([caller_id])
            self._freed.set()
            self._freed = asyncio.Event()


class BodyLimit:
    def __init__(self, app: ASGIApp, file_bytes: int | None = None) -> None:
        """`file_bytes` is the most that a deployment lets through to a bulky route."""
        self._app = app
        self._file_bytes = file_bytes
        self._places: defaultdict[BodyLimits, _Places] = defaultdict(_Places)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] in ("GET", "HEAD"):
            await self._app(scope, receive, send)
            return
        async with AsyncExitStack() as until_answered:
            body = self._read(scope, receive, until_answered)
            until_answered.push_async_callback(body.aclose)

            async def bounded() -> Message:
                try:
                    return await anext(body, None) or await receive()
                except AssetPilotError as error:
                    raise RefusedBody(error) from None

            await self._app(scope, bounded, send)

    async def _read(
        self, scope: Scope, receive: Receive, until_answered: AsyncExitStack
    ) -> AsyncGenerator[Message, None]:
        admit_body(scope)
        limits: BodyLimits = getattr(scope.get("endpoint"), "body_limits", FORM)
        caller = scope["state"]["caller"]
        most = min(limits.max_bytes, self._file_bytes) if limits.is_bulky and self._file_bytes else limits.max_bytes
        values = ValueCounter(limits.max_values) if limits.max_values else None
        has_place = False

        async def make_room(size: int) -> None:
            nonlocal has_place
            if size > most:
                raise AssetPilotError("too_large", f"This body holds at most {most:,} bytes.")
            if size >= limits.large_from_bytes and not has_place:
                await until_answered.enter_async_context(self._places[limits].one(limits, caller.id))
                has_place = True

        declared = Headers(scope=scope).get("content-length", "")
        await make_room(int(declared) if declared.isdecimal() else 0)
        received, more, patience = 0, True, float(SILENCE_SECONDS)
        while more:
            began = time.monotonic()
            message = await _received_within(receive, patience)
            piece, more = message.get("body", b""), message.get("more_body", False)
            # Waiting uses the patience up and each piece earns some back, so a trickle ends as a stall does.
            earned = len(piece) / SLOWEST_BYTES_A_SECOND - (time.monotonic() - began)
            patience = min(patience + earned, SILENCE_SECONDS)
            received += len(piece)
            await make_room(received)
            if values:
                values.add(piece)
            yield message


async def _received_within(receive: Receive, seconds: float) -> Message:
    try:
        async with asyncio.timeout(seconds):
            return await receive()
    except TimeoutError:
        message = f"The body stalled, or came at less than {SLOWEST_BYTES_A_SECOND:,} bytes a second."
        raise AssetPilotError("request_timeout", message) from None
