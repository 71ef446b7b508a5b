"""One key does not make two people one, and a key that has passed on does not move what its former holder has."""

import pytest

from assetpilot.domain.identity.personal_names import is_surely_one, may_be_one
from assetpilot.importing.understanding import tables
from tests.importing.files import errors, load, stored
from tests.importing.test_identity import changes_by, edit, people, warnings
from tests.support.sql import execute, value
from tests.tools.calls import Tools

STAFF = "Name,Email,Employee ID\n"
HELD = "Asset Tag,Assigned To,Email,Employee ID\n"
LOGINS = "Name,Username,Email\n"
INTUNE = "Device ID,Device name,Serial number,Last check-in,Primary user UPN,Primary user display name\n"


@pytest.fixture
def tools(empty, clock):
    return Tools(empty, clock)


def holders(db):
    return value(db, "SELECT array_agg(custodian_id ORDER BY id) FROM assets")


def retire_everybody(db):
    execute(db, "UPDATE people SET retired_on = '2026-01-31'")


@pytest.mark.parametrize(
    ("written", "known", "may", "is_sure"),
    [
        ("John Smith", "Jo Smith", True, False),
        ("Daniela Ruiz", "Daniel Ruiz", True, False),
        ("Christine Parker", "Chris Park", True, False),
        ("John Smith", "J. Smith", True, False),
        ("J. Smith", "Jo Smith", True, True),
        ("Smith, Jo Anne", "Jo Smith", True, True),
        ("Jim Smith", "Jo Smith", False, False),
    ],
)
def test_names_that_begin_alike_are_not_surely_one(written, known, may, is_sure):
    assert (may_be_one(written, known), is_surely_one(written, known)) == (may, is_sure)


@pytest.mark.parametrize("batch_rows", [1, 100])
def test_a_word_or_a_shared_number_joins_no_holders(empty, monkeypatch, batch_rows):
    monkeypatch.setattr(tables, "BATCH_ROWS", batch_rows)
    text = HELD + "A1,Ann Lee,ann@x.test,Intern\nA2,Bob Ray,bob@x.test,Intern\nA3,Cy Li,,9999\nA4,Di Ek,,9999\n"
    report = load(empty, text + "A5,Ed Fox,,E5\nA6,E. Fox,,E5\n")

    assert '"9999" is given to "Cy Li" and "Di Ek", so it matches nobody.' in warnings(report)
    assert [name for (name,) in stored(empty, "assets", "custodian")] == [
        *("Ann Lee", "Bob Ray", "Cy Li", "Di Ek", "Ed Fox", "Ed Fox")
    ]


def test_a_list_of_people_keeps_what_is_no_number_as_a_custom_field(empty):
    text = STAFF + "Ann Lee,ann@x.test,E1\nAnn Lee,admin@x.test,E1\nBo Ek,bo@x.test,Pending\n"
    assert len(warnings(load(empty, text))) == 2
    load(empty, STAFF + "Cy Li,cy@x.test,Pending\n")

    assert people(empty, "name", "employee_number", "extra ->> 'Employee ID'") == [
        *[("Ann Lee", None, "E1")] * 2,
        ("Bo Ek", None, "Pending"),
        ("Cy Li", None, "Pending"),
    ]
    assert changes_by(empty, text) == []


def test_a_number_does_not_overrule_another_person(empty):
    load(empty, STAFF + "Ann Lee,ann@x.test,1001\nBob Stone,bob@x.test,1002\n")
    refused = {
        STAFF + "Cy Li,cy@x.test,1001\n": 'not the name "Cy Li" or the email',
        HELD + "A1,Cy Li,cy@x.test,1001\n": 'not the name "Cy Li" or the email',
        STAFF + "Cy Li,,1001\n": 'not the name "Cy Li"',
        HELD + "A1,Bob Stone,,1001\n": "the name is that of Bob Stone (bob@x.test)",
    }
    for text, reason in refused.items():
        assert errors(empty, text)[0][2].startswith(f"Ann Lee (ann@x.test) has the employee number, but {reason}. ")

    assert warnings(load(empty, HELD + "A1,Bob Stone,ann@x.test,\nA2,Cy Li,,1001\n")) == [
        '"Bob Stone" is taken for Ann Lee (ann@x.test), since the row has the email. '
        "The name is that of Bob Stone (bob@x.test).",
        '"Cy Li" is taken for Ann Lee (ann@x.test), since the row has the employee number.',
    ]
    assert "also that of Bob Stone" in warnings(load(empty, STAFF + "Bob Stone,ann@x.test,1001\n"))[0]


def test_a_name_that_only_begins_like_a_leavers_is_a_new_person(empty):
    old = LOGINS + "Jo Smith,jsmith,jo@x.test\nDaniel Ruiz,druiz,\nChris Park,,cp@x.test\nDavid Kim,,\n"
    load(empty, old)
    retire_everybody(empty)
    new = "John Smith,jsmith,john@x.test\nDaniela Ruiz,druiz,\nChristine Parker,,cp@x.test\nDavid Kim,,dk@x.test\n"

    report = load(empty, LOGINS + new)

    assert (report.created, people(empty, "name", "email")[:4]) == (
        4,
        [("Jo Smith", "jo@x.test"), ("Daniel Ruiz", None), ("Chris Park", None), ("David Kim", None)],
    )
    assert warnings(report)[-1].endswith('If so, merge the two records: keep "id:8" and drop "id:4".')
    assert changes_by(empty, old) == []


def test_a_list_that_says_who_has_left_may_spell_out_their_name(empty):
    load(empty, "tag,custodian\nA1,Jo Smith <jo@x.test>\nA2,David Kim\n")
    load(empty, "name,email,retired_on\nJoanne Smith,jo@x.test,2026-01-31\nDavid Kim,dk@x.test,2026-01-31\n")

    assert people(empty, "name", "email") == [("Joanne Smith", "jo@x.test"), ("David Kim", "dk@x.test")]


def test_what_a_device_manager_called_a_leaver_does_not_let_a_list_overwrite_them(empty):
    load(empty, "name,email\nJo Smith,jsmith@x.test\n")
    assert (
        "is taken for Jo Smith" in warnings(load(empty, INTUNE + "d1,PC1,S1,2026-10-01,jsmith@x.test,Jim Smith\n"))[0]
    )
    retire_everybody(empty)
    load(empty, "name,email\nJim Smith,jsmith@x.test\n")
    load(empty, INTUNE + "d1,PC1,S1,2026-10-02,jsmith@x.test,Jim Smith\n")

    assert people(empty, "name", "email") == [("Jo Smith", None), ("Jim Smith", "jsmith@x.test")]
    assert holders(empty) == [2]


def test_a_cell_goes_on_meaning_the_holder_whom_it_meant(empty, tools):
    staff = "Name,Username,Employee ID,retired_on\n"
    load(empty, staff + "Jo Smith,jsmith,E1,\nAnn Lee,,E2,\nBo Ek,,E3,\n")
    register = "tag,category,custodian\nA1,Laptop,jsmith\nA2,Laptop,Ann Lee\nA3,Laptop,Bo Ek\nA4,Laptop,jsmith\n"
    load(empty, register)
    tools.data("checkin_asset", asset="A4")
    load(empty, staff + "Jo Smith,jsmith,E1,2026-01-31\nAnn Ray,,E2,\nJim Smith,jsmith,E4,\nAnn Lee,,E5,\nBo Ek,,E6,\n")

    load(empty, register + "A5,Laptop,jsmith\nA6,Laptop,Ann Lee\n")

    assert holders(empty) == [1, 2, 3, None, 4, 5]
    assert [row for row, _, _ in errors(empty, register + "A7,Laptop,Bo Ek\n")] == [6]
    load(empty, "tag,custodian,username\nA1,Jim Smith,jsmith\n")
    assert holders(empty)[0] == 4


def test_namesakes_that_no_key_tells_apart_are_pointed_out(empty, tools):
    load(empty, "tag,serial,category,Assigned To\nA1,S1,Laptop,Ann Lee\n")
    load(empty, INTUNE + "d1,PC1,S1,2026-10-01,ann.lee@x.test,\n")

    assert warnings(load(empty, STAFF + "Ann Lee,ann.lee@x.test,E1\n")) == [
        "Ann Lee (ann.lee@x.test) may be Ann Lee (no email or username). "
        'If so, merge the two records: keep "id:2" and drop "id:1".'
    ]
    assert tools.data("offboard_person", person="E1")["warnings"][0].startswith(
        "Another record, Ann Lee (id:1), has 1 asset, and no key tells the two apart."
    )
    edit(tools, "people", "id:1", email="other@x.test")
    assert "warnings" not in tools.data("offboard_person", person="E1")


def test_a_mention_offers_no_former_key(empty, tools):
    intune = INTUNE + "d1,PC1,S1,2026-10-01,z@x.test,Zoe Ray\nd2,PC2,S2,2026-10-01,z@x.test,\n"
    load(empty, STAFF + "Zoe Ray,z@x.test,E1\n", source="hr")
    load(empty, intune)
    tools.data("offboard_person", person="E1")
    load(empty, STAFF + "Zak Orr,z@x.test,E2\n", source="hr")
    load(empty, STAFF + "Zak Orr,zak@x.test,E2\n", source="hr")

    assert changes_by(empty, intune) == []
    assert value(empty, "SELECT count(*) FROM discrepancies WHERE person_id IS NOT NULL") == 0


def test_a_retired_assets_tag_on_another_device_does_not_overwrite_it(empty, tools):
    load(empty, "tag,serial,category,status\nA1,S1,Laptop,retired\n")
    reused = "tag,serial,category\nA1,S2,Monitor\n"

    assert errors(empty, reused)[0][2].startswith('"A1" is retired, and its serial is not "S2". ')
    edit(tools, "assets", "A1", tag="OLD-1")
    load(empty, reused)
    assert stored(empty, "assets", "tag", "serial", "category") == [("OLD-1", "S1", "Laptop"), ("A1", "S2", "Monitor")]
