"""What a route is given: the agent, the caller, and the headers that several routes read."""

import re
from typing import Annotated
from urllib.parse import unquote_to_bytes
from uuid import UUID

from fastapi import Depends, Header, Path, Request

from assetpilot.agent.service import Agent
from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.fields import MAX_ID
from assetpilot.store.runs import no_such_run


async def _agent(request: Request) -> Agent:
    agent: Agent = request.app.state.agent
    return agent


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


async def _model_key(
    x_anthropic_key: Annotated[str, Header(description="Your own key. It is never stored or logged.")] = "",
) -> str | None:
    if not re.fullmatch(r"[!-~]{0,1000}", key := x_anthropic_key.strip()):
        raise AssetPilotError("invalid_input", "x-anthropic-key holds characters that no key has.")
    return key or None


async def require_utf8_query(request: Request) -> None:
    """The framework would replace what it cannot decode, and a filter or a stored name would silently be another."""
    try:
        unquote_to_bytes(request.scope["query_string"]).decode()
    except UnicodeDecodeError:
        raise AssetPilotError("invalid_input", "The query string is not valid UTF-8.") from None


async def _run_id(id: str) -> UUID:
    try:
        return UUID(id)
    except ValueError:
        raise no_such_run() from None


RunId = Annotated[UUID, Depends(_run_id)]
TheAgent = Annotated[Agent, Depends(_agent)]
TheCaller = Annotated[Caller, Depends(_caller)]
ModelKey = Annotated[str | None, Depends(_model_key)]
IdempotencyHeader = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        pattern=r"^[ -~]{1,255}$",
        description="Repeating a request with the same key returns the first result, and changes nothing more.",
    ),
]
RecordId = Annotated[int, Path(ge=1, le=MAX_ID)]
