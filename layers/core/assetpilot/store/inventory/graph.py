"""The dependency graph, read for many nodes at a time.

Large answers come back as a few JSON arrays, which the driver reads far faster than rows.
"""

from collections.abc import Callable, Collection, Iterable

from assetpilot.domain.graph.propagation import Group, Node
from assetpilot.domain.graph.scenarios import group_of
from assetpilot.domain.records import Criticality, Links
from assetpilot.store.inventory.subgraphs import Standing
from assetpilot.store.query import CRITICALITY_RANK, Conditions, integer_array, page_of, unweighed
from assetpilot.store.transaction import Row, Transaction

_NODES = "unnest(CAST(:nodes AS integer[])) AS n (node)"
# Joins a node column to its record: `a` if it is an asset, `s` if it is a service.
_RECORDS = "LEFT JOIN assets a ON a.id = {0} LEFT JOIN services s ON s.id = -{0}"
# The range holds every node, but the planner takes an unseen range to be narrow. So it keeps to the index, even
# where a few nodes are the targets of most edges.
_INTO_NODES = f"target = ANY ({unweighed(':nodes')}) AND target BETWEEN (SELECT -2147483647) AND (SELECT 2147483647)"
_REF = """CASE WHEN a.id IS NULL THEN 'service' ELSE 'asset' END AS type,
          coalesce(a.id, s.id) AS id, coalesce(a.name, s.name) AS name, a.tag"""


class StoredGraph:
    def __init__(self, tx: Transaction, standing: Standing | None = None) -> None:
        self._tx = tx
        self.standing = standing or Standing(tx)

    def edges_into(self, targets: Collection[Node]) -> Iterable[tuple[Node, Node, str | None]]:
        return self._edges(
            f"""SELECT source, min(target) AS target, group_name FROM dependencies WHERE {_INTO_NODES}
                GROUP BY source, group_name, CASE WHEN group_name IS NOT NULL THEN target END""",
            targets,
        )

    def every_edge_into(self, targets: Collection[Node]) -> Iterable[tuple[Node, Node, str | None]]:
        return self._edges(f"SELECT source, target, group_name FROM dependencies WHERE {_INTO_NODES}", targets)

    def _edges(self, select: str, targets: Collection[Node]) -> Iterable[tuple[Node, Node, str | None]]:
        row = self._tx.one(
            f"""SELECT json_agg(source) AS sources, json_agg(target) AS targets, json_agg(group_name) AS groups
                FROM ({select}) edges""",
            nodes=integer_array(targets),
        )
        edges = zip(*(column or () for column in row.values()), strict=True)
        return (edge for edge in edges if edge[0] not in gone) if (gone := self.standing.gone) else edges

    def groups_of(self, sources: Collection[Node]) -> Iterable[Group]:
        groups = self._tx.value(
            """SELECT json_agg(json_build_array(source, group_name, min_up, members)) FROM (
                   SELECT source, group_name, coalesce(max(min_up), 1) AS min_up, array_agg(target) AS members
                   FROM dependencies WHERE source = ANY (:nodes) AND group_name IS NOT NULL
                   GROUP BY source, group_name) groups""",
            nodes=integer_array(sources),
        )
        away = self.standing.unavailable
        return (group_of(source, name, min_up, members, away) for source, name, min_up, members in groups or ())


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


def custom_fields(tx: Transaction, nodes: Iterable[Node]) -> dict[Node, Row]:
    rows = tx.rows(
        f"SELECT node, coalesce(a.extra, s.extra) AS extra FROM {_NODES} {_RECORDS.format('node')}",
        nodes=integer_array(nodes),
    )
    return {row["node"]: row["extra"] or {} for row in rows}


def with_custom_field(tx: Transaction, is_key: Callable[[str], bool]) -> dict[Node, Row]:
    """The custom fields of every node that has one of such a name."""
    used = tx.rows("SELECT DISTINCT key FROM custom_field_tally WHERE entity IN ('assets', 'services')")
    found: dict[Node, Row] = {}
    for key in (row["key"] for row in used if is_key(row["key"])):
        rows = tx.rows(
            """SELECT id AS node, extra FROM assets WHERE jsonb_exists(extra, :key)
               UNION ALL SELECT -id, extra FROM services WHERE jsonb_exists(extra, :key)""",
            key=key,
        )
        found |= {row["node"]: row["extra"] for row in rows}
    return found


def without_dependents(tx: Transaction, nodes: Iterable[Node]) -> list[Node]:
    """Those that nothing needs but what is retired or lost."""
    return tx.column(
        """SELECT node FROM unnest(CAST(:nodes AS integer[])) WITH ORDINALITY given (node, place) WHERE NOT EXISTS (
               SELECT FROM dependencies LEFT JOIN assets a ON a.id = source_asset_id
               WHERE target = node AND coalesce(a.status NOT IN ('retired', 'lost'), true))
           ORDER BY place""",
        nodes=integer_array(nodes),
    )


def services_from(tx: Transaction, least: Criticality) -> list[Node]:
    """Those that are at least so critical, the most critical first."""
    return tx.column(
        f"""SELECT -id FROM services s WHERE {CRITICALITY_RANK} <= {CRITICALITY_RANK.replace("s.criticality", ":least")}
            ORDER BY {CRITICALITY_RANK}, lower(name)""",
        least=least,
    )


def places_of(tx: Transaction, nodes: Iterable[Node]) -> list[Row]:
    """Each location that holds some of the nodes, itself or further in, with those nodes and how far in it lies."""
    return tx.rows(
        """WITH RECURSIVE around (asset, id, steps) AS (
               SELECT id, location_id, 0 FROM assets WHERE id = ANY (:ids) AND status NOT IN ('retired', 'lost')
               UNION ALL SELECT asset, parent_id, steps + 1 FROM around JOIN locations USING (id))
           SELECT id, name, json_agg(asset) AS assets, max(steps) AS height
           FROM around JOIN locations USING (id) GROUP BY id, name ORDER BY height, id""",
        ids=integer_array(node for node in nodes if node > 0),
    )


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
