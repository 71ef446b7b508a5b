"""A row is about the record that it means, or it is refused. Renames and merges outlast every file."""

import pytest

from assetpilot.domain.caller import local_caller
from assetpilot.inventory.erasure.service import ErasureRequest, erase
from assetpilot.inventory.undo import undo_changes
from tests.importing.files import errors, load, stored
from tests.support.sql import execute, rows, value
from tests.tools.calls import Tools

JO = "Name,Username,Email\nJo Smith,jsmith,jo@example.test\n"
JIM = "Name,Username,Email\nJim Smith,jsmith,jim@example.test\n"
NUMBERED = "Name,Employee ID,Email\n"


@pytest.fixture
def tools(empty, clock):
    return Tools(empty, clock)


def edit(tools, kind, record, **values):
    tools.data("update_records", kind=kind, records=[record], values=values)


def merge(tools, kind, keep, drop):
    tools.data("merge_records", kind=kind, keep=keep, drop=drop)


def changes_by(db, text, **options):
    """The file is imported twice: as one that is known to have come before, and as one that is not."""
    before = value(db, "SELECT count(*) FROM audit_log")
    load(db, text, **options)
    execute(db, "DELETE FROM imported_tables")
    load(db, text, **options)
    return rows(db, "SELECT entity, before, after FROM audit_log ORDER BY id OFFSET :n", n=before)


def people(db, *columns):
    return [tuple(row.values()) for row in rows(db, f"SELECT {', '.join(columns)} FROM people ORDER BY id")]


def warnings(report):
    return [each.message for each in report.warnings.items]


def test_a_renamed_holder_and_location_do_not_come_back(empty, tools):
    text = "tag,custodian,location\nA1,Ann Lee <ann@example.test>,Lab\nA2,Bo Ek,Lab\n"
    load(empty, text)
    edit(tools, "people", "Ann Lee", name="Ann Ray", email="ann.ray@example.test")
    edit(tools, "people", "Bo Ek", name="Bo Berg")
    edit(tools, "locations", "Lab", name="Workshop")
    edit(tools, "assets", "A1", tag="B1")

    assert changes_by(empty, text) == []
    assert changes_by(empty, "name,email\nAnn Lee,ann@example.test\nBo Ek,\n", kind="people") == []


def test_an_employee_number_follows_a_rename_and_an_old_file_does_not_undo_it(empty):
    old = NUMBERED + "Ann Lee,E1,ann@example.test\n"
    load(empty, old)
    load(empty, NUMBERED + "Ann Ray,E1,ann.ray@example.test\n")
    assert people(empty, "name", "email", "employee_number") == [("Ann Ray", "ann.ray@example.test", "E1")]
    assert changes_by(empty, old) == []

    load(empty, "tag,Employee ID\nA1,e1\n")
    load(empty, "tag,custodian\nA2,E1\n")
    assert stored(empty, "assets", "custodian") == [("Ann Ray",)] * 2


def test_a_new_name_on_a_username_alone_is_pointed_out_and_not_set_back(empty):
    old = "name,username\nAnn Lee,alee\n"
    load(empty, old)

    assert warnings(load(empty, "name,username\nAnn Ray,alee\n")) == [
        '"Ann Lee" is renamed "Ann Ray", since the row has the username.'
    ]
    assert changes_by(empty, old) == []


def test_a_leavers_username_passes_to_a_new_person_and_back_with_an_undo(empty, tools, clock):
    load(empty, JO)
    assert "retire them first" in errors(empty, JIM)[0][2]
    edit(tools, "people", "jsmith", retired_on="2026-01-31")

    report = load(empty, JIM)

    assert people(empty, "name", "username") == [("Jo Smith", None), ("Jim Smith", "jsmith")]
    assert warnings(report) == ['"jsmith" was the username of Jo Smith (jo@example.test), who has left.']
    assert changes_by(empty, JO) == []
    assert changes_by(empty, "Name,Username\nJo Smith,jsmith\nJim Smith,jsmith\n") == []
    undo_changes(empty, [report.change_id], local_caller("cli"), clock)
    assert people(empty, "name", "username") == [("Jo Smith", "jsmith")]


def test_one_list_may_have_the_leaver_and_the_heir_of_their_keys(empty):
    header = "Name,Employee ID,Email,retired_on\n"
    load(empty, header + "Jim Smith,E2,jim@example.test,\nJo Smith,E1,js@example.test,\n")
    text = header + "Jim Smith,E2,js@example.test,\nJo Smith,E1,js@example.test,2026-01-31\n"
    text += "Jan Smith,E0,js@example.test,2020-01-31\n"

    load(empty, text)

    assert people(empty, "name", "email") == [("Jim Smith", "js@example.test"), ("Jo Smith", None), ("Jan Smith", None)]
    assert changes_by(empty, text) == []


def test_a_rehire_is_the_same_person_and_a_namesake_with_another_number_is_not(empty):
    load(empty, "Name,Employee ID,Email,retired_on\nJo Ek,E1,jo@example.test,2026-01-31\n")
    load(empty, NUMBERED + "Jo Ek,E2,jo@example.test\n")
    load(empty, NUMBERED + "Jo Berg,E1,berg@example.test\n")

    assert people(empty, "name", "employee_number") == [("Jo Berg", "E1"), ("Jo Ek", "E2")]
    execute(empty, "UPDATE people SET retired_on = NULL")
    assert errors(empty, NUMBERED + "Jo,E2,berg@example.test\n")[0][2] == (
        "The email and the employee number are two people's: Jo Berg (berg@example.test), Jo Ek (jo@example.test)."
    )


def test_a_sources_own_name_for_somebody_still_means_them_once_they_have_left(empty, tools):
    text = "tag,custodian\nA1,Bob Smith <rs@example.test>\n"
    load(empty, "name,email\nRobert Smith,rs@example.test\n")
    load(empty, text)
    execute(empty, "UPDATE people SET retired_on = '2026-01-31'")
    assert changes_by(empty, text) == []

    load(empty, "tag,custodian\nA2,Rita Smith <rs@example.test>\n")
    assert stored(empty, "assets", "custodian") == [("Robert Smith",), ("Rita Smith",)]


def test_merged_people_stay_one(empty, tools):
    listed = "name,email,department,manager\nA. Lee,al@old.test,Ops,\nAnn Lee,ann@example.test,IT,A. Lee\n"
    listed += "Bo Ek,,Ops,\nBo Ek,,IT,\nCy Li,,IT,\nC Li,cy@example.test,Ops,\n"
    assets = "tag,custodian\nA1,A. Lee <al@old.test>\nA2,Ann Lee\n"
    load(empty, listed)
    load(empty, assets)
    for keep, drop in (("Ann Lee", "A. Lee"), ("id:4", "id:3"), ("Cy Li", "C Li")):
        merge(tools, "people", keep, drop)

    assert changes_by(empty, listed) == []
    assert changes_by(empty, assets) == []


def test_merged_assets_stay_one(empty, tools):
    text = "tag,name,serial,parent\nA2,twin,S2,\nA1,kept,,A2\n,loose,S3,\nA4,four,S4,\n"
    load(empty, text)
    merge(tools, "assets", "A1", "A2")
    merge(tools, "assets", "A4", "S3")

    assert changes_by(empty, text) == []
    assert changes_by(empty, "tag,name,serial\nA2,twin,S2\n,loose,S3\n") == []


def test_merged_locations_services_and_licences_stay_one(empty, tools):
    files = {
        "locations": "name,city,parent\nOslo HQ,Olso,Oslo\nOslo,Oslo,\n",
        "assets": "name,location\nChair,Oslo HQ\nChair,Oslo\n",
        "services": "name,criticality\nPost,low\nMail,high\nWeb,low\n",
        "dependencies": "source,target\nWeb,Post\nWeb,Mail\nPost,Mail\n",
        "licences": "name,seats\nOffice,5\n",
        "licence_seats": "licence,person\nOffice,Ann Lee\n",
    }
    for kind, text in files.items():
        load(empty, text, kind=kind)
    merge(tools, "locations", "Oslo", "Oslo HQ")
    merge(tools, "services", "Mail", "Post")
    edit(tools, "licences", "Office", name="Microsoft 365")

    assert [kind for kind, text in files.items() if changes_by(empty, text, kind=kind)] == []


def test_names_that_differ_by_accents_are_two_people(empty):
    load(empty, "tag,custodian\nA1,Nguyễn Văn Hùng\nA2,Nguyễn Văn Hưng\nA3,Jose Garcia\nA4,José García\nA5,Le Thu\n")

    assert [name for (name,) in stored(empty, "assets", "custodian")] == [
        *("Nguyễn Văn Hùng", "Nguyễn Văn Hưng", "José García", "José García", "Le Thu")
    ]
    assert "could be Nguyễn Văn Hùng" in errors(empty, "tag,custodian\nA6,Nguyen Van Hung\n")[0][2]
    assert len(errors(empty, "tag,custodian\nA6,Lê Thư\nA7,Lê Thu\n")) == 2
    assert changes_by(empty, "name\nJose Garcia\n", kind="people") == []


@pytest.mark.parametrize("machines", ["Name,Status,Site,Cluster,Role,ID\nvm,Active,S,C1,App,7\n", "Name,ID\nvm,7\n"])
def test_a_sources_id_counts_only_within_its_type(empty, machines):
    devices = "Name,Status,Site,Rack,Role,Manufacturer,Type,ID\nsw,Active,N,R1,Switch,Acme,X1,7\n"
    load(empty, devices)
    load(empty, machines, source="netbox", kind="assets")
    assert changes_by(empty, devices) == []
    load(empty, machines.replace("vm,", "vm2,"), source="netbox", kind="assets")

    assert sorted(stored(empty, "assets", "name")) == [("sw",), ("vm2",)]


def test_an_id_that_was_stored_without_its_type_still_finds_its_machine(empty):
    load(empty, "Name,ID\nvm,7\n", source="netbox", kind="assets")
    load(empty, "Name,Cluster,ID\nvm,C1,7\n", source="netbox", kind="assets")

    assert rows(empty, "SELECT asset_id, source_id FROM sightings") == [{"asset_id": 1, "source_id": "vm:7"}]


def test_a_reused_tag_is_a_new_device_and_the_old_file_still_means_the_old_one(empty, tools):
    old = "tag,serial,notes\nA1,S1,old\n"
    load(empty, old)
    edit(tools, "assets", "A1", tag="OLD-1")
    load(empty, "tag,serial,notes\nA1,S2,new\n")

    assert stored(empty, "assets", "tag", "serial", "notes") == [("OLD-1", "S1", "old"), ("A1", "S2", "new")]
    assert changes_by(empty, old) == []


def test_a_serial_that_was_a_typo_does_not_capture_the_device_that_has_it(empty, tools):
    old = "tag,serial,name\nA1,S1,first\n,S2,second\n"
    load(empty, old)
    edit(tools, "assets", "S1", serial="T1")
    edit(tools, "assets", "S2", serial="T2")
    assert changes_by(empty, old) == []

    load(empty, "Device ID,Device name,Serial number,Last check-in\nd1,third,S1,2026-11-01\n")
    load(empty, "tag,serial,name\nA4,S2,fourth\n")
    serials = dict(stored(empty, "assets", "name", "serial"))
    assert serials == {"first": "T1", "second": "T2", "third": "S1", "fourth": "S2"}
    assert changes_by(empty, "tag,serial,name\nA1,S1,first\n") == []


def test_a_former_hostname_does_not_capture_its_successor(empty, tools):
    load(empty, "tag,name\nA1,db1\n")
    edit(tools, "assets", "A1", name="db1-old")
    load(empty, "name\ndb1\n", source="rvtools", kind="assets")

    assert sorted(stored(empty, "assets", "name")) == [("db1",), ("db1-old",)]


def test_a_row_that_could_be_either_of_two_assets_is_refused(empty):
    load(empty, "tag,serial\nA1,S1\nA2,S2\nA3,S3\nA4,S3\n")
    execute(empty, "UPDATE assets SET tag = 'X' WHERE tag = 'A3'; UPDATE assets SET tag = 'B3' WHERE tag = 'X'")
    execute(empty, "UPDATE assets SET tag = 'X' WHERE tag = 'A4'; UPDATE assets SET tag = 'B4' WHERE tag = 'X'")

    assert [message for _, _, message in errors(empty, "tag,serial\nA1,S2\n")] == [
        'The tag is that of "A1", whose serial is "S1", and the serial is that of "A2". '
        "Correct the row or the record, or merge the two."
    ]
    for text in ("serial,notes\nS3,x\n", "tag,notes\nX,x\n"):
        assert errors(empty, text, kind="assets")[0][2].startswith("This could be any of B3, B4")
    load(empty, "tag,serial\nA1,S2\nA2,S1\n")
    assert stored(empty, "assets", "serial")[:2] == [("S2",), ("S1",)]


def test_an_old_file_brings_back_a_deleted_person_but_not_an_erased_one(empty, tools, clock):
    files = {
        "people": "name,email,manager\nAnn Lee,ann@example.test,\nBo Ek,,Ann Lee\nCy Li,,\n",
        "assets": "tag,status,custodian\nA1,Checked Out,Ann Lee <ann@example.test>\n",
        "licences": "name,seats\nOffice,5\n",
        "licence_seats": "licence,person\nOffice,Ann Lee\n",
    }
    for kind, text in files.items():
        load(empty, text, kind=kind)
    tools.data("remove_records", kind="people", records=["Cy Li"])
    erase(empty, local_caller("cli"), ErasureRequest(person="Ann Lee"), clock.local_now(), lambda: None)

    for kind, text in [*files.items()] * 2:
        load(empty, text, kind=kind)

    assert people(empty, "name", "extra") == [("Erased person 1", {}), ("Bo Ek", {}), ("Cy Li", {})]
    assert stored(empty, "assets", "status", "custodian") == [("checked_out", "Erased person 1")]
    assert value(empty, "SELECT array_agg(person_id) FROM licence_seats") == [1]
