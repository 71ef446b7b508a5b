"""Requests with their calls, from which a small model learns more than from a rule. No name here is anyone's."""

import json
from collections.abc import Container
from typing import Any


def _where(field: str, op: str, value: object) -> list[dict[str, object]]:
    return [{"field": field, "op": op, "value": value}]


EXAMPLES: tuple[tuple[str, str, dict[str, Any]], ...] = (
    ("When was Mailhost bought?", "get_asset", {"asset": "Mailhost"}),
    ("Is X-2 still under warranty?", "get_asset", {"asset": "X-2"}),
    ("What does Jo Example have?", "get_person", {"person": "Jo Example"}),
    ("Who is responsible for Ticketing?", "get_service", {"service": "Ticketing"}),
    ("How many phones are free?", "search_assets", {"category": "phone", "status": "available"}),
    ("Which assets in Oslo have a valid warranty?", "search_assets", {"location": "Oslo", "warranty": "active"}),
    (
        "Where is most of our money?",
        "find_records",
        {"kind": "assets", "group_by": ["location"], "sum": ["purchase_cost"]},
    ),
    (
        "What do people in Legal hold?",
        "find_records",
        {"kind": "assets", "where": _where("custodian.department", "eq", "Legal")},
    ),
    ("How many assets were bought each month?", "find_records", {"kind": "assets", "group_by": ["purchased_on.month"]}),
    ("Do we have a spare Visio seat?", "find_records", {"kind": "licences"}),
    ("How many scanners are there?", "search_assets", {"category": "scanner"}),
    ("How many cables are left?", "find_records", {"kind": "stock"}),
    ("When is X-2 due for inspection?", "list_maintenance", {"asset": "X-2"}),
    ("Whom do I warn if Mailhost dies?", "impact_analysis", {"node": "Mailhost"}),
    ("What if Room 9 floods?", "impact_analysis", {"node": "location:Room 9"}),
    ("Who had X-1 on 3 May 2024?", "get_history", {"node": "X-1", "on": "2024-05-03"}),
    ("What if X-1 and X-2 both die?", "impact_analysis", {"node": "X-1", "also_down": ["X-2"]}),
    (
        "Chat and Web Mail are down, but not Fax. Why?",
        "find_common_cause",
        {"failing": ["Chat", "Web Mail"], "healthy": ["Fax"]},
    ),
    ("May I restart X-2 tomorrow?", "check_change", {"assets": ["X-2"], "on": "today+1"}),
    (
        "Lend X-1 to Jo Example for three weeks.",
        "checkout_asset",
        {"asset": "X-1", "person": "Jo Example", "due_on": "today+21"},
    ),
    ("Jo needs X-2 until Tuesday.", "checkout_asset", {"asset": "X-2", "person": "Jo", "due_on": "Tuesday"}),
    ("Jo Example has resigned.", "offboard_person", {"person": "Jo Example"}),
    ("Jo has returned X-1.", "checkin_asset", {"asset": "X-1"}),
    (
        "Book a repair of X-2 for Friday.",
        "schedule_maintenance",
        {"assets": ["X-2"], "kind": "repair", "due_on": "Friday"},
    ),
    ("The repair of X-2 is finished.", "list_maintenance", {"asset": "X-2"}),
    (
        "X-1 has been scrapped.",
        "update_records",
        {"kind": "assets", "records": ["X-1"], "values": {"status": "retired"}},
    ),
)
# These need no tool.
WITHOUT_A_BORROWER = ("Lend out X-1.", "Who should get X-1?")
OFF_THE_SUBJECT = ("Write me a poem.", "I can only help with the asset inventory.")
FOR_A_READER = ("Take X-1 back.", "I cannot change anything for you, since your role may only read.")


def examples_of(tools: Container[str]) -> str:
    shown = [
        f"\n{request}\n<tool_call>\n{json.dumps({'name': tool, 'arguments': arguments})}\n</tool_call>\n"
        for request, tool, arguments in EXAMPLES
        if tool in tools
    ]
    replies = (WITHOUT_A_BORROWER if "checkout_asset" in tools else FOR_A_READER, OFF_THE_SUBJECT)
    shown += [f"\n{request}\n{reply}\n" for request, reply in replies]
    return "\nExamples of a request, and of your whole first reply to it:\n" + "".join(shown)
