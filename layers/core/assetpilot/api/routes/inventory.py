"""The route that lists each kind's records."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse

from assetpilot.api.answers import READ_SECONDS, Listing
from assetpilot.api.context import TheInstallation
from assetpilot.api.queries import RecordQuery, query_class
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.records import Bounded
from assetpilot.domain.sentences import parts_of_each
from assetpilot.domain.shapes import shape_of
from assetpilot.domain.where import clause
from assetpilot.inventory.finding import Lookup, Search
from assetpilot.inventory.views import view_of
from assetpilot.operations.installation import Installation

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
        fields = search.shown(question) if question.fields else ["id"]
        rows = search.rows(fields, query.per_page, query.offset, question.sort)
        if rows and not question.fields:
            ids = [row["id"] for row in rows]
            lookup = Lookup(tx, kind.name, installation.clock, [clause("id", "in", ids)])
            whole = {row["id"]: row for row in lookup.rows(shape_of(view_of(kind.name).listed))}
            rows = [whole[record_id] for record_id in ids]
        answer = query.answer(Bounded[Any](total=search.total, items=rows))
        answer.meta.notes = search.notes() if query.notes else []
        answer.meta.note_parts = parts_of_each(answer.meta.notes)
    return answer


def _add_route(kind: Kind) -> None:
    its_query: Any = Annotated[query_class(kind.name), Query()]
    listing = Listing.__class_getitem__(view_of(kind.name).listed)

    @router.get(f"/{kind.name}", response_model=listing, name=f"list_{kind.name}")
    def list_all(installation: TheInstallation, query: its_query) -> Any:
        if query.has_only_own_filters:
            return _look_up(installation, kind, query)
        answer = _search(installation, kind, query)
        # Fields that were chosen do not fit the response model.
        return JSONResponse(answer.model_dump(mode="json")) if query.question().fields else answer


for _kind in BY_NAME.values():
    _add_route(_kind)
