"""An impact analysis for people and programs, who can take far longer lists than a model."""

from typing import Annotated

from pydantic import Field

from assetpilot.domain.fields import WHOLE, Text
from assetpilot.domain.propagation import DEFAULT_DEPTH, MAX_DEPTH, Node
from assetpilot.store.database import Database
from assetpilot.store.transaction import Transaction
from assetpilot.tools.contract import ToolInput
from assetpilot.tools.impact_report import MAX_FAILED, ImpactGraph, analyse_with_edges, resolve_nodes

DEFAULT_LIMIT = 1000
TIMEOUT_SECONDS = 25


class ImpactBounds(ToolInput):
    max_depth: Annotated[int, Field(ge=1, le=MAX_DEPTH), WHOLE] = DEFAULT_DEPTH
    limit: Annotated[int, Field(ge=1, le=10_000, description="Per list. Counts are exact."), WHOLE] = DEFAULT_LIMIT

    def analyse(self, tx: Transaction, failed: list[Node]) -> ImpactGraph:
        with tx.time_limit(TIMEOUT_SECONDS):
            return analyse_with_edges(tx, failed, self.max_depth, self.limit)


class ImpactRequest(ImpactBounds):
    nodes: list[Text] = Field(min_length=1, max_length=MAX_FAILED, description="What fails, all at the same time.")

    def answer(self, db: Database) -> ImpactGraph:
        with db.snapshot() as tx:
            return self.analyse(tx, resolve_nodes(tx, self.nodes))
