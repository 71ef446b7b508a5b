import dataclasses
import re
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from assetpilot.domain.errors import invalid_fields
from assetpilot.domain.fields import WHOLE, Day, Text
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.money import Currency
from assetpilot.domain.questions import Question, SampleSize, Totals
from assetpilot.domain.records import is_none
from assetpilot.domain.where import FieldNames, Where
from assetpilot.inventory.finding import Search
from assetpilot.tools.answers.result_size import Page, part_of
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool
from assetpilot.tools.inputs.kinds import ListedKindName

MAX_LIMIT = 200
# The model's prompt has no room for bounds that no question comes near.
_Words = Annotated[Text, WithJsonSchema({"type": "string"})]
_ANY_WHOLE = WithJsonSchema({"type": "integer"})


class Asked(ToolInput):
    kind: ListedKindName
    query: _Words | None = Field(None, description="Words that must all occur, in any field.")
    where: Where | None = Field(None, description="Conditions that must all hold.")
    fields: FieldNames | None = Field(None, description="Those to show, or * for all.")
    sort: FieldNames | None = Field(None, description="-field puts the largest first.")
    group_by: FieldNames | None = None
    sum: FieldNames | None = None
    average: FieldNames | None = None
    minimum: FieldNames | None = None
    maximum: FieldNames | None = None
    min_count: Annotated[int, Field(ge=1, le=10**6), WHOLE, _ANY_WHOLE] | None = Field(
        None, description="Of a group: 2 finds duplicates."
    )
    currency: Currency | None = Field(None, description="Convert amounts to it. Never add currencies up yourself.")
    as_of: Day | None = Field(None, description="As things stood at that day's end.")
    sample: Annotated[SampleSize, _ANY_WHOLE] | None = Field(None, description="So many at random, by seed.")
    seed: _Words | None = None
    check: _Words | None = Field(None, description="A check's name.")

    def question(self) -> Question:
        given: dict[str, Any] = {}
        for name in (each.name for each in dataclasses.fields(Question)):
            if value := getattr(self, name):
                given[name] = tuple(value) if isinstance(value, list) else value
        return Question(**given)


class Paging(Asked):
    limit: Annotated[int, Field(ge=1, le=MAX_LIMIT), WHOLE] = 25
    cursor: _Words | None = Field(None, description="The last next_cursor.")


class Found(Totals, Page):
    total: int = Field(description="How many records match.")
    notes: list[str] = Field(description="What the answer leaves out or cannot know. Pass them on.")
    sampled_from: int | None = Field(None, description="With `sample`, total is its size.", exclude_if=is_none)
    records: list[dict[str, Any]] | None = Field(None, exclude_if=is_none)
    groups: list[dict[str, Any]] | None = Field(None, exclude_if=is_none)
    total_groups: int | None = Field(None, exclude_if=is_none)
    next_cursor: str | None


@tool(title="Find records", effect=Effect.READ, toolset="finding", timeout=25, for_employees=True)
def find_records(request: Paging, context: ToolContext) -> Found:
    """List, count, group and total records of any kind. A field may be custom (such as "RAM"), computed
    (book_value, overdue, seats_free, low), reached through a link (custodian.department, location.site), KIND.count
    of those that link to it, or a date's .year, .quarter or .month. Case and accents do not matter. A link's value is
    a tag, name or email, and a location includes what is within it. A date may be today-30, and an amount "900 GBP".
    Always pass on the `notes`.
    """
    question = request.question()
    is_whole_sample = request.sample and "limit" not in request.model_fields_set
    limit = context.limit(min(question.sample or 1, MAX_LIMIT) if is_whole_sample else request.limit)
    offset, earlier_total = _place(request.cursor)
    search = Search(context.tx, BY_NAME[request.kind], context.clock, question)
    found: dict[str, Any] = {}
    notes: list[str] = []
    if question.has_totals:
        groups = search.groups(limit, offset if question.group_by else 0)
        found, notes = groups.overall, groups.notes
    if question.group_by:
        found |= {"groups": groups.rows, "total_groups": groups.group_count}
        shown, length = len(groups.rows), groups.group_count
    else:
        fields = search.shown(question)
        found["records"] = search.rows(fields, limit, offset, question.sort) if search.total else []
        shown, length = len(found["records"]), search.total
    if earlier_total not in (None, length):
        notes.append("Records have changed since the previous page, so some may be skipped or repeated.")
    goes_on = offset + shown < length
    or_export = "" if context.caller.is_employee else ", or use export_records"
    return Found(
        **found,
        total=search.total,
        sampled_from=search.sampled_from,
        notes=list(dict.fromkeys(search.notes() + notes)),
        next_cursor=f"{offset + shown}/{length}" if goes_on else None,
        more=f"{part_of(length, shown)} Pass next_cursor as cursor{or_export}." if goes_on else None,
    )


def _place(cursor: str | None) -> tuple[int, int | None]:
    """Where to go on, and how long the list was."""
    if cursor is None:
        return 0, None
    if not (parts := re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", cursor)):
        raise invalid_fields([("cursor", "Give a next_cursor exactly as it was returned")])
    return int(parts[1]), int(parts[2])
