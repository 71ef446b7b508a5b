"""Where a source and the inventory disagree, that is a record which can be searched and settled."""

import pytest

from assetpilot.domain.caller import local_caller
from assetpilot.inventory.undo import undo_changes
from tests.importing.files import export_csv, load, stored
from tests.support.sql import rows
from tests.tools.calls import VIEWER, Tools

PEOPLE = "name,email\nAnn,ann@example.test\nBob,bob@example.test\nCy,cy@example.test\n"
REGISTER = "tag,serial,category,custodian\nL1,S1,Laptop,Ann\n"


def intune(user, day=1, **more):
    header = "Device ID,Serial number,Last check-in,Primary user UPN" + "".join(f",{title}" for title in more)
    cells = ["d1", "S1", f"2026-10-{day:02}", user and f"{user}@example.test", *more.values()]
    return f"{header}\n{','.join(cells)}\n"


@pytest.fixture
def tools(empty, clock):
    load(empty, PEOPLE)
    return Tools(empty, clock)


@pytest.fixture
def disputed(empty, tools):
    load(empty, REGISTER)
    return load(empty, intune("bob"))


def listed(tools):
    found = tools.data("find_records", kind="discrepancies")["records"]
    return [tuple(each.get(key) for key in ("field", "value", "source", "source_value")) for each in found]


def holder(db):
    return stored(db, "assets", "custodian")[0][0]


def settle(tools, winner, source="intune"):
    where = [{"field": "source", "op": "eq", "value": source}]
    return tools.call("settle_discrepancies", {"winner": winner, "where": where})


def undo(db, clock, change_id):
    undo_changes(db, [change_id], local_caller("cli"), clock)


@pytest.mark.parametrize("files", [(REGISTER, intune("bob")), (intune("bob"), REGISTER)])
def test_the_register_s_holder_stays_in_either_order_with_one_discrepancy(empty, tools, files):
    reports = [load(empty, file) for file in files * 2]
    assert (holder(empty), listed(tools)) == ("Ann", [("custodian", "Ann", "intune", "Bob")])
    assert [each.discrepancies for each in reports] == [0, 1, 0, 0]
    answer = tools.data("reconcile_inventory", source="intune")
    assert (answer["discrepancies"]["items"][0]["asset"]["tag"], answer["discrepancies_by_field"]) == (
        "L1",
        {"custodian": 1},
    )
    assert ",L1,,custodian,Ann,intune,Bob," in "," + export_csv(empty, "discrepancies").splitlines()[1]
    assert tools.data("get_asset", asset="L1")["related"]["discrepancies"]["total"] == 1


def test_a_settled_one_stays_so_until_its_source_changes_its_mind(empty, tools, disputed):
    assert settle(tools, "inventory")["data"]["left"] == 0
    load(empty, intune("bob", 2))
    assert listed(tools) == []
    for day, user in ((3, "cy"), (4, "bob")):
        load(empty, intune(user, day))
        assert (holder(empty), listed(tools)) == ("Ann", [("custodian", "Ann", "intune", user.title())])


def test_taking_the_source_s_holder_moves_the_loan_and_can_be_undone(empty, tools, clock, disputed):
    change_id = settle(tools, "source")["data"]["change_id"]
    loans = "SELECT name, in_at IS NULL AS is_open FROM checkouts c JOIN people p ON p.id = person_id ORDER BY c.id"
    assert [tuple(row.values()) for row in rows(empty, loans)] == [("Ann", False), ("Bob", True)]
    assert (load(empty, REGISTER).change_id, holder(empty), listed(tools)) == (None, "Bob", [])
    undo(empty, clock, change_id)
    assert (holder(empty), len(listed(tools))) == ("Ann", 1)


def test_a_source_whose_value_was_taken_is_followed_and_the_register_is_then_the_one_that_disagrees(
    empty, tools, disputed
):
    settle(tools, "source")
    load(empty, intune("bob", 2))
    load(empty, intune("cy", 3))
    load(empty, REGISTER + "L2,S2,Laptop,\n")
    assert (holder(empty), listed(tools)) == ("Cy", [("custodian", "Cy", "file", "Ann")])


def test_it_ends_when_either_side_comes_round_or_the_source_no_longer_says_it(empty, tools, disputed):
    for day, (user, left) in enumerate([("ann", 0), ("bob", 1), ("", 0), ("cy", 1)], 2):
        load(empty, intune(user, day))
        assert len(listed(tools)) == left
    tools.data("update_checkout", asset="L1", action="transfer", person="Cy")
    assert listed(tools) == []


def test_it_ends_with_a_merge_of_the_two_people_a_mirror_or_an_undo(empty, tools, clock):
    load(empty, REGISTER)
    undo(empty, clock, load(empty, intune("bob", model="X1")).change_id)
    assert listed(tools) == []
    load(empty, intune("bob"))
    load(empty, intune("bob").replace("d1,S1", "d2,S2"), mirror=True)
    assert listed(tools) == []
    load(empty, intune("bob", 2))
    assert len(listed(tools)) == 1
    tools.data("merge_records", kind="people", keep="Ann", drop="Bob")
    assert listed(tools) == []


def test_values_of_every_type_are_shown_and_taken_in_bulk(empty, tools):
    header = "tag,status,location,purchased_on,cost,Colour\n"
    load(empty, header + "A,in_use,Oslo,2024-01-05,10.50,red\n", source="finance")
    load(empty, "email,department,manager\nann@example.test,Sales,Bob\n", source="finance")
    before = stored(empty, "assets"), stored(empty, "people", "department", "manager")
    load(empty, header + "A,retired,Bodø,2024-02-06,12,blue\n", source="desk")
    load(empty, "email,department,manager\nann@example.test,IT,Cy\n", source="desk")
    assert {field: (ours, theirs) for field, ours, _, theirs in listed(tools)} == {
        "status": ("retired", "in_use"),
        "location": ("Bodø", "Oslo"),
        "purchased_on": ("2024-02-06", "2024-01-05"),
        "purchase_cost": ("12", "10.5"),
        "extra.Colour": ("blue", "red"),
        "department": ("IT", "Sales"),
        "manager": ("Cy", "Bob"),
    }
    assert settle(tools, "source", "finance")["data"]["settled"] == 7
    assert (stored(empty, "assets"), stored(empty, "people", "department", "manager")) == before


def test_another_way_of_writing_one_thing_is_no_discrepancy(empty, tools):
    load(empty, "tag,serial,name,manufacturer,model,notes\nL1,S1,pc-1,Dell,Latitude 5440,Scratched\n")
    words = {"Device name": "PC-1", "Manufacturer": "Dell Inc.", "Model": "Dell Latitude 5440", "Notes": "New"}
    load(empty, intune("", **words))
    assert listed(tools) == []
    load(empty, intune("", 2, Model="Latitude 5440 Plus"))
    assert listed(tools) == [("model", "Latitude 5440", "intune", "Latitude 5440 Plus")]


def test_settling_is_refused_whole_where_sources_differ_a_rule_forbids_it_or_the_caller_only_views(
    empty, tools, disputed
):
    load(empty, "Computer Name,Serial Number,Last Check-in,Email Address\nL1,S1,2026-10-01,cy@example.test\n")
    ids = [each["id"] for each in tools.data("find_records", kind="discrepancies")["records"]]
    assert "intune and jamf say different" in tools.error("settle_discrepancies", winner="source", ids=ids)["message"]
    assert tools.error("settle_discrepancies", winner="source", ids=[ids[0], 999_999])["code"] == "not_found"
    assert tools.call("settle_discrepancies", {"winner": "source", "ids": ids}, VIEWER)["error"]["code"] == "forbidden"
    tools.data("update_records", kind="people", records=["Bob"], values={"retired_on": "2020-01-01"})
    assert "Bob is retired" in settle(tools, "source")["error"]["message"]
    assert "settle_discrepancies" in tools.error("remove_records", kind="discrepancies", records=ids)["message"]
    assert (holder(empty), len(listed(tools))) == ("Ann", 2)


def test_a_conflict_is_a_discrepancy_and_settling_it_ends_its_reports(empty, tools):
    load(empty, "tag,name\nA,One\n")
    tools.data("update_records", kind="assets", records=["A"], values={"name": "Mine"})
    assert listed(tools) == []  # What the source says now is not known.
    assert (load(empty, "tag,name\nA,Two\n").conflicts.total, listed(tools)) == (1, [("name", "Mine", "file", "Two")])
    settle(tools, "inventory", "file")
    assert (load(empty, "tag,name\nA,Two\nB,\n").conflicts.total, listed(tools)) == (0, [])


def test_a_field_that_is_declared_a_secret_leaves_the_list(empty, tools):
    for source, code in (("one", "4711"), ("two", "0815")):
        load(empty, f"tag,Door Word\nA,{code}\n", source=source)
    assert len(listed(tools)) == 1
    secret = {"of_kind": "assets", "field": "door_word", "type": "secret"}
    assert tools.call("create_records", {"kind": "field_types", "records": [secret]}, local_caller("cli"))["ok"]
    assert listed(tools) == []


@pytest.mark.parametrize("register_first", [True, False])
def test_a_device_knows_its_own_system_better_than_a_register_does(empty, tools, register_first):
    files = ["tag,serial,os_version\nL1,S1,13.6\n", intune("", **{"OS version": "14.2"})]
    for file in files if register_first else files[::-1]:
        load(empty, file)
    assert (stored(empty, "assets", "os_version"), listed(tools)) == (
        [("14.2",)],
        [("os_version", "14.2", "file", "13.6")],
    )


def test_one_about_a_leaver_can_be_settled(empty, tools):
    load(empty, "email,department\nann@example.test,Sales\n", source="hr")
    load(empty, "email,department,retired_on\nann@example.test,IT,2020-01-01\n", source="desk")
    assert settle(tools, "inventory", "hr")["data"]["settled"] == 1


@pytest.mark.parametrize("step", [1, -1])
def test_a_device_manager_s_user_is_no_word_on_the_status(empty, tools, step):
    for file in [intune("bob"), "tag,serial,status\nL1,S1,retired\n"][::step]:
        assert load(empty, file).discrepancies == 0
    assert (stored(empty, "assets", "status"), listed(tools)) == ([("retired",)], [])


def test_namesakes_are_told_apart(empty, tools, disputed):
    tools.data("update_records", kind="people", records=["Bob"], values={"name": "Ann"})
    assert listed(tools) == [("custodian", "Ann (ann@example.test)", "intune", "Ann (bob@example.test)")]
