"""Operations that start and read investigations."""

from uuid import UUID

from pydantic import Field

from assetpilot.domain.bodies import METRICS
from assetpilot.domain.caller import Caller
from assetpilot.investigation.report import Investigation
from assetpilot.investigation.service import InvestigationRequest, require_known
from assetpilot.operations.answers import Data, Listing
from assetpilot.operations.installation import Installation
from assetpilot.operations.queries import PageQuery
from assetpilot.operations.table import Operations

operations = Operations("investigations")


@operations.add(
    "POST",
    "/investigations",
    status=201,
    admits=require_known,
    body=METRICS,
    counted_as="investigations",
    headers={"Location": "/api/investigations/{data.id}"},
)
def start_investigation(
    installation: Installation, caller: Caller, request: InvestigationRequest, idempotency_key: str | None = None
) -> Data[Investigation]:
    """Answers at once. Read the investigation until its status is no longer `running`."""
    return Data(data=installation.investigations.create(caller, request, idempotency_key))


class InvestigationQuery(PageQuery):
    everyone: bool = Field(False, description="Also those that others started, as an admin always sees.")


@operations.add("GET", "/investigations")
def list_investigations(
    installation: Installation, caller: Caller, query: InvestigationQuery
) -> Listing[Investigation]:
    """The newest first, without their reports."""
    return query.answer(
        installation.investigations.list_all(caller, query.per_page, query.offset, everyone=query.everyone)
    )


@operations.add("GET", "/investigations/{id}")
def get_investigation(installation: Installation, caller: Caller, id: UUID) -> Data[Investigation]:
    return Data(data=installation.investigations.get(caller, id))
