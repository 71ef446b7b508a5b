"""Scripts for the everyday questions and changes."""

import re
from datetime import date, timedelta

from assetpilot.agent.scripted.script import (
    Data,
    Steps,
    ToolFailed,
    Use,
    label,
    paragraphs,
    rest,
    script,
    table,
    text,
)
from assetpilot.domain.wording import count

_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_LOAN = rf"(?: for (?P<length>\d{{1,3}}|{'|'.join(_NUMBERS)}) (?P<unit>day|week)s?)?"


@script(
    "What breaks if DB-Server goes down?",
    r"what (?:breaks|happens) (?:if|when) (?:the )?(?P<node>.+?) (?:goes down|is down|fails|dies)(?:,? and who.*)?",
)
def impact(asked: re.Match[str], today: date) -> Steps:
    found = yield Use(f"Tracing what depends on {asked['node']}.", "impact_analysis", {"node": asked["node"]})
    counts, down = found["counts"], [*found["services"], *found["assets"]]
    headline = f"If {label(found['failed'][0])} goes down, "
    if down:
        lost = [count(counts[f"{kind}s"], kind) for kind in ("service", "asset") if counts[f"{kind}s"]]
        headline += f"it takes **{' and '.join(lost)}** with it."
    else:
        headline += "**nothing else does**."
    rows = [(each["name"], each["criticality"] or "asset", each["depth"], each["via"]["name"]) for each in down]
    degraded = ", ".join(text(each["name"]) for each in found["degraded"])
    people = "\n".join(
        f"- {text(each['name'])} ({text(each['email'] or 'no email')}): {text(', '.join(each['responsible_for']))}"
        for each in found["people"]
    )
    return paragraphs(
        headline,
        table(("Down", "Criticality", "Depth", "Through"), rows) if rows else None,
        rest(counts["services"] + counts["assets"], len(rows)),
        "The failure spreads further than the depth that was searched." if found["truncated"] else None,
        f"Still up, with less redundancy: {degraded}." if degraded else None,
        f"Notify {count(counts['people'], 'person', 'people')}:\n\n{people}" if people else None,
    )


@script("Which laptops are overdue and who has them?", r"(?:which|what) (?P<category>.+?) are overdue.*")
def overdue(asked: re.Match[str], today: date) -> Steps:
    kind = asked["category"]
    category = {} if kind.lower() == "assets" else {"category": kind}
    found = yield Use(f"Looking for overdue {kind}.", "search_assets", category | {"overdue": True, "limit": 50})
    late = sorted(found["assets"], key=lambda asset: -asset["days_overdue"])
    rows = [(a["tag"], a["model"] or a["name"], a["custodian"]["name"], a["due_on"], a["days_overdue"]) for a in late]
    return paragraphs(
        f"Overdue {text(kind)}: **{found['total']}**.",
        table(("Tag", "Model", "Held by", "Due", "Days late"), rows) if rows else None,
        rest(found["total"], len(rows)),
    )


@script("Check in asset AP-00014", r"check[ -]?in (?:asset )?(?P<asset>.+)")
def check_in(asked: re.Match[str], today: date) -> Steps:
    done = yield Use(f"Checking in {asked['asset']}.", "checkin_asset", {"asset": asked["asset"]})
    timing = f"{count(done['days_late'], 'day')} late" if done["days_late"] else "on time"
    holder, status = text(done["checkout"]["person"]["name"]), done["asset"]["status"]
    return f"**{label(done['asset'])} is checked in**, and its status is {status}. {holder} returned it {timing}."


@script(
    "Schedule maintenance for assets with expired warranty in Data-Center-1",
    r"schedule maintenance for (?:the )?assets with (?:an )?expired warrant(?:y|ies) (?:in|at) (?P<place>.+)",
)
def maintain_expired(asked: re.Match[str], today: date) -> Steps:
    place = asked["place"]
    filters = {"location": place, "warranty": "expired", "limit": 50}
    found = yield Use(f"Finding the expired warranties in {place}.", "search_assets", filters)
    if not found["assets"]:
        return f"No asset in {text(place)} has an expired warranty, so I scheduled nothing."
    due_on = (today + timedelta(weeks=2)).isoformat()
    booking = {"assets": [asset["tag"] for asset in found["assets"]], "kind": "inspection", "due_on": due_on}
    booked = yield Use("Booking an inspection for each.", "schedule_maintenance", booking)
    skipped = {each["asset"]["id"]: f"skipped: {each['reason'].replace('_', ' ')}" for each in booked["skipped"]}
    rows = [(a["tag"], a["name"], a["warranty_until"], skipped.get(a["id"], "booked")) for a in found["assets"]]
    return paragraphs(
        f"**Booked {count(len(booked['scheduled']), 'inspection')} for {due_on}.** You named no kind or date, "
        "so I chose an inspection in two weeks.",
        table(("Tag", "Name", "Warranty ended", "Result"), rows),
        booked["warning"] and f"**Mind the day.** {text(booked['warning'])}",
        f"{found['total'] - len(rows):,} more have expired and were not booked." if found["next_cursor"] else None,
    )


@script("Summarize the fleet", r"summari[sz]e (?:the |our |my )?(?:fleet|inventory)")
def summarize(asked: re.Match[str], today: date) -> Steps:
    fleet = yield Use("Adding up the fleet.", "summarize_fleet", {})
    size, gone = fleet["fleet"]["total"], fleet["total"] - fleet["fleet"]["total"]
    warranty, checkouts, tasks = fleet["fleet"]["warranty"], fleet["checkouts"], fleet["maintenance"]
    undated = f", {checkouts['without_due_date']} with no due date" if "without_due_date" in checkouts else ""
    categories = sorted(fleet["by_category"]["items"], key=lambda each: -each["in_fleet"])
    largest = ", ".join(f"{text(each['name'])} ({each['in_fleet']})" for each in categories[:5])
    return paragraphs(
        f"The fleet has **{count(size, 'asset')}** and {count(fleet['services']['total'], 'service')}."
        + (f" That leaves out the retired and the lost, of the {fleet['total']:,} recorded." if gone else ""),
        table(("Status", "Assets"), ((name.replace("_", " "), n) for name, n in fleet["by_status"].items())),
        f"- Largest categories: {largest or 'none'}.\n"
        f"- Warranties: {warranty['expired']} expired, {warranty['expiring_within_90_days']} ending within 90 days.\n"
        f"- Checkouts: {checkouts['open']} open, {checkouts['overdue']} overdue{undated}.\n"
        f"- Maintenance tasks: {tasks['open']} open, {tasks['overdue']} overdue.",
    )


@script(
    "Check out an available MacBook Pro to Shannon Kuhn for two weeks",
    rf"check[ -]?out (?:an?|any) (?:available |spare )?(?P<what>.+?) to (?P<person>.+?){_LOAN}",
)
def lend_any(asked: re.Match[str], today: date) -> Steps:
    filters = {"query": asked["what"], "status": "available", "limit": 5}
    found = yield Use(f"Looking for an available {asked['what']}.", "search_assets", filters)
    if not found["assets"]:
        return f"No {text(asked['what'])} is available, so nothing was checked out."
    lent = yield from _lend(found["assets"][0]["tag"], asked, today)
    return f"{lent} It was the first of {found['total']} available."


@script(
    "Check out AP-00016 to Marguerite Little", rf"check[ -]?out (?:asset )?(?P<asset>.+?) to (?P<person>.+?){_LOAN}"
)
def lend(asked: re.Match[str], today: date) -> Steps:
    try:
        return (yield from _lend(asked["asset"], asked, today))
    except ToolFailed as failure:
        like = failure.details.get("model") or failure.details.get("category")
        if failure.code != "already_checked_out" or not like:
            raise
        refusal = f"**Nothing was checked out.** {text(failure)}"
    filters = {"query": like, "status": "available", "limit": 5}
    found = yield Use(f"It is taken, so I am looking for another {like}.", "search_assets", filters)
    if not found["assets"]:
        return f"{refusal} No other {text(like)} is available."
    return paragraphs(
        f"{refusal} Available instead:",
        table(("Tag", "Model", "Location"), ((a["tag"], a["model"], _place(a)) for a in found["assets"])),
        rest(found["total"], len(found["assets"])),
        f"Tell me which one {text(asked['person'])} should get.",
    )


def _lend(asset: str, asked: re.Match[str], today: date) -> Steps:
    days = 14
    if length := asked["length"]:
        days = (_NUMBERS.get(length.lower()) or int(length)) * (7 if asked["unit"].lower() == "week" else 1)
    loan = {"asset": asset, "person": asked["person"], "due_on": (today + timedelta(days)).isoformat()}
    done = yield Use(f"Checking out {asset} until {loan['due_on']}.", "checkout_asset", loan)
    holder = text(done["checkout"]["person"]["name"])
    return f"**{label(done['asset'])} is checked out to {holder}**, due back on {done['checkout']['due_on']}."


def _place(asset: Data) -> str | None:
    return asset["location"]["name"] if asset["location"] else None


SCRIPTS = (impact, overdue, check_in, maintain_expired, summarize, lend_any, lend)
