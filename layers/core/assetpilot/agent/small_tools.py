"""The tools that a small model starts with, in plainer words and with fewer arguments.

It seldom thinks of loading a toolset, it fills in whatever it is shown, and it learns more from an example than from a
rule. Its calls are checked and run like any other, so an argument that is not shown here still works.
"""

from typing import NamedTuple

from assetpilot.llm.protocol import ToolSpec
from assetpilot.llm.schemas import Schema, resolved, rewritten

COMING_DAY = "YYYY-MM-DD, today, today+N or a weekday"


class Plain(NamedTuple):
    description: str
    arguments: dict[str, str]
    """Those that are shown, each with its description, if its name is not enough."""


def _shown(*names: str, **described: str) -> dict[str, str]:
    return dict.fromkeys(names, "") | described


PLAIN = {
    "get_asset": Plain(
        "Everything about one asset: who has it, place, model, cost, warranty, maintenance tasks.",
        _shown(asset="Tag, serial or name"),
    ),
    "get_person": Plain("What a person has now: equipment, licences, services.", _shown("person")),
    "get_service": Plain("A service's owner and criticality, and what it needs.", _shown("service")),
    "search_assets": Plain(
        "List or count many assets. For one by its name, use get_asset.",
        _shown("location", "status", "warranty", "overdue", category="Such as laptop", query="A brand or model"),
    ),
    "summarize_fleet": Plain("An overview of all assets, or of one location's.", _shown("location")),
    "find_records": Plain(
        "List, count or total any records. Assets have category, manufacturer, status, location, custodian, "
        "purchase_cost, purchased_on, purchased_on.year, warranty_until and book_value.",
        _shown("kind", "where", "group_by", "sum", as_of="Only if asked about a past day"),
    ),
    "get_history": Plain(
        "The past: who had an asset, and who changed what.",
        _shown("on", node="Asset or service", person="In place of node"),
    ),
    "impact_analysis": Plain(
        "What goes down if something fails, and whom to tell.",
        _shown(node="Asset, service or location:NAME", also_down="Others that fail too"),
    ),
    "find_common_cause": Plain(
        "The likely cause when several things are down.",
        _shown(failing="One name in each item", healthy="Those that work"),
    ),
    "find_single_points_of_failure": Plain("The weak points of a service.", _shown("node")),
    "check_change": Plain(
        "Whether it is safe to reboot or take down assets on a day.", _shown("assets", on=COMING_DAY)
    ),
    "get_incident": Plain("Read an incident. review drafts its review.", _shown("review", incident="Id or title")),
    "list_maintenance": Plain("List maintenance tasks and their ids.", _shown("asset", "overdue", "due_until")),
    "checkout_asset": Plain(
        "Lend or give an available asset to a person.", _shown("asset", "person", "permanent", due_on=COMING_DAY)
    ),
    "checkin_asset": Plain("Record that an asset was returned.", _shown("asset")),
    "update_checkout": Plain(
        "Extend a loan, transfer it to another person, or mark it lost.",
        _shown("asset", "action", "person", due_on=COMING_DAY),
    ),
    "schedule_maintenance": Plain("Book new maintenance, for the future.", _shown("assets", "kind", due_on=COMING_DAY)),
    "update_maintenance": Plain(
        "Start, finish, cancel or move a task. Call list_maintenance first, for its id.",
        _shown("task", "action", due_on=COMING_DAY),
    ),
    "offboard_person": Plain(
        "An employee leaves the company.", _shown("person", successor="Only if the user names one")
    ),
    "update_records": Plain(
        "Change fields of records, such as an asset's status.",
        _shown("kind", "records", "values"),
    ),
    "create_records": Plain(
        'Add new records: {"kind": "people", "records": [{"name": "NAME"}]}', _shown("kind", "records")
    ),
}

# Whatever these say is the same in each of the many kinds and conditions.
_SIMPLER: dict[str, Schema] = {
    "kind": {"enum": ["assets", "people", "services", "licences", "stock", "requests", "incidents", "changes"]},
    "where": {"type": "array", "description": "op is eq, ne, lt, gt, contains or empty"},
}
# A small model does not page.
_NOT_SHOWN = ("offset", "cursor", "limit", "max_depth", "node_type", "warranty_before", "notes", "holder")
_KEYWORDS = ("type", "description", "enum", "format", "items", "properties", "required", "anyOf", "$ref", "$defs")


def for_small_model(spec: ToolSpec) -> ToolSpec:
    """Of a built-in tool."""
    schema = rewritten(spec.input_schema, lambda part: {key: part[key] for key in _KEYWORDS if key in part})
    description, fields = spec.description, schema["properties"]
    if plain := PLAIN.get(spec.name):
        description = plain.description
        shown = plain.arguments
        fields = {name: _field(spec.name, name, resolved(fields[name], schema.get("$defs", {}))) for name in shown}
        schema.pop("$defs", None)
    else:
        fields = {name: field for name, field in fields.items() if name not in _NOT_SHOWN}
    return spec._replace(description=description, input_schema=schema | {"properties": fields}, strict=False)


def _field(tool: str, name: str, field: Schema) -> Schema:
    if tool.endswith("_records") and name in _SIMPLER and (name != "kind" or tool == "find_records"):
        return _SIMPLER[name]
    shown: Schema = {key: field[key] for key in ("type", "enum") if key in field}
    if description := PLAIN[tool].arguments[name]:
        shown["description"] = description
    return shown
