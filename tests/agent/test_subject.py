import json

import pytest
from pydantic import ValidationError

from assetpilot.agent.requests import RunRequest
from assetpilot.agent.subject import Subject, described
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.runs import SUBJECT_HEADING
from testkit.stub_model import call, turn
from tests.support.asking import ME, ask, start
from tests.support.employees import caller_for
from tests.support.sql import rows


def subject_in(block):
    return json.loads(block["text"].removeprefix(SUBJECT_HEADING))


def test_the_model_is_told_which_of_two_namesakes_is_meant_and_the_prompt_stays_as_typed(make_agent, stub):
    agent = make_agent()
    with agent.db.transaction() as tx:
        tx.value("INSERT INTO people (name, email) VALUES ('Jo Twin', 'jo@example.com') RETURNING id")
        meant = tx.value("INSERT INTO people (name) VALUES ('Jo Twin') RETURNING id")
        tx.execute("UPDATE people SET employee_number = :number WHERE id = 1", number=str(meant))
    stub.turns(turn(call("get_person", {"person": f"id:{meant}"})), turn("Nothing."), turn("Nobody."))
    run, _ = ask(agent, "What do they have?", about={"kind": "people", "id": meant})

    *_, told, _, prompt = stub.requests[0]["messages"][0]["content"]
    assert subject_in(told) == {
        "kind": "people",
        "reference": f"id:{meant}",
        "record": {"id": meant, "name": "Jo Twin"},
    }
    assert prompt["text"] == run.prompt == "What do they have?"
    assert run.steps[1].output["data"]["id"] == meant
    ask(agent, told["text"])
    shown = [each.model_dump().get("about") for each in agent.list_runs(ME, 10).items]
    assert shown == [None, {"kind": "people", "id": meant}]


def test_a_record_of_any_kind_can_be_the_subject_and_a_missing_one_starts_no_run(make_agent):
    agent = make_agent()
    for kind in BY_NAME.values():
        with agent.db.transaction() as tx, pytest.raises(AssetPilotError) as refused:
            described(tx, Subject(kind=kind.name, id=10**9), ME, agent.executor.clock)
        assert refused.value.code == "not_found"
    with pytest.raises(AssetPilotError):
        start(agent, about={"kind": "assets", "id": 10**9})
    assert agent.list_runs(ME, 10).total == 0
    with pytest.raises(ValidationError, match="The kinds are"):
        RunRequest(prompt="Hello", about={"kind": "tokens", "id": 1})


def test_an_employee_can_ask_only_about_what_they_see(make_agent, stub):
    stub.turns(turn("OK"))
    agent = make_agent()
    held = rows(agent.db, "SELECT a.id, email FROM assets a JOIN people p ON p.id = custodian_id WHERE a.id = 14")[0]
    employee = caller_for(agent.db, held["email"])
    for kind, code in (("assets", "not_found"), ("incidents", "forbidden")):
        with pytest.raises(AssetPilotError) as refused:
            start(agent, caller=employee, about={"kind": kind, "id": 502})
        assert refused.value.code == code
    ask(agent, caller=employee, about={"kind": "assets", "id": held["id"]})
    assert subject_in(stub.requests[0]["messages"][0]["content"][-3])["record"]["tag"] == "AP-00014"
