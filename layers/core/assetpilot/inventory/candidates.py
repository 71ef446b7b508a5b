"""What a form may offer for a link: the records that the rules allow, and why they would refuse the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import invalid_fields, no_such_record, printable
from assetpilot.domain.fields import Day, Text
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.questions import Question
from assetpilot.domain.secrets import redact
from assetpilot.domain.where import Clause, clause
from assetpilot.inventory.finding import Search
from assetpilot.inventory.shapes import Id
from assetpilot.store.inventory import drafts, editing
from assetpilot.store.inventory.drafts import Draft
from assetpilot.store.transaction import Row, Transaction

SHOWN, FEWEST_REFUSED = 6, 2
MOST_JUDGED, JUDGED_AT_ONCE = 2000, 100
_DRAFTED: dict[str, TypeAdapter[Any]] = {"link": TypeAdapter(Id), "day": TypeAdapter(Day), "choice": TypeAdapter(Text)}


class Refused(BaseModel):
    record: dict[str, Any]
    reason: str | None = Field(description="Null if it only fails `where`.")


class Candidates(BaseModel):
    allowed: list[dict[str, Any]] = Field(
        description="No rule is known to be against them. The write has the last word."
    )
    refused: list[Refused] = Field(description="A few of the other matches.")
    more: bool = Field(description="There may be other allowed ones, which a narrower search would find.")


def draft_of(tx: Transaction, target: Kind, link_name: str, record_id: int | None, values: Row) -> Draft:
    """`link_name` is as in `checkouts.person`. Of the values, only links, days and choices count."""
    kind_name, _, name = link_name.partition(".")
    kind = BY_NAME.get(kind_name)
    link = kind and next((each for each in kind.links if each.name == name and each.to == target.table), None)
    if not kind or not link or kind.is_view:
        raise invalid_fields([("link", f"Give a link to {target.plural_noun} as KIND.FIELD")])
    stored = editing.read_row(tx, kind.table, record_id, lock=False) if record_id else {}
    if stored is None:
        raise no_such_record(kind.noun, record_id or 0)
    columns = {each.column: each.default for each in kind.fields if each.stored} | {"id": 0} | stored
    for field in kind.fields:
        if field.stored and field.type in _DRAFTED and field.edit_name in values:
            given = values[field.edit_name]
            try:
                columns[field.column] = _DRAFTED[field.type].validate_python(given) if given else None
            except ValidationError as error:
                raise invalid_fields([(field.name, error.errors()[0]["msg"])]) from None
    return Draft(kind, link, columns, stored.get(link.column))


@dataclass(frozen=True)
class Choosing:
    tx: Transaction
    kind: Kind
    clock: Clock
    sought: Question
    """What has been typed."""

    def for_draft(self, draft: Draft, only: Sequence[Clause]) -> Candidates:
        now = self.clock.local_now()
        return self._sorted(lambda ids: drafts.refusals(self.tx, draft, ids, now), [*draft.link.likely, *only])

    def to_be_given_something(self, only: Sequence[Clause]) -> Candidates:
        return self._sorted(lambda ids: drafts.closed(self.tx, self.kind, ids), only)

    def among_all(self, only: Sequence[Clause]) -> Candidates:
        return self._sorted(lambda ids: {}, only)

    def _sorted(self, judge: Callable[[list[int]], dict[int, str]], only: Sequence[Clause]) -> Candidates:
        ids, allowed = self._ids(only, MOST_JUDGED), list[int]()
        for start in range(0, len(ids), JUDGED_AT_ONCE):
            batch = ids[start : start + JUDGED_AT_ONCE]
            reasons = judge(batch)
            allowed += [each for each in batch if each not in reasons]
            if len(allowed) > SHOWN:
                break
        # The refused ones only answer a search, or explain an empty list.
        is_explained = self.sought.query or self.sought.where or not allowed
        others = [each for each in self._ids((), SHOWN) if each not in allowed] if is_explained else []
        reasons = judge(others) if others else {}
        fitting = self._ids([*only, clause("id", "in", others)], SHOWN) if others else []
        refused = [each for each in others if each in reasons or each not in fitting]
        refused = refused[: max(FEWEST_REFUSED, SHOWN - len(allowed))]
        rows = self._rows([*allowed[:SHOWN], *refused])
        return Candidates(
            allowed=[rows[each] for each in allowed[:SHOWN]],
            refused=[Refused(record=rows[each], reason=_safe(reasons.get(each))) for each in refused],
            more=len(allowed) > SHOWN or len(ids) == MOST_JUDGED,
        )

    def _ids(self, where: Sequence[Clause], limit: int) -> list[int]:
        question = replace(self.sought, where=(*self.sought.where, *where))
        return [row["id"] for row in Search(self.tx, self.kind, self.clock, question).rows(["id"], limit)]

    def _rows(self, ids: list[int]) -> dict[int, Row]:
        if not ids:
            return {}
        search = Search(self.tx, self.kind, self.clock, Question(where=(clause("id", "in", ids),)))
        return {row["id"]: row for row in search.rows(search.shown(Question()), len(ids))}


def _safe(reason: str | None) -> str | None:
    return reason and printable(redact(reason), 1000)
