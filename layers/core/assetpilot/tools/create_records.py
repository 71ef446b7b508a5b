from pydantic import BaseModel, Field

from assetpilot.domain.records import Bounded
from assetpilot.inventory import record_input, saving
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool
from assetpilot.tools.inputs.kinds import KindName, Values, Written, named, write_context


class NewRecords(ToolInput):
    kind: KindName
    records: list[Values] = Field(min_length=1, max_length=saving.MAX_RECORDS)


class Created(BaseModel):
    created: Bounded[Written]
    warnings: list[str]


@tool(title="Create records", effect=Effect.WRITE, toolset="editing", timeout=25)
def create_records(request: NewRecords, context: ToolContext) -> Created:
    """Add records of any kind, all or none. Links are tags, names or emails. "extra.NAME" starts a new custom field.
    Fields: dependencies {source, target, kind, group, min_up}, where source needs target; licence_seats {licence,
    person or asset}; handouts {stock, person, quantity}; reservations {asset, person, starts_on, ends_on};
    schedules {cron, prompt, channel}, for a recurring report; checks {name, of_kind, where}, for "tell me whenever".
    """
    writing = write_context(request.kind, context)
    saving.admit_new(writing)
    edits, warnings = record_input.create(writing, request.records)
    return Created(created=named(writing, [edit.id for edit in edits], context.list_limit), warnings=warnings)
