"""A component is where its parent is."""

import pytest

from assetpilot.domain.errors import AssetPilotError
from tests.importing.files import load
from tests.inventory.ways_in import Ways
from tests.support.sql import execute, value

RACK = """tag,location,parent,status
R,Oslo,,in_use
S,Oslo,R,in_use
T,Oslo,R,in_use
D,Oslo,T,in_use
OLD,Oslo,R,retired
"""


@pytest.fixture
def ways(empty, clock):
    load(empty, RACK)
    execute(empty, "INSERT INTO locations (name, parent_id) VALUES ('Bergen', NULL), ('Row 2', 1)")
    return Ways(empty, clock, None)


def places(db):
    return value(db, "SELECT json_object_agg(tag, l.name) FROM assets LEFT JOIN locations l ON l.id = location_id")


def edit(ways, tag, **values):
    return ways.call("update_records", {"kind": "assets", "records": [tag], "values": values})


def test_a_move_reaches_any_depth_and_leaves_what_is_retired(ways):
    chain = "".join(f"C{depth},{f'C{depth - 1}' if depth else 'D'}\n" for depth in range(15))
    load(ways.db, "tag,parent\n" + chain)
    assert set(places(ways.db).values()) == {"Oslo"}

    moved = edit(ways, "R", location="Bergen")

    assert moved["warnings"] == ["As a result: 18 assets moved to the parent's location."]
    assert [tag for tag, place in places(ways.db).items() if place != "Bergen"] == ["OLD"]


def test_a_new_location_in_the_same_file_wins_and_an_unchanged_one_does_not(ways):
    file = RACK.replace("R,Oslo", "R,Bergen").replace("T,Oslo", "T,Paris")
    expected = {"R": "Bergen", "S": "Bergen", "T": "Paris", "D": "Paris", "OLD": "Oslo"}
    for _ in range(2):
        load(ways.db, file)
        assert places(ways.db) == expected


def test_what_is_put_in_goes_there_unless_its_own_location_says_more(ways):
    load(ways.db, "tag,location\nFAR,Bergen\nNEAR,Row 2\n")
    for tag in ("FAR", "NEAR"):
        edit(ways, tag, parent="R")
    assert (places(ways.db)["FAR"], places(ways.db)["NEAR"]) == ("Oslo", "Row 2")


def test_undoing_a_move_takes_along_what_was_put_in_since(ways):
    move = edit(ways, "R", location="Bergen")["change_id"]
    ways.call("create_records", {"kind": "assets", "records": [{"tag": "NEW", "parent": "R"}]})
    assert places(ways.db)["NEW"] == "Bergen"

    ways.undo(move)

    assert set(places(ways.db).values()) == {"Oslo"}


def test_a_lost_parent_names_its_components_and_a_loop_is_refused_in_words(ways):
    assert edit(ways, "R", status="lost")["warnings"] == ["Its components are not lost: S and T."]
    load(ways.db, "tag,location\nA,Oslo\nB,Bergen\n")
    with pytest.raises(AssetPilotError, match="within itself"):
        ways.sql("UPDATE assets SET parent_id = 13 - id WHERE tag IN ('A', 'B')")
