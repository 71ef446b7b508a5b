"""What holds for an import of any kind."""

import pytest

from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import AssetPilotError, Unavailable
from assetpilot.importing import importer
from assetpilot.importing.options import ImportOptions
from assetpilot.importing.reading import table
from assetpilot.store.inventory import bulk
from tests.importing.files import counts, errors, exported, load, stored
from tests.support.sql import rows, value

SAW = "tag,name,location,custodian\nA,Saw,Depot,Sam Roy\n"


def test_errors_name_the_row_and_column_and_nothing_is_written(empty):
    load(empty, SAW)
    before = exported(empty)
    faults = errors(
        empty,
        "Stock list\n"
        "Asset Tag,Location,Status,Purchase Date,Notes\n"
        'A,Yard,,,"two\nlines"\n'
        "\n"
        "B,Shed,borrowed,,\n"
        "C,Shed,,2023-02-30,\n",
    )
    assert [fault[:2] for fault in faults] == [(5, "Status"), (6, "Purchase Date")]
    assert faults[0][2].startswith('"borrowed" is not one of available, checked_out')
    assert exported(empty) == before


def test_a_failure_while_writing_undoes_every_table(empty, monkeypatch):
    def fail(tx):
        assert tx.value("SELECT count(*) FROM checkouts") == 1
        raise Unavailable("Gone.")

    monkeypatch.setattr(bulk, "advance_ids", fail)
    with pytest.raises(Unavailable):
        load(empty, SAW)
    with empty.snapshot() as tx:
        assert bulk.is_empty(tx)
        assert tx.value("SELECT count(*) FROM audit_log") == 0


def test_a_dry_run_reports_what_the_import_then_does(empty):
    load(empty, SAW)
    before, changes = exported(empty), "tag,location,custodian\nA,Yard,Bo Li\nB,Yard,\n"
    rehearsal = load(empty, changes, dry_run=True)
    assert (rehearsal.dry_run, counts(rehearsal)) == (True, (1, 1, 0, 0))
    assert exported(empty) == before
    done = load(empty, changes)
    assert (rehearsal.change_id, done.change_id is None) == (None, False)
    assert done == rehearsal.model_copy(update={"dry_run": False, "change_id": done.change_id})


def test_an_import_is_one_change_set_and_a_repeat_is_none(empty):
    load(empty, SAW)
    load(empty, SAW)
    assert rows(empty, "SELECT actor, operation FROM change_sets") == [{"actor": "tester", "operation": "import"}]
    assert value(empty, "SELECT count(*) FROM audit_log") == 4


def test_later_records_get_free_ids(empty):
    load(empty, SAW)
    with empty.transaction() as tx:
        assert tx.value("INSERT INTO assets (tag, name) VALUES ('B', 'Drill') RETURNING id") == 2


def test_a_viewer_cannot_import(empty, clock):
    with pytest.raises(AssetPilotError) as refused:
        importer.import_data(empty, SAW.encode(), ImportOptions(), Caller("v", "v", Role.VIEWER, "api"), clock)
    assert (refused.value.code, stored(empty, "assets")) == ("forbidden", [])


def test_limits_on_cells_and_columns(empty):
    assert errors(empty, f"tag,name,notes\nA,{'n' * 501},\nB,,{'n' * 10_001}\n") == [
        (2, "name", f'"{"n" * 120}…" is over 500 characters long.'),
        (3, "notes", "The cell is over 10,000 characters long."),
    ]
    assert errors(empty, "tag" + ",x" * 1000) == [(None, None, "The file has more than 1,000 columns.")]
    load(empty, f"tag,name,notes\nA,{'n' * 500},{'n' * 10_000}\n")
    assert stored(empty, "assets", "name", "notes") == [("n" * 500, "n" * 10_000)]


def test_limits_on_rows_and_bytes(empty, monkeypatch):
    monkeypatch.setattr(table, "MAX_ROWS", 2)
    monkeypatch.setattr("assetpilot.importing.report.MAX_BYTES", 10**6)
    assert errors(empty, "tag\nA\nB\nC\n") == [(None, None, "The file has more than 2 rows. Split it.")]
    assert errors(empty, b"x" * (10**6 + 1)) == [(None, None, "The file is larger than 1 MB. Split it.")]
    assert counts(load(empty, "tag\nA\nB\n")) == (2, 0, 0, 0)


def test_the_first_errors_are_listed_and_all_are_counted(empty):
    with pytest.raises(AssetPilotError, match="and 550 more") as refused:
        load(empty, "tag,status\n" + "".join(f"A{n},odd\n" for n in range(600)))
    listed = refused.value.details["errors"]
    assert (listed["total"], [each["row"] for each in listed["items"]]) == (600, list(range(2, 52)))
