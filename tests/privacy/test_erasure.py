"""Erasing a person or a field."""

import json
from dataclasses import replace

import pytest

from assetpilot.domain.errors import AssetPilotError
from testkit.stub_model import Gate, call, thinking, turn
from tests.api.callers import bearer, make_token
from tests.importing.files import load, stored
from tests.privacy.looking import everything_readable, post_file, tables_with, tool, where_found
from tests.support.asking import ME, ask, inventory, start
from tests.support.sql import execute, rows, value

NAME, EMAIL = "Zoë Quillfeather", "zoe.q@example.test"
DETAILS = ("Quillfeather", "zoe.q@", "zquill", "Marshwiggle", "zm@old", "555-0142", "Apiculture", "Zoë", "Zo\\u00eb")
PEOPLE = (
    "name,email,username,department,Phone,Office\n"
    "Zoë Marshwiggle,zm@old.example.test,zquill,Apiculture,+47 555-0142,Oslo\n"
    "Bo Öst,bo@example.test,bo,Sales,,Oslo\n"
)
ASSETS = (
    "tag,name,custodian,location,notes,Last User\n"
    "A1,zquill-mbp,zquill,Oslo,,zquill\n"
    'A2,Two,bo,Oslo,"Was with ZOE QUILLFEATHER. Ring +47 555-0142",\n'
    "A3,Three,,Oslo,,\n"
)


def erase(client, **request):
    return client.post("/api/erasures", json=request)


@pytest.fixture
def lived(client, office, hook, agent, stub, empty):
    """Zoë is renamed, borrows, is merged with a twin, is talked about, and works here herself."""
    post_file(client, PEOPLE)
    post_file(client, ASSETS)
    renaming = {"name": NAME, "email": EMAIL, "version": "*"}
    client.patch("/api/people/1", json=renaming, headers={"Idempotency-Key": "rename"}).raise_for_status()
    client.post("/api/people", json={"name": "Quillfeather, Zoë"}).raise_for_status()
    assert tool(client, "merge_records", kind="people", keep="id:1", drop="id:3")["ok"]
    her = bearer(make_token(empty, "zquill", "operator"))
    client.patch("/api/assets/3", json={"notes": "Dusty", "version": "*"}, headers=her).raise_for_status()
    client.post("/api/alerts", json={"node": "Three", "summary": f"Paged {EMAIL}"}).raise_for_status()
    office.channel("email", f"{EMAIL}, bo@example.test", "sync.failed", name="mail")
    execute(
        empty,
        f"CREATE TABLE badges (holders text[], note varchar(99)); INSERT INTO badges VALUES ('{{{EMAIL}}}', '{NAME}')",
    )

    stub.turns(
        turn(thinking(f"{NAME}, then."), call("get_person", {"person": EMAIL}), call("get_history", {"person": EMAIL})),
        turn(f"{NAME} has A1.\nZoë works in Apiculture, and Bo Öst in Oslo."),
    )
    run = ask(agent, "What does quillfeather have?").run
    stub.turns(
        turn(call("remember", {"text": "I keep bees"}), call("offboard_person", {"person": NAME})), turn("Denied.")
    )
    herself = replace(ME, id="oidc:7", name=EMAIL)
    waiting = ask(agent, f"I keep bees. Offboard {NAME}", herself).run
    denial = {"approve": False, "reason": f"{NAME} stays"}
    client.post(f"/api/agent/runs/{waiting.id}/approval", json=denial).raise_for_status()
    agent.wait_for_drivers()
    office.tick()
    execute(empty, "ANALYZE")
    return run


def test_no_table_holds_an_erased_person(lived, client, agent, stub, empty):
    before = tables_with(empty, *DETAILS)
    assert {"audit_log", "change_sets", "idempotency_keys", "runs", "run_steps", "run_events", "memories"} <= set(
        before
    )
    assert {"proposals", "decisions", "queue", "merges", "alerts", "tokens", "channels", "badges"} <= set(before)

    done = erase(client, person=EMAIL).json()["data"]

    assert "memories" not in tables_with(empty, "keep bees")
    assert tables_with(empty, *DETAILS) == {}
    assert where_found(everything_readable(client) | {"answer": json.dumps(done)}, DETAILS) == {}
    assert (done["placeholder"], done["tokens_revoked"], done["left"]) == ("Erased person 1", 1, {})
    assert "Backups" in done["not_reached"][0]
    assert stored(empty, "assets", "name", "custodian", "location", "notes", "extra") == [
        ("erased-1-mbp", "Erased person 1", "Oslo", None, {"Last User": "erased-1"}),
        ("Two", "Bo Öst", "Oslo", "Was with Erased person 1. Ring [erased]", {}),
        ("Three", None, "Oslo", "Dusty", {}),
    ]
    assert stored(empty, "people", "name", "email", "extra")[1] == ("Bo Öst", "bo@example.test", {"Office": "Oslo"})
    assert value(empty, "SELECT count(*) FROM checkouts WHERE in_at IS NULL") == 2
    told = client.get(f"/api/history?change_id={done['change_id']}").json()["data"]
    assert [(each["summary"], each["change"]["undoable"]) for each in told] == [
        ('A person was erased, and is now called "Erased person 1".', False)
    ]

    stub.respond = lambda request: turn("Nobody by that name.")
    again = ask(agent, "Who was that?", conversation_id=str(lived.conversation_id))
    assert again.run.status == "succeeded" and "c2lnbmVk" not in json.dumps(stub.requests[-1])
    assert agent.get(ME, lived.id).answer == "Erased person 1 has A1.\n[erased] works in [erased], and Bo Öst in Oslo."


def test_a_dry_run_names_them_and_changes_nothing(lived, client, empty):
    before = tables_with(empty, *DETAILS), inventory(empty), value(empty, "SELECT count(*) FROM change_sets")

    preview = erase(client, person="zoë marshwiggle", dry_run=True).json()["data"]

    assert preview["subject"] == f"{NAME} ({EMAIL}, zquill)"
    assert {"asset A1", "asset A2"} <= set(preview["records"]) and preview["change_id"] is None
    assert (tables_with(empty, *DETAILS), inventory(empty), value(empty, "SELECT count(*) FROM change_sets")) == before
    assert erase(client, person="id:1").json()["data"]["erased"] == preview["erased"]


def test_an_undo_does_not_bring_them_back_and_the_trail_stays_append_only(client, empty):
    load(empty, PEOPLE)
    edit = client.patch("/api/people/1", json={"name": NAME, "version": "*"}).json()["data"]
    done = erase(client, person=NAME).json()["data"]

    assert "cannot be undone" in client.post(f"/api/changes/{done['change_id']}/undo").text
    client.post(f"/api/changes/{edit['change_id']}/undo").raise_for_status()
    assert tables_with(empty, *DETAILS) == {}
    for statement in ("UPDATE audit_log SET after = NULL", "SELECT erasure_write('audit_log', '{}')"):
        with pytest.raises(AssetPilotError, match=r"append-only|only for an erasure"):
            execute(empty, statement)
    client.patch("/api/people/2", json={"department": "IT", "version": "*"}).raise_for_status()
    assert value(empty, "SELECT after ->> 'department' FROM audit_log ORDER BY id DESC") == "IT"


def test_only_an_admin_erases_and_no_tool_does(client, empty):
    load(empty, PEOPLE)
    operator = bearer(make_token(empty, "otto", "operator"))

    assert client.post("/api/erasures", json={"person": "bo"}, headers=operator).status_code == 403
    assert client.get("/api/erasures/secrets", headers=operator).status_code == 403
    assert not [each for each in client.get("/api/tools").json()["data"] if "eras" in each["name"]]


def test_only_a_whole_reference_names_someone(client, empty):
    load(empty, "name,email\nAnn Lee,a1@example.test\nAnn Lee,a2@example.test\n")

    assert [erase(client, person=each).json()["error"]["code"] for each in ("Ann", "Ann Lee", "id:9")] == [
        *("not_found", "ambiguous", "not_found")
    ]
    for request in (
        {},
        {"kind": "assets"},
        {"person": "x", "kind": "assets", "field": "y"},
        {"kind": "x", "field": "y"},
    ):
        assert erase(client, **request).status_code == 422


def test_namesakes_and_longer_names_are_left_whole(client, empty):
    others = "Ann Lee,ann2@example.test,\nMary Ann Lee,jo.ann@example.test,alee.2\nAnn Lee-Smith,,\n"
    load(empty, f"name,email,username\nAnn Lee,ann@example.test,alee\n{others}")
    load(
        empty,
        "tag,notes\nA1,Ann Lee has it\nA2,Mary Ann Lee wrote from jo.ann@example.test\nA3,Ann Lee <ann@example.test>\n",
    )
    people = stored(empty, "people")[1:]

    done = erase(client, person="ann@example.test").json()["data"]

    assert stored(empty, "people")[1:] == people and done["left"]["assets"] == 1
    assert stored(empty, "assets", "notes") == [
        ("Ann Lee has it",),
        ("Mary Ann Lee wrote from jo.ann@example.test",),
        ("[erased] <erased-1@erased.invalid>",),
    ]
    assert value(empty, "SELECT count(*) FROM audit_log WHERE entity = 'people' AND after ->> 'name' = 'Ann Lee'") == 1


@pytest.mark.parametrize("person", ["Will Text,will", "Claude Available,admin", "Reception,local"])
def test_a_name_that_is_also_a_word_breaks_nothing(person, client, agent, stub, empty):
    load(empty, f"name,username,Badge,Start\n{person},2026,2026-11-05\n")
    load(empty, "tag,name,notes,purchased_on\nAP-2026,Reception printer,It will need admin rights,2026-11-05\n")
    make_token(empty, "otto", "admin")
    stub.turns(turn(call("get_person", {"person": "id:1"})), turn("They will do."), turn("Yes."))
    run, assets = ask(agent, "Who is the first?").run, inventory(empty)["assets"]

    erase(client, person="id:1").raise_for_status()

    assert inventory(empty)["assets"] == assets and value(empty, "SELECT role FROM tokens") == "admin"
    after = agent.get(ME, run.id)
    assert (after.answer, after.model, after.steps[1].output["data"]["name"]) == (
        "They will do.",
        run.model,
        "Erased person 1",
    )
    assert ask(agent, "And?", conversation_id=str(run.conversation_id)).run.status == "succeeded"


def test_someone_who_was_deleted_is_erased_from_the_trail(client, empty):
    client.post(f"/api/changes/{load(empty, PEOPLE).change_id}/undo").raise_for_status()
    load(empty, PEOPLE)
    assert tool(client, "remove_records", kind="people", records=["zquill"])["ok"]

    erase(client, person="zm@old.example.test").raise_for_status()

    assert tables_with(empty, *DETAILS) == {} and stored(empty, "people", "name") == [("Bo Öst",)]


def test_it_waits_for_a_run_that_could_store_them_again(client, agent, stub, empty):
    load(empty, PEOPLE)
    stub.turns(turn(gate := Gate(), "It is Zoë Marshwiggle."))
    run = start(agent, "Who is zquill?")
    assert gate.reached.wait(30)

    refused = erase(client, person="zquill").json()["error"]
    gate.opened.set()
    agent.wait_for_drivers()

    assert (refused["code"], refused["details"]) == ("conflict", {"run_id": str(run.id)})
    assert erase(client, person="zquill").is_success and tables_with(empty, *DETAILS) == {}


def test_an_erased_field_is_in_no_table_and_its_neighbours_stay(client, agent, stub, empty):
    addresses = ("12 Heron Wharf", "7 Curlew Rise", "9 Plover Walk")
    post_file(client, f"name,Home Address,Desk\nAnn Lee,{addresses[0]},North\nBo Öst,Oslo,South\n", kind="people")
    post_file(client, f"name,home address\nAnn Lee,{addresses[1]}\n", kind="people")
    load(empty, f"tag,location,notes\nA1,Oslo,Sent to {addresses[1]}\n")
    for number in range(70):  # More than PostgreSQL is asked to look for.
        execute(
            empty, "UPDATE people SET extra = extra || :extra WHERE id = 1", extra={"Home Address": f"Flat x{number}y"}
        )
    client.patch("/api/people/1", json={"extra.Home Address": addresses[2], "version": "*"}).raise_for_status()
    stub.turns(turn(call("find_records", {"kind": "people", "fields": ["*"]})), turn(f"She lives at {addresses[2]}."))
    ask(agent, "Where does she live?")
    stub.turns(turn(f"As I said, at {addresses[2]}."))
    flagged = ask(agent, "Where was that?").run
    assert flagged.unsupported == ["9", "Plover Walk"]

    done = erase(client, kind="people", field="home_address").json()["data"]

    assert agent.get(ME, flagged.id).unsupported == []
    assert tables_with(empty, *addresses, "Plover", "Flat x") == {} and done["erased"]["people"] == 2
    assert stored(empty, "people", "extra") == [({"Desk": "North"},), ({"Desk": "South"},)]
    assert stored(empty, "assets", "location", "notes") == [("Oslo", "Sent to [erased]")]
    assert "Home Address" not in client.get("/api/kinds").text
    assert rows(empty, "SELECT FROM run_steps WHERE CAST(output AS text) LIKE '%Oslo%'") == []
    for field, words in (("Hme", "They have had Desk"), ("department", "is built in")):
        assert words in erase(client, kind="people", field=field).json()["error"]["message"]


def test_the_terminal_shows_first_and_erases_only_with_yes(cli, empty, empty_url):
    load(empty, PEOPLE)

    asked = cli("erase", "person", "zquill", url=empty_url, stdin="y\n")
    assert asked.returncode == 1 and "This would erase Zoë Marshwiggle" in asked.stdout and "--yes" in asked.stderr
    assert tables_with(empty, *DETAILS) != {}
    assert "Backups" in cli("erase", "person", "zquill", "--yes", url=empty_url).stdout
    assert cli("erase", "field", "people", "Office", "--yes", url=empty_url).returncode == 0
    assert tables_with(empty, *DETAILS, "Oslo") == {}
