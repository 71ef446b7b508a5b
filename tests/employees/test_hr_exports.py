"""First and last days from a personnel system. Today is 2026-11-05."""

import pytest

from assetpilot.store import migrate as migrating
from assetpilot.store.database import Database
from assetpilot.store.scratch import scratch_database
from tests.importing.files import load
from tests.support.sql import execute, rows, value
from tests.tools.calls import Tools

HR = """Name,Work Email,Status,Hire Date,Termination Date
Ann,a@x.test,Terminated,2020-01-06,2025-01-31
Bo,b@x.test,Active,2020-01-06,2026-11-20
Cy,c@x.test,Pre-hire,2026-12-03,
Di,d@x.test,Active,2026-02-02,2025-01-31
Ed,e@x.test,Active,2020-01-06,9999-12-31
Flo,f@x.test,Terminated,2020-01-06,
"""


def statuses(tools):
    found = tools.data("find_records", kind="people", fields=["name", "status", "extra.Status"])
    return {row["name"]: (row["status"], row["extra.Status"]) for row in found["records"]}


def test_dates_give_the_status_and_the_files_own_is_kept(empty, clock):
    report = load(empty, HR)
    assert statuses(Tools(empty, clock)) == {
        "Ann": ("left", "Terminated"),
        "Bo": ("leaving", "Active"),
        "Cy": ("joining", "Pre-hire"),
        "Di": ("active", "Active"),
        "Ed": ("active", "Active"),
        "Flo": ("active", "Terminated"),
    }
    assert [each.row for each in report.warnings.items] == [5, 7]
    assert value(empty, "SELECT extra ->> 'Termination Date' FROM people WHERE name = 'Di'") == "2025-01-31"
    assert rows(empty, "SELECT name FROM people WHERE retired_on IS NOT NULL") == [{"name": "Ann"}]


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ("Start Date", "Last Day"),
        ("Eintrittsdatum", "Austrittsdatum"),
        ("Date of Joining", "Exit Date"),
        ("Anstelldatum", "Letzter Arbeitstag"),
    ],
)
def test_other_headers(empty, first, last):
    load(empty, f"Name,Email,{first},{last}\nAnn,a@x.test,2026-12-01,2027-03-31\n")
    assert value(empty, "SELECT starts_on || ' ' || leaves_on FROM people") == "2026-12-01 2027-03-31"


def test_a_later_export_does_not_retire_somebody_who_was_brought_back(empty, clock):
    tools = Tools(empty, clock)
    load(empty, HR)
    tools.data("update_records", kind="people", records=["Ann"], values={"retired_on": None})
    tools.data("update_records", kind="people", records=["Bo"], values={"leaves_on": None})
    load(empty, HR + "Gil,g@x.test,Active,2020-01-06,\n")
    assert [statuses(tools)[name][0] for name in ("Ann", "Bo")] == ["active", "active"]


def test_an_upgrade_keeps_coming_days_custom_fields_and_the_meaning_of_checks(server_url, monkeypatch):
    earlier = [each for each in migrating.migrations() if each.version < 47]
    with scratch_database(server_url) as url, Database.at(url) as db:
        with monkeypatch.context() as patch:
            patch.setattr(migrating, "migrations", lambda: earlier)
            patch.setattr(migrating.own_views, "are_current", lambda tx: True)
            migrating.migrate(db)
        execute(
            db,
            """INSERT INTO people (name, retired_on, extra) VALUES
                   ('Ann', current_date + 9, '{"Status": "On leave"}'), ('Bo', current_date - 9, '{}');
               INSERT INTO checks (name, of_kind, conditions) VALUES ('Away', 'people', :conditions)""".replace(
                ":conditions",
                """'[{"any": [{"field": "Status"}, {"field": "manager.status"}]},
                     {"has": "assets", "where": [{"field": "status"}, {"field": "custodian.status"}]}]'""",
            ),
        )
        migrating.migrate(db)
        assert rows(
            db, "SELECT leaves_on - current_date AS days, retired_on IS NULL AS stays, extra FROM people ORDER BY id"
        ) == [
            {"days": 9, "stays": True, "extra": {"Status": "On leave"}},
            {"days": None, "stays": False, "extra": {}},
        ]
        assert value(db, "SELECT conditions FROM checks WHERE name = 'Away'") == [
            {"any": [{"field": "extra.Status"}, {"field": "manager.extra.status"}]},
            {"has": "assets", "where": [{"field": "status"}, {"field": "custodian.extra.status"}]},
        ]


def test_a_cancelled_offer_is_no_rehire(empty, clock):
    load(empty, "Name,Work Email,Status,Hire Date,Termination Date\nAnn,a@x.test,Terminated,2026-12-01,2026-10-28\n")
    assert statuses(Tools(empty, clock)) == {"Ann": ("left", "Terminated")}


@pytest.mark.parametrize("days", ["2026-12-07,", "2020-01-06,2026-11-27"])
def test_a_retired_person_whom_a_file_has_at_work_is_reported(empty, clock, days):
    load(empty, HR)
    report = load(empty, f"{HR.splitlines()[0]}\nAnn,a@x.test,Active,{days}\n")
    (warning,) = report.warnings.items
    assert '"Ann" left on 2025-01-31, and stays retired' in warning.message
    assert statuses(Tools(empty, clock))["Ann"][0] == "left"


def test_the_manager_of_a_bamboohr_export(empty):
    load(empty, "Name,Work Email,Reporting to\nAnn Lee,a@x.test,\nBo Roy,b@x.test,Ann Lee\n")
    assert value(empty, "SELECT m.name FROM people p JOIN people m ON m.id = p.manager_id") == "Ann Lee"
