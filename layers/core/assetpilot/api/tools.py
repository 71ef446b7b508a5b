"""Routes that list and call tools."""

from typing import Any

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from assetpilot.api.answers import Listing, failure_response, whole_list
from assetpilot.api.context import IdempotencyHeader, TheAgent, TheCaller
from assetpilot.domain.errors import ErrorBody
from assetpilot.domain.writes import Change
from assetpilot.tools.contract import Effect
from assetpilot.tools.json_input import read_input

router = APIRouter(tags=["tools"])


class ToolInfo(BaseModel):
    name: str
    title: str
    description: str
    effect: Effect
    input_schema: dict[str, Any]
    output_schema: dict[str, Any]


class ToolEnvelope(BaseModel):
    ok: bool
    data: dict[str, Any] | None = Field(None, description="After a write it has the `change_id` that undo takes.")
    error: ErrorBody | None = None
    changes: list[Change] | None = Field(None, description="Of a preview.")


@router.get("/tools")
def list_tools(agent: TheAgent, caller: TheCaller) -> Listing[ToolInfo]:
    return whole_list(
        [
            ToolInfo(**vars(tool), input_schema=tool.input_schema(), output_schema=tool.output_schema())
            for tool in agent.executor.registry.offered_to(caller)
        ]
    )


@router.post(
    "/tools/{name}",
    response_model=ToolEnvelope,
    openapi_extra={"requestBody": {"content": {"application/json": {"schema": {"type": "object"}}}}},
)
async def call_tool(
    agent: TheAgent,
    caller: TheCaller,
    name: str,
    request: Request,
    idempotency_key: IdempotencyHeader = None,
    preview: bool = False,
) -> JSONResponse:
    """The body is the tool's input, and the answer is its envelope. `preview` rolls a write back."""
    arguments = read_input(await request.body())
    result = await run_in_threadpool(agent.executor.call, name, arguments, caller, idempotency_key, preview=preview)
    return JSONResponse(result) if result["ok"] else failure_response(result)
