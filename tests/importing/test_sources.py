"""Several sources in one inventory."""

import pytest

from assetpilot.domain.errors import AssetPilotError
from tests.importing.files import counts, load, stored, warned
from tests.support.sql import execute, rows, value
from tests.tools.calls import Tools


def intune(*lines):
    return "\n".join(["Device ID,Device name,Serial number,Model,Primary user UPN,Last check-in", *lines])


def netbox(*lines):
    return "\n".join(["ID,Name,Serial number,Asset tag,Status,Site,Rack,Role,Type", *lines])


def assets(db):
    return stored(db, "assets", "tag", "name", "status", "model", "custodian")


ENROLLED = intune("d1,LT-77,sn1,Book 13,bo@example.com,2026-11-01")
REGISTER = "tag,name,serial,custodian\nL-1,Kit,SN1,Ada Byrne\n"


@pytest.mark.parametrize("files", [(REGISTER, ENROLLED), (ENROLLED, REGISTER)], ids=["register first", "MDM first"])
def test_two_sources_merge_by_serial_and_then_rest(empty, files):
    for file in files:
        load(empty, file)
    assert assets(empty) == [("L-1", "Kit", "checked_out", "Book 13", "Ada Byrne")]
    assert [counts(load(empty, file)) for file in files * 2] == [(0, 0, 1, 0)] * 4


@pytest.mark.parametrize("status", ["retired", "lost", "maintenance", "available"])
def test_an_mdm_leaves_a_register_s_status(empty, status):
    load(empty, f"tag,serial,status\nL-1,SN1,{status}\n")
    load(empty, ENROLLED)
    assert assets(empty) == [("L-1", "LT-77", status, "Book 13", None)]


def test_an_mdm_keeps_its_own_values_current_until_a_register_states_them(empty):
    load(empty, "tag,serial,purchase_cost\nL-1,SN1,900\n")
    load(empty, ENROLLED)
    load(empty, intune("d1,LT-78,sn1,Book 13,cy@example.com,2026-11-02"))
    settled = [("L-1", "LT-78", "checked_out", "Book 13", "cy@example.com")]
    assert assets(empty) == settled
    load(empty, "tag,name,custodian\nL-1,LT-78,cy@example.com\n")
    load(empty, ENROLLED)
    assert assets(empty) == settled


def test_an_mdm_does_not_undo_work_done_here(empty, clock):
    load(empty, ENROLLED)
    assert Tools(empty, clock).call("checkin_asset", {"asset": "sn1"})["ok"]
    execute(empty, "UPDATE assets SET name = 'Loaner'")
    assert counts(load(empty, ENROLLED)) == (0, 0, 1, 0)
    assert stored(empty, "assets", "name", "status") == [("Loaner", "available")]


def test_two_mdms_do_not_take_turns(empty):
    jamf = "JSS Computer ID,Computer Name,Serial Number,Email Address\n4,Cy-Mac,SN1,cy@example.com\n"
    load(empty, jamf)
    load(empty, ENROLLED)
    assert [counts(load(empty, file)) for file in (jamf, ENROLLED)] == [(0, 0, 1, 0)] * 2
    assert stored(empty, "assets", "name", "model", "custodian") == [("Cy-Mac", "Book 13", "cy@example.com")]


def test_the_source_s_id_follows_a_device_through_changes(empty):
    load(empty, netbox("7,,,,Planned,Leeds,,Switch,C9200"))
    assert counts(load(empty, netbox("7,sw-1,FX1,,Active,York,,Switch,C9200"))) == (0, 1, 0, 0)
    assert counts(load(empty, netbox("7,sw-1,FX2,N-1,Active,York,,Switch,C9200"))) == (0, 1, 0, 0)
    assert stored(empty, "assets", "tag", "name", "serial", "status", "location") == [
        ("N-1", "sw-1", "FX2", "in_use", "York")
    ]
    assert load(empty, netbox("7,fw-9,ZZ9,,Active,Oslo,,Firewall,F1")).created == 1
    assert load(empty, netbox("7,sw-1,,,Active,Oslo,,Switch,C9200"), source="NetBox Lab").created == 1


def test_a_serial_that_moved_on_does_not_drag_its_asset_along(empty):
    load(empty, netbox("1,sw-1,FX1,,Active,Leeds,,Switch,C9200"))
    load(empty, netbox("1,sw-1,FX2,,Active,Leeds,,Switch,C9200"))
    assert counts(load(empty, netbox("2,sw-2,FX1,,Active,Leeds,,Switch,C9200"))) == (1, 0, 0, 0)


def test_records_that_share_a_serial_stay_apart(empty):
    nodes = netbox("1,node-a,CH1,,Active,Leeds,,Server,Twin", "2,node-b,CH1,,Active,Leeds,,Server,Twin")
    assert [counts(load(empty, nodes)) for _ in range(2)] == [(2, 0, 0, 0), (0, 0, 2, 0)]


def test_two_systems_may_tag_one_asset_differently(empty):
    load(empty, REGISTER)
    other = netbox("1,sw-1,SN1,NB-9,Active,Leeds,,Switch,C9200")
    assert [warned(load(empty, other)) for _ in range(2)] == [[(2, "Asset tag")], []]
    assert assets(empty) == [("L-1", "Kit", "in_use", "C9200", "Ada Byrne")]
    assert load(empty, "tag,serial\nL-2,SN1\n").created == 1


def test_placeholder_serials_match_and_replace_nothing(empty):
    placeholders = ("0", "0000000", "To Be Filled By O.E.M.", "System Serial Number", "Default string", "123456789")
    load(empty, "tag,serial\nREAL,SN1\n" + "".join(f"T{n},{text}\n" for n, text in enumerate(placeholders)))
    assert load(empty, intune(*(f"d{n},PC-{n},{text},,," for n, text in enumerate(placeholders)))).created == 6
    load(empty, "tag,serial\nREAL,Default string\n")
    assert value(empty, "SELECT serial FROM assets WHERE tag = 'REAL'") == "SN1"


def test_an_asset_s_detail_says_who_saw_it_and_when(empty, clock):
    load(empty, REGISTER, source="Finance")
    load(empty, ENROLLED)
    load(empty, intune("d1,LT-77,sn1,,,2026-01-01"), source="Microsoft Intune")
    load(empty, REGISTER, dry_run=True)
    listed = dict.fromkeys(("first_listed_at", "last_listed_at"), "2026-11-05T10:00:00Z")
    assert Tools(empty, clock).data("get_asset", asset="L-1")["sources"] == [
        {"source": "intune", "source_id": "d1", "last_seen_on": "2026-11-01", **listed},
        {"source": "finance", "source_id": None, "last_seen_on": None, **listed},
    ]


def test_a_source_s_name_is_short(empty):
    with pytest.raises(AssetPilotError, match="up to 60"):
        load(empty, REGISTER, source="x" * 61)
    assert rows(empty, "SELECT * FROM assets") == []
