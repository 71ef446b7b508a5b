"""Keeps web pages away from `/mcp`, and from the whole of a server that asks for no token.

Any page can send requests to loopback, and by rebinding its own name to it can read the answers too.
"""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from assetpilot.api.failures import error_response
from assetpilot.domain.errors import AssetPilotError
from assetpilot.settings import Settings, is_loopback

MCP_PATH = "/mcp"
OWN_HOSTS = "assetpilot.own_hosts"
"""A key of the scope: the names that a deployment's gateway vouches for, the public one first."""


class HostGuard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._guards_all = not settings.requires_token
        self._origins = settings.allowed_origins
        self._mcp_hosts = settings.mcp_hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        mcp = scope.get("path") == MCP_PATH
        if scope["type"] == "http" and (mcp or self._guards_all) and (header := self._foreign(scope, mcp)):
            setting = "MCP_ALLOWED_HOSTS" if mcp and header == "Host" else "CORS_ORIGINS"
            message = f"This server answers only its own machine, and the {header} is foreign. See {setting}."
            await error_response(scope, AssetPilotError("forbidden", message))(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    def _foreign(self, scope: Scope, mcp: bool) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        named = [*scope.get(OWN_HOSTS, ()), *(self._mcp_hosts if mcp else ())]
        own_origins = (f"http://{host}", f"https://{host}")
        known = is_loopback(hostname(host)) or host in named or hostname(host) in named
        if not known and not any(origin in self._origins for origin in own_origins):
            return "Host"
        origin = headers.get("origin")
        allowed = (*own_origins, *self._origins, *(f"https://{name}" for name in named))
        return None if origin is None or origin.lower() in allowed else "Origin"


def hostname(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def public_url(scope: Scope) -> str:
    """Beyond loopback, a token is only ever sent over TLS, so something in front of the server has it."""
    host = next(iter(scope.get(OWN_HOSTS, ())), None) or Headers(scope=scope).get("host", "")
    return f"{'http' if is_loopback(hostname(host)) else 'https'}://{host}"
