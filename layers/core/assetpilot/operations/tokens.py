"""Operations on the tokens that an admin hands out."""

from assetpilot.domain.caller import Caller
from assetpilot.operations.answers import Data, Listing
from assetpilot.operations.installation import Installation
from assetpilot.operations.queries import PageQuery
from assetpilot.operations.table import Operations
from assetpilot.store import runs
from assetpilot.store.access import tokens
from assetpilot.store.access.tokens import NewToken, Token, TokenRequest
from assetpilot.store.audit import proposals

operations = Operations("access")


def _admin_only(caller: Caller) -> None:
    caller.require_admin("manage tokens")


@operations.add("POST", "/tokens", status=201, headers={"Cache-Control": "no-store"}, admits=_admin_only)
def create_token(installation: Installation, caller: Caller, request: TokenRequest) -> Data[NewToken]:
    """For admins. The answer has the `secret`, only this once."""
    with installation.db.transaction() as tx:
        return Data(data=tokens.create(tx, request, caller))


@operations.add("GET", "/tokens", admits=_admin_only)
def list_tokens(installation: Installation, query: PageQuery) -> Listing[Token]:
    """For admins. Revoked tokens come last."""
    with installation.db.snapshot() as tx:
        return query.answer(tokens.list_tokens(tx, query.per_page, query.offset))


@operations.add("DELETE", "/tokens/{name}", admits=_admin_only)
def revoke_token(installation: Installation, caller: Caller, name: str) -> Data[Token]:
    """For admins. The token's next request is refused, and its runs and waiting proposals are cancelled."""
    with installation.db.transaction() as tx:
        token = tokens.revoke(tx, name)
        proposals.cancel_without_run(tx, tokens.caller_id(token.id))
        unfinished = runs.unfinished_of(tx, tokens.caller_id(token.id))
    for run_id in unfinished:
        installation.agent.cancel(caller, run_id)
    return Data(data=token)
