"""A refused input names its field and says what is allowed, with no pattern and none of a library's words."""

import re

import pytest
from pydantic import BaseModel, Field

from assetpilot.domain.errors import AssetPilotError, validated
from assetpilot.domain.validation import in_words
from assetpilot.execution.registry import load_registry
from testkit.sample_requests import TOOL_INPUTS
from tests.api.answers import error

JARGON = re.compile(
    r"should|Field required|Extra inputs|Value error|valid (string|integer|dict)|pattern|instance of|\^|\$$|\\|\[|"
    r"constrained|function-|\.(str|int|float|bool)\b"
)
WRONG = [None, True, -1, 1.5, 10**30, "", "x" * 20_000, "2026-13-45", [], [[]], [""], {"": {}}]


def patterns_in(schema):
    if isinstance(schema, dict):
        if isinstance(schema.get("pattern"), str):
            yield schema["pattern"]
        schema = list(schema.values())
    if isinstance(schema, list):
        for each in schema:
            yield from patterns_in(each)


def words_for(pattern):
    return in_words({"type": "string_pattern_mismatch", "ctx": {"pattern": pattern}})


def test_every_pattern_of_a_route_or_a_tool_has_words_of_its_own(shared):
    schemas = [shared.get("/openapi.json").json(), *(tool.input_model.model_json_schema() for tool in load_registry())]
    patterns = set(patterns_in(schemas))
    assert len(patterns) > 10
    assert [each for each in patterns if words_for(each) == words_for("unknown")] == []
    assert [words for words in map(words_for, patterns) if JARGON.search(words)] == []


def test_a_pattern_of_a_plugin_is_not_shown():
    class Badge(BaseModel):
        number: str = Field(pattern=r"^B\d+$")

    with pytest.raises(AssetPilotError, match=r"^number: It is not written in the way that this field takes$"):
        validated(Badge, {"number": "7"})


def test_no_wrong_input_of_a_tool_is_refused_in_jargon():
    messages = set()
    for tool in load_registry():
        for field in [*tool.input_model.model_fields, "unheard_of"]:
            for value in WRONG:
                try:
                    validated(tool.input_model, TOOL_INPUTS[tool.name] | {field: value})
                except AssetPilotError as refusal:
                    messages.add(refusal.message)
    assert len(messages) > 100
    assert sorted(each for each in messages if JARGON.search(each)) == []


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("sources", {"name": "My box", "type": "aws"}, "name: Use up to 40 letters, digits and dashes, such as "),
        ("sources", {"name": "a", "type": "aws", "every": "daily"}, "every: Give minutes, hours or days, such as "),
        ("sources", {"name": "a", "type": "aws", "regions": ["EU"]}, "regions.0: Give each region by its code"),
        ("sources", {"name": "a", "type": "netbox"}, "url: A source of type netbox needs it"),
        ("channels", {"name": "a", "type": "fax"}, "type: Choose webhook, slack or email; address: It is required"),
        ("channels", {"name": "a", "type": "email", "address": "it"}, "address: "),
        ("tokens", {"name": "a", "expires_in_days": 9999}, "expires_in_days: Give 3,650 or less"),
        ("tools/report_assets", {"filters": {"warranty_quarter": "Q3"}}, "filters.warranty_quarter: Give last, this"),
    ],
)
def test_a_refusal_names_the_field_and_what_it_takes(shared, path, body, message):
    assert error(shared.post(f"/api/{path}", json=body), 422, "invalid_input")["message"].startswith(message)
