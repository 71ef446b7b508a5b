"""The HTTP application of a server."""

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from starlette.routing import Route

from assetpilot.agent.service import Agent
from assetpilot.api import mcp
from assetpilot.api.answers import Data
from assetpilot.api.authentication import Authentication
from assetpilot.api.body_limit import MAX_UPLOAD_BYTES, BodyLimit
from assetpilot.api.context import Uploads
from assetpilot.api.departures import DepartureWatch
from assetpilot.api.origins import MCP_PATH, HostGuard
from assetpilot.api.phase_shell import build_shell
from assetpilot.api.routes import me
from assetpilot.api.routing import SUBJECTS, app_with, router_of
from assetpilot.api.web import WebUi
from assetpilot.investigation.handlers import our_handlers, our_identity, our_writer
from assetpilot.investigation.service import Launch
from assetpilot.operations.installation import Installation


def create_app(
    agent: Agent | Installation, uploads: Uploads | None = None, launch_job: Launch | None = None
) -> FastAPI:
    installation = Installation.around(agent, launch_job)
    db, settings = installation.db, installation.settings
    app = app_with(map(router_of, SUBJECTS), installation, uploads, limits_rates=True)
    ours = our_handlers(installation.models), our_writer(settings), our_identity(settings)
    app.include_router(build_shell(*ours, db=db, settings=settings, launch=launch_job).router)
    app.include_router(mcp.router)
    app.include_router(me.open_router)
    # A stateless server has no stream to GET and no session to DELETE.
    app.router.routes.append(Route(MCP_PATH, mcp.McpEndpoint(installation), methods=["POST"]))

    @app.head("/healthz", include_in_schema=False)
    @app.get("/healthz", tags=["health"])
    async def health() -> Data[dict[str, str]]:
        """Does not touch the database, so that a monitor cannot keep it awake."""
        return Data(data={"status": "ok"})

    origins = settings.allowed_origins
    # The last added comes first. A preflight has no token, and a page must be able to read a 401.
    app.add_middleware(DepartureWatch)
    app.add_middleware(BodyLimit, file_bytes=MAX_UPLOAD_BYTES if uploads else None)
    app.add_middleware(Authentication, db=db, settings=settings)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=origins,
        allow_methods=["*"],
        allow_headers=["*"],
        expose_headers=["Retry-After", "Location", "ETag", "WWW-Authenticate"],
    )
    app.add_middleware(WebUi, sign_in_origins=settings.sign_in_origins)
    app.add_middleware(HostGuard, settings=settings)
    return app
