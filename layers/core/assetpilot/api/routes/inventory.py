"""The route that lists each kind's records."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse

from assetpilot.api.admission import serves_employees
from assetpilot.api.answers import READ_SECONDS, Listing
from assetpilot.api.context import TheInstallation
from assetpilot.api.queries import RecordQuery, query_class
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.kinds.declaration import CURRENCY, Kind
from assetpilot.domain.records import Bounded
from assetpilot.domain.sentences import parts_of_each
from assetpilot.domain.shapes import shape_of
from assetpilot.domain.where import clause
from assetpilot.inventory.finding import Lookup, Search
from assetpilot.inventory.views import view_of
from assetpilot.operations.installation import Installation
from assetpilot.store.transaction import Row

router = APIRouter(tags=["inventory"])


def _look_up(installation: Installation, kind: Kind, query: RecordQuery) -> Listing[Any]:
    """A kind's own filters have indexes to serve them, so they need not wait among the slow reads."""
    with installation.db.snapshot() as tx:
        lookup = Lookup(tx, kind.name, installation.clock, query.own_conditions())
        query.require_known_values(lookup)
        return query.answer(lookup.page(view_of(kind.name).listed, query.per_page, query.offset))


def _search(installation: Installation, kind: Kind, query: RecordQuery) -> Listing[Any]:
    question = query.question()
    with installation.db.slow_snapshot() as tx, tx.time_limit(READ_SECONDS):
        search = Search(tx, kind, installation.clock, question)
        groups = None
        if question.has_totals:
            groups = search.groups(query.per_page, query.offset if question.group_by else 0)
        if groups and question.group_by:
            rows, total = groups.rows, groups.group_count
        elif question.fields:
            rows, total = search.rows(search.shown(question), query.per_page, query.offset, question.sort), search.total
        else:
            rows, total = _whole_records(search, query), search.total
        answer = query.answer(Bounded[Any](total=total, items=rows))
        if groups:
            answer.meta = answer.meta.model_copy(update=groups.overall)
        if query.notes:
            answer.meta.notes = search.notes() + (groups.notes if groups else [])
        answer.meta.note_parts = parts_of_each(answer.meta.notes)
    return answer


def _whole_records(search: Search, query: RecordQuery) -> list[Row]:
    """In the shape that the kind's list has without a search."""
    kind, shape = search.kind, shape_of(view_of(search.kind.name).listed)
    converted = []
    if search.question.currency:
        converted = [name for name in shape if (column := search.columns.find(name)) and column.amount]
    page = search.rows(["id", *converted], query.per_page, query.offset, search.question.sort)
    if not page:
        return []
    chosen = [clause("id", "in", [row["id"] for row in page])]
    lookup = Lookup(search.columns.tx, kind.name, search.columns.clock, chosen)
    lookup.columns.secrecy = search.columns.secrecy
    whole = {row["id"]: row for row in lookup.rows(shape)}
    in_currency = {CURRENCY.name: search.question.currency} if converted else {}
    return [whole[row["id"]] | row | in_currency for row in page]


def _add_route(kind: Kind) -> None:
    its_query: Any = Annotated[query_class(kind.name), Query()]
    listing = Listing.__class_getitem__(view_of(kind.name).listed)

    def list_all(installation: TheInstallation, query: its_query) -> Any:
        if query.has_only_own_filters:
            return _look_up(installation, kind, query)
        answer = _search(installation, kind, query)
        # Groups, and fields that were chosen, do not fit the response model.
        question = query.question()
        return JSONResponse(answer.model_dump(mode="json")) if question.fields or question.group_by else answer

    if kind.shows_own_records:
        serves_employees(list_all)
    router.get(kind.path, response_model=listing, name=f"list_{kind.route or kind.name}")(list_all)


for _kind in BY_NAME.values():
    _add_route(_kind)
