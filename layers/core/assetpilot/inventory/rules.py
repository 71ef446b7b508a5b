"""Holds a write to the rules that the kinds declare, whichever way it came in.

Each function here takes what has been written since the last call. `writing.apply` takes the rest as an action.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.kinds import CONSEQUENCES, POLICIES
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.rules import Consequence, Policy
from assetpilot.domain.secrets import redact
from assetpilot.domain.wording import count, listing
from assetpilot.inventory.passed_requests import tell_of_passing
from assetpilot.store import rules as stored
from assetpilot.store.inventory import bulk
from assetpilot.store.rules import Stretch
from assetpilot.store.transaction import Transaction

MAX_ROUNDS = 10
# Exclusive locks come first. Two writers who both held the shared one could never get the other.
_POLICIES = sorted(POLICIES, key=lambda each: not each[1].is_exclusive)
_LASTING = [(kind, policy) for kind, policy in _POLICIES if policy.is_lasting]
_ADDED_TO = sorted({kind.table for kind, rule in CONSEQUENCES if rule.adds})
# Who hears of the records that a consequence has changed. An undo tells nobody.
_TELLING = {"request_follows_manager": tell_of_passing}


class Breach(NamedTuple):
    """A record that is against a policy."""

    kind: Kind
    policy: Policy
    id: int
    about: tuple[str, int]
    """The table and id of the record that the fault depends on."""
    message: str


class Refusal(AssetPilotError):
    def __init__(self, breach: Breach) -> None:
        super().__init__(breach.policy.code, breach.message, rule=breach.policy.name)
        self.breach = breach


@dataclass
class Effects:
    followed: Counter[str] = field(default_factory=Counter)
    """For the name of each consequence, how many records it changed."""
    breaches: list[Breach] = field(default_factory=list)


def enforce(tx: Transaction, now: datetime) -> Counter[str]:
    """For an action: runs its consequences, and refuses it if it breaks a policy. `now` is in the inventory's zone."""
    followed, woken = _run_consequences(tx, _POLICIES, now)
    for kind, policy in _POLICIES:
        if ids := woken.get(policy.name):
            stored.lock_subjects(tx, kind, policy, ids)
            for breach in _breaches(tx, kind, policy, ids, now):
                raise Refusal(breach)
    return followed


def accept_report(tx: Transaction, now: datetime) -> Effects:
    """For what a source says has happened, in a write that is alone. It has its consequences, and is not refused."""
    for table in _ADDED_TO:
        bulk.advance_ids_of(tx, table)  # A load has chosen its own ids, which a consequence must not take again.
    followed, woken = _run_consequences(tx, _LASTING, now)
    effects = Effects(followed)
    for kind, policy in _LASTING:
        if ids := woken.get(policy.name):
            for breach in _breaches(tx, kind, policy, ids, now):
                effects.breaches.append(breach._replace(message=breach.message + policy.if_reported))
    return effects


def check_restored(tx: Transaction, undone: Sequence[UUID], now: datetime) -> None:
    """For an undo, which puts back what was there, even if a source had reported it against a policy.

    A breach that later writes have a part in is refused. So is a consequence that would destroy what they wrote,
    since an undo cannot be undone.
    """
    if not (stretch := stored.take_unjudged(tx)):
        return
    consequences = [(kind, rule) for kind, rule in CONSEQUENCES if not rule.is_cumulative]
    woken = stored.woken(tx, stretch, [*consequences, *_LASTING], now)
    for kind, rule in consequences:
        ids = woken.get(rule.name)
        if ids and rule.in_undo != "always":
            ids = stored.touched_after(tx, undone, rule.after[0].table or kind.table, ids)
        changed = stored.follow(tx, kind, rule, ids, stretch, now) if ids else 0
        if changed and rule.in_undo == "refused":
            raise _clash(f"It would leave {count(changed, kind.noun, kind.plural)} to be {rule.verb}.", rule.name)
    stored.mark_judged(tx)
    for kind, policy in _LASTING:
        breaches = _breaches(tx, kind, policy, woken[policy.name], now) if policy.name in woken else []
        if breaches:
            table, ids = breaches[0].about[0], {each.about[1] for each in breaches}
            touched = stored.touched_after(tx, undone, table, ids, policy.after)
            for breach in breaches:
                if breach.about[1] in touched:
                    raise _clash(breach.message, policy.name)


def pass_over(tx: Transaction) -> None:
    """For a write that has seen to all that follows from it, and that no policy is to refuse."""
    stored.mark_judged(tx)


def catch_up(tx: Transaction, table: str, ids: Collection[int], now: datetime) -> Counter[str]:
    """Runs other kinds' consequences for these records, however long ago they reached their stage."""
    followed: Counter[str] = Counter()
    for kind, rule in CONSEQUENCES:
        if rule.after[0].table == table and not rule.is_cumulative:
            followed[rule.name] += _follow(tx, kind, rule, ids, None, now)
    return followed


def in_words(followed: Counter[str]) -> list[str]:
    """One sentence, or none."""
    totals: Counter[tuple[str, str | None, str]] = Counter()
    for kind, rule in CONSEQUENCES:
        if rule.verb and followed[rule.name]:
            totals[kind.noun, kind.plural, rule.verb] += followed[rule.name]
    told = [f"{count(number, noun, plural)} {verb}" for (noun, plural, verb), number in totals.items()]
    return [f"As a result: {listing(told, shown=len(told))}."] if told else []


def _run_consequences(
    tx: Transaction, policies: Sequence[tuple[Kind, Policy]], now: datetime
) -> tuple[Counter[str], dict[str, set[int]]]:
    """Until none leads to another. Also returns, for each of the policies, the records that it is to judge."""
    followed: Counter[str] = Counter()
    to_judge: dict[str, set[int]] = {}
    for _ in range(MAX_ROUNDS):
        if not (stretch := stored.take_unjudged(tx)):
            return followed, to_judge
        woken = stored.woken(tx, stretch, [*CONSEQUENCES, *policies], now)
        for _, policy in policies:
            to_judge.setdefault(policy.name, set()).update(woken.get(policy.name, ()))
        if not (changed := _follow_all(tx, woken, stretch, now)):
            return followed, to_judge
        followed += changed
    tx.check_constraints()  # Records that lie within each other would follow each other for ever.
    raise RuntimeError(f"These consequences lead to each other without end: {', '.join(changed)}")


def _follow_all(tx: Transaction, woken: dict[str, set[int]], stretch: Stretch, now: datetime) -> Counter[str]:
    changed: Counter[str] = Counter()
    for kind, rule in CONSEQUENCES:
        if rule.name in woken:
            changed[rule.name] = _follow(tx, kind, rule, woken[rule.name], stretch, now)
    return +changed


def _follow(
    tx: Transaction, kind: Kind, rule: Consequence, ids: Collection[int], stretch: Stretch | None, now: datetime
) -> int:
    changed = stored.follow(tx, kind, rule, ids, stretch, now)
    if changed and (tell := _TELLING.get(rule.name)):
        tell(tx, stored.just_changed_by(tx, rule), now)
    return changed


def _breaches(tx: Transaction, kind: Kind, policy: Policy, ids: Collection[int], now: datetime) -> list[Breach]:
    about = kind[policy.about].to or kind.table
    return [
        Breach(kind, policy, row["id"], (about, row["about"]), printable(redact(row["fault"]), 1000) + policy.advice)
        for row in stored.faults(tx, kind, policy, ids, now)
    ]


def _clash(reason: str, rule: str) -> AssetPilotError:
    return AssetPilotError("undo_conflict", "Nothing was undone, as it clashes with later data: " + reason, rule=rule)
