"""Columns that were misread or unread, ordinary files that were refused, and workbooks that took the server down."""

import io
import json
import os
import subprocess
import sys
import zipfile

import pytest

from assetpilot.domain.errors import AssetPilotError
from tests.importing.files import counts, errors, export_records, exported, load, stored, warned
from tests.importing.test_workbooks import book, saved
from tests.support.sql import value

NETBOX_DEVICE = {"id": 1, "name": "sw1", "device_type": {"manufacturer": {"name": "Acme"}, "model": "X1"}}
NETBOX_DEVICE |= {"role": {"name": "Switch"}, "site": {"name": "North"}, "status": {"value": "active"}}
CASES = {
    "years": ("tag,Purchase Date,Warranty (years)\nA1,2025-06-15,3", "warranty_until", [("2028-06-15",)]),
    "units in cells": (
        "tag,Purchase Date,Warranty\nA,2025-06-15,1.5 years\nB,2025-06-15,90 days",
        "warranty_until",
        [("2026-12-15",), ("2025-09-13",)],
    ),
    "scaled": ("tag,Cost (k€),Useful life (years)\nA,1.25,4", "purchase_cost depreciation_months", [("1250.00", 48)]),
    "order in header": ("tag,Purchase Date (dd/mm/yyyy)\nA,03/04/2023", "purchased_on", [("2023-04-03",)]),
    "servicenow": (
        "name,asset_tag,serial_number,model_id,install_status,assigned_to\nsrv-1,P1,S1,Acme R1,Installed,\n"
        "old,P2,S2,Acme D1,Retired,\ngone,P3,S3,Acme D1,Stolen,Ann Lee",
        "status model",
        [("in_use", "Acme R1"), ("retired", "Acme D1"), ("lost", "Acme D1")],
    ),
    "servicenow codes": ("name,sys_id,install_status\na,x1,1\nb,x2,7", "status", [("in_use",), ("retired",)]),
    "vague headers": (
        "Asset ID,Description,Type,User,Site\nA1,Kit,Laptop,Ann,Oslo",
        "tag name category custodian location",
        [("A1", "Kit", "Laptop", "Ann", "Oslo")],
    ),
    "status by its values": ("Asset Tag,State\nA,Retired\nB,In use", "status", [("retired",), ("in_use",)]),
    "nobody": ("tag,custodian\nA,Unassigned\nB,Spare\nC,None", "status custodian", [("available", None)] * 3),
    "netbox api": (
        json.dumps({"results": [NETBOX_DEVICE]}),
        "name location category manufacturer model status",
        [("sw1", "North", "Switch", "Acme", "X1", "in_use")],
    ),
    "graph api": (
        json.dumps(
            {"value": [{"id": "d", "deviceName": "PC", "lastSyncDateTime": None, "userPrincipalName": "a@b.test"}]}
        ),
        "name custodian extra",
        [("PC", None, {"Enrolled By": "a@b.test"})],
    ),
    "hosts": (
        "Host,Datacenter,Cluster,Vendor,Model,Serial number\nesx-1,DC,C1,Acme,R1,\nesx-2,DC,C1,Acme,R1,",
        "name manufacturer model location",
        [("esx-1", "Acme", "R1", "DC"), ("esx-2", "Acme", "R1", "DC")],
    ),
    "snipe-it's labels": (
        "tag,status\nA,Pending Diagnostics\nB,Lost - Undeployable",
        "status",
        [("maintenance",), ("lost",)],
    ),
    "a name on two lines": ('tag,name\nA,"Big\n\t\tprinter"', "name", [("Big printer",)]),
}


@pytest.mark.parametrize("case", CASES)
def test_the_right_values(empty, case):
    file, columns, expected = CASES[case]
    load(empty, file)
    assert [tuple(record[name] for name in columns.split()) for record in records(empty)] == expected
    assert load(empty, file).change_id is None


def records(db):
    return export_records(db, "assets")


def test_a_loan_starts_on_its_checkout_date(empty):
    load(empty, "tag,custodian,Checkout Date\nA,Ann,2025-02-03\n")
    assert value(empty, "SELECT CAST(CAST(out_at AS date) AS text) FROM checkouts") == "2025-02-03"


@pytest.mark.parametrize(
    ("file", "place", "column", "expected"),
    [
        ("tag,status,custodian\nA,Available,Ann", (2, "status"), "status", "checked_out"),
        ("tag,cost\nA,#DIV/0!", (2, "cost"), "purchase_cost", None),
        ("tag,cost,purchased_on,warranty\n,EUR,,years\nA,5,2025-01-01,2", (2, None), "warranty_until", "2027-01-01"),
        ("tag,purchased_on,warranty\nA,2025-01-01,3", (None, "warranty"), "warranty_until", "2025-04-01"),
    ],
)
def test_what_is_doubtful_gets_a_warning(empty, file, place, column, expected):
    assert (warned(load(empty, file)), stored(empty, "assets", column)) == ([place], [(expected,)])


def test_a_check_in_from_the_far_future_is_blank(empty):
    assert warned(load(empty, "Device name,Serial number,Last check-in\nPC,S1,5251-12-17")) == [(2, "Last check-in")]
    assert value(empty, "SELECT last_seen_on FROM sightings") is None


def test_accents_and_a_surname_first_are_the_same_person(empty):
    load(empty, "name,email\nZoë Müller,z@example.test\n")
    load(empty, 'tag,custodian\nA,Zoe Muller\nB,"Müller, Zoë"\n')
    assert stored(empty, "assets", "custodian") == [("Zoë Müller",)] * 2


def test_a_default_for_a_whole_column_is_said_with_the_columns_that_look_like_it(empty):
    report = load(empty, "tag,name,Stage,Owner\nA,a,Retired,Ann\nB,b,Lost,Bo\nC,c,Stolen,Cy\nD,d,Odd,Di\n")
    assert report.mapping.proposed == {"Stage": "status", "Owner": "custodian"}
    assert "4 new assets are available" in report.notes[0] and "--map 'Stage=status'" in report.describe()


@pytest.mark.parametrize(
    ("file", "words"),
    [
        (json.dumps([{"model": "dcim.site", "pk": 1, "fields": {"name": "North"}}]), "dump of NetBox's whole database"),
        ("--\n-- PostgreSQL database dump\nname\n", "dump of a whole database"),
        ("<!DOCTYPE html><title>name</title>", "a web page"),
    ],
)
def test_a_refusal_says_what_the_file_seems_to_be(empty, file, words):
    assert words in errors(empty, file)[0][2]


def test_a_mapping_is_remembered_for_its_source_and_can_be_corrected(empty):
    file = "Kennung,Zustand\nA,Bei der Revision\n"
    mapping = ("Kennung=tag", "Zustand=status")
    assert "--map-value 'status:LABEL=VALUE'" in errors(empty, file, mapping=mapping)[0][2]
    load(empty, file, source="Lager", mapping=mapping, value_mapping=("status:bei der Revision=maintenance",))
    report = load(empty, "Zustand,Kennung,Farbe\nBei der Revision,B,rot\n", source="lager")
    assert report.mapping.remembered and report.mapping.values == {"status": {"Bei der Revision": "maintenance"}}
    load(empty, file.replace("A,", "C,"), source="lager", value_mapping=("status:Bei der Revision=lost",))
    load(empty, file.replace("A,", "D,"), source="lager")
    assert [status for (status,) in stored(empty, "assets", "status")] == ["maintenance"] * 2 + ["lost"] * 2
    for options in ({"source": "other"}, {"source": "lager", "forget_mapping": True}):
        assert errors(empty, file, **options)


def test_whatever_export_writes_import_reads(empty):
    for start in (0, 550):
        names = [f"c{n}" for n in range(start, start + 550)]
        load(empty, f"tag,{','.join(names)}\nA{start},{','.join(names)}\n")
    assert counts(load(empty, exported(empty)["assets"])) == (0, 0, 2, 0)


def test_all_sheets_load_in_order_as_one_change_or_not_at_all(empty):
    sheets = {
        "Links": [("source", "target"), ("Shop", "A")],
        "Kit": [("tag", "custodian", "location"), ("A", "ann", "Oslo")],
        "Services": [("name",), ("Shop",)],
        "Staff": [("name", "username"), ("Ann Lee", "ann")],
        "Cover": [("Made in May",)],
    }
    with pytest.raises(AssetPilotError, match='"Links", row 3'):
        load(empty, saved(book(**sheets | {"Links": [*sheets["Links"], ("Shop", "Z")]})), all_sheets=True)
    dry = load(empty, saved(book(**sheets)), all_sheets=True, dry_run=True)
    assert value(empty, "SELECT count(*) FROM change_sets") == 0
    report = load(empty, saved(book(**sheets)), all_sheets=True, confirm=dry.plan)

    assert [each.sheet for each in report.sheets] == ["Staff", "Kit", "Services", "Links"]
    assert (stored(empty, "assets", "custodian"), value(empty, "SELECT count(*) FROM change_sets")) == (
        [("Ann Lee",)],
        1,
    )
    assert load(empty, saved(book(**sheets)), sheets=("staff",)).kind == "people"
    assert "The sheets are Links, Kit" in errors(empty, saved(book(**sheets)), sheets=("Nope",))[0][2]


def test_an_rvtools_workbook_gives_hosts_machines_and_what_runs_on_what(empty):
    def workbook(host):
        machines = [("VM", "Powerstate", "Template", "Host", "Cluster", "VM ID")]
        machines += [("web", "poweredOn", False, host, "C", "vm-1"), ("web", "poweredOff", False, "esx-1", "C", "vm-2")]
        hosts = [("Host", "Datacenter", "Cluster", "Model"), ("esx-1", "DC", "C", "R1"), ("esx-2", "DC", "C", "R1")]
        disks = [("VM", "Powerstate", "Disk"), ("other", "poweredOn", "1")]
        return saved(book(vInfo=[*machines, ("gold", "poweredOff", True, host, "C", "vm-3")], vDisk=disks, vHost=hosts))

    load(empty, "tag,name\nS-2,ESX-2\n")
    load(empty, workbook("esx-1"))
    load(empty, workbook("esx-2"), mirror=True)
    assert stored(empty, "assets", "name", "model", "status") == [
        *(("ESX-2", "R1", "in_use"), ("esx-1", "R1", "in_use"), ("web", None, "in_use"), ("web", None, "maintenance"))
    ]
    sql = (
        "SELECT json_agg(name ORDER BY d.id) FROM dependencies d JOIN assets a ON a.id = target WHERE kind = 'runs_on'"
    )
    assert value(empty, sql) == ["esx-1", "ESX-2"]


def workbook_with(cells, **parts):
    """A sheet with a header and these cells, whose style 1 is a date and 2 a duration."""
    workbook = book(Stock=[("tag", "name")])
    workbook["Stock"]["A1"].number_format, workbook["Stock"]["B1"].number_format = "yyyy-mm-dd", "[h]:mm:ss"
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(saved(workbook))) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        texts = {name: old.read(name).decode() for name in old.namelist()}
        texts["xl/worksheets/sheet1.xml"] = texts["xl/worksheets/sheet1.xml"].replace(
            "</sheetData>", cells + "</sheetData>"
        )
        for name, change in parts.items():
            texts[f"xl/{name}.xml"] = change(texts.get(f"xl/{name}.xml", "<sst></sst>"))
        for name, text in texts.items():
            new.writestr(name, text)
    return file.getvalue()


BOMBS = {
    "a long shared text": lambda: workbook_with(
        '<row><c t="s"><v>0</v></c></row>' * 3000, sharedStrings=lambda xml: f"<sst><si><t>{'x' * 10**6}</t></si></sst>"
    ),
    "empty styles": lambda: workbook_with(
        "", styles=lambda xml: xml.replace("</cellXfs>", "<xf/>" * 8_000_000 + "</cellXfs>")
    ),
    "a stray cell": lambda: workbook_with('<row r="3000"><c r="XFD3000"><v>1</v></c></row>'),
    **{
        f"{number} in style {style}": lambda style=style, number=number: workbook_with(
            f'<row r="2"><c r="A2" s="{style}"><v>{number}</v></c></row>'
        )
        for style, number in ((1, "-1e15"), (1, "1e300"), (2, "1e12"))
    },
}


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_small_workbook_cannot_take_much_memory_or_crash_the_reader(tmp_path, empty_url, bomb):
    (file := tmp_path / "small.xlsx").write_bytes(BOMBS[bomb]())
    capped = f"ulimit -d 1000000; exec {sys.executable} -m assetpilot import {file} --json"
    env = os.environ | {"DATABASE_URL": empty_url}
    done = subprocess.run(["sh", "-c", capped], env=env, capture_output=True, text=True, timeout=60)
    answer = json.loads(done.stdout)
    assert answer["error"]["code"] == "invalid_file" if done.returncode else answer["created"] == 1


def test_a_location_s_manager_does_not_make_it_a_person(empty):
    assert load(empty, "name,city,manager\nDepot,Leeds,Ann\n").kind == "locations"
