from collections.abc import Iterator, Sequence
from dataclasses import replace

from assetpilot.domain.checks import MAX_CHECKS, SavedCheck, checkable_kind
from assetpilot.domain.clock import Clock
from assetpilot.domain.erasing import strings_in
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.secrecy import secret_refusal
from assetpilot.domain.secrets import secrets_in
from assetpilot.domain.wording import count, listing
from assetpilot.inventory import checking
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.finding import Search
from assetpilot.inventory.hooks.interface import Hooks
from assetpilot.store.inventory import checks
from assetpilot.store.transaction import Row, Transaction

COUNTING_SECONDS = 8
CHECKS_COUNTED = 5


def _compile(context: WriteContext, edits: Sequence[Edit]) -> None:
    added = sum(not edit.current for edit in edits)
    if added and checks.count(context.tx) + added > MAX_CHECKS:
        raise AssetPilotError("invalid_input", f"There can be at most {MAX_CHECKS} checks. Remove one first.")
    for edit in edits:
        if any(map(secrets_in, strings_in(edit.columns.get("conditions")))):
            raise secret_refusal("where")
        if not _asks_anew(edit):
            continue
        try:
            edit.columns["of_kind"] = checkable_kind(edit["of_kind"]).name
            check = SavedCheck(
                edit.id, edit["name"], edit["of_kind"], edit["conditions"], None, edit["sort"], True, True
            )
            checking.search_of(context.tx, context.clock, check)
        except AssetPilotError as error:
            if edit.label:
                error.message = f"{edit.label}: " + error.message
            raise


def _asks_anew(edit: Edit) -> bool:
    """A broken check can still be renamed or switched off."""
    is_switched_on = edit.changes("enabled") and edit["enabled"]
    return is_switched_on or any(map(edit.changes, ("of_kind", "conditions", "sort")))


def _tell_matches(context: WriteContext, edits: Sequence[Edit]) -> Iterator[str]:
    ids = [edit.id for edit in edits][:CHECKS_COUNTED]
    saved = [check for check in checks.listed(context.tx) if check.id in ids]
    for outcome in checking.run(context.tx, context.clock, saved, _with_reason_for_zero, COUNTING_SECONDS):
        words = _in_words(outcome)
        if outcome.state != "off":
            words += " " + _who_hears(checks.listeners(context.tx, outcome.check.id))
        yield f"{outcome.check.name}: {words}" if len(edits) > 1 else words


def _with_reason_for_zero(check: SavedCheck, search: Search) -> checking.Outcome:
    """A misspelt value is no error, and would otherwise pass for ever."""
    outcome = checking.counted(check, search)
    return replace(outcome, notes=search.notes()) if outcome.state == "passing" else outcome


def _in_words(outcome: checking.Outcome) -> str:
    if outcome.state == "off":
        return "It is switched off."
    if outcome.state == "broken":
        return f"It is broken. {outcome.problem}"
    if outcome.matches is None:
        return str(outcome.problem)
    kind = outcome.check.kind()
    words = f"It matches {count(outcome.matches, kind.noun, kind.plural)} now."
    return f"{words} {outcome.note}" if outcome.note else words


def _who_hears(channels: list[str]) -> str:
    if channels:
        return f"New matches are sent to {listing(channels)}."
    return "No channel hears of it, so nobody is told. An admin can add one with the event check.matched."


def supply(tx: Transaction, clock: Clock) -> dict[int, Row]:
    return {
        each.check.id: {"matches": each.matches, "state": each.state, "note": each.note}
        for each in checking.run(tx, clock, checks.listed(tx), checking.counted)
    }


HOOKS = Hooks(lock=checks.take_turns, prepare=_compile, finish=_tell_matches)
