"""Puts the routes together, for a server and for a terminal alike."""

from collections.abc import Iterable
from importlib import import_module

from anyio import CapacityLimiter
from fastapi import APIRouter, Depends, FastAPI
from fastapi.security import HTTPBearer

from assetpilot import __version__
from assetpilot.api.admission import admit_caller, admit_employee
from assetpilot.api.context import Uploads, refuse_unread_day, require_utf8_query
from assetpilot.api.failures import Failure, handle_errors
from assetpilot.operations.installation import Installation

PREFIX = "/api"
STREAM_POLLS_AT_ONCE = 3
# The modules of `api/routes`, in the order of the OpenAPI document.
SUBJECTS = (
    "inventory",
    "records",
    "tools",
    "imports",
    "exports",
    "attachments",
    "runs",
    "oversight",
    "memory",
    "tokens",
    "impact",
    "groups",
    "investigations",
    "incidents",
    "kinds",
    "search",
    "candidates",
    "history",
    "calendar",
    "attention",
    "channels",
    "jobs",
    "sources",
    "erasures",
    "stream",
    "me",
)


def router_of(subject: str) -> APIRouter:
    router: APIRouter = import_module(f"assetpilot.api.routes.{subject}").router
    return router


def app_with(
    routers: Iterable[APIRouter], installation: Installation, uploads: Uploads | None = None, *, limits_rates: bool
) -> FastAPI:
    """Whatever calls this application must first put the caller in `request.state.caller`."""
    # The built-in documentation pages would load their scripts from another site.
    app = FastAPI(
        title="AssetPilot",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        dependencies=[Depends(admit_employee)],
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.installation = installation
    app.state.uploads = uploads
    app.state.limits_rates = limits_rates
    app.state.open_streams = 0
    # However many streams are open, they leave threads and connections to other requests.
    app.state.stream_polls = CapacityLimiter(STREAM_POLLS_AT_ONCE)
    handle_errors(app)

    # The first only describes the token in OpenAPI. The middleware checks it.
    gates = [
        Depends(HTTPBearer(auto_error=False)),
        Depends(require_utf8_query),
        Depends(admit_caller),
        Depends(refuse_unread_day),
    ]
    for router in routers:
        # Included with a prefix, a router's routes are prepared when a request first reaches them, and only once.
        app.include_router(
            router,
            prefix=PREFIX,
            dependencies=gates,
            responses={"4XX": {"model": Failure}, "5XX": {"model": Failure}},
        )
    return app
