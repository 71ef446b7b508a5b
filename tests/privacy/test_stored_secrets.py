"""Secrets that an earlier release stored: hidden from every reader, and kept until an admin erases them."""

import json

import pytest

from assetpilot.domain.kinds import BY_TABLE
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate, migrations
from assetpilot.store.scratch import scratch_database
from testkit.stub_model import call, thinking, turn
from tests.importing.files import load
from tests.privacy.looking import BITLOCKER, PRODUCT_KEY, everything_readable, post_file, tables_with, tool, where_found
from tests.support.asking import ask, inventory
from tests.support.sql import execute, rows, value

OLD, NEW = "Canary-0ld", "canarybird"
CANARIES = (OLD, NEW, BITLOCKER, PRODUCT_KEY)
RECORDS = f"""
INSERT INTO people (name) VALUES ('Ann Lee');
INSERT INTO locations (name) VALUES ('Oslo');
INSERT INTO services (name) VALUES ('Shop');
INSERT INTO assets (tag, name, serial, status, custodian_id) VALUES
    ('A1', 'One', '{PRODUCT_KEY}', 'checked_out', 1), ('A2', 'Two', '{PRODUCT_KEY}', 'available', NULL);
INSERT INTO checkouts (asset_id, person_id, out_at) VALUES (1, 1, '2026-11-01');
INSERT INTO maintenance_tasks (asset_id, kind, due_on, repeat_months) VALUES (2, 'repair', '2026-11-20', 1);
INSERT INTO licences (name, seats) VALUES ('CAD', 2);
INSERT INTO stock (name, quantity) VALUES ('Mice', 2);
INSERT INTO handouts (stock_id, person_id) VALUES (1, 1);
INSERT INTO reservations (asset_id, person_id, starts_on, ends_on) VALUES (2, 1, '2026-12-01', '2026-12-02');
INSERT INTO freezes (name, starts_on, ends_on) VALUES ('Sale', '2026-11-25', '2026-11-30');
INSERT INTO incidents (title, opened_at) VALUES ('Down', '2026-11-04');
INSERT INTO deploys (node, deployed_at) VALUES ('Shop', '2026-11-04');
INSERT INTO stocktakes (name, location_id, started_on) VALUES ('Count', 1, '2026-11-04');
"""
HAS_COLUMN = "SELECT true FROM pg_attribute WHERE attrelid = to_regclass(:table) AND attname = :column"


def store_secrets(db):
    """In the custom fields and the free text of every kind, with an earlier value in the audit trail."""
    execute(db, RECORDS)
    for password in (OLD, NEW):
        extra = {"Admin Password": password, "Misc": BITLOCKER, "Colour": "red"}
        for table, kind in BY_TABLE.items():
            if not value(db, "SELECT to_regclass(:table) IS NOT NULL", table=table):
                continue
            if kind.has_extra:
                execute(db, f"UPDATE {table} SET extra = :extra", extra=extra)
            for field in (each for each in kind.fields if each.type == "prose"):
                if not value(db, HAS_COLUMN, table=table, column=field.column):
                    continue
                execute(db, f"UPDATE {table} SET {field.column} = 'Dented. Key {BITLOCKER}'")


@pytest.fixture
def empty(server_url, monkeypatch):
    """As the release with 23 migrations left it, and then upgraded."""
    with scratch_database(server_url) as url, Database.at(url) as db:
        with monkeypatch.context() as patch:
            released = migrations()[:23]
            patch.setattr("assetpilot.store.migrate.migrations", lambda: released)
            migrate(db)
        store_secrets(db)
        execute(db, "INSERT INTO field_types (of_kind, field, type) VALUES ('assets', 'Admin Password', 'text')")
        before = rows(db, "SELECT id, entity, before, after FROM audit_log ORDER BY id")
        migrate(db)
        assert rows(db, "SELECT id, entity, before, after FROM audit_log ORDER BY id") == before
        yield db


def test_no_reader_sees_them_and_the_stored_data_stays(client, empty):
    before = inventory(empty)
    seen = everything_readable(client)

    assert where_found(seen, CANARIES) == {}
    assert "Dented. Key [redacted]" in seen["/api/assets/1"] and "red" in seen["/api/exports/people?format=csv"]
    assert "Admin Password" not in seen["/api/kinds"] + seen["describe_inventory {}"]
    assert inventory(empty) == before and before["assets"][0]["extra"]["Admin Password"] == NEW


def test_a_search_tells_nothing_of_them(client):
    def find(**question):
        return tool(client, "find_records", kind="assets", **question)

    for guess in (NEW, BITLOCKER[:13], PRODUCT_KEY[:11]):
        assert find(query=guess)["data"]["total"] == 0
        assert "occurs nowhere" in str(find(query=guess)["data"]["notes"])
        assert client.get("/api/search", params={"q": guess}).json()["data"][0]["total"] == 0
        assert client.get("/api/assets", params={"q": guess}).json()["data"] == []
        assert client.get("/api/nodes", params={"q": guess}).json()["data"] == []
        assert tool(client, "search_assets", query=guess)["data"]["total"] == 0
        assert tool(client, "get_asset", asset=guess)["error"]["details"]["suggestions"] == []
        for field in ("notes", "Misc", "serial"):
            assert find(where=[{"field": field, "op": "contains", "value": guess}])["data"]["total"] == 0
    assert tool(client, "get_asset", asset="Onee")["error"]["details"]["suggestions"][0]["serial"] == "[redacted]"
    assert find(query="Dented red")["data"]["total"] == 2
    for question in (
        {"where": [{"field": "admin_password", "op": "eq", "value": NEW}]},
        {"group_by": ["extra.Admin Password"]},
        {"sort": ["custodian.Admin Password"]},
    ):
        assert "holds secrets" in find(**question)["error"]["message"]
    right, wrong = (
        client.patch("/api/assets/1", json={"extra.Admin Password": guess, "version": "*"}).json()
        for guess in (NEW, "no")
    )
    assert right == wrong


def test_writes_neither_show_them_nor_lose_them(client, empty, hook, office):
    read = client.get("/api/assets/2").json()["data"]
    sent_back = {"notes": read["notes"], "extra": read["extra"] | {"Colour": "blue"}, "version": read["version"]}
    answers = [client.patch("/api/assets/2", json=sent_back).json()]
    answers.append(post_file(client, client.get("/api/exports/assets").text).json())
    stored = rows(empty, "SELECT notes, serial, extra FROM assets WHERE id = 2")[0]
    assert answers[1]["data"]["unchanged"] == 2
    assert stored["extra"] == {"Admin Password": NEW, "Misc": BITLOCKER, "Colour": "blue"}
    assert (stored["notes"], stored["serial"]) == (f"Dented. Key {BITLOCKER}", PRODUCT_KEY)

    execute(
        empty,
        """INSERT INTO services (name, extra) VALUES ('Twin', '{"Admin Password": "Canary-0ld"}'), ('Bare', '{}')""",
    )
    answers += [
        tool(client, "update_maintenance", task=1, action="finish"),
        tool(client, "merge_records", kind="services", keep="Shop", drop="Twin"),
        tool(client, "merge_records", kind="services", keep="Bare", drop="Shop"),
        post_file(client, "tag,notes,Misc\nA1,Fine,Other\n", dry_run=True).json(),
        removed := tool(client, "remove_records", kind="licences", records=["CAD"]),
        client.post(f"/api/changes/{removed['data']['change_id']}/undo").json(),
    ]
    office.tick()

    assert [each for each in answers if "error" in each] == []
    assert where_found({"answers": json.dumps(answers), "webhook": json.dumps(hook.events)}, CANARIES) == {}
    assert len(hook.events) >= 6
    assert value(empty, "SELECT extra ->> 'Admin Password' FROM services") == NEW
    assert value(empty, "SELECT extra ->> 'Admin Password' FROM licences") == NEW


def test_a_version_is_no_hash_of_a_secret(client, empty):
    before = client.get("/api/assets/1").json()["data"]["version"]
    execute(empty, """UPDATE assets SET extra = extra || '{"Admin Password": "4711"}'""")

    assert client.get("/api/assets/1").json()["data"]["version"] == before


def converse(client, agent, stub, empty):
    """While the field Safe is not yet known to be a secret, its value gets into all that keeps copies."""
    load(empty, f"tag,Safe\nB1,{OLD}x\n")
    post_file(client, f"tag,Safe\nB1,{NEW}x\n")
    stub.turns(
        turn(thinking(f"Look for {NEW}x"), call("get_asset", {"asset": "B1"}), call("get_history", {"asset": "B1"})),
        turn(f"It is {NEW}x, and was {OLD}x."),
    )
    asked = ask(agent, "What opens B1?")
    stub.turns(turn(call("undo_change", {})))
    ask(agent, "Undo that")
    client.post("/api/field_types", json={"of_kind": "assets", "field": "Safe", "type": "secret"}).raise_for_status()
    return asked.run


def test_old_conversations_results_and_memories_hide_them_too(client, agent, stub, empty):
    run = converse(client, agent, stub, empty)
    assert {"run_steps", "streamed text", "memories", "proposals", "idempotency_keys"} <= tables_with(
        empty, f"{NEW}x"
    ).keys()
    stub.requests.clear()
    stub.respond = lambda request: turn("It is hidden.")
    assert ask(agent, "Say it again", conversation_id=str(run.conversation_id)).run.status == "succeeded"
    assert ask(agent, "What opens B1?").run.status == "succeeded"

    seen = everything_readable(client) | {"model": json.dumps(stub.requests)}
    seen["repeat"] = post_file(client, f"tag,Safe\nB1,{NEW}x\n").text
    assert where_found(seen, CANARIES) == {}
    assert all(
        "It is [redacted], and was [redacted]." in seen[each] for each in ("model", run.stream_url, "/api/memory")
    )


def test_a_new_conversation_does_not_confirm_a_guess(agent, stub):
    stub.turns(turn(f"You said {NEW}."))

    assert ask(agent, f"Is it {NEW}?").run.answer == f"You said {NEW}."


def test_an_admin_lists_and_erases_them_all(client, agent, stub, empty):
    converse(client, agent, stub, empty)
    listed = client.get("/api/erasures/secrets").json()["data"]
    assert {"kind": "assets", "field": "Admin Password", "is_whole": True, "records": 2} in listed
    assert {"kind": "maintenance", "field": "notes", "is_whole": False, "records": 1} in listed

    while listed := client.get("/api/erasures/secrets").json()["data"]:
        request = {"kind": listed[0]["kind"], "field": listed[0]["field"], "only_secrets": not listed[0]["is_whole"]}
        client.post("/api/erasures", json=request).raise_for_status()

    assert tables_with(empty, *CANARIES) == {}
    kept = rows(empty, "SELECT notes, extra FROM assets WHERE id = 1")
    assert kept == [{"notes": "Dented. Key [erased]", "extra": {"Colour": "red", "Misc": "[erased]"}}]
