"""Syncs of Snipe-IT, whose API hides some records and words the rest for display."""

from contextlib import closing

import httpx2
import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing.live.api import Api
from assetpilot.importing.reading.api_records import saved_listing
from testkit.snipe_it import StubSnipeIt
from testkit.systems import SECRET
from tests.importing.files import exported, load, stored
from tests.notifying.conftest import Office
from tests.notifying.syncing import add, sync


@pytest.fixture
def office(make_agent, empty, tmp_path):
    return Office(lambda **settings: make_agent(empty, assetpilot_home=tmp_path, **settings))


@pytest.fixture
def snipe(office):
    with StubSnipeIt() as stub:
        stub.users = [
            {"id": 1, "name": "Ann", "username": "ann", "email": "it@example.test", "manager": 2},
            {"id": 2, "name": "Bo", "username": "bo", "email": "it@example.test", "activated": False},
        ]
        add(office, "snipe-it", url=f"{stub.url}/api/v1")
        yield stub


def asset(id=1, **more):
    return {"id": id, "asset_tag": f"T-{id}", **more}


def test_it_gives_people_assets_licences_and_seats(office, snipe, empty):
    snipe.assets = [
        asset(1, name="R&D kit", holder=("user", 1), purchase_cost=1299.5, custom={"BIOS Password": SECRET}),
        asset(2, name="Bo's <dock>", holder=("asset", 1)),
        asset(3, name="Fan", type="pending"),
        asset(4, name="Fax", type="archived"),
    ]
    holders = [("user", 1), ("asset", 1)]
    snipe.licences = [{"id": 7, "name": "CAD", "seats": 2, "holders": holders, "product_key": SECRET}]
    assert sync(office, "snipe-it")["rejected"] == 0
    assert stored(empty, "assets", "name", "status", "custodian", "parent", "purchase_cost") == [
        ("R&D kit", "checked_out", "Ann", None, "1299.50"),
        ("Bo's <dock>", "in_use", None, "T-1", None),
        ("Fan", "maintenance", None, None, None),
        ("Fax", "retired", None, None, None),
    ]
    assert stored(empty, "people", "name", "manager") == [("Ann", "Bo"), ("Bo", None)]
    assert SECRET not in str(exported(empty)) + str(stored(empty, "licences"))
    holders[0] = ("user", 2)
    assert sync(office, "snipe-it")["removed"]["items"] == ["CAD, Ann"]
    assert stored(empty, "licence_seats", "person", "asset") == [(None, "T-1"), ("Bo", None)]


def licence(id, user, **more):
    return {"id": id, "name": "CAD", "seats": id, "order_number": f"PO-{id}", "holders": [("user", user)], **more}


def licences_and_seats(db):
    return sorted(stored(db, "licences", "name", "order_number")), sorted(
        stored(db, "licence_seats", "licence", "person")
    )


TWO_LICENCES = [("CAD", "PO-7"), ("CAD (9)", "PO-9")], [("CAD", "Ann"), ("CAD (9)", "Bo")]


@pytest.mark.parametrize("end", ["expiration_date", "termination_date"])
def test_nothing_changes_on_the_day_that_a_licence_ends(office, snipe, empty, end):
    snipe.licences = [licence(7, 1, **{end: "2026-11-06"}), licence(9, 2)]
    sync(office, "snipe-it")
    snipe.today = "2026-11-06"
    assert sync(office, "snipe-it").get("change_id", "failed") is None
    assert licences_and_seats(empty) == TWO_LICENCES


def test_a_terminated_licence_says_when(office, snipe, empty):
    snipe.licences = [licence(7, 1, termination_date="2026-02-03", expiration_date="2027-01-01")]
    sync(office, "snipe-it")
    assert stored(empty, "licences", "expires_on", "extra") == [("2027-01-01", {"Termination Date": "2026-02-03"})]


def test_a_record_that_is_on_two_lists_is_read_once(office, snipe, empty):
    snipe.is_older = snipe.shows_archived = True
    snipe.assets, snipe.licences = (
        [asset(type="archived")],
        [licence(7, 1, expiration_date="2020-01-01"), licence(9, 2)],
    )
    assert sync(office, "snipe-it")["rejected"] == 0
    assert (licences_and_seats(empty), stored(empty, "assets", "tag")) == (TWO_LICENCES, [("T-1",)])


def test_a_licence_that_is_renewed_during_a_sync_is_not_missed(office, snipe, empty):
    snipe.licences = [licence(7, 1, expiration_date="2020-01-01"), licence(9, 2)]
    has_read_active = []

    def renew(path, query):
        if has_read_active:
            snipe.licences[0]["expiration_date"] = "2030-01-01"
        if path == "licenses" and "status" not in query:
            has_read_active.append(True)

    snipe.before_page = renew
    sync(office, "snipe-it")
    assert licences_and_seats(empty) == TWO_LICENCES


def test_a_licence_keeps_its_name_when_an_older_namesake_appears(office, snipe, empty):
    snipe.licences = [licence(9, 2)]
    sync(office, "snipe-it")
    snipe.licences.append(licence(7, 1, expiration_date="2020-01-01"))
    sync(office, "snipe-it")
    assert licences_and_seats(empty) == ([("CAD", "PO-9"), ("CAD (7)", "PO-7")], [("CAD", "Bo"), ("CAD (7)", "Ann")])


def test_a_licence_keeps_its_name_when_its_namesake_is_deleted(office, snipe, empty):
    snipe.licences = [licence(7, 1), licence(9, 2)]
    sync(office, "snipe-it")
    del snipe.licences[0]
    sync(office, "snipe-it", force=True)
    assert licences_and_seats(empty) == (TWO_LICENCES[0], [("CAD (9)", "Bo")])


def test_an_expired_licence_that_its_namesake_overwrote_is_mended(office, snipe, empty):
    load(empty, "name,seats,order_number\nCAD,9,PO-9\nCAD (9),9,PO-9\n", kind="licences", source="snipe-it")
    load(empty, "name,username\nBo,bo\n", kind="people", source="snipe-it")
    load(empty, "licence,person\nCAD,Bo\n", kind="licence_seats", source="snipe-it")
    snipe.licences = [licence(7, 1, expiration_date="2020-01-01"), licence(9, 2)]
    sync(office, "snipe-it", force=True)
    assert licences_and_seats(empty) == TWO_LICENCES


def test_free_seats_are_not_fetched(office, snipe):
    snipe.licences = [licence(7, 1)]
    sync(office, "snipe-it")
    assert len([path for path, _, _ in snipe.requests if "/seats" in path]) == 1


def test_notes_and_amounts_are_stored_as_they_read(office, snipe, empty):
    note = "**Bent** <b>lid</b> & ~~fan~~, 2*3*4  \nSee [the ticket](https://help.test/?a=1&b=2) or <https://wiki.test>"
    snipe.has_decimal_comma, snipe.fields = True, {"Steps": {"element": "markdown-textarea"}}
    snipe.assets = [asset(notes=note, purchase_cost=1299.5, custom={"Steps": "# Start\n\n- Plug in\n- Wait &lt; 5"})]
    snipe.licences = [licence(7, 1, notes="**Password:** Canary-Pa55", purchase_cost=999)]
    sync(office, "snipe-it")
    ((notes, cost, extra),) = stored(empty, "assets", "notes", "purchase_cost", "extra")
    assert notes == "Bent <b>lid</b> & ~~fan~~, 2*3*4\nSee the ticket (https://help.test/?a=1&b=2) or https://wiki.test"
    assert (cost, extra["Steps"]) == ("1299.50", "Start\n- Plug in\n- Wait < 5")
    assert stored(empty, "licences", "notes", "cost") == [("Password: [redacted]", "999.00")]


def custom_values(snipe):
    """As they are read from a saved answer, which does not say what is encrypted."""
    answer = httpx2.get(f"{snipe.url}/api/v1/hardware?order=asc", headers={"Authorization": f"Bearer {SECRET}"})
    table = saved_listing(answer.json()).parts()[0].table
    cells = [dict(zip(table.header, row, strict=True)) for row in table.rows]
    return [{key[6:]: text for key, text in row.items() if key[6:] in snipe.fields and text} for row in cells]


@pytest.mark.parametrize(
    "format",
    [
        "%Y-%m-%d",
        "%a %b %d, %Y",
        "%b %-d, %Y",
        "%d %b, %Y",
        "%m/%d/%Y",
        "%m/%-d/%Y",
        "%d/%m/%Y",
        "%d.%m.%Y",
        "%Y.%m.%d.",
    ],
)
def test_a_custom_date_is_read_in_the_format_that_the_other_dates_show(format):
    with StubSnipeIt() as snipe:
        snipe.date_format = format
        snipe.fields = {"Due": {"format": "DATE"}, "Wiped": {"format": "DATETIME"}, "Code": {}}
        snipe.assets = [asset(custom={"Due": "2027-03-04", "Wiped": "2026-05-06 14:30:00", "Code": "03/04/2027"})]
        assert custom_values(snipe) == [{"Due": "2027-03-04", "Wiped": "2026-05-06 14:30", "Code": "03/04/2027"}]


@pytest.mark.parametrize(
    ("format", "expected"), [("%d/%m/%Y", ["04/03/2027", "2027-03-25"]), ("%-m/%d/%y", ["3/04/27", "3/25/27"])]
)
def test_a_custom_date_that_could_be_two_days_stays_text(office, snipe, empty, format, expected):
    snipe.date_format, snipe.fields = format, {"Due": {"format": "DATE"}}
    snipe.assets = [
        asset(id, created_at="2026-02-02 09:00:00", custom={"Due": day})
        for id, day in enumerate(("2027-03-04", "2027-03-25"), 1)
    ]
    warnings = str(sync(office, "snipe-it")["warnings"])
    assert [extra["Due"] for (extra,) in stored(empty, "assets", "extra")] == expected
    assert "kept as text" in warnings and "Due" in warnings


@pytest.mark.parametrize("word", ["Encrypted", "Verschlüsselt", "Chiffré", "Зашифровано", "已加密"])
def test_the_mask_of_an_encrypted_field_is_no_value(word):
    with StubSnipeIt() as snipe:
        snipe.word_for_encrypted, snipe.fields = word, {"Safe": {"encrypted": True}, "Disk": {}}
        snipe.assets = [
            asset(1, custom={"Safe": "1", "Disk": "ENCRYPTED"}),
            asset(2, custom={"Safe": "", "Disk": "OPEN"}),
        ]
        assert custom_values(snipe) == [{"Disk": "ENCRYPTED"}, {"Disk": "OPEN"}]


def test_a_field_that_is_said_not_to_be_encrypted_keeps_the_word(office, snipe, empty):
    snipe.fields, snipe.assets = {"Disk": {}}, [asset(custom={"Disk": "ENCRYPTED"})]
    sync(office, "snipe-it")
    assert stored(empty, "assets", "extra")[0][0].get("Disk") == "ENCRYPTED"


@pytest.mark.parametrize("is_older", [False, True])
def test_a_sync_mends_what_earlier_ones_stored(office, snipe, empty, is_older):
    earlier = "source_id,tag,notes,extra.Safe,extra.Due\n1,T-1,<em>Bent</em>,CHIFFRé,04/03/2027\n2,T-2,,CHIFFRé,\n"
    load(empty, earlier, source="snipe-it")
    assert office.call("update_records", kind="assets", records=["T-2"], values={"extra.Safe": "Ask Bo"})["ok"]
    snipe.is_older, snipe.word_for_encrypted, snipe.date_format = is_older, "Chiffré", "%d/%m/%Y"
    snipe.fields = {"Safe": {"encrypted": True}, "Due": {"format": "DATE"}}
    snipe.assets = [asset(1, notes="*Bent*", custom={"Safe": "1", "Due": "2027-03-04"}), asset(2, custom={"Safe": "2"})]
    report = sync(office, "snipe-it")
    label = {"Status in snipe-it": "Deployable"}
    assert stored(empty, "assets", "notes", "extra") == [
        ("Bent", {"Due": "2027-03-04"} | label),
        (None, {"Safe": "Ask Bo"} | label),
    ]
    assert sync(office, "snipe-it")["change_id"] is None
    office.request("POST", f"/changes/{report['change_id']}/undo")
    assert stored(empty, "assets", "extra")[0][0]["Safe"] == "CHIFFRé"


def read_by_the_stub_s_clock(snipe):
    def pause(seconds, doing):
        snipe.seconds += seconds

    with closing(Api(snipe.url, pause)) as api:
        api.use_token(f"Bearer {SECRET}")
        return api.by_offset("api/v1/hardware", "rows", "total", 2)


def test_a_rate_limit_that_names_no_time_is_waited_out():
    with StubSnipeIt() as snipe:
        snipe.requests_a_minute, snipe.assets = 2, [asset(id) for id in range(9)]
        assert len(read_by_the_stub_s_clock(snipe)) == 9 and 120 <= snipe.seconds < 130


def test_a_rate_limit_is_given_up_on_after_five_minutes():
    with StubSnipeIt() as snipe:
        snipe.requests_a_minute = 0
        with pytest.raises(AssetPilotError, match="answered 429"):
            read_by_the_stub_s_clock(snipe)
        assert 300 <= snipe.seconds < 330


def test_an_employee_number_is_a_key_unless_it_is_shared(office, snipe, empty):
    snipe.users[0]["employee_num"] = snipe.users[1]["employee_num"] = "1"
    snipe.users.append({"id": 3, "name": "Cy Li", "username": "cli", "employee_num": "E3"})
    sync(office, "snipe-it")
    snipe.users[2] |= {"name": "Cy Ek", "username": "cek"}
    sync(office, "snipe-it")

    assert stored(empty, "people", "name", "employee_number") == [("Ann", None), ("Bo", None), ("Cy Ek", "E3")]
    assert "extra.Employee Number" in exported(empty)["people"]
