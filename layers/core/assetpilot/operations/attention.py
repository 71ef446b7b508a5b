"""What needs attention: a few fixed searches, answered together so that the home page takes one request."""

from datetime import date, timedelta
from typing import Any, NamedTuple

from pydantic import Field

from assetpilot.domain.clock import Clock
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.questions import Question
from assetpilot.domain.records import Bounded
from assetpilot.domain.where import Clause
from assetpilot.inventory.finding import Search
from assetpilot.operations.answers import READ_SECONDS, Data
from assetpilot.operations.installation import Installation
from assetpilot.operations.table import Operations
from assetpilot.store.transaction import Transaction

RECORDS_SHOWN = 2

operations = Operations("inventory")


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
    where: list[dict[str, Any]]
    sort: str | None = None


def _is(field: str, op: str, value: object = None) -> dict[str, Any]:
    return {"field": field, "op": op} | ({} if value is None else {"value": value})


def _watches(today: date) -> list[_Watch]:
    def day(ahead: int) -> str:
        return (today + timedelta(ahead)).isoformat()

    def within(field: str, days: int) -> list[dict[str, Any]]:
        return [_is(field, "ge", day(0)), _is(field, "le", day(days))]

    in_service = [_is("status", "ne", "retired"), _is("status", "ne", "lost")]
    booked = [_is("status", "eq", "scheduled"), *within("due_on", 7)]
    covered = [*in_service, *within("warranty_until", 90)]
    return [
        _Watch("Open incidents", "incidents", [_is("status", "eq", "open")], "-opened_at"),
        _Watch("Overdue loans", "checkouts", [_is("in_at", "empty"), _is("due_on", "lt", day(0))], "due_on"),
        _Watch("Overdue maintenance", "maintenance", [_is("overdue", "eq", True)], "due_on"),
        _Watch("Maintenance in the next 7 days", "maintenance", booked, "due_on"),
        _Watch("Warranties that end within 90 days", "assets", covered, "warranty_until"),
        _Watch(
            "Licences expired or ending within 60 days", "licences", [_is("expires_on", "le", day(60))], "expires_on"
        ),
        _Watch("Stock that is low", "stock", [_is("low", "eq", True)]),
        _Watch("Services with no owner", "services", [_is("owner", "empty")]),
        _Watch("Lost assets", "assets", [_is("status", "eq", "lost")]),
    ]


@operations.add("GET", "/attention")
def get_attention(installation: Installation) -> Data[list[Watched]]:
    """How much is open, overdue, ending soon, low, unowned or lost, with the first two records of each."""
    clock = installation.clock
    with installation.db.slow_snapshot() as tx, tx.time_limit(READ_SECONDS):
        return Data(data=[_look(tx, clock, watch) for watch in _watches(clock.today())])


def _look(tx: Transaction, clock: Clock, watch: _Watch) -> Watched:
    kind = BY_NAME[watch.kind]
    search = Search(tx, kind, clock, [Clause.model_validate(each) for each in watch.where])
    sort = [watch.sort] if watch.sort else []
    rows = search.rows(search.shown(Question()), RECORDS_SHOWN, sort=sort) if search.total else []
    is_recorded = bool(rows or Search(tx, kind, clock).total)
    return Watched(
        **watch._asdict(), items=rows, total=search.total, is_recorded=is_recorded, notes=search.blind_spots()
    )
