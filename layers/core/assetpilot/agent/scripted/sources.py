"""Scripts for comparing the inventory with the systems that it was imported from."""

import re
from datetime import date

from assetpilot.agent.scripted.script import Data, Steps, ToolFailed, Use, paragraphs, rest, script, table, text
from assetpilot.domain.wording import count


@script(
    "Which devices are in Intune but were not in the inventory, look duplicated, or have not been seen for 90 days?",
    r"(?:(?:which|what) (?:devices|assets) (?:are in (?P<source>.+?) but (?:(?:were|are) )?not in (?:the |our )?"
    r"inventory|look duplicated|(?=have not been seen))|reconcile (?:the |our |my )?inventory)"
    r"(?:,? (?:or )?look duplicated)?(?:,? ?(?:or )?have not been seen (?:for|in) (?P<days>\d{1,4}) days)?",
)
def reconcile(asked: re.Match[str], today: date) -> Steps:
    days, source = int(asked["days"] or 90), asked["source"]
    request = {"unseen_days": days} | ({"source": source} if source else {})
    try:
        found = yield Use(f"Comparing the inventory with {source or 'its sources'}.", "reconcile_inventory", request)
    except ToolFailed as failure:
        if failure.code != "not_found":
            raise
        known = text(", ".join(failure.details["known"]))
        return paragraphs(
            f"**Nothing has been imported from {text(source)}**, so there is nothing to compare. "
            "Export its devices and load the file with `assetpilot import`.",
            f"Imported so far: {known}." if known else None,
        )
    groups, revenants = found["duplicates"], found["retired_or_lost_but_seen"]
    rows = [(g["same"], g["value"], ", ".join(a["tag"] for a in g["assets"]["items"])) for g in groups["items"]]
    unlisted = found["without_source"]
    return paragraphs(
        _section(f"In {text(source or 'another system')} but not in the inventory", found["not_in_inventory"]),
        f"Possible duplicates: **{count(groups['total'], 'group')}**.",
        table(("Same", "Value", "Assets"), rows) if rows else None,
        rest(groups["total"], len(rows)),
        _section(f"Not seen for {count(days, 'day')}", found["unseen"]),
        _section("Retired or lost, but checking in", revenants) if revenants["total"] else None,
        f"No import has listed {count(unlisted, 'asset')}, so I cannot say when those were seen." if unlisted else None,
    )


def _section(title: str, devices: Data) -> str:
    rows = [
        (each["name"], each["tag"], each["serial"], each["custodian"], each["last_seen_on"] or "never", each["source"])
        for each in devices["items"]
    ]
    return paragraphs(
        f"{title}: **{count(devices['total'], 'device')}**.",
        table(("Name", "Tag", "Serial", "Held by", "Last seen", "By"), rows) if rows else None,
        rest(devices["total"], len(rows)),
    )


SCRIPTS = (reconcile,)
