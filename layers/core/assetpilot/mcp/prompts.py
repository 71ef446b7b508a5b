"""Prompts that a client offers to its user."""

import json
from typing import Annotated, Any

from mcp import MCPError, types
from pydantic import Field

from assetpilot.domain.errors import AssetPilotError, validated
from assetpilot.domain.fields import Text
from assetpilot.tools.contract import ToolInput


class OutageBriefing(ToolInput):
    """Brief me on an outage: what is down, what is at risk, and whom to call."""

    node: Text = Field(description="The asset or service that has failed.")

    def text(self) -> str:
        return (
            f"The asset or service {_quoted(self.node)} has failed. Call impact_analysis on it, and write a short "
            "outage briefing: the services that are down, the most critical first, and what takes each down; what is "
            "still up but has lost redundancy; and whom to notify, with their emails. Use only the tools' results, "
            "and change nothing."
        )


class WarrantyReview(ToolInput):
    """Review the warranties that have ended or end soon."""

    days: Annotated[int, Field(ge=0, le=3660, description="How far to look ahead. 90 unless given.")] = 90
    location: Text | None = Field(None, description="Only this location.")

    def text(self) -> str:
        place = f" at the location {_quoted(self.location)}" if self.location else ""
        return (
            f"Review the warranties{place}. Use summarize_fleet for the totals, and search_assets for those that have "
            f"expired and those that end within {self.days} days. For servers and network or power equipment among "
            "them, check with impact_analysis what depends on them. Say what to renew or replace first, and why. Use "
            "only the tools' results, and change nothing."
        )


_PROMPTS: dict[str, type[OutageBriefing | WarrantyReview]] = {
    "outage_briefing": OutageBriefing,
    "warranty_review": WarrantyReview,
}


async def list_prompts(context: Any, params: Any) -> types.ListPromptsResult:
    return types.ListPromptsResult(
        prompts=[
            types.Prompt(
                name=name,
                title=name.replace("_", " ").capitalize(),
                description=shape.__doc__,
                arguments=[
                    types.PromptArgument(name=argument, description=field.description, required=field.is_required())
                    for argument, field in shape.model_fields.items()
                ],
            )
            for name, shape in _PROMPTS.items()
        ]
    )


async def get_prompt(context: Any, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    if params.name not in _PROMPTS:
        raise MCPError(types.INVALID_PARAMS, f"There is no such prompt. The prompts are {', '.join(_PROMPTS)}.")
    # A client's form sends a box that was left empty as an empty value.
    given = {name: value for name, value in (params.arguments or {}).items() if value.strip()}
    try:
        prompt = validated(_PROMPTS[params.name], given)
    except AssetPilotError as error:
        raise MCPError(types.INVALID_PARAMS, error.message) from None
    message = types.PromptMessage(role="user", content=types.TextContent(type="text", text=prompt.text()))
    return types.GetPromptResult(description=prompt.__doc__, messages=[message])


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
