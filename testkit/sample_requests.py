"""Requests that the demo takes, for the probes to spoil one value at a time."""

from testkit.stub_model import Json

NO_SUCH_ID = "00000000-0000-4000-8000-000000000000"
TOOL_INPUTS: dict[str, Json] = {
    "search_assets": {},
    "get_asset": {"asset": "DB-Server"},
    "checkout_asset": {"asset": "AP-00009", "person": "Shannon Kuhn", "due_on": "2026-11-19"},
    "checkin_asset": {"asset": "AP-00014"},
    "schedule_maintenance": {"assets": ["DB-Server"], "kind": "repair", "due_on": "2026-11-20"},
    "impact_analysis": {"node": "DB-Server"},
    "summarize_fleet": {},
    "get_service": {"service": "Payroll"},
    "find_single_points_of_failure": {"node": "Payroll"},
    "find_common_cause": {"failing": ["Payroll", "App-Server-01"]},
    "check_change": {"assets": ["DB-Server"], "on": "2026-11-07"},
    "report_assets": {},
    "get_person": {"person": "Shannon Kuhn"},
    "get_history": {},
    "list_maintenance": {},
    "update_maintenance": {"task": 1, "action": "cancel"},
    "offboard_person": {"person": "Shannon Kuhn"},
    "reconcile_inventory": {},
    "calculator": {"expression": "1249 * 12"},
    "remember": {"text": "I look after the Berlin office"},
    "forget": {"text": "Berlin office"},
    "plan_maintenance": {"assets": ["Host-01", "Host-02"]},
    "schedule_plan": {"assets": ["Host-01", "Host-02"], "kind": "other", "due_on": "2026-11-20"},
    "get_dependencies": {"node": "Payroll"},
    "report_resilience": {},
    "describe_inventory": {},
    "find_records": {"kind": "assets"},
    "export_records": {"kind": "assets"},
    "create_records": {"kind": "people", "records": [{"name": "Probe"}]},
    "update_records": {"kind": "assets", "records": ["AP-00009"], "values": {"notes": "Probe"}},
    "remove_records": {"kind": "assets", "records": ["GPU-01"]},
    "merge_records": {"kind": "people", "keep": "Ravi Patel", "drop": "Anika Patel"},
    "undo_change": {"change": NO_SUCH_ID},
    "update_checkout": {"asset": "AP-00016", "action": "lost"},
    "equip_person": {"person": "Shannon Kuhn", "stock": ["YubiKey 5C"]},
    "sync_source": {"source": "netbox"},
    "settle_discrepancies": {"winner": "inventory", "ids": [1]},
    "investigate": {"nodes": ["Payroll"]},
    "take_stock": {"location": "Warehouse", "action": "start"},
    "create_request": {"type": "equipment", "item": "Laptop", "person": "Shannon Kuhn"},
    "answer_request": {"request": 1, "action": "approve"},
    "confirm_holding": {"asset": "AP-00014", "answer": "have"},
    "ask_holders": {"action": "ask", "everyone": True},
    "get_incident": {"incident": "1"},
    "update_incident": {"incident": "1", "acknowledge": True},
}
"""Only what each tool requires."""

_DAYS = {"starts_on": "2027-03-01", "ends_on": "2027-03-02"}
BODIES: dict[str, Json] = {
    **{f"call_{name}": given for name, given in TOOL_INPUTS.items()},
    "call_tool": {},
    "create_asset": {"tag": "PROBE-1", "name": "Probe"},
    **{f"create_{kind}": {"name": "Probe"} for kind in ("person", "service", "location")},
    "create_check": {"name": "Probe", "of_kind": "assets", "where": [{"field": "serial", "op": "empty"}]},
    "create_dependency": {"source": "AP-00009", "target": "DB-Server"},
    "create_deploy": {"node": "Payroll"},
    "create_field_type": {"of_kind": "assets", "field": "Probe", "type": "text"},
    "create_category_type": {"category": "Probe", "held_as": "personal"},
    "create_set_of_terms": {"name": "Probe", "text": "Take care of it."},
    "create_label_address": {"address": "https://probe.example.com"},
    "create_exchange_rate": {"currency": "NOK", "rate": 0.09, "starts_on": "2026-01-01"},
    "create_freeze": {"name": "Probe", **_DAYS},
    "create_incident": {"title": "Probe"},
    "create_licence": {"name": "Probe", "seats": 1},
    "create_schedule": {"prompt": "Hello", "cron": "0 8 * * 1", "channel": "probe"},
    "create_stock_item": {"name": "Probe", "quantity": 1},
    "create_handout": {"stock_id": 1, "person_id": 1},
    "create_plan": {"asset_id": 9, "person_id": 1, "planned_on": "2027-03-01"},
    "create_seat": {"licence_id": 1, "person_id": 1},
    "create_reservation": {"asset_id": 9, "person_id": 1, **_DAYS},
    # There are two, so that one can be split off.
    "post_alerts": {
        "alerts": [
            {"status": "firing", "labels": {"alertname": name, "service": "Payroll"}} for name in ("Slow", "Down")
        ]
    },
    "split_incident": {"alerts": [1]},
    # Neither can reach beyond the soak's own servers: Slack has no token here, and AWS's address is the stub's.
    "add_channel": {"name": "probe", "type": "slack", "address": "#probe"},
    "add_source": {"name": "probe", "type": "aws", "regions": ["us-east-1"]},
    "edit_channel": {"events": ["digest"]},
    "edit_source": {"every": "6h"},
    "start_sync": {},
    "export_chosen": {"ids": [1, 2]},
    "edit_group": {"group": "app servers", "min_up": 1},
    "impact_of_scenario": {"nodes": ["DB-Server"]},
    "create_run": {"prompt": "Hello"},
    "answer_proposal": {"approve": True},
    "answer_run": {"approve": True},
    "start_investigation": {"nodes": ["Payroll"], "mode": "no_model"},
    "create_erasure": {"person": "Shannon Kuhn", "dry_run": True},
    "create_token": {"name": "probe"},
    "invoke": {
        "protocol_version": "investigation-phase/1.0.0",
        "invocation_id": "probe",
        "phase": "FRAME",
        "operation": "frame",
        "input": {"leads": ["Payroll"]},
        "limits": {"money_microdollars": 0},
        "deadline": "2100-01-01T00:00:00Z",
        "source": {"log_groups": []},
        "result_stream": "assetpilot:results",
    },
}
"""By operation id."""


def sound_body(operation: str) -> Json:
    return {"version": "*"} if operation.startswith("change_") else BODIES[operation]


PARAMETERS = {
    "type": "asset",
    "kind": "assets",
    "name": "summarize_fleet",
    "size": "10",
    "reference": "AP-00009",
    "record": "AP-00009",
    "node": "Payroll",
    "q": "probe",
    "first": "2026-11-01",
    "last": "2026-11-30",
}
"""The required ones that are not ids."""


def sound_parameters(route: str, operation: Json) -> dict[tuple[str, str], object]:
    """For an operation of the OpenAPI document, by where each goes and its name."""
    parameters: dict[tuple[str, str], object] = {}
    for each in operation.get("parameters", ()):
        if each.get("required") or (route, each["name"]) == ("/api/history", "change_id"):
            an_id = 2 if each["schema"].get("type") == "integer" else NO_SUCH_ID
            parameters[each["in"], each["name"]] = PARAMETERS.get(each["name"], an_id)
    return parameters


FILE = b"tag,name\nPROBE-2,Probe\n"
