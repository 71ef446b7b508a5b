"""The documents of investigation-phase/1.0.0, by which an outside harness drives single phases."""

import hashlib
import json
from datetime import datetime
from typing import Annotated, Any, Final, Literal

from pydantic import AwareDatetime, BaseModel, Field, JsonValue, RootModel, StringConstraints

from assetpilot.domain import metric_series, trace_services
from assetpilot.domain.errors import AssetPilotError, validated
from assetpilot.domain.log_groups import PATTERN
from assetpilot.domain.spending import Cost
from assetpilot.domain.validation import explained
from assetpilot.investigation import shapes
from assetpilot.investigation.report import Phase
from assetpilot.investigation.shapes import Closed, Name

__all__ = ["Identity"]

VERSION: Final = "investigation-phase/1.0.0"
MAX_OUTPUT_BYTES = 1_000_000

Version = Literal["investigation-phase/1.0.0"]
Amount = Annotated[int, Field(ge=0, strict=True)]
ErrorKind = Literal["handler", "limit", "deadline", "invalid_output"]
_LOG_GROUPS = explained(f"^{PATTERN}$", "Name a log group such as /aws/lambda/pay, or give a prefix and a star")
_SERIES = explained(f"^{metric_series.PATTERN}$", "Name a series, such as cloudwatch:AWS/Lambda/* or prometheus:up")
_TRACED = explained(f"^{trace_services.PATTERN}$", "Name a service, such as jaeger:checkout, tempo:pay* or xray:*")
_STREAM = explained(r"^[!-~]{1,256}$", "Use up to 256 letters without accents, digits and punctuation")


class Limits(Closed):
    """Each is lowered to the server's own, which also stands in for one that is left out."""

    money_microdollars: Amount
    model_calls: Amount | None = None
    queries: Amount | None = None


class Source(Closed):
    log_groups: list[Annotated[str, StringConstraints(pattern=_LOG_GROUPS)]] = Field(max_length=200)
    metrics: list[Annotated[str, StringConstraints(pattern=_SERIES)]] = Field([], max_length=200)
    traces: list[Annotated[str, StringConstraints(pattern=_TRACED)]] = Field([], max_length=200)


class _Request(Closed):
    protocol_version: Version
    invocation_id: Name = Field(description="Opaque, and returned unchanged.")
    limits: Limits
    deadline: AwareDatetime
    source: Source
    result_stream: Annotated[str, StringConstraints(pattern=_STREAM)]


class FrameRequest(_Request):
    phase: Literal["FRAME"]
    operation: Literal["frame"]
    input: shapes.FrameInput


class QualifyRequest(_Request):
    phase: Literal["QUALIFY"]
    operation: Literal["qualify"]
    input: shapes.Directions


class GenerateRequest(_Request):
    phase: Literal["GENERATE"]
    operation: Literal["action"]
    input: shapes.ActionInput


class RankRequest(_Request):
    phase: Literal["RANK"]
    operation: Literal["rank"]
    input: shapes.RankInput


class ExecuteRequest(_Request):
    phase: Literal["EXECUTE"]
    operation: Literal["execute"]
    input: shapes.ExecuteInput


PhaseRequest = FrameRequest | QualifyRequest | GenerateRequest | RankRequest | ExecuteRequest


class Invocation(RootModel[Annotated[PhaseRequest, Field(discriminator="phase")]]):
    pass


class Acknowledgement(Closed):
    protocol_version: Version
    invocation_id: Name
    request_sha256: str = Field(description="Of the request as UTF-8 JSON, with sorted keys and no spaces.")
    accepted: Literal[True]


class Identity(Closed):
    name: Name
    version: str
    commit: str
    prompt_hash: str


class PhaseError(Closed):
    kind: ErrorKind
    message: str


class PhaseResult(Closed):
    protocol_version: Version
    invocation_id: Name
    request_sha256: str
    phase: Phase
    operation: str
    status: Literal["ok", "error"]
    output: dict[str, JsonValue] | None
    error: PhaseError | None
    cost: Cost
    agent: Identity
    accepted_at: datetime
    finished_at: datetime


_OUTPUTS: dict[str, type[BaseModel]] = {
    "FRAME": shapes.Directions,
    "QUALIFY": shapes.Verdict,
    "GENERATE": shapes.ActionOutput,
    "RANK": shapes.Scores,
    "plan_log": shapes.PlanOutput,
    "medic_proposal": shapes.ProposalOutput,
}


def canonical(document: Any) -> bytes:
    """Raises ValueError for what is not JSON: NaN, or half a surrogate pair."""
    return json.dumps(document, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False).encode()


def sha256_of(document: Any) -> str:
    return hashlib.sha256(canonical(document)).hexdigest()


def checked_output(request: PhaseRequest, given: object) -> dict[str, Any]:
    shape = _OUTPUTS[request.input.mode if isinstance(request, ExecuteRequest) else request.phase]
    try:
        checked = validated(shape, given.model_dump() if isinstance(given, BaseModel) else given)
        output = checked.model_dump(mode="json")
        size = len(canonical(output))
    except ValueError:
        raise AssetPilotError("invalid_input", "It cannot be written as JSON.") from None
    if size > MAX_OUTPUT_BYTES:
        raise AssetPilotError("invalid_input", f"It is over {MAX_OUTPUT_BYTES:,} bytes.")
    if isinstance(request, RankRequest):
        scored = sorted(each["id"] for each in output["scores"])
        if scored != sorted(each.id for each in request.input.candidates):
            raise AssetPilotError("invalid_input", "It does not score each candidate once.")
    return output
