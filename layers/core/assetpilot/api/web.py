"""Serves the UI's files. They hold no data, so they come before authentication."""

import re
from collections.abc import Sequence

from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import PlainTextResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from assetpilot.domain.bundled_folders import shipped_directory

_PAGES = re.compile(
    r"/((runs|inventory|records|investigate|changes|admin|stocktake|confirmations|me)(/.*)?"
    r"|(chat|conversations|what-if|resilience|fleet|calendar|import|approvals|search|signed-in)/?)?"
)
SIGNED_IN_PATH = "/signed-in"
_NOT_BUILT = "The web UI has not been built. In the checkout, run: make web"


def content_security_policy(*upload_origins: str) -> str:
    connect = " ".join(("'self'", *upload_origins))
    return f"default-src 'self'; connect-src {connect}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"


class WebUi:
    def __init__(self, app: ASGIApp, sign_in_origins: Sequence[str] = ()) -> None:
        self._policy = content_security_policy(*sign_in_origins)
        self._app = app
        self._files = StaticFiles(directory=shipped_directory("web", "web/dist"), check_dir=False)
        self._compressed = GZipMiddleware(self._serve, compresslevel=6)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"] if scope["type"] == "http" and scope["method"] in ("GET", "HEAD") else ""
        ours = _PAGES.fullmatch(path) or path.startswith("/static/")
        await (self._compressed if ours else self._app)(scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        page = not scope["path"].startswith("/static/")
        response: Response
        try:
            response = await self._files.get_response("index.html" if page else self._files.get_path(scope), scope)
            # A static file's name holds its hash, so its content never changes.
            response.headers["Cache-Control"] = "no-cache" if page else "public, max-age=31536000, immutable"
        except HTTPException:
            response = PlainTextResponse(_NOT_BUILT if page else "There is no such file.", 404)
        response.headers["Content-Security-Policy"] = self._policy
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "no-referrer"
        await response(scope, receive, send)
