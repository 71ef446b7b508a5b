"""Starts an incident's investigation: by itself once the alerts have settled, or when someone asks."""

import time
from datetime import timedelta
from uuid import UUID

from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.graph.propagation import Node
from assetpilot.domain.wording import count, listing
from assetpilot.incidents.grouping import representatives
from assetpilot.investigation.service import MOST_NODES, Investigations
from assetpilot.investigation.shapes import Window
from assetpilot.jobs.attempt import Attempt, TryLater
from assetpilot.settings import Settings
from assetpilot.store.incidents import alerts, incident_rows
from assetpilot.store.inventory import graph, subgraphs
from assetpilot.store.inventory.references import nodes_named
from assetpilot.store.jobs import queue
from assetpilot.store.transaction import Row, Transaction

TYPE = "incident"
MONITORING = Caller("monitoring", "Monitoring", Role.OPERATOR, "alerts")
# An alert fires some time after its fault began.
LEAD_IN, LONGEST = timedelta(minutes=30), timedelta(hours=24)
# A storm that goes on is investigated after this many spells of quiet would have passed.
MOST_SPELLS = 6
POLL_SECONDS, PATIENCE_SECONDS = 0.25, 60


def book_investigation(tx: Transaction, incident_id: int) -> None:
    queue.add(tx, TYPE, f"Start investigating incident {incident_id}", {"incident_id": incident_id}, lane=TYPE)


def investigate_when_quiet(settings: Settings, investigations: Investigations, attempt: Attempt) -> Row:
    incident_id, quiet = attempt.job.payload["incident_id"], settings.incident_quiet_seconds
    deadline = time.monotonic() + quiet * MOST_SPELLS + PATIENCE_SECONDS
    while True:
        try:
            with attempt.transaction() as tx:
                since_first, since_last = alerts.ages(tx, incident_id)
                job_id = next((row["id"] for row in incident_rows.investigations(tx, incident_id)), None)
                if job_id is None and (since_last >= quiet or since_first >= quiet * MOST_SPELLS):
                    job_id = store_investigation(tx, settings, investigations, MONITORING, incident_id)
            if job_id:
                investigations.hand_over(job_id)
                return {"investigation_id": str(job_id)}
        except AssetPilotError as error:
            if error.code != "rate_limited":
                raise
            if time.monotonic() > deadline:
                raise TryLater(error.message) from None
        time.sleep(POLL_SECONDS)


def store_investigation(
    tx: Transaction, settings: Settings, investigations: Investigations, caller: Caller, incident_id: int
) -> UUID:
    incident, now = incident_rows.get(tx, incident_id), settings.clock.now()
    alerting = alerts.nodes_of(tx, incident_id)
    nodes = [row["node"] for row in alerting]
    notes: list[str] = []
    if not nodes:
        nodes, notes = _named(tx, incident["nodes"] or "")
    records = {node: row for node, row in graph.describe(tx, nodes).items() if row["id"]}
    if not (nodes := [node for node in nodes if node in records]):
        raise AssetPilotError("invalid_input", "This incident names no asset or service, so there is nothing to go by.")
    chosen = representatives(subgraphs.upstream(tx, nodes), nodes, MOST_NODES)
    if len(chosen) < len(nodes):
        notes.append(f"{count(len(nodes), 'node')} alerted. {len(chosen)} were followed, from all parts of the graph.")
    end = incident["resolved_at"] or now
    start = min(incident["opened_at"], end, *(row["starts_at"] for row in alerting)) - LEAD_IN
    if start < end - LONGEST:
        start = end - LONGEST
        notes.append("The alerts began earlier than the 24 hours that were looked at.")
    return investigations.for_incident(
        tx, caller, incident_id, [records[node] for node in chosen], Window(start=start, end=end), notes
    )


def _named(tx: Transaction, text: str) -> tuple[list[Node], list[str]]:
    """The nodes of an incident that a person opened."""
    names = list(filter(None, map(str.strip, text.split(","))))
    known = {name: found[0][0] for name, found in nodes_named(tx, names).items() if len(found) == 1}
    unknown = [name for name in names if name not in known]
    notes = [f"These name no one asset or service, and were left out: {listing(unknown)}."] if unknown else []
    return list(dict.fromkeys(known[name] for name in names if name in known)), notes
