from typing import Annotated

from pydantic import Field

from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.fields import WHOLE, Text
from assetpilot.domain.graph.propagation import Node
from assetpilot.domain.graph.waves import Planner
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.questions import Question
from assetpilot.domain.records import Bounded
from assetpilot.domain.sentences import joined
from assetpilot.domain.where import SameWhere
from assetpilot.domain.wording import count
from assetpilot.inventory.finding import Search
from assetpilot.store.inventory import graph, subgraphs
from assetpilot.store.inventory.references import assets_by_tag
from assetpilot.store.inventory.responsibility import responsibility_for
from assetpilot.tools.answers.impact_report import RANK, GraphNode, resolve_failures
from assetpilot.tools.answers.result_size import Page
from assetpilot.tools.answers.unknowns import NAMED, Unavailable, Unknowns
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool

MAX_ASSETS = 2000


class Selection(ToolInput):
    assets: list[Text] | None = Field(None, max_length=MAX_ASSETS, description="Tags, serials, names or location:NAME.")
    where: SameWhere | None = Field(None, description="In place of assets, as in find_records.")
    max_at_once: Annotated[int, Field(ge=1, le=MAX_ASSETS), WHOLE] | None = None

    def chosen(self, context: ToolContext) -> tuple[list[Node], list[str]]:
        """The assets, and what there is to say about which they are."""
        if bool(self.assets) == bool(self.where):
            raise invalid_fields([("assets", "Give either assets or where")])
        notes: list[str] = []
        if self.assets:
            found = named_assets(context, self.assets)
        else:
            search = Search(context.tx, BY_NAME["assets"], context.clock, Question(where=tuple(self.where or ())))
            rows, notes = search.rows(["id", "status"], MAX_ASSETS + 1), search.notes(ended=False)
            found = [row["id"] for row in rows if row["status"] not in ("retired", "lost")]
            if len(rows) > MAX_ASSETS:
                found = [row["id"] for row in rows]
            elif left_out := len(rows) - len(found):
                notes.append(f"Left out as retired or lost: {count(left_out, 'asset')}.")
        if not found:
            raise AssetPilotError("not_found", joined(" ", ["There is no asset to plan for.", *notes]))
        if len(found) > MAX_ASSETS:
            raise invalid_fields([("assets", f"A plan covers at most {MAX_ASSETS:,} assets")])
        return found, notes


class Unavoidable(GraphNode):
    taken_down_by: Bounded[str] = Field(description="The tags of the assets that each take it down alone.")


class Waves(Page):
    assets: int
    waves: list[list[str]] = Field(description="Tags. Each wave must be back up before the next goes down.")
    fewest: bool = Field(description="It is proven that no plan has fewer waves.")
    unavoidable: list[Unavoidable] = Field(
        description="The services that go down in any plan, the most critical first."
    )
    unavoidable_total: int
    unavailable: Bounded[Unavailable] = Field(description="Group members that the plan could not count on.")
    warnings: list[str] = Field(description="What this plan cannot know. Pass them on.")


@tool(title="Plan rolling maintenance", effect=Effect.READ, toolset="maintenance")
def plan_maintenance(request: Selection, context: ToolContext) -> Waves:
    """Split assets into the fewest waves that can each go down together, so that redundancy is never used up. It
    respects quorums and what is out already. Always tell the user of `unavoidable`: those services go down in any
    order. Books nothing; schedule_plan books the same plan.
    """
    tx, limit = context.tx, context.list_limit
    assets, notes = request.chosen(context)
    standing = subgraphs.Standing(tx)
    region, unknowns = subgraphs.downstream(tx, assets, standing), Unknowns(tx, standing)
    planner = Planner(region, assets)
    plan, taken = planner.plan(request.max_at_once), planner.taken_alone()
    levels = graph.criticalities(tx, taken)
    worst = sorted(taken, key=lambda node: (RANK[levels[node]], -node))[:limit]
    records = graph.describe(tx, [*assets, *worst])
    groups = list(region.groups_of(region.groups_by_source)) if region.out_of_service else []
    away = sorted({member for group in groups for member in group.unavailable})

    def tags(nodes: list[Node]) -> list[str]:
        return [records[node]["tag"] for node in nodes]

    return Waves(
        assets=len(assets),
        waves=list(map(tags, plan.waves)),
        fewest=plan.fewest,
        unavoidable=[
            Unavoidable(
                **records[node], taken_down_by=Bounded[str](total=len(taken[node]), items=tags(taken[node][:NAMED]))
            )
            for node in worst
        ],
        unavoidable_total=len(taken),
        unavailable=Bounded[Unavailable](total=len(away), items=unknowns.unavailable(away[:limit])),
        warnings=[
            *notes,
            *unknowns.no_dependents(assets),
            *unknowns.short(groups),
            *unknowns.no_owner(responsibility_for(tx, taken, most_people=0, most_named=NAMED)),
        ],
    )


def named_assets(context: ToolContext, references: list[str]) -> list[Node]:
    """Exact tags are looked up all at once, since there may be thousands."""
    known = assets_by_tag(context.tx, references)
    found = (
        [known[each]] if each in known else resolve_failures(context.tx, [each], "asset")[0] for each in references
    )
    return list(dict.fromkeys(node for nodes in found for node in nodes))
