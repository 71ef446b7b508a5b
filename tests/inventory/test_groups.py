"""A redundancy group keeps its quorum, and can meet it, however its members come and go."""

import pytest

from assetpilot.domain.errors import AssetPilotError
from tests.importing.files import load
from tests.inventory.ways_in import Ways
from tests.support.sql import execute, rows

ESTATE = """
INSERT INTO assets (tag, name) VALUES ('A', 'A'), ('B', 'B'), ('C', 'C'), ('D', 'D');
INSERT INTO services (name) VALUES ('Shop');
"""


@pytest.fixture
def ways(empty, clock):
    execute(empty, ESTATE)
    return Ways(empty, clock, None)


def add(ways, *targets, **values):
    records = [{"source": "Shop", "target": target, "group": "pool"} | values for target in targets]
    return ways.call("create_records", {"kind": "dependencies", "records": records})


def change(ways, target, **values):
    where = [{"field": "target", "op": "eq", "value": target}]
    return ways.call("update_records", {"kind": "dependencies", "where": where, "values": values})


def remove(ways, *targets):
    where = [{"field": "target_name", "op": "in", "value": list(targets)}]
    return ways.call("remove_records", {"kind": "dependencies", "where": where})


def stored(ways):
    found = rows(
        ways.db, "SELECT tag, group_name, min_up FROM dependencies d JOIN assets a ON a.id = target ORDER BY tag, d.id"
    )
    return [tuple(row.values()) for row in found]


def in_pool(tags, quorum):
    return [(tag, "pool", quorum) for tag in tags]


def against_the_rules(ways):
    return ways.call("find_records", {"kind": "dependencies", "check": "Members of groups that are too small"})["total"]


def test_a_group_is_built_one_member_at_a_time_and_none_lowers_its_quorum(ways):
    with pytest.raises(AssetPilotError, match=r"2 must be up, of 1\. Add members first"):
        add(ways, "A", min_up=2)
    add(ways, "A")
    add(ways, "B", min_up=2)
    add(ways, "C", group="POOL")
    with pytest.raises(AssetPilotError, match="needs 2 up, and adding a member does not lower that"):
        add(ways, "D", min_up=1)
    assert stored(ways) == in_pool("ABC", 2)


def test_a_member_takes_the_quorum_of_the_group_that_it_moves_to(ways):
    add(ways, "A", "B", "C", min_up=2, group="old")
    add(ways, "D")
    change(ways, "A", group="pool")
    assert stored(ways) == [("A", "pool", None), ("B", "old", 2), ("C", "old", 2), ("D", "pool", None)]
    with pytest.raises(AssetPilotError, match='"old" of Shop has too few members'):
        change(ways, "B", group="pool")


def test_a_required_dependency_joins_the_group_and_an_undo_brings_it_back(ways):
    add(ways, "A", group=None, kind="runs_on")
    done = add(ways, "A", "B")
    assert done["warnings"] == ['Shop no longer needs A outright: it has joined the group "pool".']
    assert stored(ways) == in_pool("AB", None)
    assert rows(ways.db, "SELECT kind FROM dependencies WHERE id = 1") == [{"kind": "runs_on"}]
    assert ways.call("impact_analysis", {"node": "A"})["counts"]["services"] == 0
    ways.undo(done["change_id"])
    assert stored(ways) == [("A", None, None)]


def test_needing_a_member_outright_as_well_is_pointed_out(ways):
    add(ways, "A", "B")
    assert add(ways, "A", group=None)["warnings"] == [
        'Shop also needs A outright, so the group "pool" does not stand in for it.'
    ]


def test_a_member_that_is_needed_can_be_retired_and_goes_only_with_its_group(ways):
    add(ways, "A", "B", min_up=2)
    with pytest.raises(AssetPilotError, match="2 must be up, of 1"):
        remove(ways, "A")
    ways.call("update_records", {"kind": "assets", "records": ["A"], "values": {"status": "retired"}})
    assert stored(ways) == in_pool("AB", 2)
    remove(ways, "A", "B")
    assert stored(ways) == []


def test_a_group_that_was_stored_short_is_shown_and_can_be_mended_step_by_step(ways):
    load(ways.db, "source,target,group,min_up\nShop,A,pool,5\n")
    add(ways, "B")
    change(ways, "B", kind="runs_on")
    change(ways, "A", min_up=4)
    assert (stored(ways), against_the_rules(ways)) == (in_pool("AB", 4), 2)
    with pytest.raises(AssetPilotError, match="too few members"):
        change(ways, "A", min_up=5)
    mended = change(ways, "B", min_up=2)
    assert against_the_rules(ways) == 0
    ways.undo(mended["change_id"])
    assert stored(ways) == in_pool("AB", 4)


def test_a_file_of_new_members_does_not_lower_the_quorum_but_one_about_the_group_does(ways):
    add(ways, "A", "B", min_up=2)
    newcomer = "source,target,group,min_up\nShop,C,pool,1\n"
    report = load(ways.db, newcomer, source="cmdb")
    assert ["does not lower that" in each.message for each in report.warnings.items] == [True]
    assert (report.created, report.updated) == (1, 0)
    load(ways.db, newcomer, source="cmdb")
    assert stored(ways) == in_pool("ABC", 2)
    load(ways.db, "source,target,group,min_up\nShop,A,pool,1\n", source="correction")
    assert stored(ways) == in_pool("ABC", 1)


def test_a_mirror_that_drops_a_needed_member_is_stored_and_says_so(ways):
    header = "source,target,group,min_up\nShop,A,pool,2\n"
    load(ways.db, header + "Shop,B,pool,2\n", source="cmdb", mirror=True)
    report = load(ways.db, header, source="cmdb", mirror=True, force=True)
    assert ["2 must be up, of 1" in each.message for each in report.warnings.items] == [True]
    assert stored(ways) == in_pool("A", 2)


def test_an_undo_does_not_take_away_a_member_that_has_become_needed(ways):
    add(ways, "A", "B", min_up=2)
    added = add(ways, "C")
    remove(ways, "A")
    with pytest.raises(AssetPilotError, match=r"clashes with later data: .*2 must be up, of 1"):
        ways.undo(added["change_id"])


def test_a_member_that_an_undo_brings_back_takes_the_quorum_of_today(ways):
    add(ways, "A", "B", "C", min_up=2)
    removed = remove(ways, "C")
    change(ways, "A", min_up=1)
    ways.undo(removed["change_id"])
    assert stored(ways) == in_pool("ABC", 1)


def test_a_group_is_read_and_changed_as_one_thing(http):
    def groups():
        found = http.get("/api/groups/service/2").json()["data"]["items"]
        return [(each["name"], each["min_up"], [one["name"] for one in each["members"]["items"]]) for each in found]

    def patch(**body):
        return http.patch("/api/groups/service/2", json={"group": "app servers"} | body)

    before = groups()
    first = http.get("/api/groups/service/2").json()["data"]["items"][0]["members"]["items"][0]["dependency"]
    refused = [
        patch(add=["Host-01"], min_up=4),
        patch(remove=[first], min_up=2),
        patch(remove=[99999]),
        patch(group="x"),
    ]
    assert ([each.status_code for each in refused], groups()) == ([409, 409, 409, 404], before)

    done = patch(name="hosts", min_up=3, add=["Host-01", "Host-02"], remove=[first]).json()["data"]
    assert groups() == [("hosts", 3, ["App-Server-02", "Host-01", "Host-02"])]
    http.post(f"/api/changes/{done['change_id']}/undo").raise_for_status()
    assert groups() == before
