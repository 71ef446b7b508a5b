"""Routes about who may call: the caller itself, and the tokens that an admin hands out."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel, Field

from assetpilot.api.answers import Data, Listing
from assetpilot.api.context import TheAgent, TheCaller
from assetpilot.api.queries import PageQuery
from assetpilot.domain.caller import Role
from assetpilot.domain.errors import AssetPilotError
from assetpilot.store import tokens
from assetpilot.store.bulk import is_empty
from assetpilot.store.tokens import NewToken, Token, TokenRequest

router = APIRouter(tags=["access"])


class Me(BaseModel):
    name: str
    role: Role
    visitor: bool = Field(description="A caller without a token, in a public demo.")
    has_model: bool = Field(description="The server has a model of its own, which visitors cannot use.")
    has_uploads: bool = Field(description="Large files go through POST /api/uploads.")
    inventory_is_empty: bool
    today: date


async def _admin_only(caller: TheCaller) -> None:
    if caller.role is not Role.ADMIN:
        raise AssetPilotError("forbidden", "Only an admin can manage tokens.")


@router.get("/me")
def get_me(agent: TheAgent, caller: TheCaller, request: Request) -> Data[Me]:
    with agent.db.snapshot() as tx:
        empty = is_empty(tx)
    me = Me(
        name=caller.name,
        role=caller.role,
        visitor=caller.visitor,
        has_model=agent.models.has_server_model(),
        has_uploads=request.app.state.uploads is not None,
        inventory_is_empty=empty,
        today=agent.executor.clock.today(),
    )
    return Data(data=me)


@router.post("/tokens", status_code=201, dependencies=[Depends(_admin_only)])
def create_token(agent: TheAgent, caller: TheCaller, request: TokenRequest, response: Response) -> Data[NewToken]:
    response.headers["Cache-Control"] = "no-store"
    with agent.db.transaction() as tx:
        return Data(data=tokens.create(tx, request, caller))


@router.get("/tokens", dependencies=[Depends(_admin_only)])
def list_tokens(agent: TheAgent, query: Annotated[PageQuery, Query()]) -> Listing[Token]:
    with agent.db.snapshot() as tx:
        return query.answer(tokens.list_tokens(tx, query.per_page, query.offset))


@router.delete("/tokens/{name}", dependencies=[Depends(_admin_only)])
def revoke_token(agent: TheAgent, name: str) -> Data[Token]:
    with agent.db.transaction() as tx:
        return Data(data=tokens.revoke(tx, name))
