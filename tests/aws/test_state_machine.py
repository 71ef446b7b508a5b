"""The synthesized state machine, executed."""

import json
import time
from collections import Counter

import pytest

from assetpilot.agent.ending import UNSTARTED_AFTER_MINUTES
from testkit.serving import PATIENCE, create_run, eventually, named, shown_text, stream
from testkit.stub_model import CUT, Failure, Gate, call, thinking, turn
from tests.support.asking import LOAN, ask, writes
from tests.support.aws.cloud import MODEL_KEY
from tests.support.aws.functions import FunctionError
from tests.support.plugin import example_folder
from tests.support.sql import execute, rows

pytestmark = pytest.mark.xdist_group("aws")

BOOKING = {"assets": ["DB-Server", "Backup-NAS"], "kind": "repair", "due_on": "2026-11-20"}
LENDING = (
    turn(thinking("Looking."), call("search_assets", {"query": "AP-00009"})),
    turn("Lending it.", call("checkout_asset", LOAN), call("schedule_maintenance", BOOKING)),
    turn("All done."),
)
SCENARIOS = {
    "reads and writes": LENDING,
    "every other tool": (
        turn(
            call("get_asset", {"asset": "AP-00014"}),
            call("checkin_asset", {"asset": "AP-00014"}),
            call("impact_analysis", {"node": "DB-Server"}),
            call("summarize_fleet"),
        ),
        turn("Done."),
    ),
    "a loaded toolset, and a silent turn": (
        turn(call("load_tools", {"toolsets": ["maintenance"]})),
        turn(call("load_tools", {"toolsets": ["history"]}), call("schedule_maintenance", BOOKING)),
        turn(),
        turn("Booked."),
    ),
    "failing calls": (
        turn(
            call("rm -rf"), call("checkin_asset", raw='{"asset": "AP-0'), call("checkout_asset", LOAN | {"asset": "16"})
        ),
        turn("Sorry."),
    ),
    "transient faults": (Failure(429), turn("Half", CUT), turn(call("checkout_asset", LOAN)), Failure(529), turn("OK")),
    "a refusal": (turn(call("checkout_asset", LOAN), stop="refusal"),),
    "a rejected key": (Failure(401, "authentication_error"),),
    "the iteration cap": tuple(turn(call("summarize_fleet")) for _ in range(8)),
}
LOST = FunctionError({"errorType": "Lambda.Unknown", "errorMessage": "The function vanished"})


def finished(cloud, api, run):
    execution = cloud.ended(run["execution"])
    return execution, api.get(f"/api/agent/runs/{run['id']}").json()["data"]


def essence(run, events, db):
    steps = [{key: value for key, value in step.items() if not key.endswith("_ms")} for step in run["steps"]]
    changes = rows(db, "SELECT step, entity, entity_id, after FROM audit_trail WHERE operation <> 'seed' ORDER BY id")
    totals = [run[name] for name in ("status", "error", "iterations", "usage", "cost_usd", "answer")]
    return steps, totals, changes, shown_text(events), [e.name for e in events if e.name not in ("text", "progress")]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_both_drivers_store_the_same(cloud, api, aurora_db, make_agent, demo, stub, scenario, tmp_path):
    stub.replies(*SCENARIOS[scenario])
    here = ask(make_agent(assetpilot_plugins=example_folder(tmp_path)))
    stub.replies(*SCENARIOS[scenario])
    execution, there = finished(cloud, api, create_run(api, "Hello"))

    assert essence(there, stream(cloud.streams, there), aurora_db) == essence(here.run.model_dump(), here.events, demo)
    assert execution["status"] == ("FAILED" if there["status"] == "failed" else "SUCCEEDED")


def test_a_run_that_writes_leaves_no_text_in_the_history_and_names_its_execution(cloud, api, aurora_db, stub):
    stub.turns(turn(call("Shannon")), *LENDING)
    run = create_run(api, "Lend Shannon a laptop")
    events = stream(cloud.streams, run)
    execution, run = finished(cloud, api, run)
    history = cloud.history(run["execution"])

    assert (shown_text(events), execution["name"]) == ("Lending it.All done.", run["id"])
    assert json.loads(execution["output"]) == {"run_id": run["id"], "status": "succeeded"}
    entered = [e["stateEnteredEventDetails"]["name"] for e in history if e["type"] == "TaskStateEntered"]
    tools = ["Unknown tool", "search_assets", "checkout_asset", "schedule_maintenance"]
    assert [name for name in entered if name not in ("Open run", "Model turn", "Report")] == tools
    assert not any(text in str(history) for text in ("Shannon", "AP-00009", "All done", MODEL_KEY))
    assert stub.headers[0]["authorization"] == f"Bearer {MODEL_KEY}"
    assert rows(aurora_db, "SELECT DISTINCT actor, execution FROM change_sets WHERE operation <> 'seed'") == [
        {"actor": "admin", "execution": execution["executionArn"]}
    ]


def twice(function, event, attempt):
    function.invoke(event)
    return function.invoke(event)


def lost_on_the_way(function, event, attempt):
    if attempt == 1:
        raise LOST
    return function.invoke(event)


def lost_after_its_commit(function, event, attempt):
    answer = function.invoke(event)
    if attempt == 1:
        raise LOST
    return answer


@pytest.mark.parametrize("fault", [twice, lost_on_the_way, lost_after_its_commit])
@pytest.mark.parametrize("start", ["api", "console"])
def test_every_write_happens_once_whatever_befalls_each_task(cloud, api, aurora_db, stub, fault, start):
    stub.turns(*LENDING)
    attempts = Counter()

    def deliver(function, event):
        attempts["any"] += 1
        return fault(function, event, attempts["any"] % 2)

    cloud.deliver = deliver
    arn = (
        create_run(api, "Go")["execution"]
        if start == "api"
        else cloud.start_in_console({"prompt": "Go", "role": "operator"})
    )

    assert cloud.ended(arn)["status"] == "SUCCEEDED"
    (run,) = api.get("/api/agent/runs").json()["data"]
    assert (run["status"], writes(aurora_db)) == ("succeeded", ["checkout_asset", "schedule_maintenance"])
    assert (len(named(stream(cloud.streams, run), "tool_result")), len(stub.requests)) == (3, 3)


def test_a_task_whose_commit_fails_has_changed_nothing_and_is_tried_again(cloud, api, aurora_db, stub):
    execute(
        aurora_db,
        """CREATE SEQUENCE endings;
           CREATE FUNCTION fail_every_other() RETURNS trigger SECURITY DEFINER LANGUAGE plpgsql AS $$
           BEGIN IF nextval('endings') % 2 = 1 THEN RAISE admin_shutdown; END IF; RETURN NULL; END $$;
           CREATE CONSTRAINT TRIGGER at_commit AFTER UPDATE OF duration_ms ON run_steps
               DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION fail_every_other()""",
    )
    stub.turns(*LENDING)
    _, run = finished(cloud, api, create_run(api, "Go"))

    assert (run["status"], writes(aurora_db)) == ("succeeded", ["checkout_asset", "schedule_maintenance"])
    assert [step["attempts"] for step in run["steps"] if step["kind"] == "model"] == [2, 2, 2]
    assert shown_text(stream(cloud.streams, run)) == "Lending it.All done."


@pytest.mark.parametrize("broken", ["open", "turn", "tool"])
def test_a_task_that_never_works_fails_its_run(cloud, api, aurora_db, stub, monkeypatch, broken):
    # The synthesized backoff would take a minute.
    monkeypatch.setattr("moto.stepfunctions.parser.asl.component.common.retry.retrier_decl.time.sleep", short_sleep)
    stub.turns(turn(call("checkout_asset", LOAN)))

    def deliver(function, event):
        if event.get("action", "tool") == broken:
            raise LOST
        return function.invoke(event)

    cloud.deliver = deliver
    execution, run = finished(cloud, api, create_run(api, "Go"))

    assert (execution["status"], run["status"], run["error"]["code"]) == ("FAILED", "failed", "internal_error")
    assert (writes(aurora_db), [step for step in run["steps"] if step["duration_ms"] is None]) == ([], [])


def short_sleep(seconds, sleep=time.sleep):
    sleep(min(seconds, 0.02))


@pytest.mark.parametrize(
    ("status", "ending"), [("ABORTED", "cancelled"), ("TIMED_OUT", "failed"), ("FAILED", "failed")]
)
def test_an_execution_that_is_stopped_from_outside_ends_its_run(cloud, api, aurora_db, stub, status, ending):
    gate = Gate()
    stub.turns(turn(gate, call("checkout_asset", LOAN)))
    run = create_run(api, "Go")
    assert gate.reached.wait(PATIENCE)
    cloud.announce_end(run["execution"], status)

    assert gate.client_left.wait(PATIENCE)
    assert (finished(cloud, api, run)[1]["status"], writes(aurora_db)) == (ending, [])


def test_cancelling_through_the_api_ends_the_execution(cloud, api, stub):
    gate = Gate()
    stub.turns(turn(gate, "Never"))
    run = create_run(api, "Go")
    assert gate.reached.wait(PATIENCE)
    api.post(f"/api/agent/runs/{run['id']}/cancel")

    assert json.loads(cloud.ended(run["execution"])["output"])["status"] == "cancelled"


def test_the_record_on_the_screen_reaches_the_model_though_the_agents_role_cannot_read_it(cloud, api, stub):
    stub.turns(turn("OK"))
    created = api.post("/api/agent/runs", json={"prompt": "Go", "about": {"kind": "assets", "id": 502}})
    finished(cloud, api, created.json()["data"])

    assert '"tag": "AP-00502"' in stub.requests[0]["messages"][0]["content"][-3]["text"]


def test_a_start_that_fails_ends_the_run(cloud, api):
    cloud.account.broken.add("states:StartExecution")
    response = api.post("/api/agent/runs", json={"prompt": "Go"})
    run = api.get(f"/api/agent/runs/{response.json()['error']['details']['run_id']}").json()["data"]

    assert (response.status_code, run["status"]) == (503, "failed")


def test_starting_twice_is_harmless_and_a_start_that_never_came_ends_the_run(cloud, api, aurora_db, stub):
    held = Gate()
    cloud.deliver = lambda function, event: held.opened.wait(PATIENCE) and function.invoke(event)
    first, second = (create_run(api, "Go", {"Idempotency-Key": "once"}) for _ in range(2))
    executions = cloud.steps.list_executions(stateMachineArn=cloud.machine, statusFilter="RUNNING")["executions"]
    execute(aurora_db, f"UPDATE runs SET created_at = now() - interval '{UNSTARTED_AFTER_MINUTES + 1} minutes'")
    run = api.get(f"/api/agent/runs/{first['id']}").json()["data"]
    held.opened.set()
    cloud.ended(first["execution"])

    assert [each["name"] for each in executions] == [first["id"]] == [second["id"]]
    assert (run["error"]["code"], stub.requests) == ("abandoned", [])


def test_a_turn_lets_go_before_its_function_times_out(cloud, api, stub):
    stub.replies(turn("Slow", Gate()), turn("Quick."))
    limits = iter([None, 11.5])
    cloud.deliver = lambda function, event: function.invoke(event, next(limits, None))
    _, run = finished(cloud, api, create_run(api, "Go"))

    assert (run["answer"], run["steps"][0]["attempts"]) == ("Quick.", 2)


@pytest.mark.parametrize(("role", "written"), [({}, []), ({"role": "operator"}, ["checkout_asset"])])
def test_a_console_run_gives_its_answer_and_writes_only_if_asked_to(cloud, aurora_db, stub, role, written):
    stub.turns(turn(call("checkout_asset", LOAN)), turn("The answer."))
    execution = cloud.ended(cloud.start_in_console({"prompt": "A private question"} | role))
    details = [
        next((value for key, value in event.items() if key.endswith("Details")), {})
        for event in cloud.history(execution["executionArn"])
    ]
    between = details[
        [each.get("name") for each in details].index("Accepted?") : [each.get("name") for each in details].index(
            "Report"
        )
    ]

    assert (json.loads(execution["output"])["answer"], writes(aurora_db)) == ("The answer.", written)
    assert json.loads(execution["output"])["unsupported"] == []
    assert between and "private" not in str(between) and "The answer" not in str(between)


@pytest.mark.parametrize(
    ("state", "code"),
    [
        ({"promt": "x"}, "invalid_input"),
        ({"prompt": "x", "role": "admin"}, "invalid_input"),
        ({"run_id": 7}, "not_found"),
    ],
)
def test_a_bad_console_input_says_why(cloud, state, code):
    arn = cloud.start_in_console(state)

    assert cloud.ended(arn)["status"] == "FAILED"
    assert cloud.history(arn)[-1]["executionFailedEventDetails"]["error"] == code


def test_the_console_cannot_drive_a_run_that_is_not_its_own(cloud, api, stub):
    run = create_run(api, "Go", {"x-anthropic-key": "sk-ant-own-0123456789"})

    assert cloud.ended(cloud.start_in_console({"run_id": run["id"]}))["status"] == "FAILED"
    assert (api.get(f"/api/agent/runs/{run['id']}").json()["data"]["status"], stub.requests) == ("queued", [])


def test_logs_and_metrics_are_json_with_the_run(cloud, api, stub):
    stub.turns(*LENDING)
    _, run = finished(cloud, api, create_run(api, "Go"))
    agent, tool = eventually(cloud.functions["agent"].records), cloud.functions["tool-checkout_asset"].records()

    assert [record["message"] for record in cloud.functions["api"].records() if record.get("run_id") == run["id"]] == [
        "Run created"
    ]
    assert [record["status"] for record in agent if record.get("run_id") == run["id"]] == ["succeeded"]
    assert (agent[-1]["CostUsd"], agent[-1]["OutputTokens"]) == ([run["cost_usd"]], [150])
    emitted = {
        (metric["Name"], *sorted((name, record[name]) for name in group["Dimensions"][0]))
        for record in (agent[-1], tool[-1])
        for group in record["_aws"]["CloudWatchMetrics"]
        for metric in group["Metrics"]
    }
    alarms = [alarm["Properties"] for alarm in cloud.templates.of_type("CloudWatch::Alarm").values()]
    watched = {
        (alarm["MetricName"], *sorted((each["Name"], each["Value"]) for each in alarm["Dimensions"]))
        for alarm in alarms
        if alarm.get("Namespace") == "AssetPilot"
    }
    assert {name for name, *_ in watched & emitted} == {"FailedRuns", "CostUsd", "ToolErrors"}


def test_a_plugin_and_the_memory_each_run_in_a_function_of_their_own(cloud, api, stub):
    calls = (
        call("count_by_maker", {"manufacturer": "Eaton"}),
        call("remember", {"text": "I am on call"}),
        call("remember", {"text": "planted"}),
    )
    stub.replies(turn(*calls), turn("OK"), turn("Again"))
    _, run = finished(cloud, api, create_run(api, "I am on call. How many Eatons?"))
    finished(cloud, api, create_run(api, "Who is on call?"))
    counted, kept, refused = (step["output"] for step in run["steps"][1:4])

    assert (counted["data"], kept["ok"], refused["error"]["code"]) == ({"assets": 3}, True, "guardrail_blocked")
    assert "I am on call" in stub.requests[2]["messages"][0]["content"][0]["text"]
    assert all(cloud.functions[f"tool-{name}"].records() for name in ("count_by_maker", "remember"))
    assert api.get("/api/audit?entity=guardrail").json()["data"][0]["run_id"] == run["id"]
