"""One small file from each system, with its traps."""

import pytest

from tests.importing.files import counts, errors, load, stored, warned
from tests.support.sql import rows, value

OLD_SNIPE = (
    "Full Name,Email,Username,item Name,Category,Model name,Serial,Asset Tag,Location,Notes,Purchase Date,"
    "Purchase Cost,Status,Warranty,Notes,,\r"
    "Inés Muñoz,ines@example.com,imunoz,Drill,Tools,D2,S1,T-1,München,Blunt,2023-08-31,99.5,Ready to Deploy,6,Red,,\r"
    ",,,Saw,Tools,S9,S2,T-2,München,,2022-01-05,1200,Undeployable,,,,\r"
    ",,,Pump,Tools,P1,S3,T-3,Leeds,,2021-03-15,15,Archived,12,,,\r"
).encode("cp1252")
SNIPE_LIST = (
    "ID,Asset Name,Asset Tag,Serial,Model,Category,Status,Checked Out To,Location,Purchase Date,Purchase Cost,"
    "Warranty,Warranty Expires,Expected Checkin Date\n"
    '1,Kit,L-1,SN1,Book 13,Laptop,Ready to Deploy Deployed,Ada Byrne (abyrne),Leeds,2024-02-03,"1,299.50",'
    "36 months,,2026-12-01\n"
    "2,,L-2,SN2,Book 13,Laptop,Ready to Deploy,,Leeds,2024-02-13,999.00,36 months,2025-01-01,\n"
    "3,Screen,M-1,SN3,View 27,Monitor,Production Deployed,Leeds,Leeds,,,,,\n"
    "4,Dock,D-1,SN4,Hub,Dock,Ready to Deploy Deployed,Kit (L-1) - Book 13,Leeds,,,,,\n"
)
SNIPE_REPORT = (
    "Asset Name,Asset Tag,Purchased,Cost,Warranty,Warranty Expires,Location,Address,Address,Default Location,"
    "Address,Address,Checked Out,Type,Username,Status\n"
    "Kit,L-1,2024-02-03,1299.50,36,2027-02-03,Leeds,1 Mill St,Floor 2,Depot,9 Quay,Bay 4,Ada Byrne,user,abyrne,"
    "Ready to Deploy (deployed)\n"
    "Screen,M-1,,,,,Leeds,,,Depot,,,Room 7,location,,Ready to Deploy (deployed)\n"
    "Dock,D-1,,,,,Leeds,,,,,,Kit,asset,,Ready to Deploy (deployed)\n"
    "Spare,L-2,,,,,Depot,,,,,,,,,Archived Stock (deployable)\n"
    "New,L-3,,,,,,,,,,,,,,Imaging (pending)\n"
    "Old,L-4,,,,,,,,,,,,,,Sold (archived)\n"
    "Gone,L-5,,,,,,,,,,,,,,Lost/Stolen (undeployable)\n"
)
NETBOX = (
    "Name,Status,Site,Location,Rack,Role,Manufacturer,Type,ID,Serial number,Asset tag\n"
    "rtr-1,Active,Leeds DC,Hall 2,R1,Router,Cisco,ISR 1111,1,FX1,N-1\n"
    ",Active,Leeds DC,,R1,Patch Panel,Panduit,48-Port,2,,\n"
    ",Offline,Leeds DC,,R1,Patch Panel,Panduit,48-Port,3,,\n"
    "sw-1,Inventory,York DC,,,Switch,Cisco,C9200,4,FX4,\n"
    "sw-2,Decommissioning,York DC,,,Switch,Cisco,C9200,5,,\n"
    "sw-3,Planned,York DC,,,Switch,Cisco,C9200,6,,\n"
)
INTUNE = (
    "Device ID,Device name,Last check-in,Serial number,Manufacturer,Model,Primary user UPN,"
    "Primary user display name,OS\n"
    "5b1c-aa,DESKTOP-OLD,2026-03-01 08:00:00.1234567,SN1,Acme,Book 13,bo@example.com,Bo Li,Windows\n"
    "5b1c-bb,LT-ADA,2026-11-03 09:14:07.7654321,SN1,Acme,Book 13,ada@example.com,Ada Byrne,Windows\n"
    "5b1c-cc,KIOSK-1,2026-10-30 23:59:59.0000000,To be filled by O.E.M.,Acme,Box,,,Windows\n"
    "5b1c-dd,KIOSK-2,0001-01-01 00:00:00.0000000,To be filled by O.E.M.,Acme,Box,,,Windows\n"
)
JAMF = (
    "Computer Name,Asset Tag,JSS Computer ID,Serial Number,Model,Full Name,Email Address,Department,Building,Site,"
    "Warranty Expiration,Purchase Price,Last Check-in\n"
    'Cy-Mac,J-1,11,C02A,MacBook Air,Cy Young,cy@example.com,Design,North,None,2027-05-20 00:00:00,"$1,199.00",'
    "2026-11-01 07:30:00\n"
    "Lab-1,,12,Not present,iMac,,,Lab,North,None,1970-01-01 00:00:00,,1970-01-01 00:00:00\n"
    "Lab-2,,13,Not present,Not collected,,,,,None,1970-01-01 00:00:00,,2026-06-17 12:00:00\n"
)


def by_name(db, *columns):
    return sorted(stored(db, "assets", "name", *columns))


def extra_of(db, name):
    return value(db, f"SELECT extra FROM assets WHERE name = '{name}'")


def last_seen(db):
    sql = "SELECT name, last_seen_on::text FROM sightings JOIN assets ON id = asset_id"
    return {row["name"]: row["last_seen_on"] for row in rows(db, sql)}


@pytest.mark.parametrize(
    ("file", "source", "assets"),
    [
        *((OLD_SNIPE, "snipe-it", 3), (SNIPE_LIST, "snipe-it", 4), (SNIPE_REPORT, "snipe-it", 7)),
        *((NETBOX, "netbox", 6), (INTUNE, "intune", 3), (JAMF, "jamf", 3)),
    ],
    ids=["old sample", "list", "report", "netbox", "intune", "jamf"],
)
def test_the_headers_tell_the_source_and_a_repeat_changes_nothing(empty, file, source, assets):
    assert load(empty, file).created == assets
    again = load(empty, file)
    assert (counts(again)[:3], again.related) == ((0, 0, assets), {})
    assert rows(empty, "SELECT source, count(*) FROM sightings GROUP BY 1") == [{"source": source, "count": assets}]


def test_the_older_snipe_it_sample(empty):
    load(empty, OLD_SNIPE)
    assert by_name(empty, "status", "model", "location", "custodian", "purchase_cost", "warranty_until", "notes") == [
        ("Drill", "checked_out", "D2", "München", "Inés Muñoz", "99.50", "2024-02-29", "Blunt"),
        ("Pump", "retired", "P1", "Leeds", None, "15.00", "2022-03-15", None),
        ("Saw", "maintenance", "S9", "München", None, "1200.00", None, None),
    ]
    assert stored(empty, "people") == [("Inés Muñoz", "ines@example.com", "imunoz", None)]


def test_the_snipe_it_list(empty):
    load(empty, SNIPE_LIST)
    assert by_name(empty, "status", "location", "custodian", "due_on", "purchase_cost", "warranty_until") == [
        ("Book 13", "available", "Leeds", None, None, "999.00", "2025-01-01"),
        ("Dock", "in_use", "Leeds", None, None, None, None),
        ("Kit", "checked_out", "Leeds", "Ada Byrne", "2026-12-01", "1299.50", "2027-02-03"),
        ("Screen", "in_use", "Leeds", None, None, None, None),
    ]
    assert stored(empty, "people") == [("Ada Byrne", None, "abyrne", None)]
    assert extra_of(empty, "Dock")["Checked Out To Asset"] == "Kit (L-1) - Book 13"
    assert errors(empty, SNIPE_LIST.replace("Production Deployed", "Not Deployed"))[0][:2] == (4, "Status")


def test_the_snipe_it_custom_report(empty):
    load(empty, SNIPE_REPORT)
    assert by_name(empty, "status", "location", "custodian") == [
        ("Dock", "in_use", "Leeds", None),
        ("Gone", "lost", None, None),
        ("Kit", "checked_out", "Leeds", "Ada Byrne"),
        ("New", "maintenance", None, None),
        ("Old", "retired", None, None),
        ("Screen", "in_use", "Room 7", None),
        ("Spare", "available", "Depot", None),
    ]
    assert stored(empty, "people") == [("Ada Byrne", None, "abyrne", None)]
    addresses = {text for key, text in extra_of(empty, "Kit").items() if key.startswith("Address")}
    assert addresses == {"1 Mill St", "Floor 2", "9 Quay", "Bay 4"}
    assert extra_of(empty, "Screen")["Default Location"] == "Depot"


def test_netbox(empty):
    report = load(empty, NETBOX)
    assert (sorted(report.extra_columns), warned(report)) == (["Location", "Rack"], [])
    assert by_name(empty, "status", "category", "model", "location") == [
        ("48-Port", "in_use", "Patch Panel", "48-Port", "Leeds DC"),
        ("48-Port", "maintenance", "Patch Panel", "48-Port", "Leeds DC"),
        ("rtr-1", "in_use", "Router", "ISR 1111", "Leeds DC"),
        ("sw-1", "available", "Switch", "C9200", "York DC"),
        ("sw-2", "retired", "Switch", "C9200", "York DC"),
        ("sw-3", "maintenance", "Switch", "C9200", "York DC"),
    ]
    assert extra_of(empty, "rtr-1") == {"Location": "Hall 2", "Rack": "R1", "Status in netbox": "Active"}


def test_intune(empty):
    report = load(empty, INTUNE)
    assert (counts(report), warned(report)) == ((3, 0, 0, 1), [(2, "Serial number")])
    assert by_name(empty, "status", "custodian") == [
        ("KIOSK-1", "available", None),
        ("KIOSK-2", "available", None),
        ("LT-ADA", "checked_out", "Ada Byrne"),
    ]
    assert stored(empty, "people") == [("Ada Byrne", "ada@example.com", None, None)]
    assert last_seen(empty) == {"LT-ADA": "2026-11-03", "KIOSK-1": "2026-10-30", "KIOSK-2": None}


def test_jamf(empty):
    load(empty, JAMF)
    assert by_name(empty, "serial", "model", "location", "custodian", "warranty_until", "purchase_cost") == [
        ("Cy-Mac", "C02A", "MacBook Air", "North", "Cy Young", "2027-05-20", "1199.00"),
        ("Lab-1", None, "iMac", "North", None, None, None),
        ("Lab-2", None, None, None, None, None, None),
    ]
    assert stored(empty, "people") == [("Cy Young", "cy@example.com", None, "Design")]
    assert extra_of(empty, "Lab-1")["Department"] == "Lab"
    assert last_seen(empty) == {"Cy-Mac": "2026-11-01", "Lab-1": None, "Lab-2": "2026-06-17"}


def test_one_system_s_headers_mean_nothing_in_another_file(empty):
    report = load(empty, "tag,custodian,Type,ID,Building\nA,Ada (contractor),Loan,7,North\n")
    assert report.extra_columns == ["Type", "ID", "Building"]
    assert stored(empty, "assets", "model", "location", "custodian") == [(None, None, "Ada (contractor)")]


def test_typing_does_not_multiply_people_and_places(empty):
    retyped = SNIPE_LIST.replace(") - Book", ") \u2013 Book").replace("Deploy,,Leeds", "Deploy,,Leeds.")
    load(empty, retyped.replace("Leeds,Leeds", "Leeds,\uff2ceeds"))
    assert (stored(empty, "locations", "name"), stored(empty, "people", "name")) == ([("Leeds",)], [("Ada Byrne",)])
