"""An impact analysis for people and programs, who can take far longer lists than a model."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.fields import WHOLE, Text
from assetpilot.domain.graph.propagation import Node
from assetpilot.store.database import Database
from assetpilot.store.transaction import Transaction
from assetpilot.tools.answers.impact_report import (
    MAX_FAILED,
    FailedLocation,
    ImpactGraph,
    analyse_with_edges,
    resolve_failures,
)
from assetpilot.tools.answers.unknowns import NAMED
from assetpilot.tools.contract import ToolInput

DEFAULT_LIMIT = 1000
TIMEOUT_SECONDS = 25

MaxDepth = Annotated[Annotated[int, Field(ge=1, le=1_000_000), WHOLE] | None, Field(description="By default none.")]

Named = Annotated[int, Field(ge=1, le=10_000, description="How many a warning names before it counts the rest."), WHOLE]


class ImpactBounds(ToolInput):
    max_depth: MaxDepth = None
    limit: Annotated[int, Field(ge=1, le=10_000, description="Per list. Counts are exact."), WHOLE] = DEFAULT_LIMIT
    named: Named = NAMED

    def analyse(self, tx: Transaction, failed: list[Node], locations: Sequence[FailedLocation] = ()) -> ImpactGraph:
        with tx.time_limit(TIMEOUT_SECONDS):
            return analyse_with_edges(tx, failed, self.max_depth, self.limit, locations=locations, named=self.named)


class Scenario(ImpactGraph):
    unknown: dict[str, str] = Field({}, description="Names that were left out, and why.", exclude_if=lambda it: not it)


class ImpactRequest(ImpactBounds):
    nodes: list[Text] = Field(
        min_length=1,
        max_length=MAX_FAILED,
        description="What fails, all at the same time. `location:NAME` is all that is there.",
    )

    skip_unknown: bool = Field(False, description="Go on without names that match no one record, and list them.")

    def answer(self, db: Database) -> Scenario:
        with db.slow_snapshot() as tx:
            unknown = {name: error for name in self.nodes if self.skip_unknown and (error := _fault(tx, name))}
            known = [name for name in self.nodes if name not in unknown] or self.nodes
            return Scenario(**dict(self.analyse(tx, *resolve_failures(tx, known))), unknown=unknown)


def _fault(tx: Transaction, name: str) -> str | None:
    try:
        resolve_failures(tx, [name])
    except AssetPilotError as error:
        if error.code not in ("not_found", "ambiguous"):
            raise
        return error.message
    return None
