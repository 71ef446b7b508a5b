"""Every write to the inventory goes through here: a tool's, an edit, an import, an undo and the demo's seed.

`transact` gives it a transaction, once for each request. `apply` makes one change within that transaction.
`write` is the two together.
"""

import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar
from uuid import UUID

from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.kinds import BY_TABLE, kind_of
from assetpilot.domain.sentences import field_name, joined
from assetpilot.inventory import rules
from assetpilot.inventory.secret_guard import refuse_new_secrets
from assetpilot.store.audit import changes
from assetpilot.store.audit.trail import RunOrigin, declare_change_set
from assetpilot.store.database import Database
from assetpilot.store.idempotency import Receipt
from assetpilot.store.inventory import bulk, removals
from assetpilot.store.rules import mark_judged
from assetpilot.store.transaction import ConstraintViolation, Contention, Transaction

CONTENTION_ATTEMPTS = 3
EDIT_SECONDS, LOAD_SECONDS = 15, 3600
_REMOVING = ("delete", "remove_records", "merge_records")
_INVARIANTS = {rule.constraint: rule for kind in BY_TABLE.values() for rule in kind.invariants}

Json = dict[str, Any]
Result = TypeVar("Result")
Stored = TypeVar("Stored", Json, Json | None)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Write:
    """Who writes, and on what terms. Only an operator can have one, unless it is self-service."""

    caller: Caller
    operation: str
    at: datetime
    """In the inventory's time zone, since the rules take today's date from it."""
    origin: RunOrigin | None = None
    approved_by: str | None = None
    alone: bool = False
    """It works on whole tables, so every other write waits for it."""
    seconds: float | None = None
    """With the time spent waiting for locks. By default `EDIT_SECONDS`, or `LOAD_SECONDS` if it is alone."""
    own_tables: bool = False
    """It is a plugin's, and so may write to tables that have no audit."""
    is_self_service: bool = False
    """Anyone who is tied to a person may make it, to the kinds that let them."""

    def __post_init__(self) -> None:
        if not (self.is_self_service and self.caller.may_serve_themselves):
            self.caller.require_operator("change the inventory")


def write(
    db: Database, terms: Write, work: Callable[[Transaction, UUID], Json], receipt: Receipt | None = None
) -> Json:
    """The work's result, with the `change_id` that undo takes, or null there if nothing changed."""

    def applied(tx: Transaction) -> Json:
        result, change_id = apply(tx, terms, lambda change_set: work(tx, change_set))
        return result | {"change_id": change_id and str(change_id)}

    return transact(db, applied, receipt)


def rehearse(
    db: Database, terms: Write, work: Callable[[Transaction, UUID], Json], receipt: Receipt | None = None
) -> Json:
    """What the work would give. It is really done, and then rolled back."""

    def rolled_back(tx: Transaction) -> Json:
        with tx.savepoint() as roll_back:
            result, _ = apply(tx, terms, lambda change_set: work(tx, change_set))
            roll_back()
        return result

    return transact(db, rolled_back, receipt)


def transact(
    db: Database, work: Callable[[Transaction], Stored], receipt: Receipt | None = None, *, inventory: bool = True
) -> Stored:
    """The work and its stored result commit together or not at all. A repeat gets the stored result."""

    def attempt() -> Stored:
        with db.inventory_transaction() if inventory else db.transaction() as tx:
            if receipt and (stored := receipt.claim(tx)) is not None:
                return stored
            result = work(tx)
            if receipt and result is not None:
                receipt.record(tx, result)
            return result

    for _ in range(CONTENTION_ATTEMPTS - 1):
        try:
            return attempt()
        except Contention:
            log.info("Trying a write again after contention")
    return attempt()


def apply(tx: Transaction, terms: Write, work: Callable[[UUID], Result]) -> tuple[Result, UUID | None]:
    """The work's result, and its change set if it changed anything. If it raises, the transaction is as it was.

    Every rule has been checked when this returns, so a preview is this, rolled back.
    """
    seconds = terms.seconds or (LOAD_SECONDS if terms.alone else EDIT_SECONDS)
    try:
        with tx.savepoint(), tx.time_limit(seconds):
            _wait_for_turn(tx, terms)
            change_set = declare_change_set(
                tx, terms.caller, terms.operation, terms.at, terms.origin, terms.approved_by
            )
            before = changes.unaudited_writes(tx) if terms.own_tables else {}
            mark_judged(tx)
            result = work(change_set)
            if not terms.caller.may_write:
                _require_own_kinds(tx, change_set)
            rules.enforce(tx, terms.at)
            tx.check_constraints()
            if not terms.alone:  # An import leaves secrets out as it reads, and an undo only puts back what was there.
                refuse_new_secrets(tx, change_set)
            if terms.own_tables:
                _note_unaudited_writes(tx, before)
    except ConstraintViolation as error:
        raise in_our_words(error) from None
    return result, change_set if changes.is_stored(tx, change_set) else None


def _require_own_kinds(tx: Transaction, change_set: UUID) -> None:
    for table in changes.count_by_table(tx, change_set):
        kind = kind_of(table)
        if not (kind.own and kind.own.is_written):
            raise AssetPilotError("forbidden", f"Only an operator can change {kind.plural_noun}.")


def _note_unaudited_writes(tx: Transaction, before: Mapping[str, int]) -> None:
    for table, written in sorted(changes.unaudited_writes(tx).items()):
        if rows := written - before.get(table, 0):
            changes.note_unaudited(tx, table, rows)


def _wait_for_turn(tx: Transaction, terms: Write) -> None:
    if terms.alone:
        bulk.lock_inventory(tx)
        return
    bulk.wait_for_loads(tx)
    if terms.operation in _REMOVING:
        removals.hold_off_writes(tx)
    else:
        removals.hold_off_removals(tx)


def in_our_words(error: ConstraintViolation) -> ConstraintViolation:
    """Replaces PostgreSQL's message, unless it comes from a trigger of ours or is about a plugin's table."""
    kind, invariant = BY_TABLE.get(error.table), _INVARIANTS.get(error.constraint)
    code, message = (invariant.code, invariant.message) if invariant else ("conflict", None)
    if invariant and invariant.field:
        message = field_name(invariant.field) + f": {message}"
    elif kind and not invariant:
        key = re.findall(r"\w+", error.message.partition("Key ")[2].partition("=")[0])
        same = joined(" and ", (field_name(field.name) for field in kind.fields if field.column in key)) or "values"
        message = {
            "23505": f"Another {kind.noun} has the same " + same + ".",
            "23503": f"A {kind.noun} would be left linking to a record that no longer exists.",
            "23502": f"A {kind.noun} would be left without a value that it needs.",
        }.get(error.state, f"A {kind.noun} would be given a value that it cannot have.")
    worded = ConstraintViolation(error.constraint, message or error.message)
    worded.code = code
    if clashing := re.search(r"=\((.+)\) already exists", error.message):
        worded.details["value"] = printable(clashing[1])
    return worded
