import json
import signal

import pytest

from testkit.serving import PATIENCE
from testkit.stub_model import Failure, Gate, call, turn
from tests.cli.processes import asking
from tests.support.sql import value

STATUS = "SELECT status FROM assets WHERE id = 14"


def test_without_a_model_a_replay_says_so_and_changes_nothing(cli, demo, demo_url):
    result = cli("ask", "Check", "in", "asset", "AP-00014", url=demo_url, AGENT_REPLAY_SPEED="1000")
    assert (result.returncode, value(demo, STATUS)) == (0, "checked_out")
    assert result.stdout.startswith("**Laptop-014 (AP-00014) is checked in**")
    assert result.stdout.endswith("9 days late.\n")
    assert result.stderr.startswith("Replay of a synthetic recording")
    assert '> checkin_asset {"asset": "AP-00014"}' in result.stderr


def test_mock_runs_real_tools_and_can_be_followed_up(cli, demo, demo_url):
    result = cli("ask", "Check in asset AP-00014", "--mock", "--json", url=demo_url)
    run = json.loads(result.stdout)
    assert (result.returncode, result.stderr, run["status"], run["mode"]) == (0, "", "succeeded", "mock")
    assert value(demo, STATUS) == "available"
    again = cli("ask", "Check in asset AP-00014", "--mock", "--conversation", run["conversation_id"], url=demo_url)
    assert "not_checked_out: " in again.stderr
    assert again.stderr.endswith(f"conversation {run['conversation_id']}\n")


def test_no_model_lists_the_recordings(cli, demo_url):
    result = cli("ask", "Write a poem", url=demo_url)
    assert (result.returncode, result.stdout) == (1, "")
    assert "ANTHROPIC_API_KEY" in result.stderr
    assert "\n  Summarize the fleet\n" in result.stderr


def test_mistakes(cli, demo_url):
    for arguments in (["Hello", "--mock", "--replay"], ["\udcff", "--mock"]):
        result = cli("ask", *arguments, "--json", url=demo_url)
        assert (result.returncode, json.loads(result.stdout)["error"]["code"]) == (1, "invalid_input")


def test_a_failed_run_exits_with_1(cli, stub, on_stub):
    stub.replies(Failure(401, "authentication_error"))
    result = cli("ask", "Hello", **on_stub)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("Error: ")
    assert result.stderr.splitlines()[-1].startswith("failed, ")


def test_the_models_text_stays_text(cli, stub, on_stub):
    stub.replies(turn(call("get_asset", {"asset": "\x1b[2J\x9b[/x]"})), turn("[red]a[/x] :smile:\x1b[2J\x07\r\nb"))
    result = cli("ask", "Hello", **on_stub)
    assert (result.returncode, result.stdout) == (0, "[red]a[/x] :smile:[2J\nb\n")
    assert "[/x]" in result.stderr
    assert result.stderr.replace("\n", "").isprintable()


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGHUP, 129)])
def test_a_signal_cancels_the_run(demo, stub, on_stub, stop, code):
    stub.replies(turn(gate := Gate(), call("checkin_asset", {"asset": "AP-00014"})))
    with asking(on_stub, "Check it in", "--json") as process:
        assert gate.reached.wait(PATIENCE)
        process.send_signal(stop)
        output, errors = process.communicate(timeout=PATIENCE)
    assert (process.returncode, errors) == (code, "\nCancelled. Changes that were already made stay.\n")
    assert json.loads(output)["status"] == value(demo, "SELECT status FROM runs") == "cancelled"
    assert value(demo, STATUS) == "checked_out"


def test_a_closed_pipe_leaves_no_run_for_a_server_to_resume(demo, stub, on_stub):
    stub.replies(turn("A long answer. " * 50, Gate()))
    with asking(on_stub, "Hello") as process:
        process.stdout.close()
        assert (process.wait(PATIENCE), process.stderr.read()) == (1, "")
    assert value(demo, "SELECT status FROM runs") == "cancelled"


def test_a_claim_of_success_after_a_failed_write_is_contradicted(cli, stub, on_stub):
    stub.turns(turn(call("checkin_asset", {"asset": "AP-00009"})), turn("Done, it is checked in."))
    assert "The last call failed, and this run changed nothing." in cli("ask", "Check it in", **on_stub).stderr
