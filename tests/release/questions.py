"""What a release is asked about its database. A question is a method, a path, and a body or None."""

import csv
import io
import json

from icalendar import Calendar

KINDS = (
    *("assets", "people", "locations", "services", "dependencies", "checkouts", "maintenance", "freezes", "licences"),
    *("licence_seats", "stock", "handouts", "reservations", "stocktakes", "stocktake_items", "merges", "incidents"),
    *("deploys", "schedules", "field_types"),
)
# Each of their items is also read by its id.
LISTS = (*KINDS, "agent/runs", "approvals", "investigations", "jobs", "changes")
PATHS = (
    *("agent/conversations", "memory", "tokens", "alerts", "channels", "sources", "attention", "calendar.ics"),
    *("approvals?status=approved", "approvals?status=denied", "incidents/1/timeline", "search?q=laptop", "nodes?q=ca"),
    *(f"audit?operation={name}&per_page=100" for name in ("import", "edit", "sync", "undo", "merge_records")),
    *("audit?entity=guardrail", "history?kind=assets&id=3", "history?kind=people&id=2"),
    *("calendar?first=2026-11-01&last=2026-12-31", "record?kind=assets&reference=L-1"),
    *("impact/asset/5", "impact/asset/6", "impact/asset/7", "impact/service/2"),
    *("assets?q=laptop", "assets?status=available", "assets?category=server", "assets?location_id=1"),
    *("assets?custodian_id=2", "assets?warranty_before=2026-12-01", "assets?sort=-name&per_page=2&page=2"),
    *("people?department=Sales", "services?criticality=low", "dependencies?source=Shop", "dependencies?target=db-1"),
)
# describe_inventory is left out, since it lists the kinds and fields that the code has.
TOOL_CALLS = (
    ("search_assets", {}),
    ("search_assets", {"query": "laptop", "location": "Oslo"}),
    ("search_assets", {"category": "servers", "limit": 2}),
    ("search_assets", {"overdue": True}),
    ("search_assets", {"custodian": "Bo"}),
    ("search_assets", {"warranty": "expired"}),
    ("search_assets", {"warranty_expires_within_days": 30}),
    *(("get_asset", {"asset": tag}) for tag in ("L-1", "L-2", "L-3", "S-3", "P-1", "P-6")),
    *(("get_person", {"person": name}) for name in ("Ada", "bo@example.com", "Cy Lee", "Di Roy")),
    *(("get_service", {"service": name}) for name in ("Shop", "Wiki")),
    *(("get_history", given) for given in ({"node": "L-1"}, {"person": "Bo"}, {"node": "Wiki", "upstream": True})),
    ("get_dependencies", {"node": "Shop"}),
    ("impact_analysis", {"node": "db-1"}),
    ("impact_analysis", {"node": "location:Oslo"}),
    ("find_single_points_of_failure", {"node": "Shop"}),
    ("find_common_cause", {"failing": ["Shop", "Wiki"]}),
    ("check_change", {"assets": ["db-1"], "on": "2026-12-31"}),
    ("plan_maintenance", {"assets": ["cache-1", "cache-2"]}),
    ("report_resilience", {}),
    ("summarize_fleet", {}),
    ("summarize_fleet", {"location": "Oslo"}),
    ("report_assets", {}),
    ("report_assets", {"group_by": ["category", "location"]}),
    ("report_assets", {"group_by": ["warranty_quarter"], "filters": {"exclude_status": ["retired"]}}),
    ("list_maintenance", {}),
    ("list_maintenance", {"status": "all", "location": "Bergen"}),
    ("reconcile_inventory", {}),
    *(("find_records", {"kind": kind, "fields": ["*"]}) for kind in KINDS),
    ("find_records", {"kind": "assets", "where": [{"field": "extra.Colour", "value": "red"}]}),
    ("find_records", {"kind": "assets", "group_by": ["category"], "sum": ["purchase_cost"]}),
)


def questions(client):
    for name in LISTS:
        yield "GET", f"/api/{name}?per_page=100", None
        for item in client.get(f"/api/{name}?per_page=100").json().get("data") or ():
            yield "GET", f"/api/{name}/{item['id']}", None
    for kind in KINDS:
        yield "GET", f"/api/exports/{kind}?format=json", None
        yield "GET", f"/api/exports/{kind}?format=csv", None
    for path in PATHS:
        yield "GET", f"/api/{path}", None
    yield "GET", "/invocations/recorded", None
    for tool, given in TOOL_CALLS:
        yield "POST", f"/api/tools/{tool}", given


def content_of(response):
    """A file's records are read by the names of their columns."""
    text, media_type = response.content.decode("utf-8-sig"), response.headers["Content-Type"]
    if media_type.startswith("text/csv"):
        return list(csv.DictReader(io.StringIO(text)))
    if media_type.startswith("text/calendar"):
        return [
            {name: value.to_ical().decode() for name, value in event.items()}
            for event in Calendar.from_ical(text).events
        ]
    return json.loads(text)
