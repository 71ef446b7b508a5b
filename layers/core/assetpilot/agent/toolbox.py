"""The tools as a model gets them: a few from the start, and the rest by toolset when it asks."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from assetpilot.agent.profiles import Profile
from assetpilot.agent.small_tools import for_small_model
from assetpilot.domain.errors import AssetPilotError
from assetpilot.execution.registry import BUILT_IN
from assetpilot.execution.toolsets import LOAD_TOOLS, PURPOSES, by_toolset, unknown_toolset
from assetpilot.llm.protocol import ToolSpec
from assetpilot.llm.schemas import parts_of
from assetpilot.tools.contract import Envelope, Tool, failure

# What one request to Anthropic may hold over all its strict tools, deferred ones included.
STRICT_LIMITS = Counter(tools=20, optional=24, unions=16)
# A toolset of plugins is described by its tools' titles, as far as they fit.
_TITLE_CHARACTERS = 300


@lru_cache(maxsize=64)  # pydantic builds a schema afresh each time, and every turn needs them all.
def specs(tools: tuple[Tool, ...], profile: Profile) -> tuple[ToolSpec, ...]:
    strict = _strict(tools)
    described = [
        ToolSpec(tool.name, tool.description, tool.input_schema(), tool.name in strict, not profile.starts_with(tool))
        for tool in tools
    ]
    if profile.small:
        described = [for_small_model(spec) if spec.name in BUILT_IN else spec for spec in described]
    loadable = by_toolset(tool for tool in tools if not profile.starts_with(tool))
    return (*described, _loader(loadable)) if loadable else tuple(described)


def load(arguments: dict[str, Any], offered: Iterable[Tool]) -> Envelope:
    """The answer to `load_tools`. It names the tools, and each provider shows them in its own way."""
    sets, asked = by_toolset(offered), arguments.get("toolsets")
    names = [asked] if isinstance(asked, str) else asked
    if not names or not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        return failure(AssetPilotError("invalid_input", f"toolsets: Give a list of some of {', '.join(sets)}."))
    if unknown := [name for name in names if name not in sets]:
        return failure(unknown_toolset(unknown[0], list(sets)))
    return {"ok": True, "data": {"tools": [tool.name for name in dict.fromkeys(names) for tool in sets[name]]}}


def _loader(loadable: dict[str, list[Tool]]) -> ToolSpec:
    listed = "".join(f"\n- {name}: {_purpose(name, tools)}" for name, tools in loadable.items())
    names = {"type": "array", "items": {"type": "string", "enum": list(loadable)}}
    schema = {"type": "object", "properties": {"toolsets": names}, "required": ["toolsets"]}
    return ToolSpec(LOAD_TOOLS, f"Get more tools when a request needs them:{listed}", schema, False)


def _purpose(name: str, tools: list[Tool]) -> str:
    own = [tool for tool in tools if name not in PURPOSES or not tool.function.__module__.startswith("assetpilot.")]
    titles = "; ".join(tool.title for tool in own)
    if len(titles) > _TITLE_CHARACTERS:
        titles = f"{titles[:_TITLE_CHARACTERS].rpartition(';')[0]}; and more, {len(own)} in all"
    return "; ".join(filter(None, [PURPOSES.get(name), titles]))


def _strict(tools: Sequence[Tool]) -> set[str]:
    """The built-in tools that write, for as long as the limits allow. The executor checks every input anyway."""
    chosen, used = set(), Counter[str]()
    for tool in tools:
        if tool.writes and tool.name in BUILT_IN:
            parts = parts_of(tool.input_schema())
            needed = used + Counter(
                tools=1,
                optional=sum(len(part.get("properties", ())) - len(part.get("required", ())) for part in parts),
                unions=sum("anyOf" in part or isinstance(part.get("type"), list) for part in parts),
            )
            # A strict schema cannot leave an object's keys open.
            if needed <= STRICT_LIMITS and all("properties" in part for part in parts if part.get("type") == "object"):
                used = needed
                chosen.add(tool.name)
    return chosen
