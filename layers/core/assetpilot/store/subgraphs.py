"""Whole regions of the dependency graph, each in one statement however deep it goes."""

from collections.abc import Iterable

from assetpilot.domain.propagation import Node
from assetpilot.domain.records import OUT_OF_SERVICE
from assetpilot.domain.scenarios import Alternatives, Subgraph
from assetpilot.store.query import integer_array
from assetpilot.store.transaction import Transaction

_GIVEN = "SELECT unnest(CAST(:nodes AS integer[]))"


def upstream(tx: Transaction, nodes: Iterable[Node]) -> Subgraph:
    """The nodes and all that they need."""
    return _read(tx, _walk("region", _GIVEN, "source", "target"), nodes)


def downstream(tx: Transaction, nodes: Iterable[Node]) -> Subgraph:
    """The nodes and all that needs them."""
    return _read(tx, _walk("region", _GIVEN, "target", "source"), nodes)


def surroundings(tx: Transaction, nodes: Iterable[Node]) -> Subgraph:
    """All that needs the nodes, and all that any of that needs."""
    exposed = _walk("exposed", _GIVEN, "target", "source")
    return _read(tx, f"{exposed}, {_walk('region', 'SELECT node FROM exposed', 'source', 'target')}", nodes)


def _walk(name: str, start: str, near: str, far: str) -> str:
    # OFFSET keeps this an index look-up. A join may be planned as a scan, which a chain would repeat at each link.
    return f"""{name} (node) AS (
        {start} UNION
        SELECT {far} FROM {name}, LATERAL (SELECT {far} FROM dependencies WHERE {near} = node OFFSET 0) step)"""


def _read(tx: Transaction, walks: str, nodes: Iterable[Node]) -> Subgraph:
    row = tx.one(
        f"""WITH RECURSIVE {walks}, edges AS (
                SELECT source, target, group_name, min_up FROM dependencies
                WHERE source = ANY (ARRAY(SELECT node FROM region)))
            SELECT json_agg(source) AS sources, json_agg(target) AS targets, json_agg(group_name) AS names,
                   json_agg(coalesce(min_up, 1)) AS minimums,
                   (SELECT json_agg(id) FROM assets WHERE status = ANY (:out)
                    AND id IN (SELECT target FROM edges WHERE group_name IS NOT NULL)) AS out
            FROM edges""",
        nodes=integer_array(nodes),
        out=list(OUT_OF_SERVICE),
    )
    graph = Subgraph(out_of_service=frozenset(row.pop("out") or ()))
    groups: dict[tuple[Node, str], Alternatives] = {}
    for source, target, name, min_up in zip(*(column or () for column in row.values()), strict=True):
        if name is None:
            graph.required.setdefault(source, []).append(target)
            continue
        group = groups.get((source, name))
        if group is None or min_up > group.min_up:
            group = groups[source, name] = Alternatives(source, name, min_up, group.members if group else [])
        group.members.append(target)
    graph.groups = list(groups.values())
    return graph
