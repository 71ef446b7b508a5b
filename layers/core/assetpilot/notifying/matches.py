"""Puts the checks' new matches in the outbox. It may run at any time, and says nothing twice."""

from dataclasses import replace

from assetpilot.domain.channels import BROKEN, MATCHED, Channel
from assetpilot.domain.checks import SavedCheck
from assetpilot.domain.clock import Clock
from assetpilot.domain.questions import Question
from assetpilot.domain.titles import fields_in_titles, title_of
from assetpilot.domain.where import clause
from assetpilot.inventory import checking
from assetpilot.inventory.finding import Search
from assetpilot.store.database import Database
from assetpilot.store.inventory import checks
from assetpilot.store.notifying import channels, matches
from assetpilot.store.notifying.matches import Announced
from assetpilot.store.transaction import Row, Transaction

ITEMS_IN_MESSAGE = 50
CHECKING_SECONDS = 60


def announce_matches(db: Database, clock: Clock) -> bool:
    """False if no channel was behind, which is cheap to find out."""
    clock = replace(clock, frozen_at=clock.now())
    with db.snapshot() as tx:
        if not _behind(tx, clock)[0]:
            return False
    with db.transaction() as tx:
        matches.take_turns(tx)
        # The state is read before the checks run, so a change that they miss leaves the channels behind.
        behind, state = _behind(tx, clock)
        every = checks.listed(tx)
        wanted = [check for check in every if any(channel.hears_of(check.id) for channel in behind)]
        outcomes = checking.run(tx, clock, wanted, _with_ids, CHECKING_SECONDS)
        # They are locked only now, so that a slow check holds up no reminder. One may have gone meanwhile.
        still_on = {channel.id for channel in channels.listed(tx, lock=True) if channel.off_since is None}
        for channel in (each for each in behind if each.id in still_on):
            known = matches.announced_to(tx, channel.id)
            for outcome in outcomes:
                if outcome.state != "off" and channel.hears_of(outcome.check.id):
                    _announce(tx, clock, channel, outcome, known.get(outcome.check.id))
            matches.note_checked(tx, channel.id, state, [check.id for check in every])
    return bool(behind)


def _behind(tx: Transaction, clock: Clock) -> tuple[list[Channel], str]:
    """The channels for which the checks have not run on the inventory's present state, and that state."""
    listening = [each for each in channels.listed(tx) if MATCHED in each.events and each.off_since is None]
    state = matches.state_of_inventory(tx, clock.local_now()) if listening else ""
    return [channel for channel in listening if channel.checked_state != state], state


def _with_ids(check: SavedCheck, search: Search) -> checking.Outcome:
    ids = matches.matching_ids(search.selection, search.order([check.sort] if check.sort else []))
    return checking.Outcome(check, "failing" if ids else "passing", len(ids), ids=ids)


def _announce(
    tx: Transaction, clock: Clock, channel: Channel, outcome: checking.Outcome, known: Announced | None
) -> None:
    check = outcome.check
    if known is None or known.of_kind != check.of_kind:
        known = Announced(check.of_kind)
    about = {"id": check.id, "name": check.name, "of_kind": check.of_kind, "description": check.description}
    if outcome.state == "broken":
        now_known = known._replace(is_broken=True)
        if not known.is_broken:
            channels.send(tx, channel, BROKEN, clock.local_now(), {"check": about, "problem": outcome.problem})
    else:
        now_known = Announced(check.of_kind, frozenset(outcome.ids))
        if new := [record_id for record_id in outcome.ids if record_id not in known.record_ids]:
            items = _items(tx, clock, check, new[:ITEMS_IN_MESSAGE])
            data = {"check": about, "total": len(new), "matches": outcome.matches, "items": items}
            channels.send(tx, channel, MATCHED, clock.local_now(), data)
    if now_known != known:
        matches.note_announced(tx, channel.id, check.id, now_known)


def _items(tx: Transaction, clock: Clock, check: SavedCheck, ids: list[int]) -> list[Row]:
    kind = check.kind()
    search = Search(tx, kind, clock, Question(where=(clause("id", "in", ids),)))
    rows = {row["id"]: row for row in search.rows(["id", *fields_in_titles(kind)], len(ids), sort=["id"])}
    return [{"id": record_id, "name": title_of(kind, rows[record_id])} for record_id in ids if record_id in rows]
