"""Mapping columns, skipping invalid rows, examples and progress."""

import csv
import io

import pytest

from assetpilot.domain.caller import local_caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing import importer, plan
from assetpilot.importing.options import ImportOptions
from tests.importing.files import counts, errors, load, stored, warned


def test_a_mapping_finds_a_header_that_nothing_else_would(empty):
    mapping = ("inventar nr=tag", "Gerät = Asset Name", "#=serial")
    load(empty, "Liste\nInventar-Nr.;Gerät;#;Farbe\nA;Säge;S1;rot\n", mapping=mapping)
    assert stored(empty, "assets", "tag", "name", "serial", "extra") == [("A", "Säge", "S1", {"Farbe": "rot"})]


def test_a_mapping_wins_over_a_known_header(empty):
    report = load(empty, "tag,Label,Status\nold,A,shiny\n", mapping=("Label=tag", "Status=extra"))
    assert stored(empty, "assets", "tag", "status", "extra") == [("A", "available", {"tag": "old", "Status": "shiny"})]
    assert warned(report) == []


def test_a_mapping_wins_over_a_source_s_own_header(empty):
    load(empty, "Serial,Site,Rack,Role,Type\nS1,Leeds,R1,Switch,C9\n", mapping=("Rack=location", "Role=extra"))
    assert stored(empty, "assets", "location", "category", "model") == [("R1", None, "C9")]


@pytest.mark.parametrize(
    ("mapping", "why"),
    [
        (("Code",), "not of the form"),
        (("Code=colour",), '"colour" is not a field'),
        (("Kode=serial",), '"Kode", and there is no such column. The headers are: tag, Code, Ref'),
        (("Code=serial", "code=name"), "mapped twice"),
        (("Code=serial", "Ref=serial"), "Two columns are mapped to serial"),
        (("Code=criticality",), 'read as assets, which have no "criticality"'),
    ],
)
def test_a_wrong_mapping_says_why(empty, mapping, why):
    with pytest.raises(AssetPilotError, match=why):
        load(empty, "tag,Code,Ref\nA,1,2\n", mapping=mapping)


MIXED = "tag,status,location,custodian,Note\nA,,Depot,,\nB,odd,Yard,Bo Li,=1+1\nC,,Quay,,x,y\nD,lost,,,\n"


def test_invalid_rows_are_skipped_with_all_that_they_name(empty):
    report = load(empty, MIXED, skip_invalid=True)
    assert (report.rows, counts(report), report.rejected) == (4, (2, 0, 0, 0), 2)
    assert [(each.row, each.column) for each in report.rejections.items] == [(3, "status"), (4, None)]
    assert stored(empty, "assets", "tag") == [("A",), ("D",)]
    assert (stored(empty, "locations", "name"), stored(empty, "people")) == ([("Depot",)], [])
    header, odd, long = csv.reader(io.StringIO(report.rejected_csv))
    assert header == ["Import problems", "tag", "status", "location", "custodian", "Note"]
    assert odd[0].startswith('row 3, column "status": "odd" is not one of')
    assert (odd[1:], long[1:]) == (["B", "odd", "Yard", "Bo Li", "'=1+1"], ["C", "", "Quay", "", "x", "y"])


def test_the_rejected_rows_can_be_mended_and_imported(empty):
    mended = load(empty, MIXED, skip_invalid=True).rejected_csv.replace(",odd,", ",,")
    report = load(empty, mended, skip_invalid=True)
    assert (report.created, report.rejected, report.rejected_csv.count("Import problems")) == (1, 1, 1)
    assert stored(empty, "assets", "tag", "notes", "extra")[-1] == ("B", "=1+1", {})


def test_every_rejected_row_is_saved_whole(empty):
    file = "tag,status,notes\n" + "".join(f"A{n},odd,\n" for n in range(600)) + f"B,,{'n' * 10_001}\n"
    report = load(empty, file, skip_invalid=True)
    assert (report.created, report.rejected, report.change_id) == (0, 601, None)
    assert (report.rejected_csv.count("\n"), "n" * 10_001 in report.rejected_csv) == (602, True)


def test_a_rejected_row_still_shows_how_its_columns_are_written(empty):
    load(empty, "tag;status;purchased_on;cost\nA;odd;31/12/2023;5,25\nB;;03/04/2023;1.299\n", skip_invalid=True)
    assert stored(empty, "assets", "purchased_on", "purchase_cost") == [("2023-04-03", "1299.00")]


def test_a_file_that_cannot_be_read_is_not_skipped(empty):
    assert "quote is not closed" in errors(empty, 'tag,name\nA,x\nB,"open\n', skip_invalid=True)[0][2]
    assert stored(empty, "assets") == []


def test_a_dry_run_shows_what_would_change(empty):
    load(empty, "tag,name,location,custodian,due_on,Colour\nA,Saw,Depot,Ada,2026-12-01,red\nB,Drill,,,,\n")
    file = "tag,name,location,due_on,Colour\nA,Saw,Yard,2027-01-05,blue\nB,Drill,,,\nC,Pump,Depot,,\n"
    report = load(empty, file, dry_run=True)
    [created] = report.examples.created
    assert {each.field: each.after for each in created.changes} == {
        "tag": "C",
        "name": "Pump",
        "status": "available",
        "location": "Depot",
    }
    assert report.describe().splitlines()[-9:] == [
        "Would create:",
        "  row 4: C",
        "Would update:",
        "  row 2: A",
        '    location: "Depot" -> "Yard"',
        '    due_on: "2026-12-01" -> "2027-01-05"',
        '    extra.Colour: "red" -> "blue"',
        "Would leave alone:",
        "  row 3: B",
    ]


def test_examples_are_bounded_and_name_any_kind(empty):
    report = load(empty, "tag\n" + "".join(f"A{n}\n" for n in range(25)))
    assert [each.row for each in report.examples.created] == list(range(2, 12))
    [edge] = load(empty, "source,target\nShop,A1\n", create_missing=True).examples.created
    [task] = load(empty, "asset,kind,due_on\nA1,repair,2026-12-01\n").examples.created
    assert (edge.record, task.record) == ("Shop needs A1", "repair of A1 on 2026-12-01")


def test_progress_counts_the_rows(empty, clock, monkeypatch):
    monkeypatch.setattr(plan, "PROGRESS_STEP", 2)
    stages = []
    importer.import_data(empty, b"tag\nA\nB\nC\n", ImportOptions(), local_caller("cli"), clock, stages.append)
    assert stages == [
        *("Reading", "Checking 3 rows", "Matching rows: 0 of 3", "Matching rows: 2 of 3"),
        *("Adding assets: 0 of 3", "Adding assets: 2 of 3", "Finishing"),
    ]


@pytest.mark.parametrize("dry_run", [True, False])
@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"value_mapping": ("status:a\0b=lost",)}, "invalid_input"),
        ({"value_mapping": ("status:\ud800=lost",)}, "invalid_input"),
        ({"confirm": "0123"}, "inventory_moved"),
    ],
)
def test_a_dry_run_refuses_the_options_that_the_import_would(empty, options, code, dry_run):
    with pytest.raises(AssetPilotError) as refused:
        load(empty, "tag,status\nA,lost\n", dry_run=dry_run, **options)
    assert refused.value.code == code
