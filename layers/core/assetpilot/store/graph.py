"""The dependency graph, read for many nodes at a time.

Large answers come back as a few JSON arrays, which the driver reads far faster than rows.
"""

from collections.abc import Collection, Iterable

from assetpilot.domain.log_groups import named_in
from assetpilot.domain.propagation import Group, Node
from assetpilot.domain.records import OUT_OF_SERVICE, Criticality, Links
from assetpilot.store.query import CRITICALITY_RANK, Conditions, integer_array, page_of, person_json
from assetpilot.store.transaction import Row, Transaction

_NODES = "unnest(CAST(:nodes AS integer[])) AS n (node)"
# Joins a node column to its record: `a` if it is an asset, `s` if it is a service.
_RECORDS = "LEFT JOIN assets a ON a.id = {0} LEFT JOIN services s ON s.id = -{0}"
_REF = """CASE WHEN a.id IS NULL THEN 'service' ELSE 'asset' END AS type,
          coalesce(a.id, s.id) AS id, coalesce(a.name, s.name) AS name, a.tag"""


class StoredGraph:
    def __init__(self, tx: Transaction) -> None:
        self._tx = tx

    def edges_into(self, targets: Collection[Node]) -> Iterable[tuple[Node, Node, str | None]]:
        row = self._tx.one(
            """SELECT json_agg(source) AS sources, json_agg(target) AS targets, json_agg(group_name) AS groups
               FROM dependencies WHERE target = ANY (:nodes)""",
            nodes=integer_array(targets),
        )
        return zip(row["sources"], row["targets"], row["groups"], strict=True) if row["sources"] else ()

    def groups_of(self, sources: Collection[Node]) -> Iterable[Group]:
        groups = self._tx.value(
            """SELECT json_agg(json_build_array(source, group_name, min_up, up)) FROM (
                   SELECT source, group_name, coalesce(max(min_up), 1) AS min_up,
                          array_agg(target) FILTER (WHERE a.id IS NULL OR a.status <> ALL (:out)) AS up
                   FROM dependencies LEFT JOIN assets a ON a.id = target_asset_id
                   WHERE source = ANY (:nodes) AND group_name IS NOT NULL
                   GROUP BY source, group_name) groups""",
            nodes=integer_array(sources),
            out=list(OUT_OF_SERVICE),
        )
        return (Group(source, name, min_up, set(up or ())) for source, name, min_up, up in groups or ())


def criticalities(tx: Transaction, nodes: Iterable[Node]) -> dict[Node, Criticality]:
    """Of those nodes that are services."""
    rows = tx.rows(
        "SELECT criticality, json_agg(-id) AS nodes FROM services WHERE id = ANY (:ids) GROUP BY criticality",
        ids=integer_array(-node for node in nodes if node < 0),
    )
    return {node: row["criticality"] for row in rows for node in row["nodes"]}


def describe(tx: Transaction, nodes: Iterable[Node]) -> dict[Node, Row]:
    rows = tx.rows(
        f"SELECT node, {_REF}, s.criticality, a.status FROM {_NODES} {_RECORDS.format('node')}",
        nodes=integer_array(nodes),
    )
    return {row.pop("node"): row for row in rows}


def log_groups(tx: Transaction, nodes: Iterable[Node]) -> dict[Node, list[str]]:
    rows = tx.rows(
        f"SELECT node, coalesce(a.extra, s.extra) AS extra FROM {_NODES} {_RECORDS.format('node')}",
        nodes=integer_array(nodes),
    )
    return {row["node"]: named_in(row["extra"] or {}) for row in rows}


def people_to_notify(tx: Transaction, nodes: Collection[Node], limit: int, named: int) -> tuple[int, list[Row]]:
    """Owners and custodians, and how many there are. Whoever owns the most critical service comes first."""
    rows = tx.rows(
        f"""WITH duties AS (
                SELECT owner_id AS person, name, {CRITICALITY_RANK} AS rank FROM services s
                WHERE id = ANY (:services) AND owner_id IS NOT NULL
                UNION ALL
                SELECT custodian_id, name, 5 FROM assets WHERE id = ANY (:assets) AND custodian_id IS NOT NULL
            ), listed AS (
                SELECT person, min(rank) AS rank, count(*) AS nodes, count(*) OVER () AS total
                FROM duties GROUP BY person ORDER BY rank, nodes DESC, person LIMIT {limit:d}
            )
            SELECT {person_json("person")} AS person, nodes, total,
                   (array_agg(CAST(name AS text) ORDER BY duties.rank, name))[1:{named:d}] AS responsible_for
            FROM listed JOIN duties USING (person)
            GROUP BY person, listed.rank, nodes, total ORDER BY listed.rank, nodes DESC, listed.person""",
        services=integer_array(-node for node in nodes if node < 0),
        assets=integer_array(node for node in nodes if node > 0),
    )
    return (rows[0]["total"] if rows else 0), [row.pop("person") | row for row in rows]


def edges_between(tx: Transaction, sources: Iterable[Node], targets: Iterable[Node]) -> list[Row]:
    edges = tx.value(
        """SELECT json_agg(e) FROM (
               SELECT source, target, kind, group_name AS group, min_up FROM dependencies
               WHERE source = ANY (:sources) AND target + 0 = ANY (:targets) ORDER BY id) e""",
        sources=integer_array(sources),
        targets=integer_array(targets),
    )
    return edges or []


def links(tx: Transaction, node: Node, limit: int, offset: int = 0) -> Links:
    """What a node needs directly, and what needs it, the most critical first."""

    def side(near: str, far: str) -> Row:
        where = Conditions()
        where.add(f"{near} = :node", node=node)
        columns = f"{_REF}, kind, group_name AS group, min_up"
        order = f"{CRITICALITY_RANK}, abs({far}), group_name"
        return page_of(tx, columns, f"dependencies {_RECORDS.format(far)}", where, order, limit, offset)

    return Links.model_validate({"dependencies": side("source", "target"), "dependents": side("target", "source")})
