"""Routes that list the tools and call one."""

from dataclasses import replace
from typing import Any

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from assetpilot.api.admission import admits, serves_employees
from assetpilot.api.answers import Listing, whole_list
from assetpilot.api.body_limit import takes_body
from assetpilot.api.context import IdempotencyHeader, TheCaller, TheInstallation
from assetpilot.api.failures import failure_response
from assetpilot.api.origins import public_url
from assetpilot.domain.bodies import RECORDS
from assetpilot.domain.caller import anyone
from assetpilot.domain.changes import Change, ChangeGroup
from assetpilot.domain.errors import ErrorBody
from assetpilot.domain.writes import Takedown
from assetpilot.execution.invoking import require_open
from assetpilot.execution.json_input import read_input
from assetpilot.tools.contract import Effect

router = APIRouter(tags=["tools"])


class ToolEnvelope(BaseModel):
    ok: bool
    data: dict[str, Any] | None = Field(None, description="After a write it has the `change_id` that undo takes.")
    error: ErrorBody | None = None
    changes: list[Change] | None = Field(None, description="Of a preview.")
    total_changes: int | None = None
    summary: list[ChangeGroup] | None = None
    impact: Takedown | None = None


@router.post(
    "/tools/{name}",
    response_model=ToolEnvelope,
    openapi_extra={"requestBody": {"content": {"application/json": {"schema": {"type": "object"}}}}},
)
@admits(anyone)
@takes_body(RECORDS)
@serves_employees
async def call_tool(
    installation: TheInstallation,
    caller: TheCaller,
    name: str,
    request: Request,
    idempotency_key: IdempotencyHeader = None,
    preview: bool = False,
) -> JSONResponse:
    """The body is the tool's input, and the answer is its envelope. `preview` rolls a write back."""
    require_open(installation.executor.registry.get(name), caller)
    arguments = read_input(await request.body())
    caller = replace(caller, address=public_url(request.scope))
    result = await run_in_threadpool(
        installation.executor.call, name, arguments, caller, idempotency_key, preview=preview
    )
    return JSONResponse(result) if result["ok"] else failure_response(result)


class ToolInfo(BaseModel):
    name: str
    title: str
    description: str
    effect: Effect
    toolset: str
    input_schema: dict[str, Any]
    output_schema: dict[str, Any]


@router.get("/tools")
@serves_employees
def list_tools(installation: TheInstallation, caller: TheCaller) -> Listing[ToolInfo]:
    return whole_list(
        [
            ToolInfo(**vars(tool), input_schema=tool.input_schema(), output_schema=tool.output_schema())
            for tool in installation.executor.registry.offered_to(caller)
        ]
    )
