"""Changes as wholes: who made each, how large it is, and whether it was undone."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

from assetpilot.store.audit.history import LATEST_SEED
from assetpilot.store.query import Conditions, integer_array, page_of
from assetpilot.store.secrecy import shown_states
from assetpilot.store.transaction import Row, Transaction

_MATCHES_KEPT = 20
_COLUMNS = """id, at, actor, face, operation, run_id, caller_id, approved_by,
    (SELECT undo_id FROM undone WHERE change_set_id = s.id) AS undone_by,
    (SELECT count(*) FROM audit_log WHERE change_set_id = s.id) AS size"""


def listed(tx: Transaction, operation: str | None, limit: int, offset: int) -> Row:
    """The latest first."""
    where = Conditions()
    where.add(f"position > {LATEST_SEED}")
    where.add("operation = :operation", operation=operation)
    return page_of(tx, _COLUMNS, "change_sets s", where, "position DESC", limit, offset)


def by_id(tx: Transaction, ids: Collection[UUID]) -> dict[UUID, Row]:
    rows = tx.rows(
        f"SELECT {_COLUMNS} FROM change_sets s WHERE id = ANY (CAST(:ids AS uuid[])) AND position > {LATEST_SEED}",
        ids=_uuid_array(ids),
    )
    return {row["id"]: row for row in rows}


def matching(
    tx: Transaction, selected: str, params: Mapping[str, Any], operation: str | None, limit: int, offset: int
) -> tuple[int, dict[UUID, list[int]]]:
    """How many changes have a row in a selection of the kind `changes`, and a page of them with some of those rows."""
    page = f"[{offset + 1:d}:{offset + limit:d}]"
    (found,) = tx.rows(
        f"""SELECT count(*) AS total,
                to_json((array_agg(json_build_array(s.id, matches) ORDER BY s.position DESC)){page}) AS page
            FROM (SELECT t.change_set_id, (array_agg(t.id))[1:{_MATCHES_KEPT}] AS matches {selected} GROUP BY 1) matched
            JOIN change_sets s ON s.id = change_set_id WHERE s.operation = coalesce(:operation, s.operation)""",
        **params,
        operation=operation,
    )
    return found["total"], {UUID(change): matches for change, matches in found["page"] or ()}


def some_entries(tx: Transaction, ids: Sequence[UUID], matches: Mapping[UUID, list[int]], most: int) -> list[Row]:
    """Up to `most` audit rows of each change. Those that hold its `matches` in the kind `changes` are taken first."""
    rows = tx.rows(
        """SELECT change_set_id AS change_id, entity, entity_id, before, after FROM (
               SELECT l.id,
                   row_number() OVER (PARTITION BY change_set_id ORDER BY bool_or(is_match) DESC, l.id) AS place
               FROM (SELECT coalesce(entry, wanted) AS id, true AS is_match
                     FROM unnest(CAST(:matches AS bigint[])) wanted LEFT JOIN changed_fields f ON f.id = wanted
                     UNION ALL
                     -- Asked for as a range in order, they are read from the index however large the change is.
                     SELECT some_rows.id, false FROM unnest(CAST(:ids AS uuid[])) change, LATERAL (
                         SELECT id FROM audit_log WHERE change_set_id BETWEEN change AND change
                         ORDER BY change_set_id LIMIT :most) some_rows) offered
               JOIN audit_log l USING (id) GROUP BY l.id) ranked
           JOIN audit_log USING (id) WHERE place <= :most ORDER BY place""",
        ids=_uuid_array(ids),
        matches=integer_array(each for rows in matches.values() for each in rows),
        most=most,
    )
    return shown_states(tx, rows)


def _uuid_array(ids: Collection[UUID]) -> str:
    return f"{{{','.join(map(str, ids))}}}"
