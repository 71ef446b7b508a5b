"""JSON and JSON Lines."""

import json

import pytest

from assetpilot.importing.reading import table
from tests.importing.files import counts, errors, load, stored

RECORDS = [{"Asset Tag": "007", "name": "Café till", "cost": 1.299}, {"Asset Tag": 12, "cost": None, "Lent": True}]
FORMS = {
    "list": json.dumps(RECORDS, indent=2),
    "lines": "\n\n".join(map(json.dumps, RECORDS)),
    "wrapped": json.dumps({"name": "Export", "errors": [], "result": {"rows": RECORDS}}),
    "utf-16": json.dumps(RECORDS, ensure_ascii=False).encode("utf-16"),
    "pasted": f"```json\n// March\n{json.dumps(RECORDS)}\n```\n",
    "pages": "".join(json.dumps([record]) for record in RECORDS),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_the_same(empty, form):
    load(empty, FORMS[form])
    assert stored(empty, "assets", "tag", "name", "purchase_cost", "extra") == [
        ("007", "Café till", "1.30", {}),
        ("12", "12", None, {"Lent": "true"}),
    ]


def test_one_record_with_related_objects_and_a_long_number(empty):
    site, ports = '{"id": 4, "name": "Depot"}', '[{"name": "eth0"}]'
    load(
        empty,
        f'{{"tag": "A", "serial": 89390100001234567891, "location": {site}, "ports": {ports}, "nets": ["a", "b"]}}',
    )
    assert stored(empty, "assets", "serial", "location", "extra") == [
        ("89390100001234567891", "Depot", {"location.id": "4", "ports": ports, "nets": "a, b"})
    ]


def test_rows_are_places_in_a_list_or_lines(empty):
    good, bad = '{"tag": "A"}', '{"tag": "B", "status": "odd"}'
    assert errors(empty, f"[\n{good},\n\n{bad}]")[0][:2] == (2, "status")
    assert errors(empty, f"{good}\n\n{bad}\n")[0][:2] == (3, "status")


def test_what_is_not_read_is_said(empty):
    report = load(empty, json.dumps({"next": "?page=2", "results": RECORDS, "sites": [{"name": "Depot"}]}))
    assert [each.message[:16] for each in report.warnings.items] == ['Only "results" i', "This is one page"]


def test_an_empty_list_needs_its_kind(empty):
    assert "no records" in errors(empty, "[]")[0][2]
    assert counts(load(empty, '{"data": []}', kind="people")) == (0, 0, 0, 0)


def test_a_title_in_brackets_is_not_json(empty):
    assert load(empty, "[Draft] Stock\ntag,name\nA,Saw\n").created == 1


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ('{"tag": "A"}\n{"tag": "B",}', "not valid at line 2"),
        ('[{"tag": "A"}, 7]', "A record is an object"),
        ('[{"tag": "A", "tag": "B"}]', 'the key "tag" twice'),
        ('[{"colour": "red"}]', "No column's name is known: colour"),
        (r'[{"tag": "A\u0000"}]', "U+0000"),
        (r'[{"tag": "A", "\ud800": "x"}]', "U+D800"),
        ('{"tag": "A", "x": ' + "[" * 50 + "]" * 50 + "}", "nested more than 50"),
        ("[" * 100_000, "nested more than 50"),
    ],
    ids=["syntax", "scalar", "repeat", "keys", "nul", "surrogate", "deep", "endless"],
)
def test_json_that_cannot_be_read_says_why(empty, text, why):
    assert why in errors(empty, text)[0][2]


def test_sparse_records_count_against_the_limit_on_cells(empty, monkeypatch):
    monkeypatch.setattr(table, "MAX_CELLS", 100)
    assert "more than 100 cells" in errors(empty, json.dumps([{"tag": n, f"k{n}": 1} for n in range(10)]))[0][2]


def test_a_record_is_not_mistaken_for_the_wrapper_of_its_list(empty):
    load(empty, '{"tag": "A", "parts": [{"serial": "P1"}]}')
    assert stored(empty, "assets", "tag", "serial") == [("A", None)]
