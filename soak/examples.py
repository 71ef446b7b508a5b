"""Requests that the demo takes, for the probes to spoil one value at a time."""

from tests.support.stub_model import Json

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
}
"""Only what each tool requires, so that the results are the default ones."""

BODIES: dict[str, Json] = {
    **{f"call_{name}": given for name, given in TOOL_INPUTS.items()},
    "call_tool": {},
    "create_asset": {"tag": "PROBE-1", "name": "Probe"},
    **{f"create_{kind}": {"name": "Probe"} for kind in ("person", "service", "location")},
    "create_dependency": {"source": "AP-00009", "target": "DB-Server"},
    **{f"change_{kind}": {"version": "*"} for kind in ("asset", "person", "service", "location", "dependency")},
    "impact_of_scenario": {"nodes": ["DB-Server"]},
    "create_run": {"prompt": "Hello"},
    "answer_proposal": {"approve": True},
    "answer_run": {"approve": True},
    "start_investigation": {"nodes": ["Payroll"], "mode": "no_model"},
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

PARAMETERS = {"type": "asset", "kind": "assets", "name": "summarize_fleet", "size": "10"}
"""The required ones that are not ids."""

FILE = b"tag,name\nPROBE-2,Probe\n"
