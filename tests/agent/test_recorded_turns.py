"""What SmolLM3-3B really wrote on the demo, word for word, played back through the loop."""

import json
from pathlib import Path

import pytest

from tests.support.asking import ask, writes
from tests.support.stub_openai import completion

RECORDED = json.loads(Path(__file__).with_name("smollm3_turns.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("recorded", RECORDED, ids=lambda recorded: recorded["prompt"][:30])
def test_a_real_models_turns_end_as_they_should(make_agent, server, demo, recorded):
    server.turns(*map(completion, recorded["turns"]))
    asked = ask(make_agent(**server.settings, agent_profile="coached"), recorded["prompt"])
    results = [
        f"{each['name']}: {each['output']['error']['code'] if each['is_error'] else 'ok'}"
        for each in asked.named("tool_result")
    ]

    assert (results, asked.run.status, writes(demo)) == (recorded["results"], recorded["status"], [])
    assert asked.run.unsupported == recorded["unsupported"]
