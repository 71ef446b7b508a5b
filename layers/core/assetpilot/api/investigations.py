"""Routes that start and read investigations."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, Query, Request, Response

from assetpilot.api.answers import Data, Listing
from assetpilot.api.context import IdempotencyHeader, TheAgent, TheCaller
from assetpilot.api.limits import RateSubjects, count_request
from assetpilot.api.queries import PageQuery
from assetpilot.investigation.report import Investigation
from assetpilot.investigation.service import InvestigationRequest, Investigations

router = APIRouter(prefix="/investigations", tags=["investigations"])


async def _investigations(request: Request) -> Investigations:
    investigations: Investigations = request.app.state.investigations
    return investigations


Service = Annotated[Investigations, Depends(_investigations)]


@router.post("", status_code=201)
def start_investigation(
    service: Service,
    agent: TheAgent,
    caller: TheCaller,
    subjects: RateSubjects,
    request: InvestigationRequest,
    response: Response,
    idempotency_key: IdempotencyHeader = None,
) -> Data[Investigation]:
    """Answers at once. Read the investigation until its status is no longer `running`."""
    count_request(agent.db, "investigations", subjects, agent.settings.agent_rate_limit)
    started = service.create(caller, request, idempotency_key)
    response.headers["Location"] = f"/api/investigations/{started.id}"
    return Data(data=started)


@router.get("")
def list_investigations(
    service: Service, caller: TheCaller, query: Annotated[PageQuery, Query()]
) -> Listing[Investigation]:
    """The newest first, without their reports."""
    return query.answer(service.list_all(caller, query.per_page, query.offset))


@router.get("/{id}")
def get_investigation(service: Service, caller: TheCaller, id: UUID) -> Data[Investigation]:
    return Data(data=service.get(caller, id))
