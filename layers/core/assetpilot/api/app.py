"""The HTTP application."""

from fastapi import APIRouter, Depends, FastAPI
from fastapi.middleware.cors import CORSMiddleware

from assetpilot import __version__
from assetpilot.agent.service import Agent
from assetpilot.api import impact, inventory, runs, stream, tools
from assetpilot.api.answers import Data, Failure, handle_errors
from assetpilot.api.body_limit import BodyLimit
from assetpilot.api.context import Parts, current_caller
from assetpilot.api.origins import LoopbackOnly
from assetpilot.domain.caller import local_caller


def create_app(agent: Agent) -> FastAPI:
    # The built-in documentation pages would load their scripts from another site.
    app = FastAPI(
        title="AssetPilot",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.parts = Parts(agent, lambda request: local_caller("http"))
    handle_errors(app)

    api = APIRouter(
        prefix="/api",
        dependencies=[Depends(current_caller)],
        responses={"4XX": {"model": Failure}, "5XX": {"model": Failure}},
    )
    for routes in (inventory, impact, tools, runs, stream):
        api.include_router(routes.router)
    app.include_router(api)

    @app.head("/healthz", include_in_schema=False)
    @app.get("/healthz", tags=["health"])
    async def health() -> Data[dict[str, str]]:
        """Does not touch the database, so that a monitor cannot keep it awake."""
        return Data(data={"status": "ok"})

    origins = agent.settings.allowed_origins
    app.add_middleware(BodyLimit)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=origins,
        allow_methods=["*"],
        allow_headers=["*"],
        expose_headers=["Retry-After", "Location"],
    )
    app.add_middleware(LoopbackOnly, origins=origins)
    return app
