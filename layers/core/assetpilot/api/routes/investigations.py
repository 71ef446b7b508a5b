"""Routes that start and read investigations."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Response
from pydantic import Field

from assetpilot.api.admission import admits
from assetpilot.api.answers import Data, Listing
from assetpilot.api.body_limit import takes_body
from assetpilot.api.context import IdempotencyHeader, TheCaller, TheInstallation
from assetpilot.api.limits import TheRateLimit
from assetpilot.api.queries import PageQuery
from assetpilot.domain.bodies import METRICS
from assetpilot.investigation.report import Investigation
from assetpilot.investigation.service import InvestigationRequest, require_known

router = APIRouter(tags=["investigations"])


@router.post("/investigations", status_code=201)
@admits(require_known)
@takes_body(METRICS)
def start_investigation(
    installation: TheInstallation,
    caller: TheCaller,
    response: Response,
    rate_limit: TheRateLimit,
    request: InvestigationRequest,
    idempotency_key: IdempotencyHeader = None,
) -> Data[Investigation]:
    """Answers at once. Read the investigation until its status is no longer `running`."""
    rate_limit.count("investigations", installation.settings.agent_rate_limit)
    investigation = installation.investigations.create(caller, request, idempotency_key)
    response.headers["Location"] = f"/api/investigations/{investigation.id}"
    return Data(data=investigation)


class InvestigationQuery(PageQuery):
    everyone: bool = Field(False, description="Also those that others started, as an admin always sees.")


@router.get("/investigations")
def list_investigations(
    installation: TheInstallation, caller: TheCaller, query: Annotated[InvestigationQuery, Query()]
) -> Listing[Investigation]:
    """The newest first, without their reports."""
    return query.answer(
        installation.investigations.list_all(caller, query.per_page, query.offset, everyone=query.everyone)
    )


@router.get("/investigations/{id}")
def get_investigation(installation: TheInstallation, caller: TheCaller, id: UUID) -> Data[Investigation]:
    return Data(data=installation.investigations.get(caller, id))
