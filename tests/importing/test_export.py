import csv
import io
import json

import pytest

from tests.importing.files import counts, export_records, exported, load, stored, warned
from tests.support.sql import execute, rows


def copy(source, target):
    files = exported(source)
    for text in files.values():
        assert load(target, text).warnings.items == []
    assert exported(target) == files
    return files


def test_the_demo_survives_a_round_trip_and_a_second_import_changes_nothing(demo, empty):
    reports = [load(empty, text) for text in copy(demo, empty).values()]
    assert list(map(counts, reports)) == [(0, 0, size, 0) for size in (12, 60, 12, 506, 212, 26)]
    assert [report.related for report in reports] == [{}] * 6


def test_formulas_are_exported_as_text_and_read_back(demo, empty):
    names = ["=1+1", "+44 113", "-5", "@home", "'=quoted", "'007", "N/A", "'Tis"]
    for number, name in enumerate(names, 1):
        execute(demo, "UPDATE assets SET name = :name WHERE id = :number", name=name, number=number)
    cells = [row["name"] for row in csv.DictReader(io.StringIO(copy(demo, empty)["assets"]))]
    assert cells[:8] == ["'=1+1", "'+44 113", "'-5", "'@home", "''=quoted", "''007", "'N/A", "'Tis"]
    assert stored(empty, "assets", "name")[:8] == [(name,) for name in names]


def test_people_who_share_a_name_keep_their_own_assets(demo, empty):
    load(demo, "name,email,department\nSam Roy,sam@example.com,IT\nSam Roy,,Sales\nSam Roy,,Legal\n")
    load(demo, "tag,custodian\nX-1,Sam Roy (namesake 2)\nX-2,sam@example.com\nX-3,Sam Roy (namesake 1)\n")
    copy(demo, empty)
    held = "SELECT department FROM assets JOIN people p ON p.id = custodian_id WHERE tag LIKE 'X-_' ORDER BY tag"
    assert [row["department"] for row in rows(empty, held)] == ["Legal", "IT", "Sales"]


@pytest.mark.parametrize("form", ["csv", "json"])
def test_everything_comes_back_with_its_extra(demo, empty, form):
    extra = {"serial": "=1+1", "Cost (old)": "N/A", "Größe": 'a, "b"\nc', "extra.x": "007", "Import problems": "-"}
    for table in ("assets", "people", "locations", "services"):
        execute(demo, f"UPDATE {table} SET extra = CAST(:extra AS jsonb) WHERE id = 2", extra=json.dumps(extra))
    execute(demo, "UPDATE assets SET name = 'N/A', notes = :notes, model = 'Not present' WHERE id = 3", notes="'=x")
    execute(demo, "INSERT INTO people (name, retired_on) VALUES ('Old Hand', '2025-03-04')")
    for kind, text in exported(demo).items():
        records = export_records(demo, kind)
        assert load(empty, text if form == "csv" else json.dumps(records)).warnings.items == []
        assert export_records(empty, kind) == records
    assert rows(empty, "SELECT extra FROM people WHERE extra <> '{}'") == [{"extra": extra}]
    assert rows(empty, "SELECT name FROM people WHERE retired_on = '2025-03-04'") == [{"name": "Old Hand"}]
    assert warned(load(empty, "tag,custodian,status\nX-1,Old Hand,lost\n")) == []
    assert warned(load(empty, "tag,custodian\nX-2,Old Hand\n")) == [(2, None)]
