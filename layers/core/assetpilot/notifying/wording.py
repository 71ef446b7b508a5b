"""An event in words, for the channels that people read."""

from collections.abc import Callable
from typing import Any, NamedTuple

from assetpilot.domain.briefing import Briefing, denial, where_to_read
from assetpilot.domain.channels import ANSWER, TEST
from assetpilot.domain.wording import count

SHOWN_ITEMS = 50

Data = dict[str, Any]


class Notice(NamedTuple):
    heading: str
    lines: list[str]


def notice(event: str, data: Data) -> Notice:
    if event in _ITEMS:
        heading, line = _ITEMS[event]
        whose = f"{data['person']['name']}: " if "person" in data else ""
        return Notice(whose + heading(data), _listed([line(item) for item in data["items"]], data["total"]))
    return (
        _OTHERS[event](data)
        if event in _OTHERS
        else Notice(data["summary"], [data["error"]["message"]] if "error" in data else data.get("details", []))
    )


def _listed(lines: list[str], total: int) -> list[str]:
    shown = [f"• {line}" for line in lines[:SHOWN_ITEMS]]
    if total > len(shown):
        shown.append(f"… and {total - len(shown):,} more")
    return shown


def _asset(item: Data) -> str:
    tag, name = item["asset"]["tag"], item["asset"]["name"]
    return f"{tag} ({name})" if name and name != tag else str(tag)


def _due(item: Data) -> str:
    late = item["days_overdue"]
    return f"was due on {item['due_on']}, {count(late, 'day')} ago" if late else f"is due on {item['due_on']}"


def _loan(item: Data) -> str:
    return f"{_asset(item)}, lent to {item['person']['name']}, {_due(item)}."


def _overdue(data: Data) -> str:
    soon = sum(not item["days_overdue"] for item in data["items"])
    overdue = f"{count(data['total'] - soon, 'loan is', 'loans are')} overdue"
    return f"{overdue}, and {soon:,} more due soon" if soon else overdue


def _task(item: Data) -> str:
    who = f"It is assigned to {item['assignee']['name']}." if item["assignee"] else "Nobody is assigned."
    work = "maintenance" if item["kind"] == "other" else item["kind"].replace("_", " ")
    return f"The {work} of {_asset(item)} {_due(item)}. {who}"


def _stock(item: Data) -> str:
    where = f" in {item['location']}" if item["location"] else ""
    return f"{item['name']}{where} has {item['quantity']:,} left, and is to be reordered at {item['reorder_at']:,}."


def _counted(one: str, many: str, what: str) -> Callable[[Data], str]:
    return lambda data: f"{count(data['total'], one, many)} {what}"


_ITEMS: dict[str, tuple[Callable[[Data], str], Callable[[Data], str]]] = {
    "checkout.overdue": (_overdue, _loan),
    "checkout.due": (_counted("loan is", "loans are", "due soon"), _loan),
    "maintenance.due": (_counted("maintenance task is", "maintenance tasks are", "due or late"), _task),
    "warranty.expiring": (
        _counted("warranty ends", "warranties end", "soon"),
        lambda item: f"{_asset(item)} is covered until {item['expires_on']}.",
    ),
    "licence.expiring": (
        _counted("licence expires", "licences expire", "soon"),
        lambda item: f"{item['name']}, with {count(item['seats'], 'seat')}, expires on {item['expires_on']}.",
    ),
    "stock.low": (_counted("stock item is", "stock items are", "low"), _stock),
}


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


def _digest(data: Data) -> Notice:
    lines = [_ITEMS[event][0]({"total": total, "items": []}) for event, total in data["attention"].items() if total]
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
        f"{count(data['not_covered'][kind], noun)} with no {lack}"
        for kind, noun, lack in (
            ("assets", "asset", "warranty date"),
            ("licences", "licence", "expiry date"),
            ("stock", "stock item", "reorder level"),
        )
        if data["not_covered"][kind]
    ]
    shown = [f"• {line}." for line in lines] or ["Nothing that is recorded needs attention."]
    if blind:
        shown.append(f"Not covered: {', '.join(blind)}.")
    return Notice(f"AssetPilot's digest for {data['day']}", shown)


_OTHERS: dict[str, Callable[[Data], Notice]] = {
    "record.changed": _changed,
    "approval.requested": _approval,
    "digest": _digest,
    ANSWER: lambda data: Notice(
        data["prompt"], [data["answer"] or f"This could not be answered: {data['error']['message']}"]
    ),
    TEST: lambda data: Notice("A test from AssetPilot", [f"{data['by']} sent this to the channel {data['channel']}."]),
}
