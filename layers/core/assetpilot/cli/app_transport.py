"""Hands an HTTP client's requests to an ASGI application in this process, and passes each answer on as it comes.

The client's own ASGI transport is asynchronous, and like Starlette's test client it waits for the whole answer.
"""

import asyncio
import queue
import threading
from collections.abc import Iterator
from concurrent.futures import Future

import httpx2
from starlette.types import ASGIApp, Message, Scope

UNREAD_PIECES = 4
WIND_DOWN_SECONDS = 2


class AppTransport(httpx2.BaseTransport):
    """A request's extension `state` becomes the application's `request.state`."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        exchange = _Exchange(self._app, request)
        try:
            start = exchange.begin()
        except BaseException:
            exchange.leave()
            raise
        return httpx2.Response(start["status"], headers=start["headers"], stream=exchange)


class _Exchange(httpx2.SyncByteStream):
    """One request, with a thread and an event loop of its own, so that Ctrl-C interrupts only the reader."""

    def __init__(self, app: ASGIApp, request: httpx2.Request) -> None:
        self._app, self._scope = app, _scope_of(request)
        self._unsent: list[Message] = [{"type": "http.request", "body": request.read()}]
        # None comes last, once the application has returned.
        self._answer: queue.Queue[Message | Exception | None] = queue.Queue(UNREAD_PIECES)
        self._left: Future[None] = Future()
        self._left.set_running_or_notify_cancel()  # Otherwise a cancelled `_receive` would cancel it too.
        # As a daemon it ends with the process, and the database rolls back whatever it had not committed.
        self._thread = threading.Thread(target=self._serve, name="request", daemon=True)

    def begin(self) -> Message:
        self._thread.start()
        if (start := self._next()) is None:
            raise RuntimeError("The application returned without an answer.")
        return start

    def __iter__(self) -> Iterator[bytes]:
        while message := self._next():
            yield message.get("body", b"")

    def close(self) -> None:
        self.leave()
        self._thread.join(WIND_DOWN_SECONDS)

    def leave(self) -> None:
        if not self._left.done():
            self._left.set_result(None)
        while not self._answer.empty():  # The application may be waiting for room.
            self._answer.get()

    def _next(self) -> Message | None:
        message = self._answer.get()
        if isinstance(message, Exception):
            raise message
        return message

    def _serve(self) -> None:
        async def answer() -> None:
            await self._app(self._scope, self._receive, self._send)

        try:
            asyncio.run(answer())
        except Exception as error:
            self._put(error)
        finally:
            self._put(None)

    async def _receive(self) -> Message:
        if self._unsent:
            return self._unsent.pop()
        await asyncio.wrap_future(self._left)
        return {"type": "http.disconnect"}

    async def _send(self, message: Message) -> None:
        self._put(message)

    def _put(self, message: Message | Exception | None) -> None:
        """Waits for a slow reader. That blocks the event loop, which has no other request to serve."""
        if not self._left.done():
            self._answer.put(message)


def _scope_of(request: httpx2.Request) -> Scope:
    return {
        "type": "http",
        "http_version": "1.1",
        "method": request.method,
        "scheme": request.url.scheme,
        "path": request.url.path,
        "query_string": request.url.query,
        "headers": [(name.lower(), value) for name, value in request.headers.raw],
        "state": request.extensions.get("state", {}),
    }
