from tests.support.sql import execute, value


def tags(found):
    return [(each["tag"], each["status"]) for each in found["items"]]


def test_what_a_person_holds_and_owns(shared):
    cy, ada = shared.data("get_person", person="cy"), shared.data("get_person", person="byron")
    assert tags(cy["assets"]) == [("P2", "maintenance"), ("S1", "in_use")]
    assert [each["name"] for each in cy["services"]["items"]] == ["Billing"]
    assert (ada["checked_out"], ada["overdue"], cy["checked_out"], cy["overdue"]) == (2, 1, 1, 0)
    assert shared.error("get_person", person="Ada")["code"] == "ambiguous"


def test_offboarding_is_one_change(tools):
    done = tools.data("offboard_person", person="cy", successor="abyron", returned=["P2"])
    assert tags(done["checked_in"]) == [("P2", "maintenance")]
    assert tags(done["assets_handed_over"]) == [("S1", "in_use")]
    cy, ada = tools.data("get_person", person="cy"), tools.data("get_person", person="abyron")
    assert (cy["assets"]["total"], cy["services"]["total"], cy["checked_out"]) == (0, 0, 0)
    assert [each["tag"] for each in ada["assets"]["items"]] == ["L2", "P1", "S1"]
    assert ada["services"]["items"][0]["name"] == "Billing"
    assert tools.data("offboard_person", person="cy")["checked_in"]["total"] == 0
    assert value(tools.db, "SELECT count(*) FROM change_sets WHERE operation = 'offboard_person'") == 1


def test_a_lost_asset_is_not_taken_back(tools):
    done = tools.data("offboard_person", person="amoss", returned=["L3"])
    assert (tags(done["checked_in"]), tags(done["not_recovered"])) == ([("L3", "available")], [("P3", "lost")])
    assert tools.tags(custodian="amoss") == ["P3"]


def test_long_lists_are_cut_but_everything_moves(tools):
    execute(tools.db, "INSERT INTO services (name, owner_id) SELECT 'S' || n, 3 FROM generate_series(1, 30) n")
    assert "offset=25" in tools.data("get_person", person="cy")["more"]
    done = tools.data("offboard_person", person="cy", successor="amoss")
    assert (done["services_handed_over"]["total"], len(done["services_handed_over"]["items"])) == (31, 25)
    assert "get_history" in done["more"]
    assert len(tools.data("get_person", person="amoss", offset=25)["services"]["items"]) == 6


def test_duties_need_a_successor_who_is_someone_else(shared):
    assert "1 service and 1 installed asset" in shared.error("offboard_person", person="cy")["message"]
    assert shared.error("offboard_person", person="cy", successor="Cy Young")["code"] == "invalid_input"
    assert shared.error("offboard_person", person="cy", successor="Nobody")["code"] == "not_found"
    assert shared.tags(custodian="cy") == ["P2", "S1"]


def test_a_retired_person_cannot_take_over(tools):
    execute(tools.db, "INSERT INTO people (name, retired_on) VALUES ('Old Hand', '2026-01-01')")
    assert tools.error("offboard_person", person="cy", successor="Old Hand")["code"] == "not_available"
