"""An export can carry its question, time and asker, and is still a file of the same records."""

import csv
import io
import json
import shlex
from dataclasses import fields, replace
from zoneinfo import ZoneInfo

import pytest
from python_calamine import CalamineWorkbook

from assetpilot import __version__
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.questions import Question
from assetpilot.domain.where import clause
from assetpilot.importing.exporter import write_export
from tests.importing.files import counts, load
from tests.tools.calls import Tools

ASKER = '=cmd|"x";tag;serial\nA9'
SAMPLE = Question(where=(clause("category", "eq", "Laptop"),), sort=("tag",), sample=2)


@pytest.fixture
def db(empty):
    load(
        empty, "tag,category,purchase_cost,currency\nA1,Laptop,900,GBP\nA2,Laptop,,\nA3,Laptop,700,GBP\nA4,Server,1,GBP"
    )
    return empty


def export(db, clock, format, question=SAMPLE, asker=ASKER):
    file = io.BytesIO()
    write_export(db, replace(clock, zone=ZoneInfo("Asia/Tokyo")), "assets", question, format, "", file, asker=asker)
    return file.getvalue()


def test_json_has_the_whole_question_and_the_seed_that_was_used(db, clock):
    answer = json.loads(export(db, clock, "json"))
    meta, now = answer["meta"], clock.now().astimezone(ZoneInfo("Asia/Tokyo"))
    assert answer["data"] == json.loads(export(db, clock, "json", asker=None))["data"]
    assert list(meta["question"]) == [field.name for field in fields(Question)]
    assert json.loads(meta["question"]["where"]) == [{"field": "category", "op": "eq", "value": "Laptop"}]
    assert (meta["question"]["seed"], meta["matches"], meta["version"]) == (str(now.date()), 2, __version__)
    assert (meta["exported_by"], meta["exported_at"], meta["time_zone"]) == (ASKER, now.isoformat(), "Asia/Tokyo")
    assert "2 of the 3 matches" in meta["notes"][0]


def test_a_spreadsheet_shows_the_same_lines_as_text_in_either_format(db, clock):
    rows = list(csv.reader(io.StringIO(export(db, clock, "csv").decode())))
    lines = rows[: rows.index([])]
    book = CalamineWorkbook.from_filelike(io.BytesIO(export(db, clock, "xlsx")))
    assert (book.sheet_names, book.get_sheet_by_index(1).to_python()) == (["assets", "Provenance"], lines)
    assert ["Exported by: " + json.dumps(ASKER)] in lines and ["Question, sample: 2"] in lines


def test_totals_say_what_they_leave_out_and_which_rates_they_use(db, clock):
    load(db, "currency,rate,starts_on,in_currency\nGBP,1.25,2020-01-01,USD")
    question = Question(where=SAMPLE.where, sum=("purchase_cost",), currency="USD")
    notes = " ".join(json.loads(export(db, clock, "json", question))["meta"]["notes"])
    assert "blank in 1 asset" in notes and "1.25" in notes


@pytest.mark.parametrize(("format", "all_sheets"), [("csv", False), ("json", False), ("xlsx", False), ("xlsx", True)])
def test_it_imports_as_the_same_records(db, clock, format, all_sheets):
    report = load(db, export(db, clock, format), all_sheets=all_sheets)
    assert (report.kind, counts(report), report.extra_columns) == ("assets", (0, 0, 2, 0), [])


def test_labels_have_no_room_for_it(db, clock):
    with pytest.raises(AssetPilotError, match="no room"):
        export(db, clock, "labels")


def test_the_tools_command_and_link_ask_for_it(db, clock):
    link = Tools(db, clock).data("export_records", kind="assets", format="json", provenance=True)
    assert link["url"].endswith("&provenance=true") and "--provenance" in shlex.split(link["command"])
