"""The messages about what somebody holds: it was given to them, they are asked about it, or they dispute it."""

import html
import textwrap
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from assetpilot.domain.errors import printable
from assetpilot.domain.notices import Button, Notice
from assetpilot.domain.plain_text import one_line
from assetpilot.domain.secrets import redact
from assetpilot.domain.wording import count

ASKED = "holding.asked"
MAX_LISTED = 20
_TOOL = "confirm_holding"
# Slack cuts a line at 400 characters, and shows a message whole up to this size, counted with its escapes.
_LINE_LENGTH, _SHOWN_WHOLE = 380, 5600
_WHERE_TO_ANSWER = "You can answer on your page in AssetPilot, or by telling its assistant."

Thing = Mapping[str, Any]
"""It has a `tag`, an `asset_name` and a `serial`."""


def named(thing: Thing) -> str:
    tag, name = _short(thing["tag"]), _short(thing["asset_name"])
    return tag if name == tag else f"{name} ({tag})"


def given(thing: Thing, due_on: date | None, terms: str | None, terms_version: str | None) -> Notice:
    summary = f"{named(thing)} has been checked out to you" + (f" until {due_on}." if due_on else ".")
    details = [f"Its serial is {_short(thing['serial'])}."] if thing["serial"] else []
    details.append("Please accept it once you have it" + (", on these terms:" if terms else "."))
    details += [*_in_lines(terms or ""), _WHERE_TO_ANSWER]
    accepting = {"asset": thing["tag"], "answer": "accept"} | ({"terms_version": terms_version} if terms else {})
    buttons = [
        Button("Accept", _TOOL, accepting, style="primary"),
        Button("Something is wrong", _TOOL, {"asset": thing["tag"], "answer": "dispute"}, typed_into="notes"),
    ]
    # Nobody may accept terms of which they were shown only a part.
    if len(html.escape("\n".join([summary, *details]), quote=False)) > _SHOWN_WHOLE:
        del buttons[0]
    return Notice("holding.given", summary, details, buttons, {"asset": thing["tag"]})


def asked(round_name: str, things: Sequence[Thing], is_reminder: bool) -> Notice:
    """Each thing also has the `id` of its confirmation. The button answers for those that are listed, and no others."""
    listed = things[:MAX_LISTED]
    what = named(things[0]) if len(things) == 1 else f"these {count(len(things), 'thing')}"
    summary = f"{'A reminder: ' if is_reminder else ''}IT asks you to confirm that you have {what}."
    details = [f"• {named(each)}" + (f", serial {_short(each['serial'])}" if each["serial"] else "") for each in listed]
    label = "I have it" if len(things) == 1 else "I have all of these"
    if len(things) > len(listed):
        details.append(f"… and {len(things) - len(listed):,} more, which your page in AssetPilot lists.")
        label = f"I have the {len(listed)} listed"
    details.append(f"If anything is missing or wrong, please say so. {_WHERE_TO_ANSWER}")
    buttons = [
        Button(label, _TOOL, {"answer": "have", "confirmations": [each["id"] for each in listed]}, None, "primary")
    ]
    if len(things) == 1:
        disputing = {"answer": "dispute", "confirmations": [things[0]["id"]]}
        buttons.append(Button("Something is wrong", _TOOL, disputing, typed_into="notes"))
    return Notice(ASKED, summary, details, buttons, {"round": round_name, "assets": [each["tag"] for each in listed]})


def disputed(person: str, thing: Thing, notes: str | None) -> Notice:
    details = [*_in_lines(f"They say: {notes}" if notes else "They gave no reason."), "The asset has not been changed."]
    facts = {"asset": thing["tag"], "holder": person}
    return Notice("holding.disputed", f"{_short(person)} disputes {named(thing)}.", details, facts=facts)


def _short(text: str) -> str:
    return printable(one_line(redact(text)), 60)


def _in_lines(text: str) -> list[str]:
    return [line for each in text.splitlines() for line in textwrap.wrap(each, _LINE_LENGTH, break_on_hyphens=False)]
