"""The HTTP application."""

from fastapi import APIRouter, Depends, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.security import HTTPBearer
from starlette.routing import Route

from assetpilot import __version__
from assetpilot.agent.service import Agent
from assetpilot.api import (
    exports,
    impact,
    imports,
    inventory,
    investigations,
    mcp,
    memory,
    oversight,
    records,
    runs,
    stream,
    tokens,
    tools,
)
from assetpilot.api.answers import Data, Failure, handle_errors
from assetpilot.api.authentication import Authentication
from assetpilot.api.body_limit import MAX_UPLOAD_BYTES, BodyLimit
from assetpilot.api.context import require_utf8_query
from assetpilot.api.origins import MCP_PATH, HostGuard
from assetpilot.api.phase_shell import build_shell
from assetpilot.api.web import WebUi
from assetpilot.importing.options import MAX_BYTES
from assetpilot.investigation.ours import our_handlers, our_identity, our_writer
from assetpilot.investigation.service import Investigations, Launch


def create_app(agent: Agent, uploads: imports.Uploads | None = None, launch_job: Launch | None = None) -> FastAPI:
    # The built-in documentation pages would load their scripts from another site.
    app = FastAPI(
        title="AssetPilot",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.agent = agent
    app.state.uploads = uploads
    app.state.investigations = Investigations(agent.db, agent.settings, agent.models, launch_job)
    app.state.open_streams = 0
    handle_errors(app)

    api = APIRouter(
        prefix="/api",
        # The first only describes the token in OpenAPI. The middleware checks it.
        dependencies=[Depends(HTTPBearer(auto_error=False)), Depends(require_utf8_query)],
        responses={"4XX": {"model": Failure}, "5XX": {"model": Failure}},
    )
    for routes in (
        *(inventory, records, impact, tools, imports, exports),
        *(runs, stream, oversight, memory, investigations, tokens),
    ):
        api.include_router(routes.router)
    app.include_router(api)
    ours = our_handlers(agent.models), our_writer(agent.settings), our_identity(agent.settings)
    app.include_router(build_shell(*ours, db=agent.db, settings=agent.settings, launch=launch_job).router)
    app.include_router(mcp.router)
    # A stateless server has no stream to GET and no session to DELETE.
    app.router.routes.append(Route(MCP_PATH, mcp.McpEndpoint(agent), methods=["POST"]))

    @app.head("/healthz", include_in_schema=False)
    @app.get("/healthz", tags=["health"])
    async def health() -> Data[dict[str, str]]:
        """Does not touch the database, so that a monitor cannot keep it awake."""
        return Data(data={"status": "ok"})

    origins = agent.settings.allowed_origins
    # The last added comes first. A preflight has no token, and a page must be able to read a 401.
    app.add_middleware(BodyLimit, file_bytes=MAX_UPLOAD_BYTES if uploads else MAX_BYTES)
    app.add_middleware(Authentication, db=agent.db, settings=agent.settings)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=origins,
        allow_methods=["*"],
        allow_headers=["*"],
        expose_headers=["Retry-After", "Location", "ETag", "WWW-Authenticate"],
    )
    app.add_middleware(WebUi)
    app.add_middleware(HostGuard, settings=agent.settings)
    return app
