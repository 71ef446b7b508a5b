"""Reading the checks, and giving an inventory those that the kinds declare."""

import json

from assetpilot.domain.checks import DEFINING_COLUMNS, SHIPPED, SavedCheck, as_record, fingerprint
from assetpilot.store.inventory import editing
from assetpilot.store.transaction import Row, Transaction


def listed(tx: Transaction) -> list[SavedCheck]:
    """In the order in which they are shown."""
    rows = tx.rows(
        """SELECT c.id, name, of_kind, conditions, description, sort, enabled, shown_at_zero, title AS shipped_as
           FROM checks c LEFT JOIN shipped_checks ON check_id = c.id ORDER BY c.id"""
    )
    return sorted((SavedCheck(**row) for row in rows), key=lambda check: check.rank)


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
    """A schema from before there were any has nothing to bring up to date."""
    if tx.value("SELECT to_regclass('shipped_checks')") is None:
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
            id=given[title]["check_id"] if title in given else _add(tx, record),
            fingerprint=fingerprint(record),
        )
    _switch_audit(tx, "ENABLE")


def _declared() -> dict[str, Row]:
    return {title: as_record(kind, check) for title, (kind, check) in SHIPPED.items()}


def _add(tx: Transaction, record: Row) -> int | None:
    """None if a user's own check has its name."""
    columns = ", ".join(DEFINING_COLUMNS)
    added: int | None = tx.value(
        f"""INSERT INTO checks ({columns}) SELECT {columns} FROM jsonb_populate_record(CAST(NULL AS checks), :record)
            ON CONFLICT DO NOTHING RETURNING id""",
        record=json.dumps(record),
    )
    return added


def _switch_audit(tx: Transaction, switch: str) -> None:
    triggers = ", ".join(f"{switch} TRIGGER audit_{action}" for action in ("insert", "update", "delete"))
    tx.execute(f"ALTER TABLE checks {triggers}")
