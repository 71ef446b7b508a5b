"""The HTTP shell of investigation-phase/1.0.0, for our own phases and for anyone else's."""

import logging
import threading
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Literal, get_args

from fastapi import Depends, FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRouter
from fastapi.security import HTTPBearer
from pydantic import BaseModel
from starlette.convertors import PathConvertor, register_url_convertor

from assetpilot.api.admission import admit_caller, admits
from assetpilot.api.authentication import Authentication
from assetpilot.api.body_limit import BodyLimit, takes_body
from assetpilot.api.context import TheCaller
from assetpilot.api.failures import Failure, handle_errors
from assetpilot.api.origins import HostGuard
from assetpilot.domain.bodies import RECORDS
from assetpilot.domain.errors import AssetPilotError
from assetpilot.investigation.invocations import Handler, Invocations
from assetpilot.investigation.protocol import VERSION, Acknowledgement, Identity, Invocation, PhaseResult
from assetpilot.investigation.report import Phase
from assetpilot.investigation.service import Launch, require_known
from assetpilot.investigation.writers import ResultWriter
from assetpilot.settings import Settings, load_settings
from assetpilot.store.database import Database

__all__ = ["build_shell"]

SWEEP_SECONDS = 15

log = logging.getLogger(__name__)


class _Opaque(PathConvertor):
    regex = "(?s:.+)"  # An id may hold slashes, and line ends too.


register_url_convertor("opaque", _Opaque())


class Health(BaseModel):
    status: Literal["Healthy", "HealthyBusy"]


def build_shell(
    handlers: Mapping[str, Handler],
    writer: ResultWriter | None,
    identity: Identity,
    *,
    db: Database,
    settings: Settings | None = None,
    launch: Launch | None = None,
) -> FastAPI:
    """An application that serves the phases in `handlers`. Without `launch`, each runs in a thread of this process.

    `db` is an AssetPilot database. It holds the tokens, the guard's holds and the results.
    """
    if unknown := handlers.keys() - set(get_args(Phase)):
        raise ValueError(f"There is no phase {min(unknown)}. The phases are {', '.join(get_args(Phase))}.")
    settings = settings or load_settings()
    invocations = Invocations(db, settings, handlers, writer, identity, launch)

    @asynccontextmanager
    async def sweeping(_: FastAPI) -> AsyncIterator[None]:
        stop = threading.Event()
        if launch is None:
            threading.Thread(target=_sweep, args=(invocations, stop), name="overdue", daemon=True).start()
        yield
        stop.set()

    app = FastAPI(title=VERSION, docs_url=None, redoc_url=None, lifespan=sweeping)
    app.include_router(_routes(invocations))
    handle_errors(app)
    app.add_middleware(BodyLimit)
    app.add_middleware(Authentication, db=db, settings=settings)
    app.add_middleware(HostGuard, settings=settings)
    return app


def _routes(invocations: Invocations) -> APIRouter:
    router = APIRouter(
        tags=["phases"],
        dependencies=[Depends(HTTPBearer(auto_error=False)), Depends(admit_caller)],
        responses={"4XX": {"model": Failure}, "5XX": {"model": Failure}},
    )

    @router.get("/ping")
    def ping() -> Health:
        return Health(status="HealthyBusy" if invocations.busy() else "Healthy")

    @router.post("/invocations")
    @admits(require_known)
    @takes_body(RECORDS)
    async def invoke(caller: TheCaller, request: Request, _: Invocation) -> Acknowledgement:
        """Answers at once, and works in the background."""
        return await run_in_threadpool(invocations.accept, caller, await request.json())

    @router.get(
        "/invocations/{id:opaque}", responses={202: {"model": Acknowledgement, "description": "Still running."}}
    )
    def get_invocation(caller: TheCaller, id: str, response: Response) -> PhaseResult | Acknowledgement:
        found = invocations.read(caller, id)
        response.status_code = 202 if isinstance(found, Acknowledgement) else 200
        return found

    return router


def _sweep(invocations: Invocations, stop: threading.Event) -> None:
    """A harness that only listens to its stream must also hear of an invocation whose process died."""
    while not stop.wait(SWEEP_SECONDS):
        try:
            invocations.end_overdue()
        except AssetPilotError as error:
            log.warning("Could not look for interrupted invocations: %s", error.message)
