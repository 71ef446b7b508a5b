"""Keeps web pages away from a server that asks for no token.

Any page can send requests to loopback, and by rebinding its own name to it can read the answers too.
"""

from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from assetpilot.api.answers import error_response
from assetpilot.domain.errors import AssetPilotError
from assetpilot.settings import is_loopback


class LoopbackOnly:
    def __init__(self, app: ASGIApp, origins: Collection[str]) -> None:
        self._app = app
        self._origins = origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (header := self._foreign(Headers(scope=scope))):
            message = f"This server answers only its own machine, and the {header} is foreign. See CORS_ORIGINS."
            await error_response(scope, AssetPilotError("forbidden", message))(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    def _foreign(self, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        own_origins = (f"http://{host}", f"https://{host}")
        if not is_loopback(hostname(host)) and not any(origin in self._origins for origin in own_origins):
            return "Host"
        origin = headers.get("origin")
        return None if origin is None or origin.lower() in (*own_origins, *self._origins) else "Origin"


def hostname(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
