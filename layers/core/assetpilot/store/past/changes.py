"""The kind `changes`. It is no view in the database, since only the declarations know its names and its secrets."""

import json
import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from assetpilot.domain.caching import read_once
from assetpilot.domain.changes import UNAUDITED
from assetpilot.domain.errors import invalid_fields, printable
from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.kinds import BY_TABLE, TABLES, kind_of
from assetpilot.domain.kinds.changes import KIND, WHOLE_RECORD
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.where import field_key
from assetpilot.store.audit.history import LATEST_SEED
from assetpilot.store.past.record_names import NAMING, linked_name, record_name
from assetpilot.store.query import text_array
from assetpilot.store.secrecy import redacted_edits_of_checks, redacted_sql, secrecy_of
from assetpilot.store.shadowing import Shadowed, ShadowingTransaction
from assetpilot.store.transaction import Transaction

_READS_CHANGES = re.compile(rf"(?:FROM|JOIN|,) {KIND.table}\b")
_KINDS = [BY_TABLE[table] for table in TABLES]
_PLACE = "(c.entity || '.' || c.field)"
# The database works these out from other columns.
_GENERATED = [("dependencies", "source"), ("dependencies", "target")]


def reading(tx: Transaction, kind: Kind) -> Transaction:
    """One in which the kind's table can be read."""
    return _ChangesTransaction(tx) if kind.is_trail and not isinstance(tx, _ChangesTransaction) else tx


def require_known_fields(tx: Transaction, names: Sequence[str]) -> None:
    """A search for the changes to a field whose changes are never listed would pass for "nobody changed it"."""
    built_in = [field.name for kind in _KINDS for field in kind.fields if field.stored and (field.public or field.to)]
    known, secret = [WHOLE_RECORD, *built_in], []
    if set(names) <= set(known):
        return
    secrecy = secrecy_of(tx)
    for row in tx.rows("SELECT DISTINCT entity, key FROM custom_field_tally WHERE shape <> 'record'"):
        kind, key = kind_of(row["entity"]), row["key"]
        if secrecy.is_secret(kind, key):
            secret.append(key)
        elif _is_taken(kind, key):
            known.append(EXTRA_PREFIX + key)
        else:
            known.append(key)
    by_key = {field_key(name): name for name in known}
    for name in (each for each in names if field_key(each) not in by_key):
        key = field_key(name.removeprefix(EXTRA_PREFIX))
        if key in map(field_key, secret):
            problem = f'"{printable(name)}" holds secrets, so nobody can search its changes'
        else:
            within = [each for each in by_key if len(each) > 2 and each in key]
            near = [by_key[each] for each in dict.fromkeys([*within, *get_close_matches(key, by_key)])]
            problem = f'No changes are kept of a field "{printable(name)}", since no kind stores one'
            if near:
                problem += f". Near ones: {', '.join(map(printable, near[:6]))}"
        raise invalid_fields([("where", problem)])


def _is_taken(kind: Kind, key: str) -> bool:
    """A built-in field has the custom field's name."""
    return any(field_key(each.name) == field_key(key) for each in kind.fields)


def _value(side: str) -> str:
    stored = f"""CASE WHEN starts_with(c.field, '{EXTRA_PREFIX}')
        THEN l.{side} -> 'extra' ->> substr(c.field, {len(EXTRA_PREFIX) + 1}) ELSE l.{side} ->> c.field END"""
    table = f"CAST(:changes_links AS jsonb) ->> {_PLACE}"
    return f"""CASE WHEN {table} IS NOT NULL THEN {linked_name(table, f"CAST(l.{side} ->> c.field AS integer)")}
        WHEN c.entity = 'checks' AND c.field = 'conditions'
        THEN coalesce(CAST(:changes_conditions AS jsonb) ->> ('{side} ' || c.entry), {stored})
        WHEN c.entity = ANY (CAST(:changes_spotted AS text[])) AND {_PLACE} <> ALL (CAST(:changes_plain AS text[]))
        THEN {redacted_sql(stored)} ELSE {stored} END"""


_KIND_NAMES = " ".join(f"WHEN '{kind.table}' THEN '{kind.name}'" for kind in _KINDS if kind.table != kind.name)
# With no WHERE in either half of the union, PostgreSQL plans the two as one table, and uses the indexes of both.
_QUERY = f"""
    SELECT c.id, s.at, s.actor, s.face AS via, s.operation, s.approved_by, CAST(s.id AS text) AS change_id,
        c.change_set_id,
        EXISTS (SELECT FROM undone WHERE change_set_id = s.id) AS undone,
        c.entity, CASE c.entity {_KIND_NAMES} ELSE c.entity END AS kind,
        c.entity_id AS record_id, {record_name("c.entity", "c.entity_id")} AS record, c.action,
        coalesce(CAST(:changes_names AS jsonb) ->> c.field, c.field) AS field,
        {_value("before")} AS before, {_value("after")} AS after
    FROM (
        SELECT id, CAST(NULL AS bigint) AS entry, change_set_id, entity, entity_id,
            CAST('{WHOLE_RECORD}' AS text) AS field,
            CASE WHEN before IS NULL THEN 'create' ELSE 'delete' END AS action,
            (before IS NULL OR after IS NULL) AND entity <> '{UNAUDITED}' AS is_shown
        FROM audit_log
        UNION ALL
        SELECT id, entry, change_set_id, entity, entity_id, field, CAST('update' AS text),
            field <> ALL (CAST(:changes_hidden_fields AS text[]))
                OR entity || '.' || field <> ALL (CAST(:changes_hidden AS text[]))
        FROM changed_fields) c
    JOIN change_sets s ON s.id = c.change_set_id
    LEFT JOIN audit_log l ON l.id = c.entry
    WHERE is_shown AND s.position > {LATEST_SEED}"""


class _ChangesTransaction(ShadowingTransaction):
    def _shadowed(self, sql: str) -> Shadowed:
        if not _READS_CHANGES.search(sql):
            return Shadowed(sql, {}, {})
        return Shadowed(sql, {KIND.table: _QUERY}, self._params)

    @read_once
    def _params(self) -> dict[str, Any]:
        secrecy = secrecy_of(self.present)
        fields = [(kind, field) for kind in _KINDS for field in kind.fields if field.stored]
        names = {field.column: field.name for _, field in fields if field.name != field.column}
        hidden = [*_GENERATED, *((kind.table, each.column) for kind, each in fields if not (each.public or each.to))]
        plain = [f"{kind.table}.{kind.title}" for kind in _KINDS if kind.title]
        taken = set()
        for row in self.present.rows("SELECT DISTINCT entity, key FROM custom_field_tally WHERE shape <> 'record'"):
            kind, key = kind_of(row["entity"]), row["key"]
            stored = EXTRA_PREFIX + key
            names[stored] = key
            if secrecy.is_secret(kind, key):
                hidden.append((kind.table, stored))
            if secrecy.is_cleared(kind, key):
                plain.append(f"{kind.table}.{stored}")
            if _is_taken(kind, key):
                taken.add(stored)
        return NAMING | {
            "changes_names": json.dumps({stored: name for stored, name in names.items() if stored not in taken}),
            "changes_links": json.dumps({f"{kind.table}.{each.column}": each.to for kind, each in fields if each.to}),
            "changes_hidden_fields": text_array(field for _, field in hidden),
            "changes_hidden": text_array(f"{table}.{field}" for table, field in hidden),
            "changes_spotted": text_array(secrecy.spotted),
            "changes_conditions": json.dumps(redacted_edits_of_checks(self.present, secrecy)),
            "changes_plain": text_array(plain),
        }
