"""Routes on the tokens that an admin hands out."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from assetpilot.api.admission import admits
from assetpilot.api.answers import Data, Listing
from assetpilot.api.context import TheCaller, TheInstallation
from assetpilot.api.queries import PageQuery
from assetpilot.domain.caller import Caller
from assetpilot.store.access import tokens
from assetpilot.store.access.tokens import NewToken, Token, TokenRequest
from assetpilot.store.audit import proposals
from assetpilot.store.runs import run_rows

router = APIRouter(tags=["access"])


def _admin_only(caller: Caller) -> None:
    caller.require_admin("manage tokens")


@router.post("/tokens", status_code=201)
@admits(_admin_only)
def create_token(
    installation: TheInstallation, caller: TheCaller, response: Response, request: TokenRequest
) -> Data[NewToken]:
    """For admins. The answer has the `secret`, only this once."""
    response.headers["Cache-Control"] = "no-store"
    with installation.db.transaction() as tx:
        return Data(data=tokens.create(tx, request, caller))


@router.get("/tokens")
@admits(_admin_only)
def list_tokens(installation: TheInstallation, query: Annotated[PageQuery, Query()]) -> Listing[Token]:
    """For admins. Revoked tokens come last."""
    with installation.db.snapshot() as tx:
        return query.answer(tokens.list_tokens(tx, query.per_page, query.offset))


@router.delete("/tokens/{name}")
@admits(_admin_only)
def revoke_token(installation: TheInstallation, caller: TheCaller, name: str) -> Data[Token]:
    """For admins. The token's next request is refused, and its runs and waiting proposals are cancelled."""
    with installation.db.transaction() as tx:
        token = tokens.revoke(tx, name)
        proposals.cancel_without_run(tx, tokens.caller_id(token.id))
        unfinished = run_rows.unfinished_of(tx, tokens.caller_id(token.id))
    for run_id in unfinished:
        installation.agent.cancel(caller, run_id)
    return Data(data=token)
