"""What a route is given: the installation, the caller, and the headers that several routes read."""

import re
from collections.abc import Callable
from typing import Annotated, Protocol
from urllib.parse import unquote_to_bytes
from uuid import UUID

from fastapi import Depends, Header, Request
from pydantic import Field

from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.fields import MAX_ID
from assetpilot.domain.validation import explained
from assetpilot.operations.installation import Installation


class Uploads(Protocol):
    def url_for(self, job_id: UUID, size: int) -> str:
        """Where to PUT the file. Its arrival starts the job."""


async def _installation(request: Request) -> Installation:
    installation: Installation = request.app.state.installation
    caller: Caller | None = getattr(request.state, "caller", None)  # The open paths have none.
    return installation.as_seen_by(caller) if caller else installation


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


async def _progress(request: Request) -> Callable[[str], None]:
    """Only a terminal in this process can be told how a request is getting on."""
    return getattr(request.state, "progress", lambda stage: None)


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


async def refuse_unread_day(request: Request) -> None:
    """A route that ignored `as_of` would give today's record as that of another day."""
    if not request.query_params.get("as_of"):
        return
    route = request.scope["route"]
    taken = [each["name"] for each in (route.openapi_extra or {}).get("parameters", ())]
    for parameter in route.dependant.query_params:
        taken += getattr(parameter.field_info.annotation, "model_fields", [parameter.name])
    if "as_of" not in taken:
        problem = "This route answers only for today. The lists of records and the exports take as_of"
        raise invalid_fields([("as_of", problem)])


TheInstallation = Annotated[Installation, Depends(_installation)]
TheCaller = Annotated[Caller, Depends(_caller)]
Progress = Annotated[Callable[[str], None], Depends(_progress)]
RecordId = Annotated[int, Field(ge=1, le=MAX_ID)]
ModelKey = Annotated[str | None, Depends(_model_key)]
IdempotencyHeader = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        pattern=explained(r"^[ -~]{1,255}$", "Use up to 255 letters without accents, digits, spaces and punctuation"),
        description="Repeating a request with the same key returns the first result, and changes nothing more.",
    ),
]
