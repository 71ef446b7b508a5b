"""The single points of failure of one node. The tool and the route both show this."""

from dataclasses import replace
from typing import Any, Literal

from pydantic import Field

from assetpilot.domain.graph.causes import single_points
from assetpilot.domain.graph.propagation import Node
from assetpilot.domain.graph.scenarios import reach
from assetpilot.domain.records import GONE, AssetStatus, Bounded
from assetpilot.store.inventory import graph, subgraphs
from assetpilot.store.transaction import Transaction
from assetpilot.tools.answers.impact_report import GraphNode
from assetpilot.tools.answers.result_size import Page, more
from assetpilot.tools.answers.unknowns import NAMED, Unavailable, Unknowns
from assetpilot.tools.answers.weak_point_reasons import reasons_for


class Weakness(GraphNode):
    distance: int = Field(description="The fewest dependencies that lead to it.")
    behind_redundancy: bool = Field(description="It is reached only through groups, and defeats them.")
    reason: Literal["required", "defeats_redundancy", "partner_unavailable"] = Field(
        description="`partner_unavailable`: it would not be one if everything were in service."
    )
    why: str = Field(description="The path that leads to it, or the group that it breaks.")
    status: AssetStatus | None


class Weaknesses(Page):
    node: GraphNode
    total: int
    nodes: list[Weakness]
    unavailable: Bounded[Unavailable] = Field(
        description="Members of its groups, at any depth, that do not count as up."
    )
    warnings: list[str] = Field(description="What this answer cannot know. Pass them on.")


def weak_points_of(tx: Transaction, node: Node, limit: int, offset: int, named: int = NAMED) -> Weaknesses:
    standing = subgraphs.Standing(tx, [node])
    upstream, unknowns = subgraphs.upstream(tx, [node], standing), Unknowns(tx, standing, named)
    found, needed = single_points(upstream, node), reach([node], upstream.needs)
    groups = list(upstream.groups_of(needed)) if upstream.out_of_service else []
    away = sorted({member for group in groups for member in group.unavailable})
    by_design = single_points(replace(upstream, out_of_service=frozenset()), node) if away else found
    always = {each.node for each in by_design}
    listed = found[offset:][:limit]
    records = graph.describe(tx, [node, *(each.node for each in listed)])
    unavailable = Bounded[Unavailable](total=len(away), items=unknowns.unavailable(away[offset:][:limit], groups))
    reasons = reasons_for(tx, upstream, [(node, each.node) for each in listed])
    name = records[node]["name"]
    warnings = []
    if records[node]["status"] in GONE:
        warnings.append(f"{name} is {records[node]['status']}, so nothing can take it down.")
    elif len(needed) == 1:
        warnings.append(f"No dependencies are recorded for {name}, so what it really needs is not known.")
    short = (each for each in upstream.groups if each.source in needed and len(each.members) < each.min_up)
    return Weaknesses(
        node=GraphNode(**records[node]),
        total=len(found),
        nodes=[
            Weakness(
                **records[each],
                distance=far,
                why=why,
                behind_redundancy=hidden and each in always,
                reason="partner_unavailable" if each not in always else "defeats_redundancy" if hidden else "required",
            )
            for (each, far, hidden), why in zip(listed, reasons, strict=True)
        ],
        unavailable=unavailable,
        warnings=[
            *warnings,
            *unknowns.short(groups or upstream.groups_of({each.source for each in short})),
            *unknowns.needing_the_gone(needed),
        ],
        more=more(offset, nodes=Bounded[Any](total=len(found), items=listed), unavailable=unavailable),
    )
