"""The HTTP application."""

from anyio import CapacityLimiter
from fastapi import APIRouter, Depends, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.security import HTTPBearer
from starlette.routing import Route

from assetpilot import __version__
from assetpilot.agent.service import Agent
from assetpilot.api import mcp, mounting
from assetpilot.api.authentication import Authentication
from assetpilot.api.body_limit import MAX_UPLOAD_BYTES, BodyLimit
from assetpilot.api.context import require_utf8_query
from assetpilot.api.departures import Departures
from assetpilot.api.failures import Failure, handle_errors
from assetpilot.api.origins import MCP_PATH, HostGuard
from assetpilot.api.phase_shell import build_shell
from assetpilot.api.routes import exports, imports, inventory, me, records, stream, tools
from assetpilot.api.web import WebUi
from assetpilot.investigation.handlers import our_handlers, our_identity, our_writer
from assetpilot.investigation.service import Launch
from assetpilot.operations.answers import Data
from assetpilot.operations.installation import Installation


def create_app(
    agent: Agent | Installation, uploads: imports.Uploads | None = None, launch_job: Launch | None = None
) -> FastAPI:
    installation = Installation.around(agent, launch_job)
    db, settings = installation.db, installation.settings
    # The built-in documentation pages would load their scripts from another site.
    app = FastAPI(
        title="AssetPilot",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.installation, app.state.agent = installation, installation.agent
    app.state.uploads = uploads
    app.state.investigations = installation.investigations
    app.state.open_streams = 0
    # However many streams are open, they leave threads and connections to other requests.
    app.state.stream_polls = CapacityLimiter(stream.POLLS_AT_ONCE)
    handle_errors(app)

    api = APIRouter(
        prefix="/api",
        # The first only describes the token in OpenAPI. The middleware checks it.
        dependencies=[Depends(HTTPBearer(auto_error=False)), Depends(require_utf8_query)],
        responses={"4XX": {"model": Failure}, "5XX": {"model": Failure}},
    )
    for routes in (inventory, records, tools, imports, exports, mounting, stream, me):
        api.include_router(routes.router)
    app.include_router(api)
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
    app.add_middleware(Departures)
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
