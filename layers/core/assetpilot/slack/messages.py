"""The messages that carry buttons."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from assetpilot.domain.briefing import Briefing, where_to_read
from assetpilot.domain.changes import Change
from assetpilot.domain.markdown import as_text
from assetpilot.domain.runs import RunDetail, flag
from assetpilot.domain.wording import count
from assetpilot.domain.writes import Proposal, Undone
from assetpilot.slack.events import CALL, REASON, REASON_LENGTH
from assetpilot.slack.markup import Block, Message, button, fits, from_lines, from_markdown, shows_whole, text_box

SHOWN_CHANGES = 20
BUTTON_VALUE_LENGTH = 2000
# For the input that gets what is typed beside a notice's buttons.
_BOX_LABELS = {"asset": "What to give: a tag, model, stock item or licence", "notes": "If something is wrong, what?"}


def about_proposal(proposal: Proposal) -> Message:
    asked = f"{count(proposal.total_changes, 'change')} that {proposal.caller} asked for"
    if proposal.status == "pending":
        heading, opening = f"Approval needed: {asked}", [proposal.why]
    else:
        by = f" by {proposal.decided_by}" if proposal.decided_by else ""
        heading, opening = f"{proposal.status.capitalize()}{by}: {asked}", []
        if proposal.reason or proposal.status == "denied":
            opening.append(f"Their reason: {proposal.reason}" if proposal.reason else "They gave no reason.")
    lines = _fitting_lines(proposal, heading, opening)
    if proposal.status != "pending":
        return from_lines(heading, lines)
    buttons = [button("Approve", "approve", proposal.id, "primary"), button("Deny", "deny", proposal.id, "danger")]
    message = from_lines(heading, lines, buttons)
    message.blocks.insert(-1, text_box("Reason", REASON, REASON_LENGTH))
    return message


def _fitting_lines(proposal: Proposal, heading: str, opening: list[str]) -> list[str]:
    """The summary has the room first, and single changes get what is left."""

    def lines(briefing: Briefing, details: Sequence[str] = ()) -> list[str]:
        return [*opening, *briefing.lines(), *details, where_to_read(proposal.id)]

    whole = Briefing.of(proposal.model_dump(include={"summary", "impact"}))
    briefing = whole.fitted(lambda form: fits(heading, lines(form)))
    failing = [f"({call.name} would fail: {call.error})" for call in proposal.calls if call.error]
    changes = proposal.changes
    for shown in range(SHOWN_CHANGES, 0, -1):
        details = [*failing[:shown], "In detail:", *_listed(changes[:shown], proposal.total_changes)]
        if fits(heading, lines(briefing, details)):
            return lines(briefing, details)
    return lines(briefing)


def flagged_markdown(answer: str, unsupported: Sequence[str]) -> str:
    """The flag comes first, where a long answer cannot push it into another message, nor its markup swallow it."""
    return f"_{as_text(flag(unsupported))}_\n\n{answer}" if unsupported else answer


def about_run(run: RunDetail, may_undo: bool = True) -> list[Message]:
    parts = [flagged_markdown(run.answer or "", run.unsupported)]
    if run.status != "succeeded":
        parts.append(f"**The run did not finish:** {run.error.message if run.error else run.status}")
    if run.mode != "live":
        parts.append("_This is a synthetic recording about the demo, and no model was asked._")
    if not may_undo:
        return from_markdown("\n\n".join(parts))
    if run.writes:
        parts.append(f"_{count(run.writes, 'call')} changed the inventory._")
    return from_markdown("\n\n".join(parts), [button("Undo", "undo", run.id)] if run.writes > run.writes_undone else [])


def about_notice(heading: str, lines: Sequence[str], buttons: Sequence[Mapping[str, Any]]) -> Message:
    """Nobody is to press a button under words that were cut short, such as terms, so such a message has none."""
    if not buttons:
        return from_lines(heading, lines)
    pressable = calling_buttons(buttons)
    if not shows_whole(heading, lines) or any(len(each["value"]) > BUTTON_VALUE_LENGTH for each in pressable):
        return from_lines(heading, ["This is too long to answer here. Answer it in AssetPilot's web UI.", *lines])
    message = from_lines(heading, lines, pressable)
    if typed_into := next((each["typed_into"] for each in buttons if each["typed_into"]), None):
        message.blocks.insert(-1, text_box(_BOX_LABELS.get(typed_into, "Reason"), REASON, REASON_LENGTH))
    return message


def about_incident(heading: str, lines: Sequence[str], buttons: Sequence[Mapping[str, Any]]) -> Message:
    """Its buttons agree to nothing that the lines say, so they stay even if a line is cut short."""
    return from_lines(heading, lines, calling_buttons(buttons))


def calling_buttons(buttons: Sequence[Mapping[str, Any]]) -> list[Block]:
    shown = []
    for number, each in enumerate(buttons):
        call = {name: each[name] for name in ("tool", "input", "typed_into")}
        if each.get("then"):
            call["then"] = each["then"]
        shown.append(button(each["label"], f"{CALL} {number}", json.dumps(call), each["style"]))
    return shown


def about_undo(undone: Undone, by: str) -> Message:
    heading = f"Undone by {by}: {count(undone.total_changes, 'change')}"
    return from_lines(heading, _listed(undone.changes, undone.total_changes))


def _listed(changes: Sequence[Change], total: int) -> list[str]:
    lines = [f"• {change.summary}" for change in changes[:SHOWN_CHANGES]]
    if total > len(lines):
        lines.append(f"… and {total - len(lines):,} more")
    return lines
