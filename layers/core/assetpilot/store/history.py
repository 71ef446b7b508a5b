"""The past, from checkouts and the audit trail."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from assetpilot.domain.propagation import Node
from assetpilot.store.query import Conditions, integer_array, page_of, person_json
from assetpilot.store.transaction import Row, Transaction

_TRAIL = "audit_log l JOIN change_sets s ON s.id = l.change_set_id"
# Seeding replaces the inventory and reuses its ids, so what came before it is about other records.
LATEST_SEED = "(SELECT coalesce(max(position), 0) FROM change_sets WHERE operation = 'seed')"
_SINCE = "coalesce(CAST(:since AS timestamptz), '-infinity')"
_UNTIL = "coalesce(CAST(:until AS timestamptz), 'infinity')"


class Period(NamedTuple):
    """From `since` up to, but not including, `until`. Either end may be open."""

    since: datetime | None
    until: datetime | None


def checkouts_during(
    tx: Transaction, period: Period, asset_id: int | None, person_id: int | None, limit: int, offset: int
) -> Row:
    where = Conditions()
    where.add("asset_id = :asset", asset=asset_id)
    where.add("person_id = :person", person=person_id)
    where.add("in_at IS NULL OR in_at > :since OR out_at >= :since", since=period.since)
    where.add("out_at < :until", until=period.until)
    columns = f"""id, {person_json("person_id")} AS person, out_at, due_on, in_at,
        (SELECT json_build_object('id', id, 'tag', tag, 'name', name) FROM assets WHERE id = asset_id) AS asset"""
    return page_of(tx, columns, "checkouts", where, "out_at DESC, id DESC", limit, offset)


def custodians_during(tx: Transaction, period: Period, asset_id: int, limit: int, offset: int) -> Row:
    """Who looked after an asset without having checked it out."""
    spells = f"""(
        SELECT l.id, CAST(after ->> 'custodian_id' AS integer) AS person, after ->> 'status' AS status,
               at AS since, lead(at) OVER (ORDER BY l.id) AS until
        FROM {_TRAIL} WHERE entity = 'assets' AND entity_id = :asset AND position >= {LATEST_SEED}
            AND (before ->> 'custodian_id' IS DISTINCT FROM after ->> 'custodian_id'
                 OR (before ->> 'status', after ->> 'status') IN (('checked_out', 'in_use'), ('in_use', 'checked_out')))
        ) spell"""
    where = Conditions()
    where.add(
        """person IS NOT NULL AND status <> 'checked_out' AND NOT EXISTS (
               SELECT FROM checkouts WHERE asset_id = :asset AND person_id = person AND status <> 'in_use'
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
    """Changes to these records, their checkouts and tasks, and the dependencies that they are the source of."""
    among = "IN (SELECT unnest(CAST(:nodes AS integer[])))"
    ends = ("source", "target") if with_dependents else ("source",)
    where = Conditions()
    where.add(
        f"""entity = 'assets' AND entity_id = ANY (:assets) OR entity = 'services' AND entity_id = ANY (:services)
            OR entity IN ('checkouts', 'maintenance_tasks') AND {_names(["asset_id"], among)}
            OR entity = 'dependencies' AND {_names(ends, among)}""",
        nodes=integer_array(nodes),
        assets=integer_array(node for node in nodes if node > 0),
        services=integer_array(-node for node in nodes if node < 0),
    )
    return where


def about_person(person_id: int) -> Conditions:
    """Changes to someone's record and checkouts, and those that gave or took an asset or a service."""
    where = Conditions()
    where.add(
        f"""entity = 'people' AND entity_id = :person OR entity = 'checkouts' AND {_names(["person_id"], "= :person")}
            OR entity = 'assets' AND {_passes("custodian_id")} OR entity = 'services' AND {_passes("owner_id")}""",
        person=person_id,
    )
    return where


def changes_during(tx: Transaction, period: Period, about: Conditions | None, limit: int, offset: int) -> Row:
    """Audit rows, the latest first."""
    where = about or Conditions()
    where.add(f"position > {LATEST_SEED}")
    where.add("at >= :since", since=period.since)
    where.add("at < :until", until=period.until)
    columns = "change_set_id AS change_id, at, actor, face, operation, run_id, entity, before, after"
    return page_of(tx, columns, _TRAIL, where, "at DESC, l.id DESC", limit, offset)


def recorded_since(tx: Transaction) -> datetime | None:
    start: datetime | None = tx.value(
        f"SELECT at FROM change_sets WHERE position >= {LATEST_SEED} ORDER BY position LIMIT 1"
    )
    return start


def names(tx: Transaction, records: Collection[tuple[str, int]]) -> dict[tuple[str, int], str]:
    """What the records, each a table and an id, are called now."""
    found: dict[tuple[str, int], str] = {}
    for table in ("assets", "services", "people", "locations"):
        if ids := [record_id for each, record_id in records if each == table]:
            name = "name || ' (' || tag || ')'" if table == "assets" else "name"
            rows = tx.rows(f"SELECT id, {name} AS name FROM {table} WHERE id = ANY (:ids)", ids=ids)
            found |= {(table, row["id"]): row["name"] for row in rows}
    return found


def _names(fields: Iterable[str], test: str) -> str:
    tests = (f"CAST({state} ->> '{field}' AS integer) {test}" for field in fields for state in ("before", "after"))
    return f"({' OR '.join(tests)})"


def _passes(field: str) -> str:
    return f"{_names([field], '= :person')} AND before -> '{field}' IS DISTINCT FROM after -> '{field}'"
