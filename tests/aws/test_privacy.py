"""Hiding and erasing, through the functions and under their own database roles."""

import json

import pytest

from testkit.serving import create_run, stream
from testkit.stub_model import call, turn
from tests.privacy.looking import tables_with

pytestmark = pytest.mark.xdist_group("aws")

CODE = "Canary-4711x"


def test_a_field_is_hidden_from_the_model_and_then_erased_with_a_person(cloud, api, aurora_db, stub):
    def ask(prompt, **fields):
        run = create_run(api, prompt, **fields)
        assert stream(cloud.streams, run)[-1].data["status"] == "succeeded"
        cloud.ended(run["execution"])
        return run

    api.patch("/api/assets/9", json={"extra.Safe": CODE, "version": "*"}).raise_for_status()
    stub.turns(turn(call("get_asset", {"asset": "AP-00009"})), turn(f"Tell Shannon Kuhn: {CODE}"), turn("Hidden."))
    first = ask("What opens AP-00009?")
    api.post("/api/field_types", json={"of_kind": "assets", "field": "Safe", "type": "secret"}).raise_for_status()
    ask("Again?", conversation_id=first["conversation_id"])

    assert "Tell Shannon Kuhn: [redacted]" in json.dumps(stub.requests[-1]) and CODE not in json.dumps(
        stub.requests[-1]
    )
    assert api.get("/api/erasures/secrets").json()["data"][0]["field"] == "Safe"
    for subject in ({"kind": "assets", "field": "Safe"}, {"person": "Shannon Kuhn"}):
        answer = api.post("/api/erasures", json=subject)
        assert answer.status_code == 200, answer.text
    assert tables_with(aurora_db, CODE, "Shannon Kuhn") == {}
