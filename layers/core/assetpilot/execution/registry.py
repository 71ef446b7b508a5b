"""The tools that exist. Every face lists and finds them here."""

from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches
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
    "find_single_points_of_failure",
    "find_common_cause",
    "check_change",
    "report_assets",
    "get_person",
    "get_history",
    "list_maintenance",
    "update_maintenance",
    "offboard_person",
    "reconcile_inventory",
    "calculator",
    "remember",
    "forget",
    "plan_maintenance",
    "schedule_plan",
    "get_dependencies",
    "report_resilience",
    "describe_inventory",
    "find_records",
    "export_records",
    "create_records",
    "update_records",
    "remove_records",
    "merge_records",
    "undo_change",
    "update_checkout",
    "equip_person",
    "take_stock",
    "sync_source",
    "investigate",
    "settle_discrepancies",
    "create_request",
    "answer_request",
    "confirm_holding",
    "ask_holders",
    "get_incident",
    "update_incident",
)


class Registry:
    def __init__(self, tools: Iterable[Tool], on_demand: Collection[str] = ()) -> None:
        """The built-in tools named in `on_demand` are imported only if they are asked for."""
        self._tools = {tool.name: tool for tool in tools}
        self._on_demand = on_demand

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def __contains__(self, name: str) -> bool:
        return name in self._tools or name in self._on_demand

    def get(self, name: str) -> Tool:
        if name not in self._tools and name in self._on_demand:
            return _built_in(name)
        if name not in self._tools:
            raise no_such_tool(name, list(self._tools))
        return self._tools[name]

    def offered_to(self, caller: Caller) -> list[Tool]:
        return [tool for tool in self if not tool.closed_to(caller)]


def no_such_tool(name: str, known: list[str]) -> AssetPilotError:
    near = "".join(f" Did you mean {each}?" for each in get_close_matches(printable(name), known, 1, 0.8))
    message = f'There is no tool named "{printable(name)}".{near} The tools are {", ".join(known)}.'
    return AssetPilotError("unknown_tool", message, known=known)


def load_registry(names: Iterable[str] = BUILT_IN, on_demand: Collection[str] = ()) -> Registry:
    """Only the named tools' modules are imported."""
    return Registry(map(_built_in, names), on_demand)


def _built_in(name: str) -> Tool:
    tool: Tool = getattr(import_module(f"assetpilot.tools.{name}"), name)
    return tool
