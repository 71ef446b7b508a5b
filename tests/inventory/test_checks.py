"""Checks as records: saving, running and shipping them."""

import json
from dataclasses import replace

import pytest

from assetpilot.demo.seed import seed_demo
from assetpilot.domain.checks import MAX_CHECKS, SHIPPED
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.kind_parts import Check
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.where import clause
from assetpilot.inventory import checking
from assetpilot.store import restoring
from assetpilot.store.access.public_demo import why_closed
from assetpilot.store.inventory import bulk, checks
from assetpilot.store.migrate import migrate
from tests.notifying.conftest import Office
from tests.support.asking import ME
from tests.support.sql import execute, value

UNENCRYPTED = [{"field": "category", "value": "laptops"}, {"field": "encrypted", "op": "eq", "value": False}]


@pytest.fixture
def office(make_agent, empty):
    return Office(lambda **settings: make_agent(empty, **settings))


def add(office, name="Unencrypted", of_kind="assets", where=UNENCRYPTED, **more):
    return office.call("create_records", kind="checks", records=[dict(name=name, of_kind=of_kind, where=where, **more)])


def change(office, name="Unencrypted", **values):
    answer = office.call("update_records", kind="checks", records=[name], values=values)
    assert answer["ok"], answer
    return answer


def found(office, **arguments):
    answer = office.call("find_records", **{"kind": "checks", "limit": 50} | arguments)
    assert answer["ok"], answer
    return answer["data"]


def outcome(office, name):
    (record,) = found(office, where=[{"field": "name", "value": name}])["records"]
    return record["state"], record["matches"], record["note"]


def home(office):
    return {each["title"]: each for each in office.request("GET", "/attention")}


def laptops(db, *encrypted):
    for number, flag in enumerate(encrypted):
        sql = "INSERT INTO assets (tag, name, category, encrypted) VALUES (:tag, 'Laptop', 'Laptop', :flag)"
        execute(db, sql, tag=f"L{number}", flag=flag)


def test_a_saved_check_reads_back_and_answers_everywhere(office, empty):
    laptops(empty, False, False, True, None)
    (warning,) = add(office, of_kind="Asset")["data"]["warnings"]
    assert warning.startswith("It matches 2 assets now. No channel hears of it")

    (warning,) = add(office, "Typo", where=[{"field": "category", "value": "Labtop"}])["data"]["warnings"]
    assert "It matches 0 assets now." in warning and "Their category is Laptop (4)." in warning

    failing = found(
        office, where=[{"field": "matches", "op": "gt", "value": 0}], fields=["of_kind", "where", "matches"]
    )
    (record,) = failing["records"]
    assert (record["of_kind"], record["where"], record["matches"]) == ("assets", UNENCRYPTED, 2)
    assert found(office, sort=["-matches"])["records"][0]["name"] == "Unencrypted"
    assert office.request("GET", f"/checks/{record['id']}")["where"] == UNENCRYPTED
    assert [each["tag"] for each in found(office, kind="assets", check="unencrypted")["records"]] == ["L0", "L1"]
    shown = home(office)["Unencrypted"]
    assert (shown["total"], shown["blanks"]) == (2, {"encrypted": 1})
    assert found(office, kind="assets", where=shown["where"])["total"] == 2


def test_a_check_is_edited_as_text_switched_off_and_restored_by_undo(office, empty):
    laptops(empty, False, True)
    path = f"/checks/{add(office)['data']['created']['items'][0]['id']}"
    edit = change(office, where=json.dumps({"has_no": "checkouts"}))
    assert office.request("GET", path)["where"] == [{"has_no": "checkouts"}]
    assert outcome(office, "Unencrypted")[:2] == ("failing", 2)
    summary = " ".join(each["summary"] for each in office.call("get_history")["data"]["changes"]["items"])
    assert 'where changed from category eq "laptops" and encrypted eq false to' in summary
    office.request("POST", f"/changes/{edit['data']['change_id']}/undo")
    assert outcome(office, "Unencrypted")[:2] == ("failing", 1)

    change(office, enabled=False)
    assert outcome(office, "Unencrypted") == ("off", None, None) and "Unencrypted" not in home(office)


def test_a_faulty_check_is_refused_with_the_reason(office, empty):
    for given, words in (
        ({"of_kind": "asets"}, '"asets" is not one of'),
        ({"of_kind": "checks"}, '"checks" is not one of'),
        ({"where": [{"field": "encrypetd", "value": False}]}, "Near ones: encrypted"),
        ({"where": [{"field": "custodian", "value": "Nobody Known"}]}, "Nobody Known"),
        ({"where": [{"has": "chekouts"}]}, "chekouts"),
        ({"where": [{"field": "status", "op": "is"}]}, "where"),
        ({"where": "encrypted is false"}, "Give a JSON list"),
        ({"where": '[{"field": "id", "value": NaN}]'}, "Give a JSON list"),
        ({"where": [{"field": "notes", "op": "contains", "value": "password: hunter2-Xy9"}]}, "would hold a secret"),
        ({"sort": "colour"}, '"colour"'),
        ({"name": "lost ASSETS"}, "Another check has this name"),
    ):
        assert words in add(office, **given)["error"]["message"], given
    assert value(empty, "SELECT count(*) FROM checks") == len(SHIPPED)

    room = MAX_CHECKS - len(SHIPPED)
    many = [{"name": f"Check {number}", "of_kind": "people", "where": []} for number in range(room + 1)]
    assert "at most 100 checks" in office.call("create_records", kind="checks", records=many)["error"]["message"]


def test_a_wrong_name_or_kind_says_what_there_is(office):
    def refusal(kind, check):
        return office.call("find_records", kind=kind, check=check)["error"]["message"]

    assert 'Near ones: "Overdue loans" (checkouts)' in refusal("checkouts", "overdue lones")
    assert "is a check of checkouts, so search that kind and not assets" in refusal("assets", "Overdue loans")


def test_a_check_that_breaks_is_no_zero_and_leaves_the_others(office, empty):
    laptops(empty, False)
    execute(empty, "INSERT INTO locations (name) VALUES ('Oslo')")
    add(office, "In Oslo", where=[{"field": "location", "value": "Oslo"}], shown_at_zero=False)
    add(office)
    execute(empty, "DELETE FROM locations")

    state, matches, note = outcome(office, "In Oslo")
    assert (state, matches, "Oslo" in note) == ("broken", None, True)
    shown = home(office)
    assert (shown["In Oslo"]["total"], shown["In Oslo"]["problem"], shown["Unencrypted"]["total"]) == (None, note, 1)
    assert office.call("update_records", kind="checks", records=["In Oslo"], values={"enabled": False})["ok"]
    assert not office.call("update_records", kind="checks", records=["In Oslo"], values={"enabled": True})["ok"]


def test_a_check_that_runs_out_of_time_leaves_the_transaction_to_the_next(empty, clock):
    def look(check, search):
        if check.name == "Open incidents":
            search.columns.tx.execute("SELECT pg_sleep(60)")
        return checking.Outcome(check, "passing", search.columns.tx.value("SELECT 0"))

    with empty.snapshot() as tx, tx.time_limit(25):
        slow, other = checking.run(tx, clock, checks.listed(tx)[:2], look, seconds=0.4)
    assert (slow.state, slow.matches, slow.problem) == ("broken", None, "It was stopped after 0.2 seconds.")
    assert other.state == "passing"


def test_a_zero_that_nothing_supports_is_unknown(office, empty):
    laptops(empty, None, None)
    execute(empty, "INSERT INTO assets (tag, name, category, encrypted) VALUES ('P1', 'Phone', 'Phone', true)")
    assert "Nothing can be judged: encrypted is blank" in add(office)["data"]["warnings"][0]
    add(office, "Old Macs", where=[{"field": "os", "value": "macOS"}, {"field": "os_version", "op": "lt", "value": 14}])
    for name in ("Unencrypted", "Old Macs", "Silent devices", "Devices in no register"):
        assert outcome(office, name)[:2] == ("unknown", None)

    execute(empty, "UPDATE assets SET encrypted = true WHERE tag = 'L0'")
    state, matches, note = outcome(office, "Unencrypted")
    assert (state, matches) == ("passing", 0) and note.startswith("encrypted is blank in 1 asset")


def test_silent_and_unregistered_devices_are_those_that_reconciling_finds(office, empty):
    # One asset for each pair of what two sources can say. A source is absent where its bits are 12 or more.
    execute(
        empty,
        """INSERT INTO assets (id, tag, name, status)
           SELECT n + 1, 'A' || n, 'A' || n, CASE WHEN n % 7 = 0 THEN 'retired' ELSE 'available' END
           FROM generate_series(0, 168) n;
           INSERT INTO sightings
               (asset_id, source, is_register, added_asset, has_check_ins, last_seen_on, last_listed_at)
           SELECT n + 1, source, bits % 2 = 0, source = 'one', bits / 2 % 3 > 0,
               CASE WHEN bits / 2 % 3 = 1 THEN date '2026-11-05' - 89 - bits / 6 END, date '2026-11-05' - 89 - bits / 6
           FROM generate_series(0, 168) n, LATERAL (VALUES ('one', n % 13), ('two', n / 13)) said (source, bits)
           WHERE bits < 12""",
    )
    reconciled = office.call("reconcile_inventory")["data"]
    unregistered = found(office, kind="assets", check="Devices in no register", fields=["id"], limit=200)
    assert 10 < unregistered["total"] == reconciled["not_in_inventory"]["total"] < 150
    assert {each["id"] for each in reconciled["not_in_inventory"]["items"]} <= {
        each["id"] for each in unregistered["records"]
    }

    # Reconciling also gives the assets that are only listed, and were last listed long ago.
    only_listed = """SELECT count(*) FROM assets WHERE status <> 'retired' AND id IN (
        SELECT asset_id FROM sightings GROUP BY 1
        HAVING NOT bool_or(has_check_ins) AND max(last_listed_at) < '2026-08-08')"""
    silent = found(office, kind="assets", check="Silent devices")["total"]
    assert 10 < silent == reconciled["unseen"]["total"] - value(empty, only_listed) < reconciled["unseen"]["total"]


def test_a_check_for_a_value_that_nothing_has_goes_on_saying_so(office, empty):
    laptops(empty, False, True)
    add(office, "Misspelt", where=[{"field": "category", "value": "Labtop"}, {"field": "encrypted", "value": False}])

    state, matches, note = outcome(office, "Misspelt")
    assert (state, matches) == ("passing", 0) and 'No asset at all meets category eq "Labtop"' in note


def test_shipped_checks_are_no_inventory_and_no_history(office, empty, demo):
    assert {each["state"] for each in found(office)["records"]} == {"passing"}
    assert value(empty, "SELECT count(*) FROM change_sets") == 0
    with empty.snapshot() as tx:
        assert bulk.is_empty(tx) and restoring.table_in_use(tx) is None
    with demo.snapshot() as tx:
        assert why_closed(tx) is None


def test_an_upgrade_and_a_seed_keep_what_users_did_to_shipped_checks(office, empty, clock, monkeypatch):
    def stored():
        return value(empty, "SELECT json_object_agg(name, coalesce(description, '')) FROM checks")

    office.call("update_records", kind="checks", records=["Lost assets"], values={"description": "Mine"})
    office.call("remove_records", kind="checks", records=["Stock that is low"])
    add(office, "Taken")
    for title in ("Lost assets", "Stock that is low", "Overdue loans"):
        kind, check = SHIPPED[title]
        monkeypatch.setitem(SHIPPED, title, (kind, replace(check, description="Newer")))
    for title in ("Taken", "New"):
        monkeypatch.setitem(SHIPPED, title, (BY_NAME["people"], Check(title, [clause("email", "empty")])))
    monkeypatch.delitem(SHIPPED, "Open incidents")
    migrate(empty)

    after = stored()
    assert (after["Lost assets"], after["Overdue loans"], after["New"]) == ("Mine", "Newer", "")
    assert not after.keys() & {"Stock that is low", "Open incidents"}
    assert value(empty, "SELECT of_kind FROM checks WHERE name = 'Taken'") == "assets"
    assert value(empty, "SELECT count(*) FROM audit_log") == 3
    seed_demo(empty, clock, ME)
    migrate(empty)
    assert stored() == after
    with pytest.raises(AssetPilotError, match="already has an inventory"):
        seed_demo(empty, clock, ME)


def test_an_erasure_reaches_a_condition(office, empty):
    execute(empty, "INSERT INTO people (name, email) VALUES ('Zelda Quill', 'zq@example.test')")
    where = [{"has_no": "checkouts", "where": [{"field": "person", "op": "in", "value": ["zq@example.test"]}]}]
    assert add(office, "Never lent", where=[{"field": "custodian", "value": "Zelda Quill"}, *where])["ok"]
    office.request("POST", "/erasures", {"person": "Zelda Quill"})

    kept = json.dumps([value(empty, f"SELECT json_agg(t) FROM {table} t") for table in ("checks", "audit_log")])
    assert "Zelda" not in kept and "zq@" not in kept


def test_checks_come_by_urgency_and_an_upgrade_keeps_what_was_chosen(office, empty):
    add(office, "Can wait", urgency="later")
    add(office, "Cannot wait", urgency="now")
    add(office)
    change(office, "Lost assets", urgency="now")
    with empty.transaction() as tx:
        checks.ship(tx)

    shown = home(office)
    urgencies = [each["urgency"] for each in shown.values()]
    assert urgencies == sorted(urgencies, key=["now", "soon", "later"].index)
    assert [shown[name]["urgency"] for name in ("Open incidents", "Lost assets", "Unencrypted")] == [
        "now",
        "now",
        "soon",
    ]
    listed = [each["name"] for each in office.request("GET", "/checks", {"sort": "urgency,id", "per_page": 100})]
    assert [name for name in listed if name in shown] == list(shown)
