"""An event in words, for the channels that people read."""

from collections.abc import Callable
from typing import Any, NamedTuple

from assetpilot.domain.briefing import Briefing, denial, where_to_read
from assetpilot.domain.channels import ANSWER, BROKEN, MATCHED, TEST
from assetpilot.domain.errors import printable
from assetpilot.domain.kinds import REMINDERS
from assetpilot.domain.plain_text import one_line
from assetpilot.domain.runs import flag
from assetpilot.domain.wording import count

SHOWN_ITEMS = 50

Data = dict[str, Any]


class Notice(NamedTuple):
    heading: str
    lines: list[str]


def notice(event: str, data: Data) -> Notice:
    if event in REMINDERS:
        _, reminder = REMINDERS[event]
        whose = f"{data['person']['name']}: " if "person" in data else ""
        lines = _listed([reminder.line(item) for item in data["items"]], data["total"])
        return Notice(whose + reminder.heading(data["total"], data["items"]), lines)
    if event in _OTHERS:
        return _OTHERS[event](data)
    return Notice(data["summary"], [data["error"]["message"]] if "error" in data else data.get("details", []))


def _listed(lines: list[str], total: int) -> list[str]:
    shown = [f"• {line}" for line in lines[:SHOWN_ITEMS]]
    if total > len(shown):
        shown.append(f"… and {total - len(shown):,} more")
    return shown


def _changed(data: Data) -> Notice:
    records = count(sum(data["records"].values()), "record")
    lines = _listed([change["summary"] for change in data["changes"]], data["total_changes"])
    return Notice(
        f"{data['actor']} changed {records} with {data['operation']}", [*lines, f"Change {data['change_id']}"]
    )


def _approval(data: Data) -> Notice:
    changes = _listed([change["summary"] for change in data["changes"]], data["total_changes"])
    if data["status"] == "pending":
        ending = f"Answer in the web UI, or with: assetpilot approvals approve {data['id']}"
    elif data["status"] == "denied":
        ending = denial(data["decided_by"], data["reason"])
    else:
        ending = f"It is {data['status']} now."
    heading = f"Approval needed: {count(data['total_changes'], 'change')} that {data['caller']} asked for"
    return Notice(
        heading,
        [data["why"], *Briefing.of(data).lines(), "", "In detail:", *changes, "", where_to_read(data["id"]), ending],
    )


def _matched(data: Data) -> Notice:
    check = data["check"]
    heading = f"{check['name']}: {count(data['total'], 'new match', 'new matches')}"
    if data["matches"] > data["total"]:
        heading += f", and {data['matches']:,} in all"
    lines = _listed([item["name"] for item in data["items"]], data["total"])
    return Notice(heading, [printable(one_line(check["description"]), 500), *lines] if check["description"] else lines)


def _broken(data: Data) -> Notice:
    advice = "You will hear of no matches until it is mended."
    return Notice(f"The check {data['check']['name']} is broken", [data["problem"], advice])


def _needing_attention(data: Data) -> list[str]:
    """A digest that an earlier release left in the outbox has no checks."""
    lines = []
    for check in data.get("checks", []):
        if check["state"] == "failing":
            lines.append(f"{check['name']}: {check['matches']:,}")
        elif check["state"] == "broken":
            lines.append(f"{check['name']} is broken: {check['note'].removesuffix('.')}")
    for event, total in data["attention"].items():
        _, reminder = REMINDERS[event]
        if total and not (reminder.has_check and "checks" in data):
            lines.append(reminder.heading(total, []))
    return lines


def _digest(data: Data) -> Notice:
    lines = _needing_attention(data)
    lines += [
        f"{count(number, one, many)} {what}"
        for number, one, many, what in (
            (data["approvals_waiting"], "approval is", "approvals are", "waiting"),
            (data["jobs_failed"], "job has", "jobs have", "failed in the last 24 hours"),
            (data["changes"], "change was", "changes were", "made in the last 24 hours"),
        )
        if number
    ]
    blind = [
        f"{count(data['not_covered'][kind.name], kind.noun, kind.plural)} with no {reminder.lack}"
        for kind, reminder in REMINDERS.values()
        if reminder.not_covered and data["not_covered"].get(kind.name)
    ]
    shown = [f"• {line}." for line in lines] or ["Nothing that is recorded needs attention."]
    if blind:
        shown.append(f"Not covered: {', '.join(blind)}.")
    if unknown := [check["name"] for check in data.get("checks", []) if check["state"] == "unknown"]:
        shown.append(f"Nothing could be judged for: {'; '.join(unknown)}.")
    return Notice(f"AssetPilot's digest for {data['day']}", shown)


def _answer(data: Data) -> Notice:
    lines = [data["answer"] or f"This could not be answered: {data['error']['message']}"]
    if caution := flag(data.get("unsupported", ())):  # A delivery that an earlier release queued has none.
        lines.insert(0, caution)
    return Notice(data["prompt"], lines)


_OTHERS: dict[str, Callable[[Data], Notice]] = {
    "record.changed": _changed,
    "approval.requested": _approval,
    "digest": _digest,
    MATCHED: _matched,
    BROKEN: _broken,
    ANSWER: _answer,
    TEST: lambda data: Notice("A test from AssetPilot", [f"{data['by']} sent this to the channel {data['channel']}."]),
}
