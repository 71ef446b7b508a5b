"""Takes alerts in. Each opens an incident, joins one, or clears."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import BaseModel, Field

from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import printable
from assetpilot.domain.graph.propagation import Node
from assetpilot.domain.graph.scenarios import Subgraph, reach
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.secrets import redact
from assetpilot.domain.windows import Window
from assetpilot.incidents.bodies import Alert
from assetpilot.incidents.grouping import families, needed_by
from assetpilot.incidents.investigating import book_investigation
from assetpilot.inventory.writing import Write, apply, transact
from assetpilot.store.database import Database
from assetpilot.store.incidents import alerts
from assetpilot.store.inventory import bookings, editing, subgraphs
from assetpilot.store.inventory.references import nodes_named
from assetpilot.store.transaction import Row, Transaction

# Nearly everything shares some upstream, so that joins alerts only while they keep coming.
TOGETHER = timedelta(minutes=30)
MOST_NAMED = 50


class Received(BaseModel):
    new: int = 0
    repeated: int = 0
    cleared: int = 0
    ignored: int = Field(0, description="Resolved alerts that were not firing, and late copies of cleared ones.")
    without_node: int = Field(0, description="New alerts that name no asset or service. They are kept.")
    incidents: list[int] = Field([], description="Those that the alerts belong to.")
    opened: list[int] = []
    resolved: list[int] = []


@dataclass
class _New:
    alert: Alert
    starts_at: datetime
    node: Node | None
    name: str | None
    note: str | None


def receive(db: Database, clock: Clock, caller: Caller, given: Sequence[Alert]) -> Received:
    terms = Write(caller, "alert", clock.now())

    def work(tx: Transaction) -> Row:
        return apply(tx, terms, lambda change: _receive(tx, clock, given))[0].model_dump()

    return Received(**transact(db, work))


def _receive(tx: Transaction, clock: Clock, given: Sequence[Alert]) -> Received:
    alerts.take_turns(tx)
    last_words = {alert.fingerprint: alert for alert in given}
    known, now = alerts.latest(tx, last_words), clock.now()
    fresh, repeats, ends, touched = [], [], {}, set()
    received = Received(repeated=len(given) - len(last_words))
    for key, alert in last_words.items():
        before = known.get(key)
        outcome = _outcome(alert, before)
        setattr(received, outcome, getattr(received, outcome) + 1)
        if outcome == "new":
            fresh.append(alert)
        if before and before["ends_at"] is None and outcome != "ignored":
            if outcome == "repeated":
                repeats.append(before["id"])
            else:
                ends[before["id"]] = min(alert.ends_at or now, now)
            touched |= {before["incident_id"]} if outcome != "new" else set()
    alerts.count_repeats(tx, repeats)
    alerts.clear(tx, ends)
    if fresh:
        new = _placed(tx, fresh, now)
        received.without_node = sum(each.node is None for each in new)
        touched |= _file(tx, clock, new, received.opened)
    received.incidents, received.resolved = sorted(touched), alerts.all_clear(tx, touched)
    resolved = editing.lock_rows(tx, "incidents", received.resolved)
    changes = {row["id"]: {"status": "resolved", "resolved_at": max(now, row["opened_at"])} for row in resolved}
    editing.update_all(tx, "incidents", changes)
    return received


def _outcome(alert: Alert, before: Row | None) -> str:
    if before is None:
        return "new" if alert.firing else "ignored"
    if before["ends_at"]:
        is_late = alert.starts_at is not None and alert.starts_at <= before["starts_at"]
        return "new" if alert.firing and not is_late else "ignored"
    if not alert.firing:
        is_late = alert.ends_at is not None and alert.ends_at < before["starts_at"]
        return "ignored" if is_late else "cleared"
    # Someone may have resolved the incident while the alert still fires. Only a new start is then news.
    goes_on = before["incident_status"] and alert.starts_at is not None and alert.starts_at <= before["starts_at"]
    return "repeated" if before["incident_status"] == "open" or goes_on else "new"


def _placed(tx: Transaction, fresh: Sequence[Alert], now: datetime) -> list[_New]:
    known = nodes_named(tx, {name for alert in fresh for name in alert.names})
    placed = []
    for alert in fresh:
        new = _New(alert, alert.starts_at or now, None, None, "It names no node.")
        if name := next((name for name in alert.names if len(known.get(name, ())) == 1), None):
            (new.node, new.name), new.note = known[name][0], None
        elif name := next((name for name in alert.names if name in known), None):
            new.note = f'Several records are called "{printable(name)}".'
        elif alert.names:
            new.note = f'No asset or service is called "{printable(redact(alert.names[0]))}".'
        placed.append(new)
    return sorted(placed, key=lambda each: each.starts_at)


def _file(tx: Transaction, clock: Clock, new: Sequence[_New], opened: list[int]) -> set[int]:
    now, still_open = clock.now(), alerts.of_open_incidents(tx)
    lively = [row for row in still_open if now - row["latest"] <= TOGETHER]
    nodes = [node for row in lively for node in row["nodes"] if node] + [each.node for each in new if each.node]
    upstream = subgraphs.upstream(tx, nodes)
    _note_maintenance(tx, clock, new, upstream)
    family: dict[Node | None, Node | None] = {None: None} | dict(families(upstream, nodes).items())
    of_node = {node: row["id"] for row in still_open for node in row["nodes"] if node}
    of_family = {family[node]: row["id"] for row in reversed(lively) for node in row["nodes"]}
    of_family = {family[each.node]: of_node[each.node] for each in new if each.node in of_node} | of_family

    founders: dict[Node | None, _New] = {}
    for each in new:
        if family[each.node] not in of_family:
            founders.setdefault(family[each.node], each)
    rows = [{"title": _title(each), "opened_at": now} for each in founders.values()]
    for key, row in zip(founders, editing.insert_all(tx, BY_NAME["incidents"], rows) if rows else (), strict=True):
        of_family[key] = row["id"]
        opened.append(row["id"])
        if key is not None:
            book_investigation(tx, row["id"])

    members = defaultdict(list)
    for each in new:
        members[of_node.get(each.node) or of_family[family[each.node]]].append(each)
    alerts.add(tx, [_row(each, incident, now) for incident, own in members.items() for each in own])
    changes = {}
    for row in editing.lock_rows(tx, "incidents", members):
        named = row["nodes"].split(", ") if row["nodes"] else []
        names = list(dict.fromkeys([*named, *(each.name for each in members[row["id"]] if each.name)]))
        if len(named) < min(len(names), MOST_NAMED):
            changes[row["id"]] = {"nodes": ", ".join(names[:MOST_NAMED])}
    editing.update_all(tx, "incidents", changes)
    return set(members)


def _title(first: _New) -> str:
    if first.name is None:
        return "Alerts that name no known node"
    summary = first.alert.summary
    return summary if first.name.lower() in summary.lower() else f"{first.name[:150]}: {summary}"


def _row(new: _New, incident_id: int, now: datetime) -> Row:
    told = {name: getattr(new.alert, name) for name in ("fingerprint", "summary", "labels")}
    place = {"incident_id": incident_id, "node": new.node, "node_name": new.name, "note": new.note}
    return told | place | {"starts_at": new.starts_at, "received_at": now}


def _note_maintenance(tx: Transaction, clock: Clock, new: Sequence[_New], upstream: Subgraph) -> None:
    """A window counts if it is the node's own, or takes down something that the node needs."""
    now, nodes = clock.now(), [each.node for each in new if each.node]
    dependents = needed_by(upstream, nodes)
    assets = [node for node in {*nodes, *dependents} if node > 0]
    if not assets:
        return
    span = Window.of(max(min(new[0].starts_at, now), now - timedelta(days=7)), now + timedelta(seconds=1))
    for booking in bookings.during(tx, span, clock, assets):
        reached = reach([booking.asset], dependents) if booking.task["takes_down"] else [booking.asset]
        for each in new:
            if each.node in reached and booking.window.start <= min(each.starts_at, now) < booking.window.end:
                whose = booking.task["asset"]["tag"]
                if each.node != booking.asset:
                    whose += ", which it needs,"
                each.note = each.note or f"{whose} is in a maintenance window {booking.window.describe(clock.zone)}."
