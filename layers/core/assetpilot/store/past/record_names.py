"""The names of records of any kind, whether or not they still exist, and the records that a name stands for."""

import json
from collections.abc import Sequence

from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.kinds import BY_TABLE, TABLES, keys_of
from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.secrets import redact
from assetpilot.store.audit.history import merged_into
from assetpilot.store.query import containing, integer_array, text_array
from assetpilot.store.secrecy import redacted_sql
from assetpilot.store.transaction import Transaction

_KINDS = [BY_TABLE[table] for table in TABLES]
_TITLED = [kind for kind in _KINDS if kind.title]


def _named_after(kind: Kind) -> list[Field]:
    """The links whose records name one that has no name of its own."""
    if kind.title:
        return []
    return [kind[kind.part_of]] if kind.part_of else kind.links


NAMING = {
    "changes_titles": json.dumps({kind.table: kind.title for kind in _TITLED}),
    "changes_named_after": json.dumps(
        {kind.table: [[link.to, link.column] for link in _named_after(kind)] for kind in _KINDS}
    ),
}
"""The parameters of the SQL that gives a name."""


def _of_last_state(table: str, record_id: str, alias: str, value: str) -> str:
    return f"""coalesce((SELECT {value} FROM (
        SELECT entity, coalesce(after, before) AS state FROM audit_log
        WHERE entity = {table} AND entity_id = {record_id} ORDER BY id DESC LIMIT 1) {alias}),
        {table} || ' ' || ({record_id}))"""


def _title(alias: str) -> str:
    return f"{alias}.state ->> (CAST(:changes_titles AS jsonb) ->> {alias}.entity)"


def linked_name(table: str, record_id: str) -> str:
    """SQL for what a record is called, or was called last. Both arguments are SQL."""
    return _of_last_state(f"({table})", record_id, "linked", _title("linked"))


def record_name(table: str, record_id: str) -> str:
    """The same, but a loan or a seat is named after the records that it links to."""
    name = linked_name("link ->> 0", "CAST(own.state ->> (link ->> 1) AS integer)")
    links = "jsonb_array_elements(CAST(:changes_named_after AS jsonb) -> own.entity) link"
    after_links = f"(SELECT string_agg({name}, ', ') FROM {links})"
    return _of_last_state(table, record_id, "own", f"coalesce({_title('own')}, {after_links})")


def records_called(tx: Transaction, names: Sequence[str]) -> dict[str, list[int]]:
    """By table, the ids of the records that have or had one of the names, and of those that are named after them."""
    found: dict[str, set[int]] = {}
    for name in names:
        if redact(name) != name:  # Or a reader could test guesses at a secret that was stored as a key.
            raise AssetPilotError("invalid_input", "That looks like a secret, so nobody can search for it.")
        rows = tx.rows(_CALLED_NOW, name=name) or tx.rows(_CALLED_ONCE, name=name)
        if not rows:
            message = f'No record is or was called "{printable(name)}". For part of a name, use the op contains.'
            raise AssetPilotError("not_found", message, reference=name)
        for row in rows:
            found.setdefault(row["entity"], set()).add(row["id"])
    return with_those_named_after(tx, found)


def formerly_containing(tx: Transaction, text: str, limit: int) -> dict[str, set[int]]:
    """By table, some records that had the text in an earlier title, or in their names when they were removed."""
    found: dict[str, set[int]] = {}
    for row in tx.rows(f"{_FORMERLY_CONTAINING} LIMIT {limit:d}", pattern=containing(text), **NAMING):
        found.setdefault(row["entity"], set()).add(row["id"])
    return found


def with_those_named_after(tx: Transaction, found: dict[str, set[int]]) -> dict[str, list[int]]:
    """The records, their merged twins, and those that are named after them, such as their loans."""
    for table, ids in found.items():
        ids.update(merged_into(tx, table, ids))
    for kind in _KINDS:
        for link in _named_after(kind):
            if link.to in found:
                found.setdefault(kind.table, set()).update(_linking(tx, kind, link, found[link.to]))
    return {table: sorted(ids) for table, ids in found.items() if ids}


def _linking(tx: Transaction, kind: Kind, link: Field, ids: set[int]) -> list[int]:
    return tx.column(
        f"""SELECT id FROM {kind.table} WHERE {link.column} = ANY (:ids)
            UNION SELECT entity_id FROM audit_log WHERE entity = '{kind.table}' AND before IS NOT NULL
                AND CAST(before ->> '{link.column}' AS integer) = ANY (:ids)""",
        ids=integer_array(ids),
    )


def _having_key(kind: Kind) -> str:
    tests = " OR ".join(f"lower({key}) = lower(:name)" for key in keys_of(kind) or (kind.title,))
    return f"SELECT '{kind.table}' AS entity, id FROM {kind.table} WHERE {tests}"


_ALIASED = f"entity = ANY ('{text_array(kind.table for kind in _TITLED)}') AND lower(value) = lower(:name)"
_CALLED_NOW = " UNION ".join(
    [*map(_having_key, _TITLED), f"SELECT entity, unnest(ARRAY[first_record, record_id]) FROM aliases WHERE {_ALIASED}"]
)
_FORMERLY_CONTAINING = f"""
    SELECT entity, unnest(ARRAY[first_record, record_id]) AS id FROM aliases
    WHERE value ILIKE :pattern AND {redacted_sql("value")} ILIKE :pattern
    UNION SELECT entity, entity_id FROM (
        SELECT entity, entity_id, before AS state FROM audit_log
        WHERE after IS NULL AND entity = ANY ('{text_array(kind.table for kind in _TITLED)}')) removed
    WHERE {_title("removed")} ILIKE :pattern
        OR state ->> 'name' ILIKE :pattern AND {redacted_sql("(state ->> 'name')")} ILIKE :pattern"""
# An undo leaves no alias, and some kinds keep none. No index serves this, so it is the last resort.
_CALLED_ONCE = " UNION ".join(
    f"""SELECT entity, entity_id AS id FROM audit_log
        WHERE entity = '{kind.table}' AND before IS NOT NULL AND lower(before ->> '{kind.title}') = lower(:name)"""
    for kind in _TITLED
)
