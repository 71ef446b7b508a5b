"""Whole regions of the dependency graph, each in one statement however deep it goes."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property

from assetpilot.domain.graph.propagation import Node, propagate
from assetpilot.domain.graph.scenarios import Alternatives, Subgraph, reach
from assetpilot.domain.records import AssetStatus
from assetpilot.store.query import integer_array
from assetpilot.store.transaction import Transaction

_GIVEN = "SELECT unnest(CAST(:nodes AS integer[]))"


class Standing:
    """What is out before anything fails. It is read once, so make a new one after a write.

    With `needed_by`, it knows only those nodes and all that they need, which is far less to read.
    """

    def __init__(self, tx: Transaction, needed_by: Iterable[Node] | None = None) -> None:
        self._tx = tx
        self._found: dict[Node, Node] = {}
        source, params = "assets a", {}
        if needed_by is not None:
            params = {"nodes": integer_array(needed_by)}
            source = f"""(WITH RECURSIVE {_walk("region", _GIVEN, "source", "target")} TABLE region) region,
                         LATERAL (SELECT id, status FROM assets WHERE id = node OFFSET 0) a"""
        # OFFSET keeps these index look-ups, where the planner would read every dependency twice.
        rows = tx.rows(
            f"""SELECT status, json_agg(id) AS assets FROM {source} WHERE status IN ('maintenance', 'retired', 'lost')
                   AND (EXISTS (SELECT FROM dependencies WHERE source = a.id OFFSET 0)
                        OR EXISTS (SELECT FROM dependencies WHERE target = a.id OFFSET 0)) GROUP BY status""",
            **params,
        )
        self.statuses: dict[Node, AssetStatus] = {node: row["status"] for row in rows for node in row["assets"]}
        """Of the assets in the graph that are out of service."""
        self.gone = frozenset(node for node, status in self.statuses.items() if status != "maintenance")
        """Retired or lost. They never go down, so what they need is left out of every graph."""

    @cached_property
    def unavailable(self) -> dict[Node, Node]:
        """Each unavailable node, with an out-of-service asset that it is unavailable because of."""
        if not self.statuses:
            return {}
        reached = _read(self._tx, _walk("region", _GIVEN, "target", "source"), self.statuses, self.gone)
        return self.unavailable_in(reached, self.statuses)

    def unavailable_in(self, graph: Subgraph, nodes: Iterable[Node]) -> dict[Node, Node]:
        """The same for a part of the graph, which must have all that the nodes need and that could be out."""
        because = {node: node for node in nodes if node in self.statuses}
        if not because:
            return because
        for node, cause in propagate(graph, list(because)).down.items():
            because[node] = because[cause.via]
        self._found |= because
        return because

    def cause_of(self, node: Node) -> Node:
        return self._found.get(node) or self.unavailable[node]


def upstream(tx: Transaction, nodes: Iterable[Node], standing: Standing | None = None) -> Subgraph:
    """The nodes and all that they need."""
    nodes = list(nodes)
    standing = standing or Standing(tx, nodes)
    graph = _read(tx, _walk("region", _GIVEN, "source", "target"), nodes, standing.gone)
    # Only what they need can make them unavailable, so the rest of the inventory is not walked.
    return replace(graph, out_of_service=frozenset(standing.unavailable_in(graph, reach(nodes, graph.needs))))


def downstream(tx: Transaction, nodes: Iterable[Node], standing: Standing | None = None) -> Subgraph:
    """The nodes and all that needs them."""
    return _as_it_stands(tx, _walk("region", _GIVEN, "target", "source"), nodes, standing)


def surroundings(tx: Transaction, nodes: Iterable[Node], standing: Standing | None = None) -> Subgraph:
    """All that needs the nodes, and all that any of that needs."""
    exposed = _walk("exposed", _GIVEN, "target", "source")
    walks = f"{exposed}, {_walk('region', 'SELECT node FROM exposed', 'source', 'target')}"
    return _as_it_stands(tx, walks, nodes, standing)


def _as_it_stands(tx: Transaction, walks: str, nodes: Iterable[Node], standing: Standing | None) -> Subgraph:
    standing = standing or Standing(tx)
    return replace(_read(tx, walks, nodes, standing.gone), out_of_service=frozenset(standing.unavailable))


def _walk(name: str, start: str, near: str, far: str) -> str:
    # OFFSET keeps this an index look-up. A join may be planned as a scan, which a chain would repeat at each link.
    return f"""{name} (node) AS (
        {start} UNION
        SELECT {far} FROM {name}, LATERAL (SELECT {far} FROM dependencies WHERE {near} = node OFFSET 0) step)"""


def _read(tx: Transaction, walks: str, nodes: Iterable[Node], gone: Collection[Node]) -> Subgraph:
    row = tx.one(
        f"""WITH RECURSIVE {walks}, edges AS (
                SELECT source, target, group_name, min_up FROM dependencies
                WHERE source = ANY (ARRAY(SELECT node FROM region)))
            SELECT json_agg(source) AS sources, json_agg(target) AS targets, json_agg(group_name) AS names,
                   json_agg(coalesce(min_up, 1)) AS minimums
            FROM edges""",
        nodes=integer_array(nodes),
    )
    graph = Subgraph()
    groups: dict[tuple[Node, str], Alternatives] = {}
    for source, target, name, min_up in zip(*(column or () for column in row.values()), strict=True):
        if source in gone:
            continue
        if name is None:
            graph.required.setdefault(source, []).append(target)
            continue
        group = groups.get((source, name))
        if group is None or min_up > group.min_up:
            group = groups[source, name] = Alternatives(source, name, min_up, group.members if group else [])
        group.members.append(target)
    graph.groups = list(groups.values())
    return graph
