"""Routes on records of any kind, in one shape, for a client that builds its pages from the declarations."""

import re
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from assetpilot.api.answers import READ_SECONDS, Data
from assetpilot.api.context import TheInstallation
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.fields import MAX_ID, Text
from assetpilot.domain.kinds import BY_NAME, BY_RANK, any_links_to, links_to
from assetpilot.domain.kinds.declaration import Field as KindField
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.questions import Question
from assetpilot.domain.records import Bounded
from assetpilot.domain.titles import with_other_names
from assetpilot.domain.where import clause
from assetpilot.inventory.finding import Lookup, Search
from assetpilot.store.inventory import any_links, editing
from assetpilot.store.inventory.checkouts import open_checkout
from assetpilot.store.inventory.references import current_ids, resolve_ids
from assetpilot.store.transaction import Transaction
from assetpilot.tools.inputs.kinds import KindName

HITS_SHOWN = 5
SEARCHED = [kind.name for kind in BY_RANK if kind.title and kind.is_named]

router = APIRouter(tags=["inventory"])


class RecordLookup(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: KindName
    reference: Text = Field(description="An id, or else a tag, a name or an email.")


class WholeRecord(BaseModel):
    id: int
    version: str
    values: dict[str, Any] = Field(description="Every field, with `NAME_id` beside each link.")
    linked: dict[str, int] = Field(description="How many records link to it, by `KIND.LINK`.")
    is_on_loan: bool = Field(description="It is an asset with an open loan, whatever its status.")


class SearchQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    q: Text = Field(description="Words that must all occur, in any field.")


class Hits(Bounded[dict[str, Any]]):
    kind: str


@router.get("/record")
def get_whole_record(installation: TheInstallation, query: Annotated[RecordLookup, Query()]) -> Data[WholeRecord]:
    """One record of any kind, by its name, with every field and its version."""
    kind = BY_NAME[query.kind]
    with installation.db.snapshot() as tx, tx.time_limit(READ_SECONDS):
        row = _row(tx, kind, query.reference)
        search = Search(tx, kind, installation.clock, Question(where=(clause("id", "eq", row["id"]),)))
        fields = [*search.shown(Question(fields=("*",))), *(link.column for link in kind.links)]
        linked = {
            f"{other.name}.{link.name}": _count_linking(tx, installation.clock, other, link, row["id"])
            for other, link in links_to(kind.table, with_views=True)
        }
        counts = any_links.count_on(tx, kind.table, [row["id"]])
        linked |= {f"{other.name}.{link.name}": counts[other.table] for other, link in any_links_to(kind.table)}
        values = search.rows(with_other_names(kind, fields), 1)[0]
        is_on_loan = kind.name == "assets" and open_checkout(tx, row["id"]) is not None
    whole = WholeRecord(id=row["id"], version=row["version"], values=values, linked=linked, is_on_loan=is_on_loan)
    return Data(data=whole)


@router.get("/search")
def search_records(installation: TheInstallation, query: Annotated[SearchQuery, Query()]) -> Data[list[Hits]]:
    """The first few records of each kind that has names, with how many there are."""
    with installation.db.slow_snapshot() as tx, tx.time_limit(READ_SECONDS):
        return Data(data=hits_in_every_kind(tx, installation.clock, query.q))


def hits_in_every_kind(tx: Transaction, clock: Clock, words: str) -> list[Hits]:
    found = []
    for name in SEARCHED:
        search = Search(tx, BY_NAME[name], clock, Question(words))
        rows = search.rows(search.shown(Question()), HITS_SHOWN)
        found.append(Hits(kind=name, items=rows, total=search.total if len(rows) == HITS_SHOWN else len(rows)))
    return found


def _count_linking(tx: Transaction, clock: Clock, kind: Kind, link: KindField, record_id: int) -> int:
    return Lookup(tx, kind.name, clock, [clause(f"{link.name}.id", "eq", record_id)]).count()


def _row(tx: Transaction, kind: Kind, reference: str) -> dict[str, Any]:
    """An id comes first, since that is what links and labels hold."""
    is_id = re.fullmatch(r"[1-9][0-9]{0,9}", reference) and int(reference) <= MAX_ID
    record_id = int(reference) if is_id else resolve_ids(tx, kind, [reference])[0]
    row = editing.read_row(tx, kind.table, record_id, lock=False)
    if row is None and kind.title and kind[kind.title].is_code:  # Tags are often numbers, too.
        row = editing.read_row(tx, kind.table, resolve_ids(tx, kind, [reference])[0], lock=False)
    if row is None and (kept := current_ids(tx, kind.table, [record_id]).get(record_id)):
        row = editing.read_row(tx, kind.table, kept, lock=False)
    if row is None:
        raise AssetPilotError("not_found", f"There is no {kind.noun} with id {record_id}. It may have been removed.")
    return row
