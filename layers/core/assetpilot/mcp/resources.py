"""Resources. Each but a proposal is a reading tool's data, so it passes through the executor like any call."""

import re
from typing import Any
from urllib.parse import unquote
from uuid import UUID

from mcp import MCPError, types

from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.execution.approval.decisions import read_proposal
from assetpilot.execution.approval.mcp_approval import briefed
from assetpilot.execution.executor import Executor
from assetpilot.tools.answers.result_size import compact
from assetpilot.tools.contract import Envelope, failure

JSON = "application/json"
SUMMARY = "inventory://summary"
_ABOUT_THE_REQUEST = ("not_found", "ambiguous", "invalid_input", "forbidden")


async def list_resources(context: Any, params: Any) -> types.ListResourcesResult:
    about = "Totals of assets, checkouts, maintenance and services."
    summary = types.Resource(uri=SUMMARY, name="summary", title="Fleet summary", description=about, mime_type=JSON)
    return types.ListResourcesResult(resources=[summary])


async def list_templates(context: Any, params: Any) -> types.ListResourceTemplatesResult:
    about = {
        "asset": "One asset, by its tag, serial or name.",
        "service": "One service, by its name.",
        "approval": "A proposal, by its id: its summary, and who approved or denied it, and why.",
    }
    return types.ListResourceTemplatesResult(
        resource_templates=[
            types.ResourceTemplate(
                uri_template=f"inventory://{kind}s/{{{kind}}}",
                name=kind,
                title=kind.title(),
                description=text,
                mime_type=JSON,
            )
            for kind, text in about.items()
        ]
    )


def read(executor: Executor, caller: Caller, uri: str) -> types.ReadResourceResult:
    if uri == SUMMARY:
        envelope = executor.call(tool := "summarize_fleet", {}, caller)
    elif record := re.fullmatch(r"inventory://(asset|service)s/(.+)", uri):
        envelope = executor.call(tool := f"get_{record[1]}", {record[1]: unquote(record[2])}, caller)
    elif proposal := re.fullmatch(r"inventory://approvals/([\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})", uri):
        envelope = _proposal(executor, caller, UUID(proposal[1]))
    else:
        raise MCPError(types.INVALID_PARAMS, "There is no such resource.")
    if error := envelope.get("error"):
        code = types.INVALID_PARAMS if error["code"] in _ABOUT_THE_REQUEST else types.INTERNAL_ERROR
        raise MCPError(code, error["message"], error)
    data = envelope["data"] | ({"note": envelope["note"]} if "note" in envelope else {})
    if data.get("more"):
        data["more"] += f" The tool is {tool}."
    return types.ReadResourceResult(contents=[types.TextResourceContents(uri=uri, mime_type=JSON, text=compact(data))])


def _proposal(executor: Executor, caller: Caller, proposal_id: UUID) -> Envelope:
    try:
        proposal = read_proposal(executor.db, caller, proposal_id, executor.clock.now())
    except AssetPilotError as error:
        return failure(error)
    answer = proposal.model_dump(mode="json", include={"id", "status", "why", "decided_by", "reason"})
    return briefed(proposal, lambda details: {"ok": True, "data": answer | details})
