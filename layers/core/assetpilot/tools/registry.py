"""The tools that exist. Every face lists and finds them here."""

from collections.abc import Iterable, Iterator
from importlib import import_module

from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.tools.contract import Tool

# Each is a module of `assetpilot.tools` that declares the tool of the same name.
# The order is part of the model's cached prefix.
BUILT_IN = (
    "search_assets",
    "get_asset",
    "checkout_asset",
    "checkin_asset",
    "schedule_maintenance",
    "impact_analysis",
    "summarize_fleet",
    "get_service",
)


class Registry:
    def __init__(self, tools: Iterable[Tool]) -> None:
        self._tools = {tool.name: tool for tool in tools}

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def __contains__(self, name: str) -> bool:
        return name in self._tools

    def get(self, name: str) -> Tool:
        if name not in self._tools:
            known = list(self._tools)
            message = f'There is no tool named "{printable(name)}". The tools are {", ".join(known)}.'
            raise AssetPilotError("unknown_tool", message, known=known)
        return self._tools[name]

    def offered_to(self, caller: Caller) -> list[Tool]:
        return [tool for tool in self if caller.may_write or not tool.writes]


def load_registry(names: Iterable[str] = BUILT_IN) -> Registry:
    """Only the named tools' modules are imported."""
    return Registry(getattr(import_module(f"assetpilot.tools.{name}"), name) for name in names)
