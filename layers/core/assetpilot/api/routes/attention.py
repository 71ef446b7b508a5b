"""What needs attention: the kinds' checks, answered together so that the home page takes one request."""

from typing import Any

from fastapi import APIRouter
from pydantic import Field

from assetpilot.api.answers import READ_SECONDS, Data
from assetpilot.api.context import TheInstallation
from assetpilot.domain.clock import Clock
from assetpilot.domain.kind_parts import Check
from assetpilot.domain.kinds import BY_RANK
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.questions import Question
from assetpilot.domain.records import Bounded
from assetpilot.domain.wording import count
from assetpilot.inventory.finding import Lookup, Search
from assetpilot.store.transaction import Transaction

RECORDS_SHOWN = 2

router = APIRouter(tags=["inventory"])


class Watched(Bounded[dict[str, Any]]):
    title: str
    kind: str
    where: list[dict[str, Any]] = Field(description="With these conditions, the kind's list route gives them all.")
    sort: str | None
    is_recorded: bool = Field(description="False if the kind has no records at all, so that a zero says nothing.")
    notes: list[str] = Field(description="What the total leaves out, such as records whose field is blank.")
    blanks: dict[str, int] = Field(description="By field, how many records could not be judged, since it is blank.")


@router.get("/attention")
def get_attention(installation: TheInstallation) -> Data[list[Watched]]:
    """How much is open, overdue, ending soon, low, unowned, lost or against the rules, with the first two of each."""
    checks = sorted(((kind, check) for kind in BY_RANK for check in kind.checks), key=lambda each: each[1].rank)
    with installation.db.slow_snapshot() as tx, tx.time_limit(READ_SECONDS):
        found = [_look(tx, installation.clock, kind, check) for kind, check in checks]
    return Data(data=[each for each in found if each])


def _look(tx: Transaction, clock: Clock, kind: Kind, check: Check) -> Watched | None:
    where = check.where
    search = Search(tx, kind, clock, Question(where=tuple(where)))
    if check.is_rare and not search.selection.count():
        return None
    sort = [check.sort] if check.sort else []
    rows = search.rows(search.shown(Question()), RECORDS_SHOWN, sort=sort) if search.total else []
    notes, blanks = search.blind_spots(), search.blanks()
    if check.sort and check.undecided and (undecided := Lookup(tx, kind.name, clock, check.undecided).count()):
        blanks[check.sort] = undecided
        many = count(undecided, kind.noun, kind.plural)
        notes.append(f"{check.sort} is blank in {many} that meet the other conditions. They are left out.")
    return Watched(
        title=check.title,
        kind=kind.name,
        where=[each.as_given() for each in where],
        sort=check.sort,
        items=rows,
        total=search.total,
        is_recorded=bool(rows or Lookup(tx, kind.name, clock).rows({"id": "id"}, 1, sort=["id"])),
        notes=notes,
        blanks=blanks,
    )
