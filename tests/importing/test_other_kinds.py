from tests.importing.files import counts, errors, load, stored, warned


def test_people(empty):
    load(empty, "First Name,Last Name,Email,Username,Dept\nAda,Byrne,ada@example.com,,IT\nBo,Li,,bli,Sales\n")
    report = load(empty, "name,email,username,department\nAda Cole,ADA@example.com,acole,\nBo Li,,,\n")
    assert counts(report) == (0, 1, 1, 0)
    assert stored(empty, "people") == [("Ada Cole", "ada@example.com", "acole", "IT"), ("Bo Li", None, "bli", "Sales")]
    assert errors(empty, "name,email\nCy,c@example.com\nDi,c@example.com\n")[0][:2] == (3, "email")


def test_a_list_of_people_completes_those_whom_assets_named(empty):
    load(empty, "tag,custodian\nA,Ada Byrne\nB,bli\n")
    assert counts(load(empty, "name,username\nAda Byrne,abyrne\nBo Li,bli\n")) == (0, 2, 0, 0)
    assert stored(empty, "assets", "custodian") == [("Ada Byrne",), ("Bo Li",)]


def test_locations(empty):
    report = load(empty, "name,city\nDepot,Leeds\nLab,\nDEPOT,York\n")
    assert (counts(report), warned(report)) == ((2, 0, 0, 1), [(4, "name")])
    assert counts(load(empty, "name,city\ndepot,\nLab,Hull\n")) == (0, 1, 1, 0)
    assert stored(empty, "locations") == [("Depot", "Leeds"), ("Lab", "Hull")]


def test_services(empty):
    load(empty, "name,criticality,owner\nBilling,Critical,Ada Byrne <ada@example.com>\nWiki,,\n")
    assert counts(load(empty, "name,criticality,owner\nbilling,,\n")) == (0, 0, 1, 0)
    assert stored(empty, "services") == [("Billing", "critical", "Ada Byrne"), ("Wiki", "medium", None)]
    assert stored(empty, "people", "email") == [("ada@example.com",)]


def test_dependencies(empty):
    load(empty, "tag,name,serial\nS-1,web1,\nS-2,web2,SN2\n")
    load(empty, "name,criticality\nShop,high\n")
    report = load(empty, "source,target,kind,group,min_up,Why\nshop,web1,Runs on,web,2,load\nshop,SN2,,web,,\n")
    assert report.ignored_columns == ["Why"]
    assert counts(load(empty, "source,target\nShop,S-1\n")) == (0, 0, 1, 0)
    assert stored(empty, "dependencies") == [
        ("Shop", "S-1", "service", "asset", "runs_on", "web", 2),
        ("Shop", "S-2", "service", "asset", "depends_on", "web", 2),
    ]


def test_unknown_nodes_are_errors_unless_they_may_be_created(empty):
    edges = "source,target\nShop,Queue\nMail,queue\nMail,Mail\n"
    assert errors(empty, edges)[0] == (
        2,
        "source",
        'No asset or service is called "Shop". --create-missing makes it a service.',
    )
    report = load(empty, edges, create_missing=True)
    assert (counts(report), warned(report)) == ((2, 0, 0, 1), [(3, "target"), (4, "target")])
    assert stored(empty, "dependencies", "source", "target") == [("Shop", "Queue"), ("Mail", "Queue")]


def test_a_name_of_both_an_asset_and_a_service_needs_its_type(empty):
    load(empty, "tag,name\nS-1,Mail\nS-2,Switch\n")
    load(empty, "name,criticality\nMail,low\n")
    assert "source_type" in errors(empty, "source,target\nMail,Switch\n")[0][2]
    load(empty, "source,target,source_type\nMail,Switch,asset\n")
    assert stored(empty, "dependencies", "source", "target") == [("S-1", "S-2")]


def test_maintenance(empty):
    load(empty, "tag\nS-1\n")
    header = "asset,kind,due_on,status,repeat_months\n"
    load(empty, header + "S-1,Firmware update,2026-12-01,,6\nS-1,,2026-12-02,Started,\n")
    assert counts(load(empty, header + "S-1,firmware_update,2026-12-01,done,\nS-1,,2026-12-02,,\n")) == (0, 1, 1, 0)
    assert stored(empty, "maintenance") == [
        ("S-1", "firmware_update", "2026-12-01", "done", 6),
        ("S-1", "other", "2026-12-02", "in_progress", None),
    ]
    faults = errors(empty, header + "S-9,repair,2026-12-01,,\nS-1,polish,,,121\n")
    assert [fault[:2] for fault in faults] == [(2, "asset"), (3, "due_on"), (3, "kind"), (3, "repeat_months")]
