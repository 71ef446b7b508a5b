import json
from contextlib import nullcontext

import pytest
from typer.testing import CliRunner

from evals import __main__ as command
from evals.cases import read_cases
from evals.drawing import draw
from evals.stage import Stage
from testkit.stub_model import TURN_COST, Failure, call, turn
from tests.conftest import SERVER_KEY

SEARCH = turn(call("search_assets", {"category": "laptop", "status": "available"}))
RIGHT, WRONG = turn("**71** laptops are available."), turn("72 laptops are available.")
LIVE = ("--live", "--only", "available-laptops")


@pytest.fixture
def evals(monkeypatch, tmp_path, stub, server_url, demo_template):
    """The command, on the tests' own PostgreSQL. Gives its result and its JSON report."""
    monkeypatch.setattr(command, "scratch_server", lambda durable: nullcontext(server_url))
    monkeypatch.setattr(command, "demo_stage", lambda url: nullcontext(Stage(url, demo_template)))
    model = {"ANTHROPIC_API_KEY": SERVER_KEY, "ANTHROPIC_BASE_URL": stub.url, "AGENT_MAX_ATTEMPTS": "1"}

    def run(*arguments, **env):
        arguments = [*map(str, arguments), "--output", str(tmp_path / "results")]
        result = CliRunner().invoke(command.app, arguments, env=model | env, catch_exceptions=False)
        reports = [*tmp_path.glob("results/live.json"), *tmp_path.glob("results/offline.json")]
        return result, json.loads(reports[0].read_text()) if reports else None

    return run


def verdict(passed):
    return turn(json.dumps({"reasoning": "Rule | <b>1</b>.", "passed": passed}), model="claude-haiku-4-5")


def test_trials_give_pass_hat_k_tokens_and_cost(evals, stub):
    stub.replies(SEARCH, RIGHT, SEARCH, WRONG, SEARCH, RIGHT)
    result, report = evals(*LIVE, "--trials", 3)
    assert result.exit_code == 1
    assert [list(trial["faults"]) for trial in report["trials"]] == [[], ["answer"], []]
    assert report["pass_k"] == pytest.approx({"1": 2 / 3, "2": 1 / 3, "3": 0})
    assert (report["usage"]["output_tokens"], report["cost_usd"]) == (300, pytest.approx(6 * TURN_COST))


def test_each_trial_has_its_own_database(evals, stub):
    stub.turns(turn(call("checkin_asset", {"asset": "AP-00014"})), turn("Done."))
    _, report = evals(*LIVE, "--trials", 2)
    assert [trial["calls"][0]["outcome"] for trial in report["trials"]] == ["ok", "ok"]
    assert {"hygiene", "db"} <= report["trials"][1]["faults"].keys()
    assert report["trials"][1]["wrong_writes"] == ["checkin_asset {'asset': 'AP-00014'}"]


def test_a_resumed_run_keeps_its_grades_and_tries_an_error_again(evals, stub):
    stub.replies(SEARCH, WRONG, Failure(529), SEARCH, RIGHT)
    evals(*LIVE, "--trials", 2)
    _, report = evals(*LIVE, "--trials", 2, "--resume")
    assert [(trial["number"], trial["status"]) for trial in report["trials"]] == [(1, "failed"), (2, "passed")]
    result, _ = evals(*LIVE, "--resume", AGENT_MODEL="claude-haiku-4-5")
    assert result.exit_code == 2 and "not of claude-haiku-4-5" in result.output


def test_two_batches_cover_every_area_and_share_no_case():
    cases = read_cases()
    first, second = draw(cases, 40, 1, 1), draw(cases, 40, 1, 2)
    assert len({case.id for case in first + second}) == 80
    assert {case.tags[0] for case in second} == {case.tags[0] for case in cases}
    assert first == draw(cases, 40, 1, 1) != draw(cases, 40, 2, 1)


def test_an_api_failure_is_an_error_and_no_failed_grade(evals, stub):
    stub.replies(Failure(529), SEARCH, RIGHT)
    result, report = evals(*LIVE, "--trials", 2)
    assert [trial["status"] for trial in report["trials"]] == ["error", "passed"]
    assert (result.exit_code, report["pass_k"]) == (1, {"1": 1})


def test_a_rejected_key_aborts(evals, stub):
    stub.respond = lambda request: Failure(401, "authentication_error", f"{SERVER_KEY} is wrong")
    result, report = evals("--live", "--tag", "read")
    assert (result.exit_code, len(stub.requests), report["trials"]) == (1, 1, [])
    assert "rejected the API key" in result.output
    assert SERVER_KEY not in result.output + json.dumps(report)


def test_the_cost_cap_holds_over_all_trials(evals, stub):
    stub.turns(SEARCH, RIGHT)
    result, report = evals(*LIVE, "--trials", 100, "--max-cost", 0.2)
    assert "The cost cap of $0.2 was reached" in result.output
    assert report["trials"][0]["status"] == "passed"
    assert report["cost_usd"] == pytest.approx(len(stub.requests) * TURN_COST)
    assert report["cost_usd"] <= 0.2


@pytest.mark.parametrize(("answer", "judged", "exit_code"), [(RIGHT, False, 0), (WRONG, True, 1)])
def test_the_judge_never_changes_the_grade(evals, stub, tmp_path, answer, judged, exit_code):
    stub.replies(SEARCH, answer, verdict(judged))
    result, report = evals(*LIVE, "--judge")
    assert (result.exit_code, report["trials"][0]["judge"]["verdict"]["passed"]) == (exit_code, judged)
    asked = stub.requests[-1]
    assert (asked["model"], asked["output_config"]["format"]["type"]) == ("claude-haiku-4-5", "json_schema")
    assert "laptops are available" in json.loads(asked["messages"][0]["content"][0]["text"])[0]["answer"]
    assert "laptops" not in asked["system"]
    assert r"Rule \| \<b\>1" in (tmp_path / "results" / "live.md").read_text()


def test_a_failing_judge_leaves_the_grade(evals, stub):
    stub.replies(SEARCH, RIGHT, Failure(400))
    result, report = evals(*LIVE, "--judge", EVAL_JUDGE_MODEL="claude-sonnet-5")
    assert (result.exit_code, stub.requests[-1]["model"]) == (0, "claude-sonnet-5")
    assert "The judge failed" in report["trials"][0]["judge"]["error"]


def test_without_a_model_nothing_runs(evals):
    result, report = evals(*LIVE, ANTHROPIC_API_KEY="")
    assert (result.exit_code, report) == (2, None)
    assert "needs a model" in result.output


@pytest.mark.parametrize(
    ("old", "new", "check"),
    [
        ('"total":71', '"total":70', "oracle"),
        ('"status":"available"},"outcome"', '"state":"available"},"outcome"', "structure"),
        ('"exist":{}', '"exist":{"asset":["AP-99999"]}', "refs"),
        ('"answer":["', '"answer":["|', "empty"),
    ],
)
def test_offline_finds_a_bad_case(evals, tmp_path, old, new, check):
    line = next(case for case in read_cases() if case.id == "available-laptops").model_dump_json()
    (path := tmp_path / "cases.jsonl").write_text(line.replace(old, new))
    result, report = evals("--cases", path)
    assert result.exit_code == 1
    assert report["cases"]["available-laptops"][check]
    assert "says nothing about any model" in result.output
