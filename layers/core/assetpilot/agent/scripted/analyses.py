"""Scripts for the questions about the dependency graph."""

import re
from datetime import date, timedelta

from assetpilot.agent.scripted.script import Data, Steps, Use, label, paragraphs, rest, script, table, text
from assetpilot.domain.wording import count

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY = rf"(?:on )?(?P<day>today|tomorrow|{'|'.join(_WEEKDAYS)}|\d{{4}}-\d\d-\d\d)"
_VERDICTS = {
    "safe": "**Yes**: on {on} this takes nothing else down.",
    "outage": "**Not without an outage**, on {on} or any other day.",
    "clash": "**No**: on {on} redundancy would run out.",
}


@script(
    "What are Payroll's single points of failure?",
    r"what are (?:the )?(?:(?P<owner>.+?)['\u2019]s? single points of failure"
    r"|single points of failure (?:of|for) (?:the )?(?P<node>.+))",
)
def single_points(asked: re.Match[str], today: date) -> Steps:
    node = asked["owner"] or asked["node"]
    found = yield Use(f"Tracing what {node} cannot do without.", "find_single_points_of_failure", {"node": node})
    rows = [(n["name"], n["type"], n["distance"], "yes" if n["behind_redundancy"] else "no") for n in found["nodes"]]
    return paragraphs(
        f"{label(found['node'])} has **{count(found['total'], 'single point')} of failure**.",
        table(("Name", "Type", "Distance", "Behind redundancy"), rows) if rows else None,
        rest(found["total"], len(rows)),
    )


@script(
    "Billing API, Payroll and Backup Service alert and CRM is fine: what do they share?",
    r"(?P<failing>.+?) (?:alerts?|(?:are|is) (?:alerting|down|failing))"
    r"(?:,? (?:and|but) (?P<healthy>.+?) (?:is|are) (?:fine|healthy|up))?[:.,;] what do they (?:share|have in common)",
)
def common_cause(asked: re.Match[str], today: date) -> Steps:
    symptoms = {"failing": _names(asked["failing"]), "healthy": _names(asked["healthy"] or "")}
    found = yield Use("Looking for one failure that explains them.", "find_common_cause", symptoms)
    best = found["candidates"][0]
    explained, contradicted = best["explains"]["total"], best["contradicts"]["items"]
    if explained == found["failing"]:
        headline = f"The best fit is **{label(best)}**, which explains every failure."
    else:
        headline = f"**No one failure explains them all.** {label(best)} explains {explained} of {found['failing']}."
    rows = [
        (c["name"], c["explains"]["total"], c["contradicts"]["total"], c["impact"], _latest_change(c))
        for c in found["candidates"]
    ]
    return paragraphs(
        headline,
        f"It would also have taken down {text(', '.join(contradicted))}." if contradicted else None,
        table(("Candidate", "Explains", "Contradicts", "Takes down", "Latest change"), rows),
        rest(found["total"], len(rows)),
    )


@script(
    "Is it safe to patch DB-Server on Saturday?",
    rf"is it safe to (?:patch|reboot|restart|upgrade|take down) (?:the )?(?P<assets>.+?) {_DAY}",
)
def safe_to_change(asked: re.Match[str], today: date) -> Steps:
    plan = {"assets": _names(asked["assets"]), "on": _day(asked["day"].lower(), today)}
    found = yield Use(f"Checking {asked['assets']} against the bookings for {plan['on']}.", "check_change", plan)
    impact = found["impact"]
    rows = [(n["name"], n["criticality"] or "asset", n["via"]["name"]) for n in impact["services"] + impact["assets"]]
    degraded = ", ".join(text(each["name"]) for each in impact["degraded"])
    return paragraphs(
        _VERDICTS[found["verdict"]].format(on=found["on"]),
        text(found["warning"]) if found["warning"] else None,
        f"That day has {count(found['booked']['total'], 'task')} booked.",
        table(("Down that day", "Criticality", "Through"), rows) if rows else None,
        rest(impact["counts"]["services"] + impact["counts"]["assets"], len(rows)),
        f"Still up, with less redundancy: {degraded}." if degraded else None,
    )


def _names(listed: str) -> list[str]:
    return [name for name in re.split(r",? and |, ?", listed) if name]


def _day(said: str, today: date) -> str:
    """A weekday is the next one, or today."""
    ahead = {"today": 0, "tomorrow": 1} | {name: (n - today.weekday()) % 7 for n, name in enumerate(_WEEKDAYS)}
    return (today + timedelta(ahead[said])).isoformat() if said in ahead else said


def _latest_change(candidate: Data) -> str | None:
    changes = candidate["recent_changes"]["items"]
    return f"{changes[0]['summary']} ({changes[0]['at'][:10]})" if changes else None


SCRIPTS = (single_points, common_cause, safe_to_change)
