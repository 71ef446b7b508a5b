"""A custom field is one field, however its name is spelt."""

import io

import pytest

from assetpilot.api.app import create_app
from assetpilot.domain.questions import Question
from assetpilot.importing.exporter import write_export
from testkit.serving import serving
from tests.past.days import Days, where
from tests.support.sql import value


def stored(days, tag):
    return value(days.db, f"SELECT extra FROM assets WHERE tag = '{tag}'")


def exported(days):
    file = io.BytesIO()
    write_export(days.db, days.clock, "assets", Question(), "csv", "http://localhost", file)
    return file.getvalue().decode()


@pytest.fixture
def days(empty):
    """As an earlier release could leave them."""
    days = Days(empty)
    days.sql("""INSERT INTO assets (tag, name, extra) VALUES ('A', 'A', '{"RAM": "8"}'), ('B', 'B', '{"ram": "4"}'),
        ('C', 'C', '{"RAM": "16", "ram": "32"}'), ('D', 'D', '{"RAM": "2", "ram": "2"}'), ('E', 'E', '{"RAM": "1"}')""")
    return days


def test_every_way_of_writing_takes_the_inventorys_spelling(days, make_agent):
    days.load("tag,name,Ram\nF,F,64\n")
    days.do("create_records", kind="assets", records=[{"tag": "G", "name": "G", "extra.r am": "64"}])
    with serving(create_app(make_agent(days.db))) as client:
        client.post("/api/assets", json={"tag": "H", "name": "H", "extra.rAm": "64"}).raise_for_status()
        client.post("/api/assets", json={"tag": "I", "name": "I", "extra": {"Ram": "64"}}).raise_for_status()
    assert [stored(days, tag) for tag in "FGHI"] == [{"RAM": "64"}] * 4


def test_both_values_of_a_record_are_shown_and_found_and_neither_is_guessed_in_a_total(days):
    assert days.values("assets", "ram") == [("8",), ("4",), ("16 | 32",), ("2",), ("1",)]
    for condition in (where("ram", "eq", 16), where("RAM", "eq", 32), where("RAM", "gt", 20)):
        found = days.find("assets", where=[condition])
        assert ([each["tag"] for each in found["records"]], found["total"], found["notes"]) == (["C"], 1, [])
    assert days.values("assets", "tag", where=[where("RAM", "ne", 32)]) == [("A",), ("B",), ("D",), ("E",)]
    totals = days.find("assets", sum=["RAM"])
    assert totals["sum"] == {"RAM": 15}
    assert "RAM is blank or not a number in 1 asset. They add nothing to the sum." in totals["notes"]


def test_an_export_has_one_column_and_importing_it_changes_nothing(days):
    header, *rows = exported(days).splitlines()
    assert [name for name in header.split(",") if "extra" in name] == ["extra.RAM"]
    assert [sorted(row.rpartition(",")[2].split(" | ")) for row in rows] == [["8"], ["4"], ["16", "32"], ["2"], ["1"]]
    days.load(exported(days))
    days.load("tag,RAM\nC,16\n")
    days.edit("assets", "C", RAM="16 | 32")
    assert stored(days, "C") == {"RAM": "16", "ram": "32"}


def test_a_new_value_replaces_those_under_every_spelling(days):
    days.edit("assets", "C", ram="64")
    days.edit("assets", "D", RAM=None)
    assert (list(stored(days, "C").values()), stored(days, "D")) == (["64"], {})
