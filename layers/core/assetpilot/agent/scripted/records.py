"""Scripts for reports, people, history and maintenance."""

import re
from collections.abc import Generator
from contextlib import suppress
from datetime import date, timedelta
from time import strptime

from assetpilot.agent.scripted.script import Data, Steps, Use, label, paragraphs, rest, script, table, text
from assetpilot.domain.money import UNSPECIFIED, in_words
from assetpilot.domain.wording import count

_DAY = r"\d{4}-\d\d-\d\d|\d{1,2} [a-z]+(?: \d{4})?"
_ORDER = (
    r"(?P<verb>start|close|finish|cancel|move) the (?P<kind>inspection|repair|firmware update|battery replacement) "
    rf"(?:of|on|for) (?P<asset>.+?)(?: to (?P<day>{_DAY}))?"
)
_NEXT_ORDER = r"(?:[,.;]|,? and) (?=(?:start|close|finish|cancel|move) the )"


@script(
    "What will next quarter's refresh cost, by department and model?",
    r"what (?:will|does) (?P<quarter>this|next) quarter\W?s refresh cost(?:,? by (?P<by>.+))?",
)
def refresh(asked: re.Match[str], today: date) -> Steps:
    quarter = asked["quarter"].lower()
    by = [each.replace(" ", "_") for each in re.split(r",? and |, ", (asked["by"] or "").lower()) if each]
    request = {"filters": {"warranty_quarter": quarter, "exclude_status": ["retired", "lost"]}, "group_by": by}
    found = yield Use(f"Adding up the assets whose warranty ends {quarter} quarter.", "report_assets", request)
    groups = found["groups"]
    rows = [(*(g["group"][each] for each in by), g["assets"], _cost(g)) for g in groups["items"]]
    return paragraphs(
        f"Replacing the {count(found['assets'], 'asset')} whose warranty ends {quarter} quarter would cost "
        f"**{_cost(found)}** at their purchase prices. Retired and lost assets are left out.",
        table((*(each.replace("_", " ").capitalize() for each in by), "Assets", "Cost"), rows) if rows else None,
        rest(groups["total"], len(rows)),
        f"No cost is recorded for {count(found['without_cost'], 'asset')}." if found["without_cost"] else None,
    )


def _cost(sums: Data) -> str:
    by_currency = sums.get("sum_by_currency", {}).get("purchase_cost") or {UNSPECIFIED: sums["purchase_cost"]}
    return " + ".join(in_words(cost, None if code == UNSPECIFIED else code) for code, cost in by_currency.items())


@script("What does Grace Adeyemi hold and own?", r"what does (?P<person>.+?) (?:hold|own)(?: and (?:hold|own))?")
def holdings(asked: re.Match[str], today: date) -> Steps:
    found = yield Use(f"Looking up {asked['person']}.", "get_person", {"person": asked["person"]})
    assets, services = found["assets"], found["services"]
    held = [(a["tag"], a["model"] or a["name"], a["status"].replace("_", " "), a["due_on"]) for a in assets["items"]]
    owned = [(each["name"], each["criticality"]) for each in services["items"]]
    return paragraphs(
        f"{text(found['name'])} holds **{count(assets['total'], 'asset')}** ({found['overdue']} overdue) "
        f"and owns **{count(services['total'], 'service')}**.",
        table(("Tag", "Asset", "Status", "Due"), held) if held else None,
        rest(assets["total"], len(held)),
        table(("Service", "Criticality"), owned) if owned else None,
        rest(services["total"], len(owned)),
    )


@script("Who had AP-00014 on 3 March?", rf"who (?:had|held) (?:asset |laptop )?(?P<asset>.+?) on (?P<day>{_DAY})")
def holder(asked: re.Match[str], today: date) -> Steps:
    day = _day(asked["day"], today, -1)
    found = yield Use(f"Reading the history of {asked['asset']}.", "get_history", {"node": asked["asset"], "on": day})
    spells = [(each["person"], each["out_at"], each["in_at"]) for each in found["checkouts"]["items"]]
    spells += [(each["person"], each["since"], each["until"]) for each in found["custodians"]["items"]]
    if not spells:
        return f"**Nobody** is recorded as having had {label(found['subject'])} on {day}."
    holders = " and ".join(
        f"**{text(person['name'])}** (from {start[:10]} {f'to {end[:10]}' if end else 'until now'})"
        for person, start, end in spells
    )
    return f"On {day}, {label(found['subject'])} was with {holders}."


@script(
    "What changed upstream of Billing API last night?",
    r"what changed upstream of (?:the )?(?P<node>.+?) (?P<when>last night|yesterday|today)",
)
def upstream(asked: re.Match[str], today: date) -> Steps:
    when, yesterday = asked["when"].lower(), today - timedelta(1)
    period = {
        "last night": {"since": f"{yesterday}T18:00", "until": f"{today}T08:00"},
        "yesterday": {"on": str(yesterday)},
        "today": {"on": str(today)},
    }[when]
    request = {"node": asked["node"], "upstream": True, **period}
    found = yield Use(f"Reading the changes to all that {asked['node']} needs.", "get_history", request)
    changes = found["changes"]
    rows = [(_minute(each["at"]), each["actor"], each["summary"]) for each in changes["items"]]
    return paragraphs(
        f"From {_minute(found['since'])} to {_minute(found['until'])}, {label(found['subject'])} and the "
        f"{count(found['upstream_nodes'], 'node')} upstream of it had **{count(changes['total'], 'change')}**.",
        table(("When", "Who", "What"), rows) if rows else None,
        rest(changes["total"], len(rows)),
    )


@script("What maintenance is overdue?", r"(?:what|which) maintenance (?:is|tasks are) overdue(?:\? (?P<orders>.+))?")
def overdue_maintenance(asked: re.Match[str], today: date) -> Steps:
    found = yield Use("Looking for overdue maintenance.", "list_maintenance", {"overdue": True})
    rows = [
        (t["id"], t["asset"]["name"], t["kind"].replace("_", " "), t["due_on"], t["days_overdue"])
        for t in found["tasks"]
    ]
    done = (yield from _carry_out(asked["orders"], today)) if asked["orders"] else None
    return paragraphs(
        f"Overdue maintenance tasks: **{found['total']}**.",
        table(("Task", "Asset", "Kind", "Due", "Days late"), rows) if rows else None,
        rest(found["total"], len(rows)),
        done,
    )


@script("Close the inspection of Backup-NAS, move the battery replacement of UPS-DC1-A to 20 November", _ORDER)
def update_tasks(asked: re.Match[str], today: date) -> Steps:
    return (yield from _carry_out(asked[0], today))


@script(
    "Grace Adeyemi leaves on Friday: take back her kit and hand over her services to Kwame Mensah",
    rf"(?:offboard (?P<leaver>.+?)|(?P<person>.+?) (?:leaves|is leaving)(?: today| on (?P<day>{_DAY}|[a-z]+day))?"
    r"(?:: take back \w+ kit)?)"
    r"(?:,? and hand over (?:\w+ services )?to (?P<successor>.+)| and hand over \w+ services)?",
)
def offboard(asked: re.Match[str], today: date) -> Steps:
    person = asked["person"] or asked["leaver"]
    request = {"person": person} | ({"successor": asked["successor"]} if asked["successor"] else {})
    if asked["day"]:
        request["on"] = _day(asked["day"], today, 1)
    done = yield Use(f"Offboarding {person}.", "offboard_person", request)
    name, heir = text(done["person"]["name"]), text(done["successor"]["name"]) if done["successor"] else "nobody"
    parts = {
        "To collect": done["to_collect"],
        f"Services handed to {heir}": done["services_handed_over"],
        f"Installed assets handed to {heir}": done["assets_handed_over"],
        "Lost or retired, so not recovered": done["not_recovered"],
    }
    lines = [
        f"- {title} ({each['total']}): {', '.join(map(label, each['items']))}"
        + (", …" if each["total"] > len(each["items"]) else ".")
        for title, each in parts.items()
        if each["total"]
    ]
    outcome = f"**{name} is offboarded.**"
    if day := done.get("planned_for"):
        outcome = f"**{name} leaves on {day}.** Nothing changes until then, when {heir} takes over."
    return paragraphs(outcome, "\n".join(lines) or "No loan is to be collected.", *map(text, done.get("warnings", ())))


@script(
    "Set up Mei Chen for 3 December, like Joy Kimani",
    rf"set up (?P<person>.+?)(?: for (?P<day>{_DAY}|[a-z]+day))?,? like (?P<colleague>.+)",
)
def set_up(asked: re.Match[str], today: date) -> Steps:
    request = {"person": asked["person"], "like": asked["colleague"]}
    if asked["day"]:
        request["on"] = _day(asked["day"], today, 1)
    done = yield Use(f"Setting up {asked['person']}.", "equip_person", request)
    kit = f"{count(len(done['assets']), 'asset')} and {count(done['seats'], 'licence seat')}"
    outcome = f"Held until {done['held_until']}" if "held_until" in done else "Given"
    assets = "\n".join(f"- {label(asset)}" for asset in done["assets"])
    return paragraphs(f"**{outcome}: {kit}.**", assets, *map(text, done["warnings"]))


def _carry_out(orders: str, today: date) -> Generator[Use, Data, str]:
    answers = []
    for order in re.split(_NEXT_ORDER, orders, flags=re.IGNORECASE):
        if asked := re.fullmatch(_ORDER, order, re.IGNORECASE):
            answers.append((yield from _update(asked, today)))
        else:
            answers.append(f'I cannot tell which task "{text(order)}" means. Name its kind and its asset.')
    return paragraphs(*answers)


def _update(asked: re.Match[str], today: date) -> Steps:
    kind, action = asked["kind"].lower(), asked["verb"].lower().replace("close", "finish")
    wanted = {"asset": asked["asset"], "kind": kind.replace(" ", "_")}
    found = yield Use(f"Finding the {kind} of {asked['asset']}.", "list_maintenance", wanted)
    if not found["tasks"]:
        return f"{text(asked['asset'])} has no open {kind}."
    update = {"task": found["tasks"][0]["id"], "action": action}
    if asked["day"]:
        update["due_on"] = _day(asked["day"], today, 1)
    done = yield Use(f"Updating task {update['task']}.", "update_maintenance", update)
    task, asset = done["task"], done["task"]["asset"]
    state = f"due on {task['due_on']}" if action == "move" else task["status"].replace("_", " ")
    answer = f"**The {kind} of {label(asset)} is now {state}.**"
    if asset["status"] != done["asset_status_before"]:
        answer += f" The asset's status is {asset['status'].replace('_', ' ')}."
    return answer + (f" The next is booked for {done['next_task']['due_on']}." if done["next_task"] else "")


def _day(said: str, today: date, direction: int) -> str:
    """A day without a year is the nearest one in that direction. What is no day is left for the tool to refuse."""
    with suppress(ValueError):
        days_away = (strptime(said, "%A").tm_wday - today.weekday()) * direction % 7
        return str(today + timedelta(days_away * direction))
    dated = [f"{said} {today.year + direction * years}" for years in range(9)]
    for spelling in (said, *dated):
        for form in ("%d %B %Y", "%d %b %Y"):
            with suppress(ValueError):
                day = date(*strptime(spelling, form)[:3])
                if spelling == said or (day - today).days * direction >= 0:
                    return str(day)
    return said


def _minute(moment: str) -> str:
    return moment[:16].replace("T", " ")


SCRIPTS = (refresh, holdings, holder, upstream, overdue_maintenance, update_tasks, offboard, set_up)
