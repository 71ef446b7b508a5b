"""The recipe in docs/contributing.md, followed to the letter in a copy of the package."""

import re
import shutil
from pathlib import Path

import pytest

import assetpilot
from checks.references.markdown import DOCS
from testkit.receivers import Hook
from testkit.serving import create_run, eventually, server_process, stream
from testkit.stub_model import call, turn
from tests.api.callers import upload

PLUGIN = """
from pydantic import BaseModel
from assetpilot.tools.contract import Effect, ToolContext, ToolInput, tool

class Count(BaseModel):
    badges: int

@tool(title="Block every badge", effect=Effect.DESTRUCTIVE, toolset="core")
def block_badges(request: ToolInput, context: ToolContext) -> Count:
    return Count(badges=context.tx.execute("UPDATE badges SET state = 'blocked'"))
"""
FILE = "Badge Number,holder,state,expires_on,Door\n" + "".join(
    f"B-{number},Shannon Kuhn,Valid,31.12.2027,North\n" for number in range(6)
)


@pytest.fixture
def http(tmp_path, demo_url, stub):
    package = shutil.copytree(Path(assetpilot.__file__).parent, tmp_path / "assetpilot")
    recipe = re.findall(
        r"`([\w/]+\.(?:py|sql))`:\n\n```\w+\n(.*?)```", (DOCS / "contributing.md").read_text(), re.DOTALL
    )
    assert len(recipe) == 2
    for name, text in recipe:
        (package / name.replace("NNNN", "9000")).write_text(text)
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins" / "blocking.py").write_text(PLUGIN)
    variables = {"PYTHONPATH": str(tmp_path), "ASSETPILOT_PLUGINS": str(tmp_path / "plugins"), "DATABASE_URL": demo_url}
    with server_process(tmp_path / "log", ANTHROPIC_API_KEY="k", ANTHROPIC_BASE_URL=stub.url, **variables) as (
        _,
        client,
    ):
        client.variables = variables
        yield client


def data(response):
    assert response.is_success, response.text
    return response.json()["data"]


def attention(http):
    return {each["title"]: each["total"] for each in data(http.get("/api/attention"))}


def history(http, **about):
    return [each["summary"] for each in data(http.post("/api/tools/get_history", json=about))["changes"]["items"]]


def test_a_declaration_and_a_migration_give_editing_files_history_approval_and_undo(http, stub, cli):
    person = data(http.post("/api/people", json={"name": "Nia New"}))["id"]
    made = data(http.post("/api/badges", json={"number": "A-1", "holder_id": person, "extra.Door": "South"}))
    path = f"/api/badges/{made['id']}"
    assert (made["holder"]["name"], made["state"], made["extra"]) == ("Nia New", "active", {"Door": "South"})
    twin = http.post("/api/badges", json={"number": "a-1"})
    assert (twin.status_code, twin.json()["error"]["message"]) == (409, "Another badge has the same number.")
    assert http.post("/api/badges", json={"number": "A-2", "state": "bent"}).status_code == 422
    assert "Nia New still has 1 badge" in http.delete(f"/api/people/{person}").json()["error"]["message"]

    changed = data(http.patch(path, json={"expires_on": "2027-01-31", "version": made["version"]}))
    assert history(http)[0] == "A-1: expires on changed from none to 2027-01-31."
    assert "A-1 was added." in history(http, person="Nia New")
    data(http.post(f"/api/changes/{changed['change_id']}/undo"))
    assert data(http.get(path))["expires_on"] is None
    assert len(data(http.get("/api/audit", params={"entity": "badges", "entity_id": made["id"]}))) == 3

    assert data(upload(http, FILE, dry_run=True))["examples"]["created"][0]["record"] == "B-0"
    loaded = data(upload(http, FILE))
    exported = cli("export", "badges", **http.variables).stdout
    assert (loaded["kind"], loaded["created"], len(data(http.get("/api/badges")))) == ("badges", 6, 7)
    assert exported.splitlines()[:3] == [
        "number,holder,state,expires_on,extra.Door",
        "A-1,Nia New,active,,South",
        "B-0,Shannon Kuhn,active,2027-12-31,North",
    ]
    assert data(upload(http, exported))["unchanged"] == 7

    stub.turns(turn(call("block_badges", {})), turn("Blocked."))
    run = create_run(http, "Block all badges")
    asked = stream(http, run)[-1].data
    assert asked["why"] == "This makes 7 changed records, and more than 5 need approval."
    assert asked["changes"][0]["summary"] == "A-1, badge: state active → blocked"
    data(http.post(f"/api/approvals/{asked['id']}", json={"approve": True}))
    stream(http, run)
    assert {badge["state"] for badge in data(http.get("/api/badges"))} == {"blocked"}

    data(http.post(f"/api/agent/runs/{run['id']}/undo"))
    data(http.post(f"/api/changes/{loaded['change_id']}/undo"))
    assert [(badge["number"], badge["state"]) for badge in data(http.get("/api/badges"))] == [("A-1", "active")]
    assert data(http.delete(path))["outcome"] == "deleted"


def test_the_declaration_alone_gives_reverse_links_search_checks_reminders_and_rules(http, tmp_path):
    data(upload(http, "name,email\nNia New,nia@example.com\nOle Old,ole@example.com\n"))
    data(upload(http, "number,holder,expires_on\nK-100,Nia New,2026-11-20\nK-200,,\n", kind="badges"))

    badges = data(http.post("/api/tools/get_person", json={"person": "Nia New"}))["related"]["badges"]
    assert badges == {
        "total": 1,
        "items": [{"id": 1, "number": "K-100", "state": "active", "expires_on": "2026-11-20"}],
    }
    page = data(http.get("/api/record", params={"kind": "people", "reference": "Nia New"}))
    assert page["linked"]["badges.holder"] == 1
    hits = {each["kind"]: each["total"] for each in data(http.get("/api/search", params={"q": "k-100 nia"}))}
    assert hits["badges"] == 1
    assert attention(http)["Badges that nobody holds"] == 1

    with Hook() as receiver:
        channel = {"name": "doors", "type": "webhook", "address": receiver.url, "events": ["badge.expiring"]}
        data(http.post("/api/channels", json=channel))
        with server_process(tmp_path / "second log", **http.variables):  # A server reminds as it starts.
            (event,) = eventually(lambda: receiver.events)
    assert event["data"]["items"] == [{"id": 1, "name": "K-100", "expires_on": "2026-11-20"}]

    left = data(
        upload(http, "email,retired_on\nnia@example.com,2026-11-01\nole@example.com,2026-11-01\n", kind="people")
    )
    assert left["notes"] == ["As a result: 1 badge blocked."]
    assert data(http.get("/api/badges/1"))["state"] == "blocked"

    refused = http.post(
        "/api/tools/create_records", json={"kind": "badges", "records": [{"number": "K-3", "holder": "Ole Old"}]}
    )
    assert refused.json()["error"]["details"]["rule"] == "badge_is_for_no_leaver"
    assert "Badges against the rules" not in attention(http)
    (warning,) = data(upload(http, "number,holder\nK-3,Ole Old\n", kind="badges"))["warnings"]["items"]
    assert (warning["row"], "Ole Old is retired" in warning["message"]) == (2, True)
    assert attention(http)["Badges against the rules"] == 1
