"""A table as it stood: its rows that have not changed since, and the others as their first later change found them."""

import json
from typing import NamedTuple

from assetpilot.domain.kinds import kind_of
from assetpilot.store.past.boundary import Boundary
from assetpilot.store.transaction import Transaction

_AFTER_EVERY_ENTRY = 2**63 - 1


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
        self.sql = self._query(columns)

    @property
    def count_sql(self) -> str:
        """How many records it had: today's, less those added since, and with those removed. Indexes alone can tell."""
        later = f"SELECT count(*) FROM audit_log WHERE {self.later}"
        added = f"({later}) - ({later} AND before IS NOT NULL)"
        return f"SELECT (SELECT count(*) FROM {self.name}) - ({added}) + ({later} AND after IS NULL)"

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
        return _read(f"CASE WHEN before ? '{name}' THEN before ELSE {first_known} END", column)


def _read(state: str, column: _Column) -> str:
    if column.type in ("json", "jsonb"):
        return f"CAST(nullif({state} -> '{column.name}', 'null') AS {column.type})"
    if column.type.endswith("[]"):
        items = f"jsonb_array_elements_text(nullif({state} -> '{column.name}', 'null'))"
        return f"CAST(ARRAY(SELECT {items}) AS {column.type})"
    return f"CAST({state} ->> '{column.name}' AS {column.type})"
