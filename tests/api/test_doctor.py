import json

from testkit.stub_model import call, turn
from tests.api.callers import make_token
from tests.support.sql import rows, value


def findings(done):
    return {each["check"]: each["status"] for each in json.loads(done.stdout)}


def test_it_exercises_a_server_and_leaves_the_inventory_as_it_was(cli, serve, stub, demo):
    stub.turns(turn(call("find_records", {"kind": "assets"})), turn("There are some."))
    before = rows(demo, "SELECT * FROM locations ORDER BY id")
    done = cli("doctor", "--json", ASSETPILOT_URL=str(serve(agent_replay_speed=5).base_url))

    assert findings(done) == dict.fromkeys(("token", "read", "write", "stream", "mcp", "model"), "ok"), done.stdout
    assert (done.returncode, rows(demo, "SELECT * FROM locations ORDER BY id")) == (0, before)
    assert value(demo, "SELECT count(*) FROM undone") == 1


def test_an_answer_does_not_pass_for_a_tool_that_failed(cli, serve, stub):
    stub.turns(turn(call("find_records", {"kind": "spaceships"})), turn("There are some."))
    done = cli("doctor", "--json", "--skip=stream", "--skip=mcp", ASSETPILOT_URL=str(serve().base_url))
    assert findings(done)["model"] == "warning" and "find_records" in done.stdout


def test_what_fails_or_was_not_checked_is_not_called_ok(cli, serve, stub, demo):
    stub.turns(turn("Cut", stop="refusal"))
    url = str(serve(assetpilot_require_token=True, agent_replay_speed=1e6).base_url)
    stranger = cli("doctor", ASSETPILOT_URL=url)
    viewer = cli(
        "doctor", "--json", "--skip=stream", ASSETPILOT_URL=url, ASSETPILOT_TOKEN=make_token(demo, "vi", "viewer")
    )

    assert stranger.returncode == 1 and "AdminTokenSecret" in stranger.stdout and "Not checked: 5" in stranger.stdout
    assert viewer.returncode == 1
    assert findings(viewer) == {
        "token": "ok",
        "read": "ok",
        "write": "unknown",
        "stream": "unknown",
        "mcp": "ok",
        "model": "failed",
    }
