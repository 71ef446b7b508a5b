"""find_records and describe_inventory, on fields as imports leave them."""

import json
import operator
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assetpilot.domain.caller import local_caller
from assetpilot.domain.kinds import BY_NAME
from assetpilot.store.database import Database
from assetpilot.store.scratch import scratch_database
from tests.support.sql import execute
from tests.tools.calls import Tools

ASSETS = {
    "A-10": ("Laptop", 2, {"App Version": "13.6", "RAM": "16 GB", "Insured": "Yes", "Audited": "2026-03-01"}),
    "A-1": ("laptops", 2, {"app version": "13.10", "RAM": "8GB", "Insured": "no", "Room": "Büro"}),
    "A-2": ("Laptop", 3, {"App Version": "9.2", "RAM": "1 TB", "Insured": "TRUE", "Room": "buro"}),
    "A-3": ("Server", 3, {"App Version": "14", "RAM": "unknown", "Audited": "2025-12-31T10:00", "Status": "Leased"}),
    "A-4": ("Server", None, {"x'); DROP TABLE assets; --": "100%", "RAM": "32"}),
}


def fill(db):
    execute(
        db,
        """INSERT INTO locations (name, parent_id) VALUES ('Zürich', NULL), ('Floor 1', 1), ('Depot', NULL);
           INSERT INTO people (name, department) VALUES ('Zoë Roy', 'Sales')""",
    )
    for tag, (category, location, extra) in ASSETS.items():
        sql = "INSERT INTO assets (tag, name, category, location_id, extra) VALUES (:tag, :tag, :category, :at, :extra)"
        execute(db, sql, tag=tag, category=category, at=location, extra=json.dumps(extra))
    execute(
        db,
        """UPDATE assets SET status = 'in_use', custodian_id = 1, purchase_cost = 1200, purchased_on = '2025-11-06',
                             depreciation_months = 24, manufacturer = 'Dell' WHERE tag = 'A-1';
           UPDATE assets SET status = 'retired', purchase_cost = 300, manufacturer = 'Dell Inc.' WHERE tag = 'A-2'""",
    )


@pytest.fixture(scope="module")
def found(server_url, empty_template, clock):
    with scratch_database(server_url, empty_template) as url, Database.at(url) as db:
        fill(db)
        yield Tools(db, clock)


def where(*triples):
    return [dict(zip(("field", "op", "value"), each, strict=False)) for each in triples]


def find(tools, *triples, **more):
    return tools.data("find_records", **{"kind": "assets", "where": where(*triples)} | more)


def tags(answer):
    return [record["tag"] for record in answer["records"]]


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (("app_version", "lt", "13.10"), ["A-10", "A-2"]),
        (("App Version", "eq", 14.0), ["A-3"]),
        (("RAM", "gt", 16), ["A-2", "A-4"]),
        (("RAM", "ge", "1TB"), ["A-2"]),
        (("RAM", "eq", "Unknown"), ["A-3"]),
        (("insured", "eq", True), ["A-10", "A-2"]),
        (("Audited", "lt", "2026-01-01"), ["A-3"]),
        (("Audited.year", "eq", 2026), ["A-10"]),
        (("room", "eq", "BURO"), ["A-1", "A-2"]),
        (("room", "ne", "buro"), ["A-10", "A-3", "A-4"]),
        (("extra.status", "not_empty"), ["A-3"]),
        (("status", "in", ["In Use", "retired"]), ["A-1", "A-2"]),
        (("category", "eq", "laptop"), ["A-1", "A-10", "A-2"]),
        (("location", "eq", "zurich"), ["A-1", "A-10"]),
        (("location", "contains", "zur"), ["A-1", "A-10"]),
        (("location_id", "eq", 1), ["A-1", "A-10"]),
        (("custodian.department", "eq", "sales"), ["A-1"]),
        (("custodian", "eq", "zoe"), ["A-1"]),
        (("book_value", "eq", 650), ["A-1"]),
        (("x'); DROP TABLE assets; --", "contains", "0%"), ["A-4"]),
        (("name", "contains", "%"), []),
    ],
)
def test_a_field_is_compared_by_its_type(found, condition, expected):
    answer = find(found, condition)
    assert (tags(answer), answer["total"]) == (expected, len(expected))


def test_alternatives_order_and_pages(found):
    either = [{"any": where(("RAM", "lt", 10), ("category", "eq", "Server"))}]
    assert tags(find(found, where=either, sort="-App Version")) == ["A-3", "A-1", "A-4"]
    first = find(found, sort=["RAM desc"], fields=["tag", "RAM"], limit=3)
    assert first["records"][0] == {"id": 3, "tag": "A-2", "RAM": "1 TB"}
    rest = find(found, sort=["RAM desc"], cursor=first["next_cursor"])
    assert (tags(rest), rest["next_cursor"]) == (["A-1", "A-3"], None)


def test_words_are_found_anywhere_and_an_exact_tag_comes_first(found):
    assert tags(find(found, query="buro")) == ["A-1", "A-2"]
    assert tags(find(found, query="zurich zoe")) == ["A-1"]
    assert tags(find(found, query="a-10")) == ["A-10"]
    assert tags(find(found, query="\uff05")) == ["A-4"]
    assert find(found, query="13", fields="tag")["notes"] == []
    assert '"2" matched in Audited (2)' in find(found, query="2")["notes"][0]


def test_groups_fold_spellings_and_say_what_is_blank(found):
    answer = find(found, group_by="category", sum=["purchase_cost", "RAM"])
    assert answer["groups"] == [
        {"category": "Laptop", "count": 3, "sum": {"purchase_cost": 1500, "RAM": 1048}},
        {"category": "Server", "count": 2, "sum": {"purchase_cost": None, "RAM": 32}},
    ]
    assert "purchase_cost is blank in 3 assets. They add nothing to the sum." in answer["notes"]
    assert "The total includes 1 asset that is retired or lost." in answer["notes"]
    twins = find(found, ("Room", "not_empty"), group_by=["Room"], min_count=2)
    assert ([group["count"] for group in twins["groups"]], twins["total_groups"]) == ([2], 1)
    assert find(found, group_by=["tag"], min_count=2)["groups"] == []


@pytest.mark.parametrize(
    ("conditions", "said"),
    [
        ([("RAM", "gt", 16)], 'RAM is not a number in 1 asset, as with "unknown". They are left out.'),
        ([("Insured", "eq", False)], "Insured is blank in 2 assets. They are left out."),
        ([("App Version", "ge", 13), ("App Version", "lt", 14)], "App Version is blank in 1 asset"),
        ([("App Version", "eq", 13)], "Not counted: 2 assets whose App Version is only similar"),
        ([("manufacturer", "eq", "dell")], 'as with "Dell Inc."'),
        ([("status", "eq", "available")], 'write "extra.Status"'),
        ([("category", "eq", "server"), ("Insured", "eq", True)], 'meets this condition: Insured eq "true".'),
        ([("category", "eq", "phone")], "Their category is Laptop (3) and Server (2)."),
        ([("model", "contains", "buro")], '"buro" occurs in Room (2).'),
    ],
)
def test_no_count_is_more_confident_than_its_data(found, conditions, said):
    assert said in " ".join(find(found, *conditions)["notes"])


def test_nothing_found_says_where_the_words_are(found):
    assert '"sales" occurs in people, which were not searched' in find(found, query="sales")["notes"][1]
    assert "No licence is recorded at all" in find(found, kind="licenses")["notes"][0]
    assert "2 assets have these words" in found.data("search_assets", query="buro")["more"]


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        ({"where": where(("App Verison", "eq", 1))}, "invalid_input", "Near ones: App Version"),
        ({"fields": ["department"]}, "invalid_input", "custodian.department"),
        ({"where": where(("status", "eq", "broken"))}, "invalid_input", "is not one of available"),
        ({"where": where(("purchased_on", "gt", "2026"))}, "invalid_input", "purchased_on.year"),
        ({"where": where(("Room", "gt", 5))}, "invalid_input", "9 comes after 10"),
        ({"where": where(("name", "eq", ""))}, "invalid_input", "The op empty"),
        ({"where": where(("name", "eq", ["a", "b"]))}, "invalid_input", "The op in"),
        ({"where": where(("location", "eq", "Oslo"))}, "not_found", "Depot"),
        ({"sum": "Room"}, "invalid_input", "only numbers"),
        ({"group_by": "Room", "sort": "tag"}, "invalid_input", "Groups are sorted"),
        ({"kind": "gadgets"}, "invalid_input", "The kinds are"),
    ],
)
def test_a_question_that_cannot_be_meant_is_refused(found, arguments, code, said):
    error = found.error("find_records", **{"kind": "assets"} | arguments)
    assert error["code"] == code and said in error["message"]


def test_fields_are_described_and_an_admin_may_declare_a_type(empty, clock):
    fill(empty)
    tools = Tools(empty, clock)

    def described(**arguments):
        return {
            each["name"]: each for each in tools.data("describe_inventory", **arguments)["fields"]["assets"]["items"]
        }

    assert {name: (each["type"], each["filled"]) for name, each in described().items()} == {
        "RAM": ("number in GB", 5),
        "App Version": ("version", 4),
        "Insured": ("boolean", 3),
        "Audited": ("date", 2),
        "Room": ("text", 2),
        "extra.Status": ("text", 1),
        "x'); DROP TABLE assets; --": ("number in %", 1),
    }
    assert described(kind="assets")["category"]["commonest"] == {"Laptop": 3, "Server": 2}
    declaring = {"kind": "field_types", "records": [{"of_kind": "assets", "field": "app version", "type": "number"}]}
    assert tools.error("create_records", **declaring)["code"] == "forbidden"
    assert tools.call("create_records", declaring, local_caller("cli"))["ok"]
    assert tags(find(tools, ("App Version", "lt", 13.5))) == ["A-1", "A-2"]
    execute(empty, "UPDATE assets SET extra = extra - 'Room'")
    assert "Room" not in described()


@pytest.mark.parametrize("kind", BY_NAME)
def test_every_field_of_every_kind_can_be_shown_sorted_and_described(demo, clock, kind):
    tools = Tools(demo, clock)
    names = [each["name"] for each in tools.data("describe_inventory", kind=kind)["fields"][kind]["items"]]
    answer = tools.data("find_records", kind=kind, fields="*", sort=names, limit=2)
    assert all(record.keys() == {"id", *names} for record in answer["records"])
    assert tools.data("find_records", kind=kind, query="zzz")["total"] == 0


VERSIONS = st.lists(st.integers(0, 12), min_size=1, max_size=3).map(lambda parts: ".".join(map(str, parts)))
NUMBERS = st.decimals(0, 20, places=1).map(str)
READ = {"Version": lambda text: [*map(int, text.split(".")), 0, 0][:3], "Weight": Decimal}


@settings(max_examples=40)
@given(
    rows=st.lists(st.fixed_dictionaries({}, optional={"Version": VERSIONS, "Weight": NUMBERS}), max_size=12),
    clauses=st.lists(
        st.lists(
            st.tuples(st.just("Version"), st.sampled_from(("eq", "ne", "lt", "ge")), VERSIONS)
            | st.tuples(st.just("Weight"), st.sampled_from(("eq", "ne", "le", "gt")), NUMBERS),
            min_size=1,
            max_size=2,
        ),
        min_size=1,
        max_size=3,
    ),
)
def test_counts_lists_and_groups_agree_with_a_plain_loop(empty, clock, rows, clauses):
    rows = [{"Version": "1.2.3", "Weight": "1.5"}, *rows]
    execute(empty, "DELETE FROM assets")
    sql = """INSERT INTO assets (tag, name, extra)
             SELECT n, n, value FROM jsonb_array_elements(:rows) WITH ORDINALITY a (value, n)"""
    execute(empty, sql, rows=json.dumps(rows))

    def holds(row, field, op, value):
        return getattr(operator, op)(READ[field](row[field]), READ[field](value)) if field in row else op == "ne"

    expected = [n for n, row in enumerate(rows, 1) if all(any(holds(row, *each) for each in c) for c in clauses)]
    tools, conditions = Tools(empty, clock), [{"any": where(*clause)} for clause in clauses]
    answer, grouped = find(tools, where=conditions), find(tools, where=conditions, group_by="Version")
    assert (sorted(map(int, tags(answer))), answer["total"]) == (expected, len(expected))
    assert sum(group["count"] for group in grouped["groups"]) == grouped["total"] == len(expected)
    assert expected or "meets this condition" in answer["notes"][0]


@pytest.mark.parametrize(
    ("part", "expected"),
    [("BURO", ["B-1", "B-2"]), ("büro", ["B-1", "B-2"]), ("0%_", ["B-3"]), ("p\\u", ["B-4"]), ("p\uff3cu", ["B-4"])],
)
def test_part_of_a_name_is_found_with_or_without_the_index(empty, clock, part, expected):
    for number, name in enumerate(["Büro PC", "buro-pc", "50%_off", "corp\\user"], 1):
        sql = "INSERT INTO assets (tag, name, category) VALUES (:tag, :name, 'Buro')"
        execute(empty, sql, tag=f"B-{number}", name=name)
    answer = find(Tools(empty, clock), ("name", "contains", part))
    assert (tags(answer), answer["total"]) == (expected, len(expected))
