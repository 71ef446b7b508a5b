"""The past, from checkouts and the audit trail."""

from collections.abc import Collection, Iterable
from datetime import datetime, tzinfo
from typing import NamedTuple
from uuid import UUID

from assetpilot.domain.graph.propagation import Node
from assetpilot.domain.kinds import BY_TABLE, any_links_to, kind_of, links_to
from assetpilot.store.query import Conditions, full_title_of, integer_array, page_of, person_json
from assetpilot.store.secrecy import shown_states
from assetpilot.store.transaction import Row, Transaction

_TRAIL = "audit_log l JOIN change_sets s ON s.id = l.change_set_id"
# Seeding replaces the inventory and reuses its ids, so what came before it is about other records.
LATEST_SEED = "(SELECT coalesce(max(position), 0) FROM change_sets WHERE operation = 'seed')"
# Those that the SQL function linked_ids reads.
_INDEXED_LINKS = ("asset_id", "person_id", "custodian_id", "parent_id", "manager_id", "assignee_id")
# Past this many, comparing arrays costs more than reading the trail.
_MOST_BY_INDEX = 100
_SINCE = "coalesce(CAST(:since AS timestamptz), '-infinity')"
_UNTIL = "coalesce(CAST(:until AS timestamptz), 'infinity')"


class Period(NamedTuple):
    """From `since` up to, but not including, `until`. Either end may be open."""

    since: datetime | None
    until: datetime | None


def checkouts_during(
    tx: Transaction, period: Period, zone: tzinfo, asset_id: int | None, person_id: int | None, limit: int, offset: int
) -> Row:
    where = Conditions()
    where.add("asset_id = :asset", asset=asset_id)
    where.add("person_id = :person", person=person_id)
    # A loan that was imported with days alone ends at the start of its last day, and was still out for some of that.
    has_only_days = "CAST(out_at AT TIME ZONE CAST(:zone AS text) AS time) = '00:00'"
    is_out = f"in_at IS NULL OR in_at > :since OR out_at >= :since OR in_at = :since AND {has_only_days}"
    where.add(is_out, since=period.since, zone=str(zone))
    where.add("out_at < :until", until=period.until)
    columns = f"""id, {person_json("person_id")} AS person, out_at, due_on, in_at, notes,
        (SELECT json_build_object('id', id, 'tag', tag, 'name', name) FROM assets WHERE id = asset_id) AS asset"""
    return page_of(tx, columns, "checkouts", where, "out_at DESC, id DESC", limit, offset)


def custodians_during(tx: Transaction, period: Period, asset_id: int, limit: int, offset: int) -> Row:
    """Who looked after an asset without having checked it out."""
    custodian = "CAST(after ->> 'custodian_id' AS integer)"
    assets = _with_merged("assets", "ARRAY[CAST(:asset AS integer)]")
    spells = f"""(
        SELECT l.id, after ->> 'status' AS status, at AS since,
               lead(at) OVER (PARTITION BY entity_id ORDER BY l.id) AS until,
               lead(rule IS NOT NULL AND after ->> 'status' = 'in_use') OVER (PARTITION BY entity_id ORDER BY l.id)
                   AS was_no_loan,
               coalesce((SELECT kept_record FROM merges m WHERE m.entity = 'people' AND dropped_record = {custodian}),
                        {custodian}) AS person
        FROM {_TRAIL} WHERE entity = 'assets' AND entity_id = ANY ({assets}) AND position >= {LATEST_SEED}
            AND (before ->> 'custodian_id' IS DISTINCT FROM after ->> 'custodian_id'
                 OR (before ->> 'status', after ->> 'status') IN (('checked_out', 'in_use'), ('in_use', 'checked_out')))
        ) spell"""
    where = Conditions()
    where.add(
        """person IS NOT NULL AND (status <> 'checked_out' OR was_no_loan) AND NOT EXISTS (
               SELECT FROM checkouts WHERE asset_id = :asset AND person_id = person AND (status <> 'in_use' OR implied)
                   AND out_at <= since AND (in_at IS NULL OR in_at >= since))""",
        asset=asset_id,
    )
    where.add("until IS NULL OR until > :since", since=period.since)
    where.add("since < :until", until=period.until)
    return page_of(
        tx, f"{person_json('spell.person')} AS person, since, until", spells, where, "id DESC", limit, offset
    )


def upstream_during(tx: Transaction, node: Node, period: Period) -> list[Node]:
    """The node and all that it needed at any depth, through every dependency that existed within the period."""
    nodes: list[Node] = tx.value(
        f"""WITH RECURSIVE edits AS MATERIALIZED (
                SELECT entity_id, at, before, lag(at) OVER (PARTITION BY entity_id ORDER BY l.id) AS previous
                FROM {_TRAIL} WHERE entity = 'dependencies' AND position > {LATEST_SEED} AND at >= {_SINCE}
            ), former AS MATERIALIZED (
                SELECT jsonb_object_agg(source, targets) AS targets FROM (
                    SELECT before ->> 'source' AS source, jsonb_agg(before -> 'target') AS targets FROM edits
                    WHERE before IS NOT NULL AND (previous IS NULL OR previous < {_UNTIL}) GROUP BY 1) by_source
            ), reached (node) AS (
                SELECT CAST(:node AS integer)
                UNION
                SELECT target FROM reached, LATERAL (
                    SELECT target FROM dependencies
                    WHERE source = node AND id NOT IN (SELECT entity_id FROM edits WHERE at >= {_UNTIL})
                    UNION ALL
                    SELECT CAST(jsonb_array_elements((SELECT targets FROM former) -> CAST(node AS text)) AS integer)
                ) needed
            ) SELECT json_agg(node) FROM reached""",
        node=node,
        **period._asdict(),
    )
    return nodes


def about_nodes(nodes: Collection[Node], *, with_dependents: bool) -> Conditions:
    """Changes to these records, to those that link to them, and to the dependencies that they are the source of."""
    ends = ("source", "target") if with_dependents else ("source",)
    few, given = len(nodes) <= _MOST_BY_INDEX, "CAST(:nodes AS integer[])"
    about = [f"{_rows_of('dependencies', given, few)} AND {_names(ends, f'IN (SELECT unnest({given}))')}"]
    ids_by_table = {
        kind.table: integer_array(abs(node) for node in nodes if node * kind.node_sign > 0)
        for kind in BY_TABLE.values()
        if kind.node_sign
    }
    for table in ids_by_table:
        ids = _with_merged(table, f"CAST(:{table} AS integer[])")
        about.append(f"entity = '{table}' AND entity_id = ANY ({ids}) OR {_merges_into(table, ids)}")
        about += (
            f"{_rows_of(kind.table, ids, few and link.column in _INDEXED_LINKS)} "
            f"AND {_names([link.column], f'IN (SELECT unnest({ids}))')}"
            for kind, link in links_to(table)
            if link.public
        )
        about += _linking_to_any(table, ids)
    where = Conditions()
    where.add(" OR ".join(about), nodes=integer_array(nodes), **ids_by_table)
    return where


def about_person(person_id: int) -> Conditions:
    """Changes to someone's record and checkouts, and those that gave them something or took it away."""
    return _with_links("people", person_id)


def _with_links(table: str, record_id: int) -> Conditions:
    ids = _with_merged(table, "ARRAY[CAST(:record AS integer)]")
    about = [f"entity = '{table}' AND entity_id = ANY ({ids})", _merges_into(table, ids), *_linking_to_any(table, ids)]
    for kind, link in links_to(table):
        passes = "" if link.is_history else f" AND before -> '{link.column}' IS DISTINCT FROM after -> '{link.column}'"
        rows = _rows_of(kind.table, ids, link.column in _INDEXED_LINKS)
        about.append(f"{rows} AND {_names([link.column], f'= ANY ({ids})')}{passes}")
    where = Conditions()
    where.add(" OR ".join(about), record=record_id)
    return where


def about_record(table: str, record_id: int) -> Conditions:
    """Changes to a record of any kind, and those that linked another to it or took that link away."""
    if sign := kind_of(table).node_sign:
        return about_nodes([sign * record_id], with_dependents=True)
    return _with_links(table, record_id)


def within_change(change_id: UUID) -> Conditions:
    where = Conditions()
    where.add("change_set_id = :change", change=change_id)
    return where


def changes_during(tx: Transaction, period: Period, about: Conditions | None, limit: int, offset: int) -> Row:
    """Audit rows, the latest first."""
    where = about or Conditions()
    where.add(f"position > {LATEST_SEED}")
    where.add("at >= :since", since=period.since)
    where.add("at < :until", until=period.until)
    columns = "change_set_id AS change_id, at, actor, face, operation, run_id, entity, entity_id, before, after"
    page = page_of(tx, columns, _TRAIL, where, "at DESC, l.id DESC", limit, offset)
    return page | {"items": shown_states(tx, page["items"])}


def recorded_since(tx: Transaction) -> datetime | None:
    start: datetime | None = tx.value(
        f"SELECT at FROM change_sets WHERE position >= {LATEST_SEED} ORDER BY position LIMIT 1"
    )
    return start


def names(
    tx: Transaction, records: Collection[tuple[str, int]], *, short: bool = False, merged: bool = True
) -> dict[tuple[str, int], str]:
    """What the records, each a table and an id, are called now. A short name is an asset's tag, unless it is made up.

    `merged` includes those that have been merged into others.
    """
    found: dict[tuple[str, int], str] = {}
    for table in {table for table, _ in records}:
        name, other_name = full_title_of(table), kind_of(table).also_called
        if other_name:
            is_needed = f"{name} ~ :made_up AND {name} <> {other_name}" if short else "true"
            name = f"CASE WHEN {is_needed} THEN {other_name} || ' (' || {name} || ')' ELSE {name} END"
        made_up = f"^({kind_of(table).screen.made_up_title or ''})$"
        ids = integer_array(record_id for each, record_id in records if each == table)
        rows = tx.rows(f"SELECT id, {name} AS name FROM {table} t WHERE id = ANY (:ids)", ids=ids, made_up=made_up)
        dropped = """SELECT dropped_record AS id, dropped AS name FROM merges
                     WHERE entity = :table AND dropped_record = ANY (:ids)"""
        if merged:
            rows += tx.rows(dropped, table=table, ids=ids)
        found |= {(table, row["id"]): row["name"] for row in rows}
    return found


def merged_into(tx: Transaction, table: str, ids: Iterable[int]) -> list[int]:
    """The ids of the records that were merged into these."""
    sql = "SELECT dropped_record FROM merges WHERE entity = :table AND kept_record = ANY (:ids)"
    return tx.column(sql, table=table, ids=integer_array(ids))


def _with_merged(table: str, ids: str) -> str:
    """An array of ids, with those of the records that were merged into them."""
    return (
        f"{ids} || ARRAY(SELECT dropped_record FROM merges m WHERE m.entity = '{table}' AND kept_record = ANY ({ids}))"
    )


def _merges_into(table: str, ids: str) -> str:
    kept = "CAST(after ->> 'kept_record' AS integer)"
    return f"entity = 'merges' AND after ->> 'entity' = '{table}' AND {kept} = ANY ({ids})"


def _linking_to_any(table: str, ids: str) -> list[str]:
    is_on = f"coalesce(after, before) ->> 'entity' = '{table}' AND {_names(['record_id'], f'= ANY ({ids})')}"
    return [f"entity = '{kind.table}' AND {is_on}" for kind, _ in any_links_to(table)]


def _rows_of(table: str, ids: str, by_index: bool) -> str:
    """The table's audit rows, or by the index only those that may link to one of the ids."""
    if not by_index:
        return f"entity = '{table}'"
    linked = "linked_ids(entity, before, after)"
    # The empty text keeps the planner from also reading the index of all the table's rows.
    return f"entity || '' = '{table}' AND {linked} <> '{{}}' AND {linked} && (SELECT CAST({ids} AS text[]))"


def _names(fields: Iterable[str], test: str) -> str:
    tests = (f"CAST({state} ->> '{field}' AS integer) {test}" for field in fields for state in ("before", "after"))
    return f"({' OR '.join(tests)})"
