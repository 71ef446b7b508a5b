"""Conditions on, and counts of, the records that link to a record."""

import random

import pytest

from assetpilot.store.database import Database
from assetpilot.store.scratch import scratch_database
from tests.support.sql import execute
from tests.tools.calls import Tools

COMPANY = """
    INSERT INTO locations (name, parent_id) VALUES ('Oslo', NULL), ('Floor 1', 1), ('Depot', NULL);
    INSERT INTO people (name, department, retired_on) VALUES
        ('Ann', 'Sales', NULL), ('Bo', 'Sales', NULL), ('Cy', 'IT', NULL), ('Di', 'IT', '2026-01-31');
    INSERT INTO assets (tag, name, category, status, custodian_id, location_id) VALUES
        ('L1', 'L1', 'Laptop', 'in_use', 1, 2), ('L2', 'L2', 'laptops', 'lost', 3, NULL),
        ('P1', 'P1', 'Phone', 'in_use', 2, NULL), ('P2', 'P2', 'Phone', 'in_use', 2, NULL),
        ('P3', 'P3', 'Phone', 'in_use', 2, NULL), ('P4', 'P4', 'Phone', 'in_use', 1, NULL),
        ('X1', 'X1', NULL, 'in_use', 2, NULL), ('S1', 'S1', 'Server', 'in_use', NULL, 1),
        ('S2', 'S2', 'Server', 'in_use', NULL, 1), ('S3', 'S3', NULL, 'available', NULL, NULL);
    INSERT INTO licences (name, seats) VALUES ('CAD', 5), ('Mail', 5), ('Unused', 5);
    INSERT INTO licence_seats (licence_id, person_id) VALUES (1, 1), (1, 4), (2, 1), (2, 2);
    INSERT INTO maintenance_tasks (asset_id, kind, due_on, status) VALUES
        (8, 'repair', '2026-03-01', 'done'), (9, 'repair', '2025-03-01', 'done');
    INSERT INTO dependencies (source_asset_id, target_asset_id) VALUES (8, 9)"""
LAPTOP, PHONE = ({"field": "category", "value": each} for each in ("laptop", "phone"))


@pytest.fixture(scope="module")
def company(server_url, empty_template, clock):
    with scratch_database(server_url, empty_template) as url, Database.at(url) as db:
        execute(db, COMPANY)
        yield Tools(db, clock)


def find(tools, kind, *where, **more):
    return tools.data("find_records", kind=kind, where=list(where), **more)


def names(answer):
    return [record["name"] for record in answer["records"]]


@pytest.mark.parametrize(
    ("kind", "condition", "expected"),
    [
        ("people", {"has_no": "assets", "where": [LAPTOP]}, ["Bo", "Di"]),
        ("people", {"has": "asset", "where": PHONE, "min_count": 3}, ["Bo"]),
        ("people", {"field": "assets.count", "op": "gt", "value": 1}, ["Ann", "Bo"]),
        ("licences", {"has": "seats", "where": [{"field": "person.retired_on", "op": "not_empty"}]}, ["CAD"]),
        ("licences", {"has_no": "license_seats"}, ["Unused"]),
        ("licences", {"has": "seats", "where": [{"field": "person.assets.count", "value": 4}]}, ["Mail"]),
        ("assets", {"has": "maintenance", "where": [{"field": "due_on.year", "value": "today"}]}, ["S1"]),
        ("assets", {"has": "dependencies", "via": "target"}, ["S2"]),
        ("assets", {"field": "dependencies.source.count", "value": 1}, ["S1"]),
        ("locations", {"has": "assets", "where": [LAPTOP]}, ["Floor 1", "Oslo"]),
        ("locations", {"field": "assets.count", "value": 3}, ["Oslo"]),
        ("people", {"any": [{"has_no": "assets"}, {"field": "name", "value": "ann"}]}, ["Ann", "Di"]),
        ("locations", {"has": "assets", "where": [{"has_no": "maintenance"}]}, ["Floor 1", "Oslo"]),
    ],
)
def test_links_are_followed_backwards(company, kind, condition, expected):
    found = find(company, kind, condition)

    assert (names(found), found["total"]) == (expected, len(expected))


def test_notes_say_which_linked_records_could_not_be_judged_and_which_have_ended(company):
    assert find(company, "people", {"has_no": "assets", "where": [LAPTOP]})["notes"] == [
        "Of the linked assets: category is blank in 1 asset. They are not counted.",
        "Of the linked assets: Also counted: 1 asset that is retired or lost.",
        "The total includes 1 person that is retired.",
    ]


def test_a_misspelt_value_does_not_silently_make_everybody_lack_it(company):
    found = find(company, "people", {"has_no": "assets", "where": [{"field": "category", "value": "lapotp"}]})

    assert found["total"] == 4
    assert 'meets this condition: category eq "lapotp".' in found["notes"][0]
    assert "Phone (4), Laptop (2)" in found["notes"][1]


def test_a_change_is_refused_where_a_misspelt_value_would_make_it_reach_everybody(company):
    where = [{"has_no": "assets", "where": [{"field": "category", "value": "lapotp"}]}]
    error = company.error("update_records", kind="people", where=where, values={"department": "Waiting"})

    assert "it holds for every record" in error["message"] and "Laptop (2)" in error["message"]
    assert find(company, "people", {"field": "department", "value": "Waiting"})["total"] == 0


@pytest.mark.parametrize("condition", [{"has_no": "reservations"}, {"field": "reservations.count", "value": 0}])
def test_it_is_said_when_nothing_of_the_kind_is_recorded(company, condition):
    notes = find(company, "people", condition)["notes"]

    assert "No reservation is recorded for any person, which does not show that there are none." in notes


def test_a_count_through_a_blank_link_is_blank(company):
    found = find(company, "assets", {"field": "tag", "value": "S1"}, fields=["custodian.assets.count"])

    assert found["records"] == [{"id": 8, "custodian.assets.count": None}]


def nested(depth):
    return {"has": "assets", "where": [nested(depth - 1)] if depth > 1 else []}


@pytest.mark.parametrize(
    ("kind", "where", "expected"),
    [
        ("people", [{"has_no": "asets"}], '"asets" is not a kind of record. Did you mean assets?'),
        ("people", [{"has": "licences"}], "licence_seats link to both, so ask for those"),
        ("assets", [{"has_no": "people"}], "test the field custodian, or custodian.FIELD"),
        ("assets", [{"has": "dependencies"}], "by source or target. Say which with via"),
        ("assets", [{"field": "dependencies.count", "value": 0}], "Write dependencies.source.count"),
        ("people", [{"has": "assets", "via": "owner"}], 'by custodian, and not by "owner"'),
        ("people", [{"field": "asets.count", "value": 0}], "assets.count"),
        ("people", [{"has": "assets", "where": [{"field": "colour", "value": "red"}]}], 'no field "colour"'),
        ("people", [{"has": "assets", "has_no": "assets"}], "either has or has_no"),
        ("people", [{"has": "assets", "field": "category", "value": "laptop"}], "field"),
        ("people", [{"has_no": "assets", "min_count": 2}], "min_count goes with has"),
        ("assets", [nested(4)], "at most 3 deep"),
        ("assets", [nested(150)], "deep"),
        ("assets", [nested(3)] * 4, "at most 10 conditions"),
    ],
)
def test_a_link_that_is_not_there_is_an_error(company, kind, where, expected):
    error = company.error("find_records", kind=kind, where=where)

    assert error["code"] == "invalid_input" and expected in error["message"]


class Model:
    """A random inventory as plain dictionaries, and the answers to conditions on it."""

    LINKS = {  # noqa: RUF012
        "people": [("assets", "custodian"), ("people", "manager"), ("maintenance", "assignee")],
        "assets": [("maintenance", "asset"), ("assets", "parent")],
        "maintenance": [],
    }
    VALUES = {  # noqa: RUF012
        "people": ("department", ["IT", "Sales", None]),
        "assets": ("model", ["T14", "X1", None]),
        "maintenance": ("kind", ["repair", "inspection"]),
    }

    def __init__(self, chance):
        self.chance = chance

        def one_of(last):
            return chance.choice([None, *range(1, last + 1)])

        self.records = {
            "people": [{"manager": one_of(n)} for n in range(8)],
            "assets": [{"custodian": one_of(8), "parent": one_of(n)} for n in range(16)],
            "maintenance": [{"asset": chance.randint(1, 16), "assignee": one_of(8)} for _ in range(20)],
        }
        for kind, (field, values) in self.VALUES.items():
            for number, record in enumerate(self.records[kind], 1):
                record |= {"id": number, field: chance.choice(values)}

    def store(self, db):
        inserts = {
            "people": "people (name, department, manager_id) VALUES ('P' || CAST(:id AS text), :department, :manager)",
            "assets": """assets (tag, name, status, model, custodian_id, parent_id)
                         VALUES ('A' || CAST(:id AS text), 'A', 'in_use', :model, :custodian, :parent)""",
            "maintenance": """maintenance_tasks (id, asset_id, assignee_id, kind, due_on)
                              VALUES (:id, :asset, :assignee, :kind, DATE '2026-01-01' + CAST(:id AS integer))""",
        }
        with db.transaction() as tx:
            for kind, insert in inserts.items():
                for record in self.records[kind]:
                    tx.execute(f"INSERT INTO {insert}", **record)

    def where(self, kind, depth):
        clauses = [[self.condition(kind, depth) for _ in range(self.chance.choice([1, 1, 2]))] for _ in range(2)]
        return [{"any": each} for each in clauses[: self.chance.randint(depth == 0, 2 if depth == 0 else 1)]]

    def condition(self, kind, depth):
        chance, (field, values) = self.chance, self.VALUES[kind]
        if not self.LINKS[kind] or depth == 2 or chance.random() < 0.2 + 0.4 * depth:
            return {"field": field, "op": chance.choice(["eq", "ne"]), "value": chance.choice(values[:2])}
        other, _ = chance.choice(self.LINKS[kind])
        if chance.random() < 0.2:
            return {"field": f"{other}.count", "op": "ge", "value": chance.randint(1, 3)}
        how = chance.choice([{"has_no": other}, {"has": other}, {"has": other, "min_count": 2}])
        return how | {"where": self.where(other, depth + 1)}

    def matching(self, kind, where):
        return [
            record
            for record in self.records[kind]
            if all(any(self.holds(kind, record, each) for each in clause["any"]) for clause in where)
        ]

    def holds(self, kind, record, condition):
        if condition.get("op") in ("eq", "ne"):
            return (record[condition["field"]] == condition["value"]) == (condition["op"] == "eq")
        other = condition.get("has") or condition.get("has_no") or condition["field"].removesuffix(".count")
        link = dict(self.LINKS[kind])[other]
        number = sum(each[link] == record["id"] for each in self.matching(other, condition.get("where", [])))
        return number == 0 if "has_no" in condition else number >= condition.get("value", condition.get("min_count", 1))


@pytest.mark.parametrize("seed", range(3))
def test_has_agrees_with_plain_python(empty, clock, seed):
    tools = Tools(empty, clock)
    model, sizes = Model(random.Random(seed)), set()
    model.store(tools.db)
    for kind in ("people", "assets") * 15:
        where = model.where(kind, 0)
        expected = [record["id"] for record in model.matching(kind, where)]
        found = find(tools, kind, *where, sort="id", fields="id")

        assert ([record["id"] for record in found["records"]], found["total"]) == (expected, len(expected)), where
        sizes.add(len(expected))
    assert len(sizes) > 5
