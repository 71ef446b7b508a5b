"""Approval and undo on the state machine."""

import pytest

from testkit.serving import create_run, eventually, named, stream
from testkit.stub_model import call, results_in, turn
from tests.support.asking import LOAN, available, inventory, lend, writes
from tests.support.sql import execute, value

pytestmark = pytest.mark.xdist_group("aws")


@pytest.fixture
def waiting(cloud, api, aurora_db, stub):
    """Starts a run with seven writes over two tools, and returns it once it has asked."""

    def start():
        stub.turns(turn(*map(lend, available(aurora_db, 6)), call("checkin_asset", {"asset": "AP-00014"})), turn("OK"))
        run = create_run(api, "Go")
        (question,) = named(stream(cloud.streams, run), "approval_required")
        assert (question["assets"], writes(aurora_db)) == (7, [])
        return run

    return start


def has_token(db):
    return eventually(lambda: value(db, "SELECT task_token FROM proposals"))


def ending(cloud, api, run):
    cloud.ended(run["execution"])
    run = api.get(f"/api/agent/runs/{run['id']}").json()["data"]
    return run["status"], run["error"] and run["error"]["code"]


def test_it_waits_on_a_task_token_runs_when_approved_and_is_undone(cloud, api, aurora_db, waiting):
    before, run = inventory(aurora_db), waiting()
    has_token(aurora_db)
    assert api.post(f"/api/agent/runs/{run['id']}/approval", json={"approve": True}).status_code == 200

    assert (ending(cloud, api, run), len(writes(aurora_db))) == (("succeeded", None), 7)
    assert ("api", "states:SendTaskSuccess") in cloud.account.allowed
    assert "Shannon" not in str(cloud.history(run["execution"]))
    assert api.get("/api/audit", params={"run_id": run["id"]}).json()["data"][0]["approved_by"] == "admin"
    assert api.post(f"/api/agent/runs/{run['id']}/undo").status_code == 200
    assert inventory(aurora_db) == before


def test_a_denial_reaches_the_model_even_if_it_comes_before_the_token(cloud, api, aurora_db, stub, waiting):
    def deliver(function, event):
        if event.get("action") == "await_approval":
            eventually(lambda: value(aurora_db, "SELECT count(*) FROM decisions"))
        return function.invoke(event)

    cloud.deliver = deliver
    run = waiting()
    api.post(f"/api/agent/runs/{run['id']}/approval", json={"approve": False})

    assert (ending(cloud, api, run), writes(aurora_db)) == (("succeeded", None), [])
    assert {result["error"]["code"] for result in results_in(stub.requests[1])} == {"approval_denied"}


def test_an_unanswered_request_expires(cloud, api, aurora_db, stub):
    def deliver(function, event):
        if event.get("action") == "turn":  # The deployment's clock stands still, so the deadline is brought to it.
            execute(
                aurora_db,
                "UPDATE proposals SET expires_at = least(expires_at - interval '1 s', created_at + interval '1 s')",
            )
        return function.invoke(event)

    cloud.deliver = deliver
    stub.turns(turn(*map(lend, available(aurora_db, 6))))
    run = create_run(api, "Go")

    assert (ending(cloud, api, run), writes(aurora_db)) == (("failed", "approval_expired"), [])
    assert "States.Timeout" in str(cloud.history(run["execution"]))


def test_cancelling_ends_the_wait(cloud, api, aurora_db, waiting):
    run = waiting()
    has_token(aurora_db)
    api.post(f"/api/agent/runs/{run['id']}/cancel")

    assert ending(cloud, api, run) == ("cancelled", None)


def test_a_preview_changes_nothing(api, aurora_db):
    preview = api.post("/api/tools/checkout_asset?preview=true", json=LOAN).json()
    assert ([change["action"] for change in preview["changes"]], writes(aurora_db)) == (["update", "create"], [])
