"""The route that a form's pickers search with."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field, Json

from assetpilot.api.answers import READ_SECONDS, Data
from assetpilot.api.context import TheInstallation
from assetpilot.api.queries import query_class
from assetpilot.domain.errors import validated
from assetpilot.domain.fields import MAX_ID, Text
from assetpilot.domain.kinds import BY_NAME
from assetpilot.inventory.candidates import Candidates, Choosing, draft_of
from assetpilot.tools.inputs.kinds import KindName

router = APIRouter(tags=["inventory"])


class CandidateQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: KindName = Field(description="Of the records to choose from.")
    q: Text | None = Field(None, description="As in the kind's list.")
    where: str | None = Field(None, description="Conditions in JSON that the chosen one must meet.")
    link: Text | None = Field(None, description="The link that it is for, such as checkouts.person.")
    record: int | None = Field(None, ge=1, le=MAX_ID, description="The id of the record that has the link, if stored.")
    values: str | None = Field(None, max_length=4000, description="That record's other links and days, in JSON.")
    is_given: bool = Field(False, description="Without a link: it will be given something, as no leaver can be.")


class _Drafted(BaseModel):
    values: Json[dict[str, Any]]


@router.get("/candidates")
def list_candidates(installation: TheInstallation, query: Annotated[CandidateQuery, Query()]) -> Data[Candidates]:
    """The first few records that the rules allow for a link, and why they refuse other matches."""
    kind, listing = BY_NAME[query.kind], query_class(query.kind)
    sought = validated(listing, {"q": query.q or ""}).question()
    only = validated(listing, {"where": query.where or ""}).question().where
    values = validated(_Drafted, {"values": query.values or "{}"}).values
    with installation.db.slow_snapshot() as tx, tx.time_limit(READ_SECONDS):
        choosing = Choosing(tx, kind, installation.clock, sought)
        if query.link:
            return Data(data=choosing.for_draft(draft_of(tx, kind, query.link, query.record, values), only))
        return Data(data=choosing.to_be_given_something(only) if query.is_given else choosing.among_all(only))
