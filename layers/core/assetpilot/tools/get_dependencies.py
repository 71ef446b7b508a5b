from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from assetpilot.domain.fields import WHOLE, Text
from assetpilot.domain.graph.propagation import Node
from assetpilot.domain.graph.scenarios import Alternatives, Subgraph, reach
from assetpilot.domain.records import Bounded, NodeType, is_none
from assetpilot.store.inventory import graph, subgraphs
from assetpilot.tools.answers.impact_report import GraphNode, Redundancy, resolve_nodes
from assetpilot.tools.answers.result_size import Page, Paged, more
from assetpilot.tools.answers.unknowns import Unknowns
from assetpilot.tools.contract import Effect, ToolContext, tool


class Subject(Paged):
    node: Text = Field(description="An asset's tag, serial or name, or a service's name.")
    node_type: NodeType | None = Field(None, description="If an asset and a service share the name.")
    limit: Annotated[int, Field(ge=1, le=200), WHOLE] = 50


class Need(GraphNode):
    depth: int
    needed_by: str
    redundancy: Redundancy | None = Field(
        None, description="Its group. Without one, it is required.", exclude_if=is_none
    )
    unavailable: str | None = Field(None, description="Why it does not count as up.", exclude_if=is_none)
    repeated: bool = Field(False, description="What it needs is listed elsewhere.", exclude_if=lambda it: not it)


class Needs(Page):
    node: GraphNode
    nodes: int = Field(description="How many different nodes it needs, at any depth.")
    total: int = Field(description="The lines of the tree.")
    tree: list[Need]
    warnings: list[str]


class _Line(NamedTuple):
    source: Node
    target: Node
    group: Alternatives | None
    depth: int
    repeated: bool = False


@tool(title="Get what something needs", effect=Effect.READ, toolset="causes")
def get_dependencies(request: Subject, context: ToolContext) -> Needs:
    """Everything that an asset or a service needs, at any depth, as the lines of a tree: each is followed by what it
    needs in turn. Lines that share `needed_by` and a `redundancy` group are alternatives.
    """
    tx = context.tx
    (node,) = resolve_nodes(tx, [request.node], request.node_type)
    standing = subgraphs.Standing(tx, [node])
    upstream, unknowns = subgraphs.upstream(tx, [node], standing), Unknowns(tx, standing)
    distances = reach([node], upstream.needs)
    lines = list(_lines(upstream, node, distances))
    shown = lines[request.offset :][: context.limit(request.limit)]
    records = graph.describe(tx, {node, *(end for line in shown for end in (line.source, line.target))})
    away = sorted(upstream.out_of_service.intersection(line.target for line in shown))
    reasons = dict(zip(away, (each.reason for each in unknowns.unavailable(away)), strict=True))

    def redundancy(group: Alternatives) -> Redundancy:
        return Redundancy(group=group.name, up=len(set(group.members) - upstream.out_of_service), min_up=group.min_up)

    tree = [
        Need(
            **records[line.target],
            depth=line.depth,
            needed_by=records[line.source]["name"],
            redundancy=redundancy(line.group) if line.group else None,
            unavailable=reasons.get(line.target),
            repeated=line.repeated,
        )
        for line in shown
    ]
    warnings = [*unknowns.short(upstream.groups_of(distances)), *unknowns.needing_the_gone(distances)]
    if not lines:
        gone = f"It is {records[node]['status']}, and so needs nothing."
        warnings = [gone if node in standing.gone else "No dependencies are recorded, so what it needs is not known."]
    return Needs(
        node=GraphNode(**records[node]),
        nodes=len(distances) - 1,
        total=len(lines),
        tree=tree,
        warnings=warnings,
        more=more(request.offset, lines=Bounded[Any](total=len(lines), items=shown)),
    )


def _lines(upstream: Subgraph, root: Node, distances: dict[Node, int]) -> Iterator[_Line]:
    """Each node's own needs are listed once, where it is nearest to the root."""

    def below(source: Node, depth: int) -> list[_Line]:
        lines = [_Line(source, target, None, depth) for target in sorted(upstream.required.get(source, ()))]
        for group in sorted(upstream.groups_by_source.get(source, ())):
            lines += (_Line(source, member, group, depth) for member in sorted(group.members))
        return lines[::-1]

    opened, waiting = {root}, below(root, 1)
    while waiting:
        line = waiting.pop()
        opens = line.target not in opened and line.depth == distances[line.target]
        yield line._replace(repeated=not opens and line.target in upstream.needs)
        if opens:
            opened.add(line.target)
            waiting += below(line.target, line.depth + 1)
