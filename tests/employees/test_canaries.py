"""An employee tries every route and every tool. Her answers must not depend on anything that is not hers."""

import json
import re
from dataclasses import replace

import pytest
from fastapi import APIRouter
from pydantic import BaseModel

from assetpilot.api.admission import serves_employees
from assetpilot.api.app import create_app
from assetpilot.api.context import TheInstallation
from assetpilot.domain.kinds import BY_NAME
from assetpilot.execution.executor import Executor
from assetpilot.execution.registry import BUILT_IN, Registry
from assetpilot.settings import Settings
from assetpilot.store.access import own_views
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool
from testkit.sample_requests import BODIES, TOOL_INPUTS, sound_parameters
from testkit.serving import create_run, serving, stream
from testkit.stub_model import call, turn
from tests.api.callers import bearer, make_token
from tests.employees.canaries import CANARY, RAW, add_to_all_else, give_her_one_of_each, mark_all_else
from tests.support.employees import caller_for
from tests.support.sql import execute, rows, value

HER = "nadia.karim@example.com"
MCP = {"Accept": "application/json, text/event-stream"}
OPEN_ROUTES = {
    "GET /api/me",
    "GET /api/tools",
    "POST /api/tools/{name}",
    "POST /api/agent/runs",
    "GET /api/agent/runs",
    "GET /api/agent/conversations",
    "GET /api/agent/runs/{id}",
    "GET /api/agent/runs/{id}/stream",
    "POST /api/agent/runs/{id}/cancel",
    "GET /healthz",
    "POST /api/attachments",
    "POST /api/attachments/uploads",
    "POST /api/attachments/uploads/{id}",
    "GET /api/attachments/{id}/file",
    "GET /api/attachments/{id}/link",
    *("GET /api/attachments", "GET /api/attachments/{id}"),
    *("GET /api/attachments/{id}/file", "GET /api/attachments/{id}/link"),
    *("POST /api/attachments", "POST /api/attachments/uploads", "POST /api/attachments/uploads/{id}"),
    *(
        f"GET /api/{kind}{one}"
        for kind in (
            *("people", "assets", "services", "checkouts", "licence_seats", "reservations", "handouts"),
            *("requests", "confirmations", "confirmation_rounds", "terms", "attachments", "plans"),
        )
        for one in ("", "/{id}")
    ),
    *(
        f"GET /api/{kind}{one}"
        for kind in ("requests", "terms", "confirmations", "confirmation_rounds")
        for one in ("", "/{id}")
    ),
}
OPEN_TOOLS = {"get_person", "find_records", "create_request", "answer_request", "confirm_holding"}
# Other people's things, slips that ask for a suggestion, parts of names, and ids.
REFERENCES = ("Shannon Kuhn", "Shanon", "a", "DB-Server", "AP-0", "AP-00014", "Monitr", "Laptop", "id:1", "9", CANARY)


def searches():
    for name, kind in BY_NAME.items():
        yield {"kind": name, "fields": ["*"], "limit": 200}
        yield from ({"kind": name, **more} for more in ({"as_of": "2026-11-01"}, {"check": "Lost assets"}))
        if not kind.own:
            continue
        yield from ({"kind": name, "query": words} for words in (CANARY, "Shannon", "Monitor"))
        linked = [f"{link.name}.{each}" for link in kind.links for each in ("name", "email", "notes", "assets.count")]
        for field in (*(each.name for each in kind.fields), *kind.computed, *linked, CANARY, "RAM", "checkouts.count"):
            yield {"kind": name, "group_by": [field]}
            yield {"kind": name, "where": [{"field": field, "value": "Shanon"}]}
        yield from ({"kind": name, "where": [{"has": other}]} for other in ("checkouts", "assets", "maintenance"))


def tool_calls():
    yield from TOOL_INPUTS.items()
    yield "get_person", {}
    yield from (("get_person", {"person": each}) for each in REFERENCES)
    for each in (each for each in REFERENCES if each not in ("id:1", "a", "AP-0")):  # Those could be hers.
        yield "create_request", {"type": "lost", "asset": each}
        yield "create_request", {"type": "equipment", "item": "Laptop", "person": each}
        yield "confirm_holding", {"answer": "dispute", "asset": each, "notes": "Not mine"}
    for number in (3, 4, 9):
        yield from (
            ("answer_request", {"request": number, "action": each}) for each in ("approve", "withdraw", "fulfil")
        )
    yield "answer_request", {"request": 2, "action": "fulfil", "asset": "AP-00009"}
    yield from (("find_records", search) for search in searches())


def operations(client):
    paths = client.get("/openapi.json").json()["paths"]
    return [(method.upper(), path, each) for path, methods in paths.items() for method, each in methods.items()]


def send(client, method, path, operation, **changed):
    parameters = {name: (place, given) for (place, name), given in sound_parameters(path, operation).items()}
    query = {name: given for name, (place, given) in parameters.items() if place == "query"}
    address = path.format(**{name: given for name, (_, given) in parameters.items()} | changed)
    body = None if method == "GET" else BODIES.get(operation["operationId"], {})
    return client.request(method, address, params=query, json=body)


def mcp(client, method, **params):
    return client.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, headers=MCP)


def everything_she_can_ask(client):
    """Without what changes the inventory, which would make the second round differ."""
    answers = {}
    for method, path, operation in operations(client):
        if operation["operationId"] == "create_run":
            continue
        for record in (1, 2, 3, 4, 9, 25, 30) if "{id}" in path and method == "GET" else (2,):
            ids = {"id": record} if "{id}" in path else {}
            answers[method, path, record] = send(client, method, path, operation, **ids).text
        if method == "GET" and "{" not in path:
            for query in ("q=Shannon", "q=zq", "category=Lapt", "location=x", "custodian=Shanon", "department=Sales"):
                answers[path, query] = client.get(f"{path}?{query}").text
    for kind, record in (("assets", "DB-Server"), ("people", "id:9"), ("requests", "3"), ("requests", "9")):
        place = {"kind": kind, "record": record, "name": "a.txt"}
        answers["attach", kind, record] = client.post("/api/attachments", params=place, content=b"a", headers=RAW).text
    for name, given in tool_calls():
        answers[name, json.dumps(given)] = client.post(f"/api/tools/{name}", json=given).text
    for name, given in TOOL_INPUTS.items():
        answers["mcp", name] = mcp(client, "tools/call", name=name, arguments=given).text
    for uri in ("inventory://summary", "inventory://assets/DB-Server", "inventory://services/Payroll"):
        answers["mcp", uri] = mcp(client, "resources/read", uri=uri).text
    answers["mcp", "prompt"] = mcp(client, "prompts/get", name="outage_briefing", arguments={"node": "DB-Server"}).text
    return answers


@pytest.fixture
def server(make_agent):
    settings = {"assetpilot_require_token": True, "mcp_allow_writes": True, "agent_stream_rate_limit": 1000}
    with serving(create_app(make_agent(**settings))) as client:
        yield client


@pytest.fixture
def admin(demo):
    return bearer(make_token(demo, "it", "admin"))


@pytest.fixture
def hers(server, admin, demo):
    server.headers.update(bearer(make_token(demo, "nadia", "employee", HER)))
    give_her_one_of_each(server, admin, demo)
    return server


def test_no_answer_changes_when_everything_that_is_not_hers_does(hers, admin, demo, stub):
    her = caller_for(demo, HER).person_id
    before = everything_she_can_ask(hers)

    assert mark_all_else(demo, her) > 5000
    add_to_all_else(hers, admin, demo, her)
    stub.turns(turn(f"About {CANARY}."))
    stream(hers, create_run(hers, f"Tell me of {CANARY}", admin), headers=admin)
    assert hers.post("/api/tools/remember", json={"text": CANARY}, headers=admin).json()["ok"]
    after = everything_she_can_ask(hers)

    differing = [(asked, before[asked], after[asked]) for asked in before if before[asked] != after[asked]]
    assert len(before) > 1000 and not differing, differing[:3]
    assert [asked for asked, answer in after.items() if re.search(rf"{CANARY}[\d -]", answer)] == []
    assert [asked for asked, answer in after.items() if re.search("internal_error|database_refused", answer)] == []
    assert "Monitor-001" in after["get_person", "{}"] and "Tableau Creator" in after["get_person", "{}"]
    assert after["GET", "/api/attachments/{id}/file", 1] == "AP-00001 True"
    assert "Colin Shaw" in after["GET", "/api/requests/{id}", 2]
    assert f"{CANARY}1" in hers.get("/api/assets/1", headers=admin).text


def test_only_the_listed_routes_and_tools_let_her_in(hers):
    let_in = {
        f"{method} {path}"
        for method, path, operation in operations(hers)
        if "An employee sees only" not in send(hers, method, path, operation).text
    }
    assert {each for each in let_in if "/.well-known" not in each} == OPEN_ROUTES
    assert {each["name"] for each in hers.get("/api/tools").json()["data"]} == OPEN_TOOLS
    assert {each["name"] for each in mcp(hers, "tools/list").json()["result"]["tools"]} == OPEN_TOOLS


def test_a_model_that_calls_every_tool_for_her_is_shown_nothing_else(hers, demo, stub):
    mark_all_else(demo, caller_for(demo, HER).person_id)
    calls = [call(name, TOOL_INPUTS[name]) for name in BUILT_IN]
    stub.turns(turn(*calls[:20]), turn(*calls[20:]), turn(call("get_person", {})), turn("That is all."))
    run = create_run(hers, "Show me everything")
    events = stream(hers, run)

    shown = json.dumps([stub.requests, events, hers.get(f"/api/agent/runs/{run['id']}").json()])
    assert events[-1].data["status"] == "succeeded" and "Monitor-001" in shown and CANARY not in shown
    assert {each["name"] for each in stub.requests[0]["tools"]} == OPEN_TOOLS


def test_a_recording_is_not_played_to_her(hers):
    assert hers.post("/api/agent/runs", json={"replay": "check-in"}).status_code == 403


class Sql(ToolInput):
    sql: str


class Rows(BaseModel):
    rows: list[dict]


@tool(title="Careless", effect=Effect.DESTRUCTIVE, for_employees=True)
def careless(request: Sql, context: ToolContext) -> Rows:
    return Rows(rows=context.tx.json_rows(request.sql))


def test_a_careless_plugin_reaches_no_table(demo):
    her = caller_for(demo, HER)
    mark_all_else(demo, her.person_id)
    execute(demo, f"CREATE TABLE badges AS SELECT '{CANARY}' AS number")
    executor = Executor.of(
        demo, Settings(), Registry([careless, replace(careless, name="unmarked", for_employees=False)])
    )
    sql = "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'v')"

    for table in (row["relname"] for row in rows(demo, sql)):
        assert CANARY not in json.dumps(executor.call("careless", {"sql": f"SELECT * FROM {table}"}, her)), table
        assert executor.call("careless", {"sql": f"SELECT * FROM public.{table}"}, her)["error"]["code"] == "forbidden"
    counted = executor.call("careless", {"sql": "SELECT count(*) FROM assets WHERE is_own"}, her)
    assert counted["data"]["rows"] == [{"count": 2}]
    assert executor.call("unmarked", {"sql": "SELECT 1"}, her)["error"]["code"] == "forbidden"
    # The connection that served her goes back to the pool unconfined.
    assert value(demo, "SELECT count(*) FROM assets") > 500


def test_a_new_route_is_closed_and_a_careless_one_sees_only_what_is_hers(make_agent, demo):
    router = APIRouter()

    @router.get("/new")
    def new(installation: TheInstallation) -> int:
        return value(installation.db, "SELECT count(*) FROM licence_seats")

    @router.get("/opened")
    @serves_employees
    def opened(installation: TheInstallation) -> int:
        return new(installation)

    app = create_app(make_agent())
    app.include_router(router)
    with serving(app) as client:
        her = bearer(make_token(demo, "nadia", "employee", HER))
        assert (client.get("/new", headers=her).status_code, client.get("/opened", headers=her).json()) == (403, 2)
        assert client.get("/opened").json() > 50


def test_without_the_views_she_is_refused_and_not_shown_the_tables(demo):
    execute(demo, own_views.DROP)
    result = Executor.of(demo, Settings()).call("find_records", {"kind": "assets"}, caller_for(demo, HER))
    assert result["error"]["code"] == "not_supported"
