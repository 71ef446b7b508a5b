"""Reading the checks, and giving an inventory those that the kinds declare."""

import json
from typing import get_args

from assetpilot.domain.checks import SHIPPED, SavedCheck, as_record, fingerprint
from assetpilot.domain.kind_parts import Urgency
from assetpilot.store.inventory import editing
from assetpilot.store.transaction import Row, Transaction


def listed(tx: Transaction) -> list[SavedCheck]:
    """The most urgent first, and then the oldest."""
    rows = tx.rows(
        """SELECT c.id, name, of_kind, conditions, description, sort, enabled, shown_at_zero, urgency,
                  title AS shipped_as
           FROM checks c LEFT JOIN shipped_checks ON check_id = c.id ORDER BY c.id"""
    )
    return sorted((SavedCheck(**row) for row in rows), key=lambda check: get_args(Urgency).index(check.urgency))


def take_turns(tx: Transaction) -> None:
    """So that two writers cannot each add the last check that there is room for."""
    tx.execute("SELECT pg_advisory_xact_lock(hashtext('assetpilot checks'))")


def count(tx: Transaction) -> int:
    return int(tx.value("SELECT count(*) FROM checks"))


def listeners(tx: Transaction, check_id: int) -> list[str]:
    """The names of the channels that hear of its matches."""
    sql = "SELECT name FROM check_listeners WHERE check_ids IS NULL OR :id = ANY (check_ids) ORDER BY lower(name)"
    return tx.column(sql, id=check_id)


def shipped_are_current(tx: Transaction) -> bool:
    """A schema from before checks had all their columns cannot be given them."""
    if not tx.column("SELECT 1 FROM pg_attribute WHERE attrelid = to_regclass('checks') AND attname = 'urgency'"):
        return True
    given = tx.column("SELECT fingerprint FROM shipped_checks")
    return set(given) == set(map(fingerprint, _declared().values()))


def ship(tx: Transaction) -> None:
    """Adds those that are new. One that nobody has edited or removed follows its declaration.

    They come with the program and are no change of anybody's, so the audit trail is not told.
    """
    _switch_audit(tx, "DISABLE")
    declared = _declared()
    given = {row["title"]: row for row in tx.rows("SELECT * FROM shipped_checks")}
    stored = {row["id"]: row for row in tx.rows("SELECT * FROM checks")}
    for title, earlier in given.items():
        current = stored.get(earlier["check_id"])
        if current is None or fingerprint(current) != earlier["fingerprint"]:
            continue
        if title in declared:
            editing.update_all(tx, "checks", {current["id"]: declared[title]})
        else:
            editing.delete_all(tx, "checks", [current["id"]])
    tx.execute("DELETE FROM shipped_checks")
    for title, record in declared.items():
        tx.execute(
            "INSERT INTO shipped_checks VALUES (:title, :id, :fingerprint)",
            title=title,
            id=given[title]["check_id"] if title in given else _add(tx, record, SHIPPED[title][1].urgency),
            fingerprint=fingerprint(record),
        )
    _switch_audit(tx, "ENABLE")


def _declared() -> dict[str, Row]:
    """They are added by rank, since of two checks that are as urgent, the older is shown first."""
    ranked = sorted(SHIPPED.items(), key=lambda item: item[1][1].rank)
    return {title: as_record(kind, check) for title, (kind, check) in ranked}


def _add(tx: Transaction, declared: Row, urgency: Urgency) -> int | None:
    """None if a user's own check has its name."""
    record = declared | {"urgency": urgency}
    columns = ", ".join(record)
    added: int | None = tx.value(
        f"""INSERT INTO checks ({columns}) SELECT {columns} FROM jsonb_populate_record(CAST(NULL AS checks), :record)
            ON CONFLICT DO NOTHING RETURNING id""",
        record=json.dumps(record),
    )
    return added


def _switch_audit(tx: Transaction, switch: str) -> None:
    triggers = ", ".join(f"{switch} TRIGGER audit_{action}" for action in ("insert", "update", "delete"))
    tx.execute(f"ALTER TABLE checks {triggers}")
