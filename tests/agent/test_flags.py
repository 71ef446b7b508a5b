import json

from rich.console import Console

from assetpilot.agent.memory import FLAGGED
from assetpilot.cli.transcript import Transcript
from assetpilot.notifying.wording import notice
from assetpilot.slack.messages import about_run
from testkit.stub_model import call, turn
from tests.support.asking import ask, follow

FLAG = "Not found in any tool result: “AP-77777” and “$950”."


def test_every_reader_of_an_answer_gets_its_flag(make_agent, stub, demo):
    answer = "AP-00014 is with Rafael Muñoz. So is AP-77777, which cost $950."
    stub.replies(turn(call("get_asset", {"asset": "AP-00014"})), turn(answer), turn("Hello."))
    agent = make_agent()
    run, events = ask(agent, "Who has it?")
    assert run.unsupported == events[-1].data["unsupported"] == ["AP-77777", "$950"]

    terminal = Console(record=True, width=200)
    Transcript({"mode": "live"}, terminal).show(events[-1])
    assert FLAG in terminal.export_text()
    assert about_run(run)[0].blocks[0]["text"]["text"] == f"_{FLAG}_\n\n{answer}"
    assert notice("schedule.answered", run.model_dump()).lines == [FLAG, answer]

    ask(agent, "Anything new?")
    assert f"Answered: {FLAGGED}AP-00014" in json.dumps(stub.requests[-1]["messages"], ensure_ascii=False)

    with demo.transaction() as tx:
        tx.execute("DELETE FROM run_events")
        tx.execute("UPDATE runs SET events_pruned = true")
    assert follow(agent, run).events[-1].data["unsupported"] == run.unsupported


def test_only_earlier_results_of_the_same_conversation_are_support(make_agent, stub, demo):
    guess = turn("It is with Rafael Muñoz.")
    stub.replies(guess, guess, turn(call("get_asset", {"asset": "AP-00014"})), turn("Found."), guess, guess)
    agent = make_agent()
    first = ask(agent, "Who has AP-00014?").run
    later = [ask(agent, "Sure?", conversation_id=str(first.conversation_id)).run for _ in range(3)]
    elsewhere = ask(agent, "Who has AP-00014?").run

    assert [bool(run.unsupported) for run in (*later, elsewhere)] == [True, False, False, True]
    assert follow(agent, first).run.unsupported == ["Rafael Muñoz"]
