"""Notices that a client has left while its answer is being worked out."""

import asyncio

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from assetpilot.domain.askers import Asker, asked_by


class DepartureWatch:
    """A server tells of a departure only to whoever is receiving, and a route stops that once it has its body."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        asker = Asker()
        # No GET has a use for a body, so it is watched from the start.
        watching = asyncio.create_task(_watch(receive, asker)) if scope["method"] in ("GET", "HEAD") else None

        async def watched() -> Message:
            nonlocal watching
            if watching:
                return await asyncio.shield(watching)
            message = await receive()
            if not message.get("more_body"):
                watching = asyncio.create_task(_watch(receive, asker))
            return message

        try:
            with asked_by(asker):
                await self._app(scope, watched, send)
        finally:
            if watching:
                watching.cancel()


async def _watch(receive: Receive, asker: Asker) -> Message:
    while (message := await receive())["type"] != "http.disconnect":
        pass
    asker.leave()
    return message
