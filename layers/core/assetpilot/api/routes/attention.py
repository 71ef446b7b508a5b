"""What needs attention: the checks, answered together so that the home page takes one request."""

from typing import Any

from fastapi import APIRouter
from pydantic import Field

from assetpilot.api.answers import READ_SECONDS, Data
from assetpilot.api.context import TheInstallation
from assetpilot.domain.checks import CheckState
from assetpilot.domain.kind_parts import Urgency
from assetpilot.domain.records import Bounded
from assetpilot.domain.secrecy import Secrecy
from assetpilot.inventory import checking
from assetpilot.store.inventory import checks
from assetpilot.store.secrecy import secrecy_of

RECORDS_SHOWN = 2

router = APIRouter(tags=["inventory"])


class Watched(Bounded[dict[str, Any]]):
    total: int | None = Field(description="Null if the check is broken.")  # type: ignore[assignment]
    id: int = Field(description="The check's.")
    title: str
    kind: str
    urgency: Urgency
    where: list[dict[str, Any]] = Field(description="With these conditions, the kind's list route gives them all.")
    sort: str | None
    state: CheckState
    problem: str | None = Field(description="Why it is broken or unknown.")
    is_recorded: bool = Field(description="False if the kind has no records at all, so that a zero says nothing.")
    notes: list[str] = Field(description="What the total leaves out, such as records whose field is blank.")
    blanks: dict[str, int] = Field(description="By field, how many records could not be judged, since it is blank.")


@router.get("/attention")
def get_attention(installation: TheInstallation) -> Data[list[Watched]]:
    """The checks that are on, the most urgent first, each with two matches. Some are left out while none match."""
    with installation.db.slow_snapshot() as tx, tx.time_limit(READ_SECONDS):
        outcomes = checking.run(tx, installation.clock, checks.listed(tx), checking.with_first(RECORDS_SHOWN))
        secrecy = secrecy_of(tx)
    return Data(data=[_watched(each, secrecy) for each in outcomes if _is_shown(each)])


def _is_shown(outcome: checking.Outcome) -> bool:
    return outcome.state in ("failing", "broken") or (outcome.state != "off" and outcome.check.shown_at_zero)


def _watched(outcome: checking.Outcome, secrecy: Secrecy) -> Watched:
    check = outcome.check
    where = [] if outcome.state == "broken" else [each.as_given() for each in check.where()]
    return Watched(
        id=check.id,
        title=check.name,
        kind=check.of_kind,
        urgency=check.urgency,
        where=secrecy.shown_conditions(check.of_kind, where),
        sort=check.sort,
        state=outcome.state,
        problem=outcome.problem,
        items=outcome.first,
        total=0 if outcome.state == "unknown" else outcome.matches,
        is_recorded=outcome.is_recorded,
        notes=outcome.notes,
        blanks=outcome.blanks,
    )
