import re
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import invalid_fields
from assetpilot.domain.fields import WHOLE, Day, Text
from assetpilot.domain.records import AssetRef, Bounded, Checkout, PersonRef
from assetpilot.inventory.narration import Narrator
from assetpilot.store.audit import history
from assetpilot.store.audit.history import Period
from assetpilot.store.inventory.references import PERSON, resolve, resolve_node
from assetpilot.store.transaction import Row, Transaction
from assetpilot.tools.answers.result_size import Page, Paged, more
from assetpilot.tools.contract import Effect, ToolContext, tool


class Inquiry(Paged):
    node: Text | None = Field(None, description="An asset's tag, serial or full name, or a service's name.")
    person: Text | None = Field(None, description="Instead of node.")
    upstream: bool = Field(False, description="Also everything that the node needs or needed, at any depth.")
    on: Day | None = Field(None, description="One whole day, instead of since and until.")
    since: Text | None = Field(None, description="A date, or a local time such as 2026-03-03T18:00.")
    until: Text | None = Field(None, description="A date, which is included, or a local time.")
    limit: Annotated[int, Field(ge=1, le=100), WHOLE] = 25


class Subject(BaseModel):
    type: Literal["asset", "service", "person"]
    id: int
    name: str
    tag: str | None = None


class Loan(Checkout):
    asset: AssetRef


class Custody(BaseModel):
    person: PersonRef
    since: datetime
    until: datetime | None


class PastChange(BaseModel):
    change_id: UUID = Field(description="Shared by everything that one write changed.")
    at: datetime
    actor: str
    face: str
    operation: str
    run_id: UUID | None
    summary: str


class History(Page):
    subject: Subject | None
    since: datetime | None
    until: datetime | None
    recorded_since: datetime | None = Field(description="Of earlier times, only checkouts are known.")
    upstream_nodes: int | None = Field(description="How many were searched besides the node.")
    checkouts: Bounded[Loan] = Field(description="The subject's checkouts that were open at any time in the period.")
    custodians: Bounded[Custody] = Field(description="Who had the asset in that time without a checkout.")
    changes: Bounded[PastChange]


@tool(title="Get history", effect=Effect.READ, toolset="history")
def get_history(request: Inquiry, context: ToolContext) -> History:
    """The past of an asset, a service or a person, latest first: who held what (`checkouts`, `custodians`), and
    who changed what (`changes`). For who had an asset on a day, give `node` and `on`. For what changed before an
    incident, give `node`, `upstream` and `since`. With neither node nor person, lists all changes.
    """
    if request.node and request.person:
        raise invalid_fields([("person", "Give a node or a person, not both")])
    if request.upstream and not request.node:
        raise invalid_fields([("upstream", "Give the node to look upstream of")])
    tx, zone = context.tx, context.clock.zone
    period, page = _period(request, zone), (context.limit(request.limit), request.offset)
    subject = about = searched = None
    loans: Row = {"total": 0, "items": []}
    custody = loans
    if request.person:
        subject = Subject(**resolve(tx, PERSON, request.person))
        about = history.about_person(subject.id)
        loans = history.checkouts_during(tx, period, zone, None, subject.id, *page)
    elif request.node:
        subject = Subject(**resolve_node(tx, request.node))
        nodes = [subject.id if subject.type == "asset" else -subject.id]
        if request.upstream:
            nodes = history.upstream_during(tx, nodes[0], period)
            searched = len(nodes) - 1
        about = history.about_nodes(nodes, with_dependents=not request.upstream)
        if subject.type == "asset":
            loans = history.checkouts_during(tx, period, zone, subject.id, None, *page)
            custody = history.custodians_during(tx, period, subject.id, *page)
    checkouts = Bounded[Loan](**_local(loans, zone))
    custodians = Bounded[Custody](**_local(custody, zone))
    changes = _told(tx, _local(history.changes_during(tx, period, about, *page), zone), context.clock)
    start = history.recorded_since(tx)
    return History(
        more=more(request.offset, checkouts=checkouts, custodians=custodians, changes=changes),
        subject=subject,
        since=period.since,
        until=period.until,
        recorded_since=start.astimezone(zone) if start else None,
        upstream_nodes=searched,
        checkouts=checkouts,
        custodians=custodians,
        changes=changes,
    )


def _period(request: Inquiry, zone: tzinfo) -> Period:
    if request.on:
        if request.since or request.until:
            raise invalid_fields([("on", "Give one day, or since and until, not both")])
        return Period(_moment("on", str(request.on), zone), _moment("on", str(request.on), zone, ending=True))
    since = _moment("since", request.since, zone) if request.since else None
    until = _moment("until", request.until, zone, ending=True) if request.until else None
    if since and until and until <= since:
        raise invalid_fields([("until", "The period must end after it starts")])
    return Period(since, until)


def _moment(field: str, text: str, zone: tzinfo, *, ending: bool = False) -> datetime:
    try:
        if shape := re.fullmatch(r"(?:19|2\d)\d\d-\d\d-\d\d([T ].+)?", text):
            if not shape[1]:
                return datetime.combine(date.fromisoformat(text) + timedelta(int(ending)), time(), zone)
            moment = datetime.fromisoformat(text)
            return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
    except ValueError:
        pass
    raise invalid_fields([(field, "Give YYYY-MM-DD or YYYY-MM-DDTHH:MM, in a year from 1900 to 2999")])


def _local(page: Row, zone: tzinfo) -> Row:
    """Times in the inventory's zone, so that each shows the day on which it counts."""
    items = [
        {name: value.astimezone(zone) if isinstance(value, datetime) else value for name, value in row.items()}
        for row in page["items"]
    ]
    return page | {"items": items}


def _told(tx: Transaction, page: Row, clock: Clock) -> Bounded[PastChange]:
    rows = page["items"]
    narrator = Narrator.of(tx, rows, clock)
    changes = [PastChange(**row, summary=narrator.tell(row["entity"], row["before"], row["after"])) for row in rows]
    return Bounded[PastChange](total=page["total"], items=changes)
