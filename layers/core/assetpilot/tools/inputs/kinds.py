"""The inputs that the general tools share: a kind, and some of its records."""

from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, WithJsonSchema
from pydantic_core import PydanticCustomError

from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.fields import Text
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.linking import kind_named
from assetpilot.domain.questions import Question
from assetpilot.domain.records import Bounded
from assetpilot.domain.sentences import joined
from assetpilot.domain.where import Clause, SameWhere
from assetpilot.inventory.edit import WriteContext
from assetpilot.inventory.finding import Search
from assetpilot.inventory.saving import MAX_RECORDS
from assetpilot.store.audit import history
from assetpilot.store.inventory import editing
from assetpilot.store.inventory.references import resolve_ids
from assetpilot.store.searching.selection import LinkTest, Selection
from assetpilot.store.transaction import Row
from assetpilot.tools.contract import ToolContext, ToolInput

_HARDWARE = "Hardware of every sort is of the kind assets, and has a category."


def _known(name: str) -> str:
    if found := kind_named(name):
        return found.name
    raise PydanticCustomError("kind", f"{_HARDWARE} The kinds are {', '.join(BY_NAME)}")


KindName = Annotated[Text, AfterValidator(_known), WithJsonSchema({"type": "string"})]
ListedKindName = Annotated[Text, AfterValidator(_known), WithJsonSchema({"type": "string", "enum": list(BY_NAME)})]
Values = Annotated[dict[str, Any], Field(min_length=1, max_length=400), WithJsonSchema({"type": "object"})]


class Chosen(ToolInput):
    kind: KindName
    records: list[Text] | None = Field(None, max_length=MAX_RECORDS, description="Tags, names, emails or ids.")
    where: SameWhere | None = Field(None, description="In place of records: {field, op, value}, as in find_records.")

    def locked(self, writing: WriteContext) -> tuple[list[Row], list[str]]:
        """The rows, and what there is to say about which they are."""
        if bool(self.records) == bool(self.where):
            raise invalid_fields([("records", "Give either records or where")])
        if self.records:
            ids = set(resolve_ids(writing.tx, writing.kind, self.records))
            rows = editing.lock_rows(writing.tx, writing.kind.table, ids)
            # A leaver's seats, for one, go without a removal's lock.
            if len(rows) < len(ids):
                message = "Nothing was changed: one of the records has just been removed."
                raise AssetPilotError("not_found", message)
            return rows, []
        return matching(writing, self.where or [], lambda search: search.selection.locked(MAX_RECORDS))


def matching(
    writing: WriteContext, where: Sequence[Clause], read: Callable[[Search], list[Row]]
) -> tuple[list[Row], list[str]]:
    """The rows that a change is to be made to, and the search's notes."""
    search = Search(writing.tx, writing.kind, writing.clock, Question(where=tuple(where)))
    if search.total > MAX_RECORDS:
        raise invalid_fields(
            [("where", f"It matches {search.total:,} records, and one change takes at most {MAX_RECORDS:,}")]
        )
    notes = search.notes()
    if vacuous := next(_vacuous(search.selection), None):
        problem = f"No linked {vacuous.link.kind.noun} meets the conditions of has_no, so it holds for every record."
        advice = "If that is meant, leave it out."
        raise AssetPilotError("invalid_input", joined(" ", ["Nothing was changed.", problem, advice, *notes]))
    if not (rows := read(search)):
        raise AssetPilotError("not_found", joined(" ", ["Nothing matches, so nothing was changed.", *notes]))
    return rows, notes


def _vacuous(selection: Selection) -> Iterator[LinkTest]:
    """Each `has_no` whose conditions nothing meets, as when a value in them is misspelt."""
    for test in (each for clause in selection.clauses for each in clause if isinstance(each, LinkTest)):
        if test.asked.has_no and test.asked.where and not test.linking.exists():
            yield test
        yield from _vacuous(test.linking)


class Written(BaseModel):
    id: int
    name: str


def write_context(kind: str, context: ToolContext) -> WriteContext:
    return WriteContext(context.tx, BY_NAME[kind], context.caller, context.clock, ends_loans=True)


def named(writing: WriteContext, ids: list[int], limit: int) -> Bounded[Written]:
    names = history.names(writing.tx, [(writing.kind.table, each) for each in ids[:limit]], short=True)
    return Bounded[Written](
        total=len(ids), items=[Written(id=each, name=names[writing.kind.table, each]) for each in ids[:limit]]
    )
