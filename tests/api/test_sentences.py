"""A sentence's parts: its fields and advice have codes, and what users typed has none."""

import ast
import json
import re
from pathlib import Path

import pytest

from assetpilot import importing
from assetpilot.domain.sentences import CODES, advice, field_name, joined, parts_of
from testkit.stub_model import call, results_in, turn
from tests.api.answers import data, error
from tests.api.callers import upload
from tests.support.asking import ask

NAMES = ["in_use", "--force", "Rack (DC_ONE)"]


def coded(text, parts):
    """The codes and names, after checking that the parts are the whole sentence."""
    assert "".join(part["text"] for part in parts) == text
    assert {part["code"] for part in parts if "code" in part} <= set(CODES)
    return [(part["code"], part.get("name")) for part in parts if "code" in part]


def coded_in(failure):
    return coded(failure["message"], failure["details"]["parts"])


def test_joining_keeps_the_parts_and_plain_text_in_one_piece():
    sentence = joined(", ", ["Ada", "Lovelace: " + field_name("due_on")]) + "." + advice("read_again")

    assert sentence == "Ada, Lovelace: due_on. Read it again, and repeat your edit."
    assert [part.code or part.text for part in parts_of(sentence)] == ["Ada, Lovelace: ", "field", ".", "read_again"]
    assert parts_of(str(ValueError(sentence))) == parts_of(sentence)
    assert parts_of(joined(", ", ["a", "b"])) == []


@pytest.mark.parametrize("name", NAMES)
def test_a_records_name_is_plain_text_in_a_change_and_in_an_error(serve, name):
    client = serve()
    data(client.post("/api/assets", json={"tag": name, "name": name}), 201)
    change = {"kind": "assets", "records": [name], "values": {"status": "in_use"}}
    (shown,) = client.post("/api/tools/update_records?preview=true", json=change).json()["changes"]
    data(client.post("/api/tools/update_records", json=change))
    refused = error(client.post("/api/tools/checkin_asset", json={"asset": name}), 409, "not_checked_out")

    assert shown["parts"] == [
        {"text": f"{name}, asset: status available → "},
        {"text": "in_use", "code": "choice", "name": "in_use"},
    ]
    assert refused["details"]["parts"][0] == {"text": f"{name} is not checked out: its status is "}
    assert coded_in(refused) == [("choice", "in_use")]


def test_an_error_names_its_record_and_field(shared):
    records = [{"tag": "N-1"}, {"tag": "N-2", "purchased_on": "soon"}]
    new = shared.post("/api/tools/create_records?preview=true", json={"kind": "assets", "records": records})
    stale = shared.patch("/api/assets/1", json={"notes": "x", "version": "old"})

    assert error(new, 422, "invalid_input")["message"].startswith("records.1.purchased_on: ")
    assert coded_in(new.json()["error"]) == [("record", None), ("field", "purchased_on")]
    assert coded_in(error(stale, 409, "stale_edit")) == [("read_again", None)]


def test_a_lists_notes_mark_a_built_in_field_but_not_a_custom_one(serve):
    client = serve()
    data(client.patch("/api/assets/1", json={"version": "*", "warranty_until": None, "extra.paid_on": "2026-01-05"}))

    def meta(field):
        where = [{"field": field, "op": "gt", "value": "2000-01-01"}]
        return client.get("/api/assets", params={"where": json.dumps(where)}).json()["meta"]

    built_in, custom = meta("warranty_until"), meta("paid_on")
    assert coded(built_in["notes"][0], built_in["note_parts"][0]) == [("field", "warranty_until")]
    assert custom["notes"][0].startswith("paid_on is blank in")
    assert "note_parts" not in custom


def test_an_imports_problems_and_notes_have_parts(shared):
    file = b"tag,status,Warranty-ish\nN-1,--force,2030-01-01\nN-2,available,2030-01-01\n"
    refused = error(upload(shared, file, dry_run=True), 422, "invalid_file")
    (problem,) = refused["details"]["errors"]["items"]
    report = data(upload(shared, b"tag,Return Date\nN-1,2030-01-01\n", dry_run=True))
    notes = [coded(*each) for each in zip(report["notes"], report["note_parts"], strict=True) if each[1]]

    assert problem["parts"][0]["text"].startswith('"--force" is not one of ')
    assert coded(problem["message"], problem["parts"])[-1] == coded_in(refused)[-1] == ("map_value", "status")
    assert notes == [[("field", "due_on"), ("map_column", "due_on")]]


def test_a_model_is_given_the_message_without_its_parts(make_agent, stub):
    stub.turns(turn(call("find_records", {"kind": "assets", "fields": ["colour"]})), turn("There is none."))
    (stored,) = ask(make_agent()).named("tool_result")
    (given,) = results_in(stub.requests[1])

    assert coded_in(stored["output"]["error"]) == [("list_fields", None)]
    assert given["error"]["message"].endswith("describe_inventory lists them all.")
    assert "parts" not in given["error"]["details"]


def test_the_importer_spells_no_flag_as_plain_text():
    """Only the report, as the terminal prints it, may."""
    found = set()
    for path in Path(importing.__file__).parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
        for node in nodes:
            is_text = isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings
            if is_text and re.search(r"(?<![\w-])--[a-z]", node.value):
                found.add(path.name)

    assert found == {"report.py"}
