"""What needs attention: a few fixed searches, answered together so that the home page takes one request."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple

from fastapi import APIRouter
from pydantic import Field

from assetpilot.api.answers import READ_SECONDS, Data
from assetpilot.api.context import TheInstallation
from assetpilot.domain.clock import Clock
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.questions import Question
from assetpilot.domain.records import GONE, Bounded
from assetpilot.domain.where import Clause, clause, ends_within, none_of
from assetpilot.domain.wording import count
from assetpilot.inventory.finding import Lookup, Search
from assetpilot.store.searching.computed import IS_OVERDUE, LOAN_IS_OPEN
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


class _Watch(NamedTuple):
    title: str
    kind: str
    where: list[Clause]
    sort: str | None = None
    undecided: Sequence[Clause] = ()
    """The records that a computed condition passes over, because the field of `sort` is blank."""


def _watches(today: date) -> list[_Watch]:
    booked = [clause("status", "eq", "scheduled"), *ends_within("due_on", today, 7)]
    covered = [*none_of("status", GONE), *ends_within("warranty_until", today, 90)]
    running_out = [clause("expires_on", "le", today + timedelta(60))]
    return [
        _Watch("Open incidents", "incidents", [clause("status", "eq", "open")], "-opened_at"),
        _Watch("Overdue loans", "checkouts", [IS_OVERDUE], "due_on", [LOAN_IS_OPEN, clause("due_on", "empty")]),
        _Watch("Overdue maintenance", "maintenance", [IS_OVERDUE], "due_on"),
        _Watch("Maintenance in the next 7 days", "maintenance", booked, "due_on"),
        _Watch("Warranties that end within 90 days", "assets", covered, "warranty_until"),
        _Watch("Licences expired or ending within 60 days", "licences", running_out, "expires_on"),
        _Watch("Stock that is low", "stock", [clause("low", "eq", True)]),
        _Watch("Services with no owner", "services", [clause("owner", "empty")]),
        _Watch("Lost assets", "assets", [clause("status", "eq", "lost")]),
    ]


@router.get("/attention")
def get_attention(installation: TheInstallation) -> Data[list[Watched]]:
    """How much is open, overdue, ending soon, low, unowned or lost, with the first two records of each."""
    clock = installation.clock
    with installation.db.slow_snapshot() as tx, tx.time_limit(READ_SECONDS):
        return Data(data=[_look(tx, clock, watch) for watch in _watches(clock.today())])


def _look(tx: Transaction, clock: Clock, watch: _Watch) -> Watched:
    search = Search(tx, BY_NAME[watch.kind], clock, watch.where)
    sort = [watch.sort] if watch.sort else []
    rows = search.rows(search.shown(Question()), RECORDS_SHOWN, sort=sort) if search.total else []
    notes = search.blind_spots()
    if watch.undecided and (undecided := Lookup(tx, watch.kind, clock, watch.undecided).count()):
        many = count(undecided, search.kind.noun, search.kind.plural)
        notes.append(f"{watch.sort} is blank in {many} that meet the other conditions. They are left out.")
    return Watched(
        title=watch.title,
        kind=watch.kind,
        where=[each.as_given() for each in watch.where],
        sort=watch.sort,
        items=rows,
        total=search.total,
        is_recorded=bool(rows or Lookup(tx, watch.kind, clock).rows({"id": "id"}, 1, sort=["id"])),
        notes=notes,
    )
