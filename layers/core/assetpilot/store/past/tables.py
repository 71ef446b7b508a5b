"""A table as it stood: its rows that have not changed since, and the others as their first later change found them."""

import json
from typing import NamedTuple

from assetpilot.domain.kinds import kind_of
from assetpilot.domain.kinds.declaration import CURRENCY
from assetpilot.store.past.boundary import Boundary
from assetpilot.store.transaction import Transaction

_AFTER_EVERY_ENTRY = 2**63 - 1
# An upgrade filled these from a record's status. Its value is not that of the time before the record had that status.
_FILLED_FOR_STATUS = {("maintenance_tasks", "completed_on"): "done"}


class _Column(NamedTuple):
    name: str
    type: str
    """Without its domain, whose checks would be run on every former value."""


class PastTable:
    def __init__(self, tx: Transaction, name: str, boundary: Boundary) -> None:
        self.name = name
        self.later = f"entity = '{name}' AND {boundary.later}"
        """SQL for whether a row of `audit_log` is a later change to the table."""
        self.params: dict[str, str] = {}
        found = tx.one(
            f"""SELECT EXISTS (SELECT FROM audit_log WHERE {self.later}) AS has_changed,
                    (SELECT reltuples FROM pg_class WHERE oid = CAST('{name}' AS regclass)) AS size,
                    (SELECT before FROM audit_log WHERE {self.later} AND before IS NOT NULL
                     ORDER BY id LIMIT 1) AS oldest,
                    json_agg(json_build_array(attname, format_type(coalesce(nullif(typbasetype, 0), t.oid), atttypmod)))
                FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
                WHERE attrelid = CAST('{name}' AS regclass) AND attnum > 0 AND NOT attisdropped"""
        )
        self.has_changed: bool = found["has_changed"]
        self.size: float = found["size"]
        """Roughly how many rows it has today."""
        columns = [_Column(*each) for each in found["json_agg"]]
        # Columns are only ever added, so the oldest state lacks all that any state lacks.
        self._recent = {each.name for each in columns if found["oldest"] and each.name not in found["oldest"]}
        has_currency = any(each.name == CURRENCY.column for each in columns)
        self._currencies_moved_by = self._upgrade_of_currencies(tx) if has_currency and self.has_changed else None
        self.sql = self._query(columns)

    @property
    def count_sql(self) -> str:
        """How many records it had: today's, less those added since, and with those removed. Indexes alone can tell."""
        later = f"SELECT count(*) FROM audit_log WHERE {self.later}"
        added = f"({later}) - ({later} AND before IS NOT NULL)"
        return f"SELECT (SELECT count(*) FROM {self.name}) - ({added}) + ({later} AND after IS NULL)"

    def _upgrade_of_currencies(self, tx: Transaction) -> str | None:
        """The later change set, if any, in which an upgrade moved a custom field's values into `currency`."""
        sets_currency = "before ->> 'currency' IS NULL AND after ->> 'currency' IS NOT NULL"
        change_set: str | None = tx.value(
            f"""SELECT CAST(id AS text) FROM change_sets s
                WHERE caller_id IS NULL AND face = 'sql' AND operation = 'migration'
                    AND (SELECT {sets_currency} FROM (SELECT * FROM audit_log WHERE change_set_id = s.id OFFSET 0) own
                         WHERE {self.later} LIMIT 1)
                LIMIT 1"""
        )
        return change_set

    def _query(self, columns: list[_Column]) -> str:
        """Each state ends at an entry of the trail. It is the one that stood if no later change comes before that."""
        present = ", ".join(f'CAST("{name}" AS {type}) AS "{name}"' for name, type in columns)
        former = ", ".join(map(self._former, columns))
        names = ", ".join(f'"{column.name}"' for column in columns)
        # With no WHERE in either half, PostgreSQL plans the two as one table, and uses the indexes of both.
        return f"""SELECT {names} FROM (
            SELECT {present}, {_AFTER_EVERY_ENTRY} AS ended_by, true AS is_state FROM {self.name}
            UNION ALL SELECT {former}, id, {self.later} AND before IS NOT NULL FROM audit_log entry) states
            WHERE is_state AND NOT EXISTS (
                SELECT FROM audit_log WHERE {self.later} AND entity_id = states.id AND id < ended_by)"""

    def _former(self, column: _Column) -> str:
        name, field = column.name, kind_of(self.name)[column.name]
        if name == "id":
            return f"CAST(entity_id AS {column.type})"
        if name == CURRENCY.column and self._currencies_moved_by:
            return f"CAST(coalesce(before ->> '{name}', {self._currency_in_custom_field()}) AS {column.type})"
        # A link that was added later started blank. It keeps the plain form, which has an index.
        if name not in self._recent or field.to:
            return _read("before", column)
        # The migration that added the column may have filled it, unaudited. That value is the first that is known.
        default = f"past_{self.name}_{name}"
        self.params[default] = json.dumps({name: field.default})
        first_known = f"""coalesce(
            (SELECT before FROM audit_log WHERE entity = '{self.name}' AND entity_id = entry.entity_id
                 AND id > entry.id AND before ? '{name}' ORDER BY id LIMIT 1),
            (SELECT jsonb_build_object('{name}', "{name}") FROM {self.name} WHERE id = entry.entity_id),
            CAST(:{default} AS jsonb))"""
        if status := _FILLED_FOR_STATUS.get((self.name, name)):
            first_known = f"""(SELECT {first_known} WHERE NOT EXISTS (
                SELECT FROM audit_log WHERE entity = '{self.name}' AND entity_id = entry.entity_id AND id >= entry.id
                    AND NOT before ? '{name}' AND before ->> 'status' <> '{status}'))"""
        return _read(f"CASE WHEN before ? '{name}' THEN before ELSE {first_known} END", column)

    def _currency_in_custom_field(self) -> str:
        """What the upgrade made of it, unless it has said something else. Left blank, pounds would count as dollars."""
        return f"""(SELECT moved.after ->> 'currency' FROM audit_log moved
            WHERE moved.entity = '{self.name}' AND moved.entity_id = entry.entity_id AND moved.id >= entry.id
                AND moved.change_set_id = '{self._currencies_moved_by}' AND entry.before -> 'extra' @> (
                    (moved.before -> 'extra') - ARRAY(SELECT jsonb_object_keys(moved.after -> 'extra'))))"""


def _read(state: str, column: _Column) -> str:
    if column.type in ("json", "jsonb"):
        return f"CAST(nullif({state} -> '{column.name}', 'null') AS {column.type})"
    if column.type.endswith("[]"):
        items = f"jsonb_array_elements_text(nullif({state} -> '{column.name}', 'null'))"
        return f"CAST(ARRAY(SELECT {items}) AS {column.type})"
    return f"CAST({state} ->> '{column.name}' AS {column.type})"
