"""Decides who is calling, before any route is looked for, so that a new route is closed from the start."""

import logging
import re
from base64 import b64decode
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import quote

from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from assetpilot.api.failures import error_response
from assetpilot.api.mcp import METADATA_PATH
from assetpilot.api.origins import MCP_PATH, public_url
from assetpilot.domain.caller import VISITOR_ID, Caller, Role, local_caller
from assetpilot.domain.errors import AssetPilotError, Unavailable
from assetpilot.settings import Settings
from assetpilot.store.access import people, public_demo, tokens
from assetpilot.store.database import Database

FACE = "http"
# Calendar apps know only Basic. A browser would send that again by itself, so no route that writes accepts it.
CALENDAR_PATH = "/api/calendar.ics"
CALENDAR_CHALLENGE = 'Basic realm="AssetPilot calendar"'
ALERTS_PATH = "/api/alerts"

_OPEN_PATHS = re.compile(r"/healthz|/\.well-known(/.*)?")
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")

log = logging.getLogger(__name__)


class Authentication:
    """Puts the caller in `request.state.caller`, except on the open paths."""

    def __init__(self, app: ASGIApp, db: Database, settings: Settings) -> None:
        self._app = app
        self._db = db
        self._settings = settings
        self._demo_was_open = True
        self._issuer = None
        if settings.oidc_issuer:
            from assetpilot.api.oidc import Issuer  # Its libraries would slow every other cold start.

            self._issuer = Issuer(settings.oidc_issuer, settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] != "lifespan" and not _OPEN_PATHS.fullmatch(scope["path"]):
            try:
                scope["state"] = {**scope.get("state", {}), "caller": await self._identify(scope)}
            except AssetPilotError as error:
                # What the driver says names the database's address, and this caller is still a stranger.
                if isinstance(error, Unavailable) or error.code == "database_refused":
                    log.warning("Could not check a caller: %s", error.message)
                    error.message = "The server cannot check who is calling just now. Its log says why."
                app = self._refusal(scope, error) if scope["type"] == "http" else WebSocketClose()
        await app(scope, receive, send)

    def _refusal(self, scope: Scope, error: AssetPilotError) -> ASGIApp:
        response = error_response(scope, error)
        if error.code == "unauthorized" and self._issuer and scope["path"] == MCP_PATH:
            metadata = quote(public_url(scope) + METADATA_PATH + MCP_PATH, safe=":/[]")
            response.headers["WWW-Authenticate"] = f'Bearer resource_metadata="{metadata}"'
        if error.code == "unauthorized" and scope["path"] == CALENDAR_PATH:
            response.headers["WWW-Authenticate"] = CALENDAR_CHALLENGE
        return response

    async def _identify(self, scope: Scope) -> Caller:
        scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
        mcp_token = self._settings.mcp_token if scope["path"] == MCP_PATH else None
        if scheme.lower() == "basic" and scope["path"] == CALENDAR_PATH:
            return await run_in_threadpool(self._bearer, _password_in(token))
        if scheme.lower() == "bearer":
            if mcp_token and compare_digest(token.strip().encode(), mcp_token.get_secret_value().encode()):
                role = Role.OPERATOR if self._settings.mcp_allow_writes else Role.VIEWER
                return Caller("mcp-token", "MCP_TOKEN", role, FACE)
            posts_alerts = (scope.get("method"), scope["path"]) == ("POST", ALERTS_PATH)
            return await run_in_threadpool(self._bearer, token.strip(), posts_alerts)
        if not self._settings.requires_token and not mcp_token and _comes_from_this_machine(scope):
            return local_caller(FACE)
        if self._settings.assetpilot_public_demo and not mcp_token and await run_in_threadpool(self._on_demo):
            return Caller(VISITOR_ID, VISITOR_ID, Role.VIEWER, FACE)
        raise AssetPilotError("unauthorized", "This server needs a token, in the header Authorization: Bearer.")

    def _bearer(self, token: str, posts_alerts: bool = False) -> Caller:
        if self._issuer and token.count(".") == 2:
            return self._tied(*self._issuer.caller_of(token, FACE))
        # What cannot be a secret does not wake the database.
        if tokens.SECRET_SHAPE.fullmatch(token):
            with self._db.snapshot() as tx:
                if caller := tokens.caller_of(tx, token, FACE, self._settings.clock.today(), posts_alerts):
                    return caller
        raise AssetPilotError("unauthorized", "The token is not known here, has expired or has been revoked.")

    def _tied(self, caller: Caller, verified_email: str | None) -> Caller:
        if verified_email is None and not caller.is_employee:
            return caller
        with self._db.snapshot() as tx:
            return people.tied_by_email(tx, caller, verified_email, self._settings.clock.today())

    def _on_demo(self) -> bool:
        with self._db.snapshot() as tx:
            why_closed = public_demo.why_closed(tx)
        if why_closed and self._demo_was_open:
            log.warning("The public demo is closed to visitors, since %s.", why_closed)
        self._demo_was_open = why_closed is None
        return why_closed is None


def _comes_from_this_machine(scope: Scope) -> bool:
    """A proxy on loopback brings everyone's requests. It says so in a header, or like nginx speaks HTTP/1.0."""
    if scope.get("http_version") == "1.0" or any(name in Headers(scope=scope) for name in _PROXY_HEADERS):
        return False
    peer = (scope.get("client") or ("",))[0]
    try:
        address = ip_address(peer)
    except ValueError:  # It is a socket's file, or this very process.
        return True
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _password_in(credentials: str) -> str:
    try:
        return b64decode(credentials).decode().partition(":")[2].strip()
    except ValueError:
        return ""
