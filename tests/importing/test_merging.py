"""An import never overwrites what is newer or better."""

import pytest

from assetpilot.domain.caller import local_caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing.understanding import tables
from assetpilot.inventory.undo import undo_changes
from tests.importing.files import counts, errors, exported, load, stored, warned
from tests.support.sql import execute, rows, value
from tests.tools.calls import Tools

INTUNE = "Device ID,Device name,Serial number,Last check-in,Primary user UPN\n"
HOSTS = "tag,status\nvm,in_use\nhost-a,in_use\nhost-b,in_use\n"


@pytest.fixture
def tools(empty, clock):
    return Tools(empty, clock)


def edit(tools, record, kind="assets", **values):
    tools.data("update_records", kind=kind, records=[record], values=values)


@pytest.fixture
def moved(empty, tools):
    load(empty, "name,city\nBergen,Bergen\n")
    load(empty, "tag,location\nA1,Oslo\n")
    edit(tools, "A1", location="Bergen")


def where(db):
    return stored(db, "assets", "location")[0][0]


@pytest.mark.parametrize("from_before_this_release", [False, True])
def test_an_edit_outlives_a_file_that_has_not_changed_its_mind(empty, moved, from_before_this_release):
    if from_before_this_release:
        execute(empty, "DELETE FROM import_sources")
    reports = [load(empty, "tag,location\nA1,Oslo\n") for _ in range(2)]
    assert (where(empty), [(each.kept_edits, each.conflicts.total) for each in reports]) == ("Bergen", [(1, 0)] * 2)


@pytest.mark.parametrize(("winner", "place"), [("source", "Bodø"), ("inventory", "Bergen")])
def test_where_both_changed_it_is_reported_until_it_is_settled(empty, moved, winner, place):
    for _ in range(2):
        (conflict,) = load(empty, "tag,location\nA1,Bodø\n").conflicts.items
        assert (conflict.record, conflict.field, conflict.inventory, conflict.source) == (
            "A1",
            "location",
            "Bergen",
            "Bodø",
        )
        assert where(empty) == "Bergen"
    load(empty, "tag,location\nA1,Bodø\n", resolve=winner)
    assert (load(empty, "tag,location\nA1,Bodø\n").conflicts.total, where(empty)) == (0, place)


def test_a_source_that_has_agreed_with_an_edit_may_change_it_later(empty, moved):
    for place in ("Bergen", "Bodø"):
        assert load(empty, f"tag,location\nA1,{place}\n").conflicts.total == 0
    assert where(empty) == "Bodø"


def test_two_registers_do_not_take_turns_and_an_undone_import_can_be_repeated(empty, clock):
    files = {"finance": "tag,name\nA,One\n", "helpdesk": "tag,name\nA,Two\n"}
    *_, second = [load(empty, file, source=source) for source, file in files.items()]
    assert [load(empty, file, source=source).updated for source, file in files.items()] == [0, 0]
    undo_changes(empty, [second.change_id], local_caller("cli"), clock)
    assert load(empty, files["helpdesk"], source="helpdesk").updated == 1


def test_loans_custom_fields_and_other_kinds_keep_their_edits_too(empty, tools):
    files = [
        "name,email,department\nAda,ada@example.test,Sales\n",
        "tag,custodian,due_on,cost,Colour\nA,Ada,2026-12-01,10.50,red\nB,Ada,2026-12-01,,\n",
        "name,quantity\nMouse,10\n",
        "name,criticality\nShop,low\n",
        "source,target,group,min_up\nShop,A,web,1\nShop,B,web,1\nA,B,,\n",
    ]
    for file in files:
        load(empty, file)
    tools.data("checkin_asset", asset="A")
    tools.data("update_checkout", asset="B", action="extend", due_on="2027-01-01")
    tools.data("create_records", kind="handouts", records=[{"stock": "Mouse", "person": "Ada"}])
    first, _, last = (str(row["id"]) for row in rows(empty, "SELECT id FROM dependencies ORDER BY id"))
    tools.data("remove_records", kind="dependencies", records=[last])
    edit(tools, "A", Colour=None, purchase_cost=12)
    edit(tools, "Ada", "people", department="IT")
    edit(tools, "Shop", "services", criticality="high")
    edit(tools, first, "dependencies", min_up=2)
    before = exported(empty), rows(empty, "SELECT quantity FROM stock")

    reports = [load(empty, file) for file in files]
    assert (exported(empty), rows(empty, "SELECT quantity FROM stock")) == before
    assert [(each.kept_edits, each.conflicts.total, each.change_id) for each in reports] == [
        (n, 0, None) for n in (1, 4, 1, 1, 2)
    ]


def test_a_device_manager_s_new_user_is_a_conflict_after_a_loan_made_here(empty, tools):
    load(empty, INTUNE + "d1,PC,S1,2026-10-09,a@example.test")
    load(empty, "name,email\nBo,bo@example.test\n")
    tools.data("update_checkout", asset="S1", action="transfer", person="Bo")
    later = INTUNE + "d1,PC,S1,2026-10-10,c@example.test"
    assert "checked_out, Bo" in load(empty, later).describe() and stored(empty, "assets", "custodian") == [("Bo",)]
    load(empty, later, resolve="source")
    assert stored(empty, "assets", "custodian") == [("c@example.test",)]


@pytest.mark.parametrize(
    "racks",
    [
        "Name,Site,Location,Status,Role,Manufacturer,Type,Height,ID\n"
        "Rack-1,North,Hall,Active,Compute,Acme,42U cabinet,42U,1",
        "Name,Site,Status,Role,Manufacturer,Type,ID\nRack-1,North,Active,Compute,Acme,42U cabinet,1",
    ],
)
def test_an_id_is_unique_only_within_one_type_of_object(empty, racks):
    switches = "Name,Status,Site,Rack,Role,Manufacturer,Type,ID\ncore-sw,Active,North,R1,Switch,Acme,X1,1"
    assert [counts(load(empty, file))[:2] for file in (switches, racks) * 2] == [(1, 0), (1, 0), (0, 0), (0, 0)]
    assert stored(empty, "assets", "name", "model") == [("core-sw", "X1"), ("Rack-1", "42U cabinet")]


def test_a_holder_alone_does_not_bring_an_asset_back_into_use(empty):
    load(empty, "tag,status\nL1,lost\nL2,retired\nL3,maintenance\n")
    report = load(empty, "tag,custodian\nL1,Ann\nL2,Ann\nL3,Ann\n")
    assert stored(empty, "assets", "status", "custodian") == [("lost", None), ("retired", None), ("maintenance", None)]
    assert ["gives no status" in each.message for each in report.warnings.items] == [True] * 3


def test_older_evidence_never_beats_newer_and_a_vanished_user_is_reported(empty, tools):
    load(empty, INTUNE + "d1,PC-1,S1,2026-10-09,new@example.test")
    assert warned(load(empty, INTUNE + "d1,OLD,S1,2026-06-01,old@example.test")) == [(2, "Last check-in")]
    assert "no longer names a holder" in load(empty, INTUNE + "d1,PC-1,S1,2026-10-20,").describe()
    assert stored(empty, "assets", "name", "custodian") == [("PC-1", "new@example.test")]
    assert [each["name"] for each in tools.data("reconcile_inventory")["holder_not_in_source"]["items"]] == ["PC-1"]
    tools.data("checkin_asset", asset="S1")
    assert tools.data("reconcile_inventory")["holder_not_in_source"]["total"] == 0


@pytest.mark.parametrize(("serial", "devices"), [("0123456789ABCDEF", 2), ("BOARD-7", 4)])
def test_a_serial_that_devices_share_does_not_drop_one(empty, serial, devices):
    file = INTUNE + "".join(f"d{n},PC-{n},{serial},2026-10-0{n + 1},u{n}@example.test\n" for n in range(devices))
    assert [counts(load(empty, file)) for _ in range(2)] == [(devices, 0, 0, 0), (0, 0, devices, 0)]
    assert None not in [custodian for (custodian,) in stored(empty, "assets", "custodian")]


def test_listed_is_not_seen(empty, tools):
    load(empty, "tag\nA\n")
    assert tools.data("get_asset", asset="A")["sources"][0]["last_seen_on"] is None
    assert tools.data("reconcile_inventory")["listed_only"] == 1


@pytest.mark.parametrize(("mirror", "hosts"), [(True, ["host-b"]), (False, ["host-a", "host-b"])])
def test_a_vm_that_moved(empty, mirror, hosts):
    load(empty, HOSTS)
    load(empty, "source,target,kind\nvm,host-a,runs_on\n")
    report = load(empty, "source,target,kind\nvm,host-b,runs_on\n", mirror=mirror)
    assert [target for (target,) in stored(empty, "dependencies", "target")] == hosts
    assert (report.removed.items, "still runs on" in report.describe()) == (["vm needs host-a"] * mirror, not mirror)


def test_a_mirror_drops_only_its_own_and_can_be_undone(empty, tools, clock):
    load(empty, HOSTS + "x,in_use\n")
    tools.data("create_records", kind="dependencies", records=[{"source": "x", "target": "vm"}])
    load(empty, "source,target,group\nvm,host-a,hosts\nvm,host-b,hosts\nx,host-a,\nx,vm,\n")
    load(empty, "source,target\nx,host-a\n", source="other")
    before, file = exported(empty), "source,target\nvm,host-b\n"
    for _ in range(2):
        report = load(empty, file, mirror=True)
        left = [("x", "vm", None), ("vm", "host-b", None), ("x", "host-a", None)]
        assert stored(empty, "dependencies", "source", "target", "group") == left
        undo_changes(empty, [report.change_id], local_caller("cli"), clock)
        assert exported(empty) == before


def test_a_mirror_flags_assets_and_stops_before_a_large_share(empty, tools):
    def file(numbers):
        return "tag\n" + "".join(f"A{n}\n" for n in numbers)

    def flagged():
        return tools.data("reconcile_inventory")["no_longer_listed"]["total"]

    load(empty, file(range(40)))
    load(empty, "tag\nB\n", source="other")
    assert (load(empty, file(range(38)), mirror=True).missing.items, flagged()) == (["A38", "A39"], 2)
    with pytest.raises(AssetPilotError, match="drop 30 of the 38 assets of file"):
        load(empty, file(range(8)), mirror=True)
    partial = load(empty, "tag,status\nA0,lost\nA1,odd\n", mirror=True, skip_invalid=True)
    assert ("nothing counts as gone" in partial.describe(), flagged()) == (True, 2)
    load(empty, file([*range(8), 39]), mirror=True, force=True)
    assert (flagged(), value(empty, "SELECT count(*) FROM assets")) == (31, 41)
    assert "missing_since" in tools.data("get_asset", asset="A20")["sources"][0]


def test_confirming_a_dry_run_applies_what_it_showed_or_nothing(empty, tools):
    load(empty, "tag,name\nA,One\n")
    file = "tag,name,location,custodian\nA,Two,Oslo,Ann\n,Chair,Bergen,\n"
    plan = load(empty, file, dry_run=True).plan
    edit(tools, "A", name="Mine")
    with pytest.raises(AssetPilotError, match="has moved since that dry run"):
        load(empty, file, confirm=plan)
    plan = load(empty, file, dry_run=True).plan
    load(empty, "tag,location,custodian\nZ,Elsewhere,Zed\n")
    assert counts(load(empty, file, confirm=plan)) == (1, 1, 0, 0)


BATCHED = (
    "tag,name,serial,custodian,parent,purchased_on,cost,location\n"
    'A,One,,Ann,E,03/04/2023,"1,299",Oslo\n,Chair,,,,,,\nb,Two,S2,Ann <ann@example.test>,,,,oslo\n'
    'B,Three,,Bo,A,,,\n,Chair,,,,,,\nb,Two,S2,Ann <ann@example.test>,,,,oslo\nE,Five,,Ann,,31/12/2023,"12,50",\n'
)


@pytest.mark.parametrize("bad_row", ["", "F,Six,,Cy,,never,,Nowhere\n"])
def test_batches_give_what_one_plan_gives(empty, clock, monkeypatch, bad_row):
    def outcome():
        dry = load(empty, file, skip_invalid=True, dry_run=True)
        report = load(empty, file, skip_invalid=True, confirm=dry.plan)
        assert counts(dry) == counts(report) and load(empty, file, skip_invalid=True).change_id is None
        assets = stored(empty, "assets", "name", "custodian", "parent", "purchased_on", "purchase_cost", "location")
        people = stored(empty, "people")
        undo_changes(empty, [report.change_id], local_caller("cli"), clock)
        return (
            counts(report),
            report.related,
            report.rejected,
            [each for each in report.warnings.items if "without a tag" not in each.message],
            assets,
            people,
        )

    file = BATCHED.replace("B,Three", f"{bad_row}B,Three")
    whole = outcome()
    monkeypatch.setattr(tables, "BATCH_ROWS", 2)
    assert outcome() == whole and whole[4][0] == ("One", "Ann", "E", "2023-04-03", "1.30", "Oslo")
    assert [row for row, *_ in errors(empty, BATCHED + "A,Other,,,,,,\nG,,,,,never,,\n")] == [9, 10]
    assert value(empty, "SELECT count(*) FROM assets") == 0
