"""What a source reports against a policy is loaded and shown, and a dry run says the same as the import."""

import pytest

from testkit.snipe_it import StubSnipeIt
from tests.importing.files import errors, load
from tests.notifying.conftest import Office
from tests.notifying.syncing import add, sync
from tests.support.sql import execute


@pytest.fixture
def office(make_agent, empty, tmp_path):
    return Office(lambda **settings: make_agent(empty, assetpilot_home=tmp_path, **settings))


def warnings_of(db, file, **options):
    rehearsed = load(db, file, dry_run=True, **options)
    done = load(db, file, confirm=rehearsed.plan, **options)
    differing = {"dry_run", "change_id"}
    assert done.model_dump(exclude=differing) == rehearsed.model_dump(exclude=differing)
    return " ".join(each.message for each in done.warnings.items)


def found(office, kind, *fields):
    records = office.call("find_records", kind=kind, fields=list(fields))["data"]["records"]
    return [tuple(each[field] for field in fields) for each in records]


def attention(office):
    return {each["title"]: each["total"] for each in office.request("GET", "/attention") if each["total"]}


@pytest.mark.parametrize(
    ("kind", "file"),
    [
        ("licence_seats", "licence,person\n" + "".join(f"CAD,user{number}@example.test\n" for number in range(43))),
        ("licences", "name,seats,Available\nCAD,40,-3\n"),
        ("licences", "name,seats,Seats Used\nCAD,40,43\n"),
    ],
    ids=["holders", "free", "used"],
)
def test_43_of_40_seats(office, empty, kind, file):
    load(empty, "name,seats\nCAD,40\n", kind="licences")
    assert "CAD has too few seats: 43 needed, of 40." in warnings_of(empty, file, kind=kind)
    assert found(office, "licences", "seats_used", "seats_free") == [(43, -3)]
    assert attention(office) == {"Over-allocated licences": 1}


def test_a_count_is_read_against_the_file_s_own_total_and_is_not_repeated(office, empty):
    file = "name,seats,Available\nCAD,40,{}\n"
    load(empty, file.format(-3), kind="licences")
    office.call("update_records", kind="licences", records=["CAD"], values={"seats": 50})
    load(empty, file.format(-5), kind="licences")
    load(empty, file.format(-3), kind="licences")
    assert found(office, "licences", "seats", "seats_used") == [(50, 45)]
    assert errors(empty, file.format("2.5"), kind="licences") == [(2, "Available", '"2.5" is not a whole number.')]


@pytest.mark.parametrize("order", [1, -1], ids=["held first", "left first"])
def test_a_leaver_s_laptop_is_to_be_collected(office, empty, order):
    files = [
        ("assets", "tag,category,status,custodian\nL1,Laptop,In Use,Ann Lee\nS1,Server,In Use,Ann Lee\n"),
        ("people", "name,retired_on\nAnn Lee,2026-11-01\n"),
    ]
    told = [warnings_of(empty, file, kind=kind) for kind, file in files[::order]]

    assert "to be collected" in told[1]
    assert attention(office)["Devices to collect from leavers"] == 1
    office.call("checkin_asset", asset="L1")
    assert "Devices to collect from leavers" not in attention(office)


def test_a_sync_whose_new_holder_clashes_with_a_reservation(office, empty):
    with StubSnipeIt() as snipe:
        snipe.users = [{"id": 1, "name": "Ann", "username": "ann", "email": "ann@example.test"}]
        snipe.assets = [{"id": 1, "asset_tag": "T-1"}]
        add(office, "snipe-it", url=f"{snipe.url}/api/v1")
        sync(office, "snipe-it")
        execute(
            empty,
            """INSERT INTO people (name) VALUES ('Bob');
               INSERT INTO reservations (asset_id, person_id, starts_on, ends_on)
               VALUES (1, 2, '2026-11-10', '2026-11-12')""",
        )
        snipe.assets[0]["holder"] = ("user", 1)

        rehearsed = sync(office, "snipe-it", dry_run=True)
        done = sync(office, "snipe-it", confirm=rehearsed["plan"])

    assert done["warnings"] == rehearsed["warnings"]
    assert "T-1 is reserved for Bob from 2026-11-10" in done["warnings"]["items"][0]["message"]
    assert found(office, "assets", "status", "custodian") == [("checked_out", "Ann")]
    assert attention(office) == {"Loans against the rules": 1, "Reservations against the rules": 1}
