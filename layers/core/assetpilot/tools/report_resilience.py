from typing import Annotated

from pydantic import Field

from assetpilot.domain.fields import WHOLE
from assetpilot.domain.records import Criticality
from assetpilot.tools.answers.resilience_report import Resilience, resilience_of
from assetpilot.tools.answers.result_size import Paged
from assetpilot.tools.contract import Effect, ToolContext, tool


class Scope(Paged):
    criticality: Criticality = Field("critical", description="Cover the services that are at least this critical.")
    limit: Annotated[int, Field(ge=1, le=100), WHOLE] = 10


@tool(title="Report on resilience", effect=Effect.READ, toolset="causes", timeout=25)
def report_resilience(request: Scope, context: ToolContext) -> Resilience:
    """Where all critical services are weak: single points of failure ranked by what they take down, groups that are
    short or have no spare, alternatives that share a host, a rack or a power feed, and services with no owner or no
    recorded dependency.
    """
    return resilience_of(context.tx, request.criticality, context.limit(request.limit), request.offset)
