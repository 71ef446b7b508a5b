"""A record goes on answering to what it was called, whoever changed that."""

import pytest

from assetpilot.domain.caller import local_caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.kinds import BY_TABLE, keys_of
from assetpilot.inventory.erasure.service import ErasureRequest, erase
from assetpilot.inventory.undo import undo_changes
from assetpilot.store.database import Database
from assetpilot.store.inventory.references import assets_scanned, current_ids, nodes_named, resolve_ids
from assetpilot.store.migrate import migrate, migrations
from assetpilot.store.scratch import scratch_database
from tests.support.sql import execute, rows, value
from tests.tools.calls import Tools

RECORDS = """
INSERT INTO locations (id, name) VALUES (1, 'Lab'), (2, 'Lab Annex');
INSERT INTO people (id, name, email, username) VALUES
    (1, 'Ann Lee', 'ann@example.test', 'admin'), (2, 'Nguyễn Văn Hùng', NULL, NULL), (3, 'A. Lee', 'al@old.test', NULL);
INSERT INTO services (id, name) VALUES (1, 'Mail');
INSERT INTO licences (id, name, seats) VALUES (1, 'Office', 5);
INSERT INTO assets (id, tag, name, serial, model) VALUES
    (1, 'A1', 'db1', 'S1', NULL), (2, 'A2', 'X1', 'unknown', 'X1'), (3, 'A3', 'db3', 'S3', NULL);
"""


@pytest.fixture
def db(empty):
    execute(empty, RECORDS)
    return empty


@pytest.fixture
def tools(db, clock):
    return Tools(db, clock)


def meant(db, table, *references):
    with db.snapshot() as tx:
        return resolve_ids(tx, BY_TABLE[table], references)


def refusal(db, table, reference):
    with pytest.raises(AssetPilotError) as caught:
        meant(db, table, reference)
    return caught.value.code


def listed(tools, kind):
    found = tools.data("find_records", kind=kind, fields=["id", "aliases"])["records"]
    return {row["id"]: row["aliases"] for row in found if row.get("aliases")}


def undo_latest(db, clock):
    latest = value(
        db,
        """SELECT id FROM change_sets WHERE operation <> 'undo' AND id NOT IN (SELECT change_set_id FROM undone)
           ORDER BY position DESC LIMIT 1""",
    )
    undo_changes(db, [latest], local_caller("cli"), clock)


def test_each_table_keeps_the_keys_that_its_kind_declares(empty):
    sql = """SELECT CAST(CAST(tgrelid AS regclass) AS text) AS name, encode(tgargs, 'escape') AS keys
             FROM pg_trigger WHERE tgfoid = 'note_aliases'::regproc"""
    kept = sorted((row["name"], tuple(row["keys"].split("\\000")[:-1])) for row in rows(empty, sql))

    assert kept == sorted([(table, keys_of(kind)) for table, kind in BY_TABLE.items() if keys_of(kind)] * 2)


def test_former_keys_name_their_record_and_can_be_searched(db, tools):
    tools.data("update_records", kind="assets", records=["A1"], values={"tag": "B1", "serial": "T1", "name": "db9"})
    execute(
        db,
        """UPDATE assets SET serial = 'S2', name = 'anns-laptop' WHERE id = 2;
           UPDATE people SET name = 'Ann Ray', email = 'ray@example.test' WHERE id = 1;
           UPDATE locations SET name = 'Workshop' WHERE id = 1;
           UPDATE services SET name = 'Post'; UPDATE licences SET name = 'Microsoft 365'""",
    )

    assert meant(db, "assets", "a1", "S1", "db1") == [1, 1, 1]
    assert meant(db, "people", "Ann Lee", "ANN@example.test") == [1, 1]
    assert meant(db, "locations", "Lab") + meant(db, "services", "mail") + meant(db, "licences", "Office") == [1, 1, 1]
    # A placeholder and a model never named that one device.
    assert [refusal(db, "assets", each) for each in ("unknown", "X1")] == ["not_found"] * 2
    assert listed(tools, "assets") == {1: "A1; S1; db1"}
    assert [row["name"] for row in tools.data("find_records", kind="people", query="ann@example")["records"]] == [
        "Ann Ray"
    ]
    with db.snapshot() as tx:
        assert nodes_named(tx, ["db1", "Mail", "nothing"]) == {"db1": [(1, "db9")], "Mail": [(-1, "Post")]}


def test_a_current_key_wins_and_a_shared_alias_is_ambiguous(db):
    execute(db, "UPDATE assets SET tag = 'OLD-1' WHERE id = 1; UPDATE assets SET tag = 'a1' WHERE id = 3")
    assert meant(db, "assets", "A1") == [3]

    execute(db, "UPDATE assets SET tag = 'OLD-3' WHERE id = 3")
    assert refusal(db, "assets", "A1") == "ambiguous"
    with db.snapshot() as tx:
        assert assets_scanned(tx, ["A1", "A3", "s1", "db1"]) == {"A1": [1, 3], "A3": [3], "s1": [1], "db1": []}


def test_merges_hand_on_aliases_and_undo_takes_them_back(db, tools, clock):
    tools.data("update_records", kind="assets", records=["A3"], values={"tag": "B3"})
    tools.data("merge_records", kind="assets", keep="A2", drop="B3")
    tools.data("merge_records", kind="assets", keep="A1", drop="A2")
    assert listed(tools, "assets") == {1: "A2; A3; B3; S3; db3"}
    with db.snapshot() as tx:
        assert current_ids(tx, "assets", [1, 3, 9, 2**40]) == {1: 1, 3: 1}

    undo_latest(db, clock)
    assert listed(tools, "assets") == {2: "A3; B3; S3; db3"}
    undo_latest(db, clock)
    assert listed(tools, "assets") == {3: "A3"}
    undo_latest(db, clock)
    assert value(db, "SELECT count(*) FROM aliases") == 0


def test_an_answer_has_the_current_name_and_the_aliases(db, tools):
    execute(db, "UPDATE assets SET tag = 'B1', name = 'A1' WHERE id = 1")
    execute(db, "UPDATE people SET name = 'Ann Ray' WHERE id = 1")
    asset, person = tools.data("get_asset", asset="A1"), tools.data("get_person", person="Ann Lee")

    assert [asset["tag"], asset["aliases"], person["name"], person["aliases"]] == [
        "B1",
        "A1; db1",
        "Ann Ray",
        "Ann Lee",
    ]


def test_a_number_that_is_an_id_and_an_employee_number_is_ambiguous(db):
    execute(db, "UPDATE people SET employee_number = CASE id WHEN 1 THEN '2' WHEN 3 THEN '3' ELSE '70' END")

    assert refusal(db, "people", "2") == "ambiguous"
    assert meant(db, "people", "id:2", "1", "3", "70") == [2, 1, 3, 2]


def test_other_accents_are_another_name(db):
    assert meant(db, "people", "nguyen van hung", "Hung") == [2, 2]
    assert [refusal(db, "people", each) for each in ("Nguyễn Văn Hưng", "Hưng")] == ["not_found"] * 2


def test_an_erasure_takes_the_aliases(db, tools, clock):
    execute(db, "UPDATE people SET name = 'Ann Ray', username = 'aray', employee_number = 'E1' WHERE id = 1")
    execute(db, "UPDATE assets SET name = 'Ann Lee laptop' WHERE id = 1; UPDATE assets SET name = 'db1' WHERE id = 1")
    tools.data("merge_records", kind="people", keep="Ann Ray", drop="A. Lee")

    erase(db, local_caller("cli"), ErasureRequest(person="Ann Lee"), clock.local_now(), lambda: None)

    assert listed(tools, "people") == {}
    assert value(db, "SELECT count(*) FROM audit_log WHERE after ->> 'employee_number' = 'E1'") == 0
    assert listed(tools, "assets") == {1: "Erased person 1 laptop"}


def test_a_secret_in_a_former_name_stays_hidden(db, tools):
    execute(db, "UPDATE assets SET name = 'db1 password=Tr0ub4dor9x' WHERE id = 1")
    execute(db, "UPDATE assets SET name = 'db1' WHERE id = 1")

    assert listed(tools, "assets") == {1: "db1 password=[redacted]"}
    assert tools.data("find_records", kind="assets", query="Tr0ub4dor9x")["total"] == 0


def test_an_upgrade_fills_in_aliases_and_employee_numbers_from_what_is_stored(server_url, monkeypatch, clock):
    with scratch_database(server_url) as url, Database.at(url) as db:
        with monkeypatch.context() as patch:
            patch.setattr("assetpilot.store.migrate.migrations", lambda: migrations()[:30])
            migrate(db)
        execute(db, RECORDS)
        execute(db, "UPDATE assets SET tag = 'B1' WHERE id = 1; UPDATE people SET name = 'Al Lee' WHERE id = 3")
        execute(db, "DELETE FROM people WHERE id = 3; INSERT INTO merges VALUES (1, 'Al', 'Ann', 'people', 3, 1)")
        execute(db, "UPDATE assets SET tag = 'undone' WHERE id = 3")
        execute(db, "UPDATE assets SET tag = 'A3' WHERE id = 3")
        execute(db, "INSERT INTO undone SELECT id, id FROM change_sets ORDER BY position DESC LIMIT 2")
        execute(
            db,
            """INSERT INTO people (id, name, extra) VALUES
                   (11, 'Bo', '{"Employee Number": "E1", "Desk": "4"}'), (12, 'Cy', '{"Employee ID": 7}'),
                   (13, 'Di', '{"Employee ID": "e9"}'), (14, 'Ed', '{"Staff ID": "E9"}'),
                   (15, 'Flo', '{"Employee ID": "0"}'), (16, 'Gus', '{"Employee ID": "1", "Staff ID": "2"}'),
                   (17, 'Hal', '{"Employee ID": "Pending"}')""",
        )

        migrate(db)

        people = rows(db, "SELECT employee_number, extra FROM people WHERE id > 10 ORDER BY id")
        assert [tuple(each.values()) for each in people[:2]] == [("E1", {"Desk": "4"}), ("7", {})]
        assert [(each["employee_number"], bool(each["extra"])) for each in people[2:]] == [(None, True)] * 5
        tools = Tools(db, clock)
        assert listed(tools, "assets") == {1: "A1"}
        assert listed(tools, "people") == {1: "A. Lee; Al Lee; al@old.test"}
