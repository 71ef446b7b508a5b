import re
from typing import Annotated, Any

from pydantic import Field

from assetpilot.domain.errors import invalid_fields
from assetpilot.domain.fields import WHOLE, Day, Text
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.questions import Question
from assetpilot.domain.records import is_none
from assetpilot.domain.where import FieldNames, Where
from assetpilot.inventory.finding import Search
from assetpilot.tools.answers.result_size import Page
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool
from assetpilot.tools.inputs.kinds import ListedKindName


class Asked(ToolInput):
    kind: ListedKindName
    query: Text | None = Field(None, description="Words that must all occur, in any field.")
    where: Where | None = Field(None, description="Conditions that must all hold.")
    fields: FieldNames | None = Field(None, description="Those to show, or * for all.")
    sort: FieldNames | None = Field(None, description="-field puts the largest first.")
    group_by: FieldNames | None = None
    sum: FieldNames | None = None
    min_count: Annotated[int, Field(ge=1, le=10**6), WHOLE] | None = Field(
        None, description="Of a group: 2 finds duplicates."
    )

    as_of: Day | None = Field(None, description="The records as they stood at the end of that day.")
    check: Text | None = Field(None, description="A check's name: its conditions.")

    def question(self) -> Question:
        if self.min_count and not self.group_by:
            raise invalid_fields([("min_count", "It needs group_by")])
        lists: dict[str, Any] = {
            name: tuple(getattr(self, name) or ()) for name in ("where", "fields", "sort", "group_by", "sum")
        }
        return Question(self.query, **lists, min_count=self.min_count or 1, as_of=self.as_of, check=self.check)


class Paging(Asked):
    limit: Annotated[int, Field(ge=1, le=200), WHOLE] = 25
    cursor: Text | None = Field(None, description="The previous page's next_cursor.")


class Found(Page):
    total: int = Field(description="How many records match.")
    notes: list[str] = Field(description="What the answer leaves out or cannot know. Pass them on.")
    sum: dict[str, Any] | None = Field(None, description="Over every match.", exclude_if=is_none)
    records: list[dict[str, Any]] | None = Field(None, exclude_if=is_none)
    groups: list[dict[str, Any]] | None = Field(None, exclude_if=is_none)
    total_groups: int | None = Field(None, exclude_if=is_none)
    next_cursor: str | None


@tool(title="Find records", effect=Effect.READ, toolset="finding", timeout=25)
def find_records(request: Paging, context: ToolContext) -> Found:
    """List, count, group and sum records of any kind. A field may be custom (such as "RAM"), computed
    (book_value, overdue, seats_free, low), reached through a link (custodian.department, location.site), or a date's
    .year, .quarter or .month. Case and accents do not matter. A link's value is a tag, name or email, and a location
    includes what is within it. Always pass on the `notes`: they say what is blank, and why nothing matched.
    """
    question, limit = request.question(), context.limit(request.limit)
    offset, earlier_total = _place(request.cursor)
    search = Search(context.tx, BY_NAME[request.kind], context.clock, question)
    found: dict[str, Any] = {}
    notes: list[str] = []
    if question.group_by or question.sum:
        groups = search.groups(question, limit, offset if question.group_by else 0)
        found, notes = {"sum": groups.sums or None}, groups.notes
    if question.group_by:
        found |= {"groups": groups.rows, "total_groups": groups.total}
        shown, length = len(groups.rows), groups.total
    else:
        fields = search.shown(question)
        found["records"] = search.rows(fields, limit, offset, question.sort) if search.total else []
        shown, length = len(found["records"]), search.total
    if earlier_total not in (None, length):
        notes.append("Records have changed since the previous page, so some may be skipped or repeated.")
    goes_on = offset + shown < length
    return Found(
        **found,
        total=search.total,
        notes=list(dict.fromkeys(search.notes() + notes)),
        next_cursor=f"{offset + shown}/{length}" if goes_on else None,
        more=f"Shown: {shown} of {length:,}. Pass next_cursor as cursor, or use export_records." if goes_on else None,
    )


def _place(cursor: str | None) -> tuple[int, int | None]:
    """Where to go on, and how long the list was."""
    if cursor is None:
        return 0, None
    if not (parts := re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", cursor)):
        raise invalid_fields([("cursor", "Give a next_cursor exactly as it was returned")])
    return int(parts[1]), int(parts[2])
