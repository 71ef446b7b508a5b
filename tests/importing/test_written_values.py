"""Dates, lengths and labels as files in four languages write them, and custom fields that are declared as dates."""

from datetime import UTC, date, datetime

import pytest
from dateutil.relativedelta import relativedelta

from assetpilot.domain.caller import local_caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.written_dates import parse_date, parse_moment
from assetpilot.importing.understanding.units import parse_length, time_unit
from assetpilot.inventory import saving
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.writing import Write, write
from assetpilot.settings import Settings
from assetpilot.store.inventory import editing
from tests.importing.files import errors, load, stored, warned
from tests.support.sql import value


def save(db, kind, given, record_id=None):
    caller, clock = local_caller("cli"), Settings().clock

    def work(tx, _):
        current = editing.read_row(tx, kind, record_id) if record_id else {}
        return {"notes": saving.save(WriteContext(tx, BY_NAME[kind], caller, clock), [Edit(current, given)])}

    return write(db, Write(caller, "edit", clock.local_now()), work)["notes"]


def declare_date(db):
    return save(db, "field_types", {"of_kind": "assets", "field": "lease end", "type": "date"})


def found_as_dates(db):
    return value(db, "SELECT json_agg(as_date(extra ->> 'Lease End') ORDER BY tag) FROM assets")


def test_a_spreadsheets_day_number():
    assert parse_date("45672", None) == date(2025, 1, 15)
    assert parse_moment("45672.75", None, UTC) == datetime(2025, 1, 15, 18, tzinfo=UTC)


@pytest.mark.parametrize("text", ["1er août 2025", "1. Aug. 2025", "01-ago-2025", "le 1 AOUT 2025"])
def test_names_of_months(text):
    assert parse_date(text, None) == date(2025, 8, 1)


@pytest.mark.parametrize("text", ["60 mois", "5 ans", "60 Monate", "5 Jahre", "60 meses", "5 años"])
def test_lengths_of_time(text):
    assert parse_length(text, None, 600) == relativedelta(months=60)


def test_units_in_headers():
    titles = ("Garantie (années)", "Garantiejahre", "Garantía en días", "Durée d'amortissement")
    assert list(map(time_unit, titles)) == ["years", "years", "days", None]


def test_labels_in_other_languages(empty):
    load(empty, "tag,status,custodian\nA,En réparation,\nB,Verfügbar,Nicht zugewiesen\nC,DADO DE BAJA,\n")
    assert stored(empty, "assets", "status", "custodian") == [
        ("maintenance", None),
        ("available", None),
        ("retired", None),
    ]


def test_a_declared_date_is_imported_as_other_dates_are(empty):
    declare_date(empty)
    assert "day first or month first" in errors(empty, "tag,Lease End\nA,03/04/2027\n")[0][2]
    file = "tag,Lease End\nA,01/30/2027\nB,03/04/2027\nC,45672\nD,see contract\n"
    assert warned(load(empty, file)) == [(5, "Lease End")]
    assert found_as_dates(empty) == ["2027-01-30", "2027-03-04", "2025-01-15", None]
    assert load(empty, file).change_id is None


def test_a_date_that_is_declared_later_and_then_edited(empty):
    file = "tag,Lease End\nA,01/30/2027\nB,03/04/2027\nC,soon\n"
    load(empty, file)
    rewritten, left = declare_date(empty)
    assert "in 2 assets" in rewritten and left.startswith("1 value")
    assert found_as_dates(empty) == ["2027-01-30", "2027-03-04", None]
    again = load(empty, file)
    assert (again.updated, again.conflicts.total) == (0, 0)

    last = value(empty, "SELECT id FROM assets WHERE tag = 'C'")
    save(empty, "assets", {"extra.Colour": "red"}, last)
    for text, why in (("05/06/2027", "day first or month first"), ("later", "is not a date")):
        with pytest.raises(AssetPilotError, match=why):
            save(empty, "assets", {"extra.Lease End": text}, last)
    save(empty, "assets", {"extra.Lease End": "31/12/2027"}, last)
    assert found_as_dates(empty)[2] == "2027-12-31"
