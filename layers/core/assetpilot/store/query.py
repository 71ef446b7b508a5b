"""Pieces of SQL that several queries share. Values always travel as parameters."""

import json
from collections.abc import Iterable
from typing import Any

from assetpilot.domain.kinds import kind_of
from assetpilot.domain.kinds.assets import searchable
from assetpilot.domain.records import GONE, OPEN_TASK
from assetpilot.store.transaction import Row, Transaction

SEARCHABLE = searchable("a")
# These two test the status of an asset and of a task. A table's alias and a dot may go before them.
LIVE = f"status NOT IN {GONE}"
OPEN = f"status IN {OPEN_TASK}"
CRITICALITY_RANK = "array_position(ARRAY['critical', 'high', 'medium', 'low'], s.criticality)"


def containing(text: str) -> str:
    """A LIKE pattern that finds the text anywhere, wildcards included as themselves."""
    return "%" + text.replace("\\", "\\\\").replace("%", r"\%").replace("_", r"\_") + "%"


def integer_array(values: Iterable[int]) -> str:
    """Several times quicker than the driver's general encoder, which matters for a large graph."""
    return "{" + json.dumps(list(values), separators=(",", ":"))[1:-1] + "}"


def unweighed(parameter: str) -> str:
    """An array of integers that the planner cannot see, as it takes longer to weigh 100,000 than an index to find them.

    Use it only where an index is sure to be chosen: as a filter, the array would be gone through for each row.
    """
    return f"CAST((SELECT CAST({parameter} AS integer[])) AS integer[])"


def text_array(values: Iterable[str]) -> str:
    quoted = ('"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"' for value in values)
    return "{" + ",".join(quoted) + "}"


def title_of(table: str) -> str:
    """What a row of the table is called."""
    kind = kind_of(table)
    return kind.title or f"'{kind.noun} ' || id"


def full_title_of(table: str) -> str:
    """Of the row `t`. Where a name is unique only within a location, that follows in brackets."""
    if "location_id" not in kind_of(table).identity:
        return title_of(table)
    return f"{title_of(table)} || coalesce((SELECT ' (' || name || ')' FROM locations WHERE id = t.location_id), '')"


def within(column: str, location: str) -> str:
    """The column is that location, or one that lies within it."""
    return f"{column} = ANY (CAST((SELECT locations_within({location})) AS integer[]))"


def person_json(id_column: str) -> str:
    return f"(SELECT json_build_object('id', id, 'name', name, 'email', email) FROM people WHERE id = {id_column})"


class Conditions:
    """A WHERE clause built from the filters that were given."""

    def __init__(self) -> None:
        self._clauses = ["true"]
        self.params: dict[str, Any] = {}

    def add(self, clause: str, **params: Any) -> None:
        """Add the clause, unless one of its parameters is None."""
        if None not in params.values():
            self._clauses.append(f"({clause})")
            self.params |= params

    def __str__(self) -> str:
        return " AND ".join(self._clauses)


def page_of(
    tx: Transaction, columns: str, table: str, where: Conditions, order: str, limit: int, offset: int = 0
) -> Row:
    """`{total, items}`, ready for `Bounded`."""
    source = f"FROM {table} WHERE {where}"
    items = tx.rows(f"SELECT {columns} {source} ORDER BY {order} LIMIT {limit:d} OFFSET {offset:d}", **where.params)
    if offset == 0 and len(items) < limit:
        return {"total": len(items), "items": items}
    return {"total": tx.value(f"SELECT count(*) {source}", **where.params), "items": items}
