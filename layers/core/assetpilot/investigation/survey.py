"""What the logs and the audit trail hold on a suspect. Everything retrieved gets a reference to be cited by."""

from datetime import timedelta
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from assetpilot.domain.change_summary import summarise
from assetpilot.domain.errors import AssetPilotError, Unavailable, printable, validated
from assetpilot.domain.log_groups import covered
from assetpilot.domain.records import OUT_OF_SERVICE
from assetpilot.investigation.context import PhaseContext
from assetpilot.investigation.findings import Burst, Change, Evidence, Facts, Suspect
from assetpilot.investigation.folding import Template, most_telling
from assetpilot.investigation.logs import ANY_ERROR, LogReader
from assetpilot.investigation.shapes import Direction, Window
from assetpilot.store import graph
from assetpilot.store.recent_changes import recent_changes
from assetpilot.store.transaction import Row

MAX_SUSPECTS = 50
# A change can lie dormant until the next restart or the morning's load.
LOOK_BACK = timedelta(hours=24)
# An error that appears in this first part of the window was probably there before it.
OPENING = 0.1
MOST_CHANGES, MOST_BURSTS, MOST_GROUPS = 10, 20, 5
_CLERICAL = {
    "name",
    "tag",
    "owner_id",
    "custodian_id",
    "purchased_on",
    "purchase_cost",
    "warranty_until",
    "criticality",
}


class _Ours(BaseModel):
    suspects: list[Suspect] = Field([], max_length=MAX_SUSPECTS)


class Surveyed(NamedTuple):
    facts: Facts
    log_groups: list[str]
    evidence: list[Evidence]
    """The most telling of it."""


class Ledger:
    """All that one diver has retrieved."""

    def __init__(self) -> None:
        self._by_reference: dict[str, Evidence] = {}

    def show(self, evidence: Evidence) -> dict[str, Any]:
        reference = f"E{len(self._by_reference) + 1}"
        self._by_reference[reference] = evidence
        shown = {"ref": reference, "at": f"{evidence.at:%m-%d %H:%M:%S}", evidence.source: evidence.text[:240]}
        return shown | ({"count": evidence.count} if evidence.count > 1 else {})

    def cited(self, references: list[str]) -> list[Evidence]:
        return [self._by_reference[each] for each in dict.fromkeys(references) if each in self._by_reference]


def suspects_of(direction: Direction, context: PhaseContext) -> list[Suspect]:
    named = validated(_Ours, direction.model_extra or {}).suspects
    groups = [name for name in context.log_groups if not name.endswith("*")]
    return named or [Suspect(type="log_group", name=name) for name in groups[:MAX_SUSPECTS]]


def survey(suspects: list[Suspect], window: Window, context: PhaseContext) -> list[Surveyed]:
    nodes = [suspect.node for suspect in suspects if suspect.node]
    with context.db.snapshot() as tx:
        changes = recent_changes(tx, nodes, window.start - LOOK_BACK, MOST_CHANGES, window.end)
        groups = graph.log_groups(tx, nodes)
    return [
        _survey(suspect, groups.get(suspect.node, []), changes.get(suspect.node, []), window, context)
        if suspect.node is not None
        else _survey(suspect, [suspect.name], [], window, context)
        for suspect in suspects
    ]


def log_evidence(group: str, template: Template) -> Evidence:
    line = template.first
    text = printable(" ".join(line.text.split()), 500)
    return Evidence(source="log", id=line.id, at=line.at, where=group, text=text, count=template.count)


def _survey(suspect: Suspect, groups: list[str], changes: list[Row], window: Window, context: PhaseContext) -> Surveyed:
    facts = Facts(
        **dict(suspect),
        changes=[Change(at=row["at"], kind=_kind_of(row), in_window=row["at"] in window) for row in changes],
    )
    readable = [group for group in groups if covered(group, context.log_groups)]
    if len(readable) < len(groups):
        context.note(f"Not every log group of {suspect.name} may be read (INVESTIGATION_LOG_GROUPS).")
    if readable[MOST_GROUPS:]:
        context.note(f"Only the first {MOST_GROUPS} log groups of {suspect.name} were read.")
    new: list[Evidence] = []
    old: list[Evidence] = []
    for group in readable[:MOST_GROUPS]:
        try:
            reading = LogReader(context.log_groups, context.guard).read(group, window, ANY_ERROR)
        except Unavailable:
            raise
        except AssetPilotError as error:
            context.note(f"Some logs were not read. {error.message}")
            continue
        if reading.stopped_early:
            context.note(reading.stopped_early)
        errors = [template for template in reading.templates if template.is_error]
        facts.logs_read, facts.errors = True, facts.errors + sum(template.count for template in errors)
        opening_ends = window.start + (window.end - window.start) * OPENING
        for kept, is_new in ((new, True), (old, False)):
            kind = [template for template in errors if (template.first.at > opening_ends) == is_new]
            kept += [log_evidence(group, template) for template in most_telling(kind, MOST_BURSTS)]
    facts.new_errors = [Burst(first_at=each.at, count=each.count) for each in new]
    changed = [audit_evidence(suspect.name, row) for row in changes[:3]]
    return Surveyed(facts, readable, changed + ((new[:2] + new[2:][-1:]) or old[:1]))


def audit_evidence(name: str, row: Row) -> Evidence:
    what = summarise(row["entity"], row["before"], row["after"], row["target"])
    text = f"{what}, by {row['actor']} ({row['operation']}, change {row['change_set_id']})"
    return Evidence(source="audit", id=str(row["id"]), at=row["at"], where=name, text=text)


def _kind_of(row: Row) -> Any:
    before, after = row["before"] or {}, row["after"] or {}
    if row["entity"] == "maintenance_tasks":
        return "operational" if after.get("status") in ("in_progress", "done") else "clerical"
    if before and after.get("status") in OUT_OF_SERVICE and before.get("status") not in OUT_OF_SERVICE:
        return "taken_out"
    changed = {name for name in before | after if before.get(name) != after.get(name)}
    return "clerical" if changed <= _CLERICAL else "operational"
