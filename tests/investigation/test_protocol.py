"""investigation-phase/1.0.0, line by line."""

import hashlib
import json
import re
import socket
import subprocess
import threading
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from urllib.parse import quote

import pytest
from jsonschema import Draft202012Validator
from redis import ConnectionError as RedisAway
from redis import Redis

from assetpilot import __version__
from assetpilot.api.phase_shell import build_shell
from assetpilot.infra.bundling import ROOT
from assetpilot.investigation.prompts import PROMPT_HASH
from assetpilot.investigation.protocol import Identity
from assetpilot.investigation.writers import store_only
from assetpilot.local.toolchain import provide
from assetpilot.settings import Settings
from testkit.serving import eventually, server_process, serving
from testkit.stub_model import Gate, turn
from tests.api.answers import error
from tests.api.callers import bearer, make_token
from tests.conftest import SERVER_KEY
from tests.support.logs import NOW, ago
from tests.support.phases import FRAME, invocation, result_of
from tests.support.sql import execute, value
from tests.tools.calls import at_once

THEIRS = Identity(name="theirs", version="1", commit="abc", prompt_hash="none")
DIRECTIONS = {"directions": [{"window": {"start": ago(60).isoformat(), "end": NOW.isoformat()}, "hint": "Look."}]}
QUALIFY = {"phase": "QUALIFY", "operation": "qualify", "input": DIRECTIONS}
PASSED = {"passed": True, "reason": "Fine."}


def schema(name):
    document = json.loads((files("assetpilot.investigation.schemas") / f"{name}.json").read_text())
    Draft202012Validator.check_schema(document)
    assert document["$schema"] == Draft202012Validator.META_SCHEMA["$id"]
    return Draft202012Validator(document)


@pytest.fixture
def shell(demo):
    with ExitStack() as servers:

        def start(handler, writer=store_only, phase="QUALIFY", **settings):
            app = build_shell({phase: handler}, writer, THEIRS, db=demo, settings=Settings(**settings))
            return servers.enter_context(serving(app))

        yield start


@pytest.fixture
def redis_url(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [provide("redis-server", "8") / "redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:

        def ready():
            with suppress(RedisAway), Redis("127.0.0.1", port) as redis:
                return redis.ping()

        try:
            eventually(ready)
            yield f"redis://127.0.0.1:{port}"
        finally:
            process.terminate()


def test_a_harness_drives_all_five_phases_and_every_document_fits_its_schema(serve, outage):
    client = serve()

    def output(phase, operation, **given):
        request = invocation(phase=phase, operation=operation, input=given, source={"log_groups": ["/demo/*"]})
        schema("request").validate(request)
        schema("acknowledgement").validate(client.post("/invocations", json=request).json())
        schema("result").validate(result := result_of(client, request))
        assert (result["status"], result["phase"], result["operation"]) == ("ok", phase, operation), result
        return result["output"]

    directions = output("FRAME", "frame", leads=["Billing API", {"node": "Payroll", "pager": 7}, "since lunch"])[
        "directions"
    ]
    assert 1 <= len(directions) <= 4 and "since lunch" in directions[0]["hint"]
    assert output("QUALIFY", "qualify", directions=directions)["passed"]
    dives = [output("GENERATE", "action", direction=each, diver_id="d")["result"] for each in directions]
    assert set(dives[0]) == {"status", "content", "hypotheses", "evidence", "handoff"}
    listed = [{"id": h["id"], "content": h["statement"], "listing": h} for dive in dives for h in dive["hypotheses"]]
    scores = output("RANK", "rank", candidates=[*listed, {"id": "x", "content": "Sunspots", "listing": "?"}])["scores"]
    best = max(scores, key=lambda each: each["score"])
    selected = {"id": best["id"], "content": "The database.", "score": best["score"]}
    assert "DB-Server" in output("EXECUTE", "execute", selected=selected, mode="plan_log")["plan"]["steps"][0]
    assert list(output("EXECUTE", "execute", selected=selected, mode="medic_proposal")) == ["proposal"]
    assert not schema("request").is_valid(invocation(operation="rank"))


def test_a_direction_with_only_a_window_and_a_hint_reads_the_requests_own_groups(serve, outage, logs):
    given = {"direction": DIRECTIONS["directions"][0], "diver_id": "1"}
    request = invocation(phase="GENERATE", operation="action", input=given, source={"log_groups": ["/demo/db"]})
    result = result_of(serve(), request)

    assert [each["where"] for each in result["output"]["result"]["evidence"]] == ["/demo/db"]
    assert (len(logs.asked), result["cost"]["queries"]) == (1, 1)


def test_it_answers_at_once_and_is_busy_until_the_work_ends(shell):
    go = threading.Event()
    client, request = shell(lambda request, guard: go.wait(30) and PASSED), invocation(**QUALIFY)
    assert client.get("/ping").json() == {"status": "Healthy"}
    canonical = json.dumps(request, sort_keys=True, separators=(",", ":")).encode()

    assert client.post("/invocations", json=request).json() == {
        "protocol_version": "investigation-phase/1.0.0",
        "invocation_id": request["invocation_id"],
        "request_sha256": hashlib.sha256(canonical).hexdigest(),
        "accepted": True,
    }
    assert client.get("/ping").json() == {"status": "HealthyBusy"}
    assert client.get(f"/invocations/{request['invocation_id']}").status_code == 202
    go.set()
    assert (result_of(client, request)["output"], client.get("/ping").json()) == (PASSED, {"status": "Healthy"})
    error(client.get("/invocations/never"), 404, "not_found")


def test_the_routes_need_a_token_and_a_result_is_its_callers(serve, demo):
    client, request = serve(assetpilot_require_token=True), invocation()
    for response in (client.get("/ping"), client.post("/invocations", json=request), client.get("/invocations/1")):
        error(response, 401, "unauthorized")
    client.headers.update(bearer(make_token(demo, "ada", "viewer")))
    result_of(client, request)
    client.headers.update(bearer(make_token(demo, "bob", "viewer")))

    error(client.get(f"/invocations/{request['invocation_id']}"), 404, "not_found")
    error(client.post("/invocations", json=request), 409, "conflict")


def test_an_id_is_opaque(shell):
    client = shell(lambda request, guard: PASSED)
    for name in ("x", " a/b?c=%20 ", "é" * 256, "nul\0", "two\nlines\n"):
        request = invocation(invocation_id=name, **QUALIFY)
        assert client.post("/invocations", json=request).json()["invocation_id"] == name
        path = f"/invocations/{quote(name, safe='')}"
        assert (
            eventually(lambda path=path: client.get(path).json().get("status") and client.get(path)).json()[
                "invocation_id"
            ]
            == name
        )


def test_a_request_that_does_not_fit_is_a_422(serve, demo):
    client = serve()
    faults = [
        *({"colour": "red"}, {"run_settings": {}}, {"operation": "rank"}, {"phase": "frame"}, {"phase": "RANK"}),
        *(
            {"invocation_id": ""},
            {"invocation_id": "x" * 257},
            {"invocation_id": "\ud800"},
            {"deadline": "2026-01-01T00:00"},
        ),
        *({"protocol_version": "investigation-phase/2.0.0"}, {"limits": {}}, {"limits": {"money_microdollars": -1}}),
        *({"limits": {"money_microdollars": 1, "tokens": 1}}, {"source": {"log_groups": [], "bucket": "b"}}),
        *({"input": FRAME["input"] | {"more": 1}}, {"input": {"leads": [{"x": float("nan")}]}}),
        QUALIFY | {"input": {"directions": DIRECTIONS["directions"] * 5}},
        QUALIFY | {"input": {"directions": [{"hint": "No window."}]}},
    ]
    missing = [{name: each for name, each in invocation().items() if name != gone} for gone in invocation()]
    for body in (*(invocation(**fault) for fault in faults), *missing):
        error(
            client.post("/invocations", content=json.dumps(body), headers={"content-type": "application/json"}),
            422,
            "invalid_input",
        )
    assert value(demo, "SELECT count(*) FROM jobs") == 0


def test_a_request_is_held_within_the_servers_configuration(shell, demo):
    settings = {"investigation_log_groups": "/a/*", "investigation_max_cost_usd": 1, "investigation_seconds": 100}
    client = shell(lambda request, guard: {"passed": guard.seconds_left() <= 100, "reason": ""}, **settings)
    for fault in (
        {"source": {"log_groups": ["/b"]}},
        {"source": {"log_groups": ["/*"]}},
        {"result_stream": "sessions"},
    ):
        error(client.post("/invocations", json=invocation(**QUALIFY | fault)), 403, "forbidden")
    limits = {"money_microdollars": 10**30, "model_calls": 3}

    assert result_of(client, invocation(**QUALIFY, limits=limits, deadline="9999-12-31T23:59:59-12:00"))["output"][
        "passed"
    ]
    assert value(demo, "SELECT ARRAY[money_microdollars, model_calls, queries] FROM budgets") == [10**6, 3, 500]


def test_the_same_body_is_acknowledged_again_and_another_is_a_409(shell):
    runs, written = [], []
    client = shell(lambda request, guard: runs.append(1) or PASSED, lambda result, stream: written.append(stream))
    request = invocation(**QUALIFY)
    answers = at_once(8, lambda _: client.post("/invocations", json=request).text)
    result_of(client, request)

    assert set(answers) == {client.post("/invocations", json=dict(reversed(request.items()))).text}
    error(client.post("/invocations", json=request | {"limits": {"money_microdollars": 1}}), 409, "conflict")
    assert (runs, eventually(lambda: written)) == ([1], [request["result_stream"]])


def test_a_restart_repeats_no_work_and_an_interrupted_job_gets_its_one_result(
    demo, demo_url, stub, redis_url, tmp_path
):
    stub.replies(turn(silence := Gate()))
    variables = {
        "DATABASE_URL": demo_url,
        "REDIS_URL": redis_url,
        "ANTHROPIC_API_KEY": SERVER_KEY,
        "ANTHROPIC_BASE_URL": stub.url,
    }
    candidates = [{"id": "a", "content": "A", "listing": None}]
    done, cut = invocation(), invocation(phase="RANK", operation="rank", input={"candidates": candidates})
    with server_process(tmp_path / "first", **variables) as (process, client):
        result = result_of(client, done)
        with Redis.from_url(redis_url) as redis:
            eventually(lambda: redis.xlen(done["result_stream"]))
        acknowledged = client.post("/invocations", json=cut).json()
        assert silence.reached.wait(30)
        process.kill()
    with server_process(tmp_path / "second", **variables) as (_, client):
        assert (result_of(client, done), client.post("/invocations", json=cut).json()) == (result, acknowledged)
        execute(demo, "UPDATE budgets SET deadline = '2020-01-01'; UPDATE jobs SET created_at = '2020-01-01'")
        ended = result_of(client, cut)

    assert (ended["error"]["kind"], ended["cost"]["unsettled_calls"], len(stub.requests)) == ("deadline", 1, 1)
    with Redis.from_url(redis_url) as redis:
        assert redis.xlen(done["result_stream"]) == 2


def test_no_handler_or_no_writer_is_a_503(shell):
    error(shell(lambda *_: PASSED).post("/invocations", json=invocation()), 503, "unavailable")
    error(shell(lambda *_: PASSED, None).post("/invocations", json=invocation(**QUALIFY)), 503, "unavailable")
    with pytest.raises(ValueError, match="no phase qualify"):
        shell(print, phase="qualify")


def overspend(request, guard):
    with suppress(Exception):
        guard.reserve("claude-opus-5-5", 10**9, 1)
    return PASSED


@pytest.mark.parametrize(
    ("handler", "seconds", "kind"),
    [
        (lambda request, guard: {}[SERVER_KEY], 60, "handler"),
        (lambda request, guard: exit(), 60, "handler"),
        (overspend, 60, "limit"),
        (lambda request, guard: PASSED, -1, "deadline"),
        (lambda request, guard: threading.Event().wait(8), 1, "deadline"),
        (lambda request, guard: {"passed": True}, 60, "invalid_output"),
        (lambda request, guard: PASSED | {"reason": "\ud800"}, 60, "invalid_output"),
        (lambda request, guard: None, 60, "invalid_output"),
    ],
)
def test_every_failure_has_one_result(shell, caplog, handler, seconds, kind):
    written = []
    client = shell(handler, lambda result, stream: written.append(result.model_dump(mode="json")))
    deadline = (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()
    result = result_of(client, invocation(**QUALIFY, deadline=deadline))

    assert (result["status"], result["error"]["kind"], result["output"]) == ("error", kind, None)
    assert eventually(lambda: written) == [result] and SERVER_KEY not in json.dumps(result) + caplog.text
    schema("result").validate(result)


def test_a_ranking_must_score_each_candidate(shell):
    candidates = [{"id": name, "content": "", "listing": None} for name in "ab"]
    client = shell(lambda request, guard: {"scores": [{"id": "a", "score": 1, "reason": ""}]}, phase="RANK")
    result = result_of(client, invocation(phase="RANK", operation="rank", input={"candidates": candidates}))
    assert result["error"]["kind"] == "invalid_output"


def test_a_result_names_the_agent_and_is_appended_to_redis_once(serve, redis_url):
    client, request = serve(redis_url=redis_url, assetpilot_commit="c0ffee"), invocation()
    result = result_of(client, request)
    assert result_of(client, request) == result
    with Redis.from_url(redis_url) as redis:
        ((_, fields),) = eventually(lambda: redis.xrange(request["result_stream"]))
    event = json.loads(fields[b"json"])

    assert (list(fields), event["kind"], event["format_version"], event["payload"]) == (
        [b"json"],
        "phase_result",
        2,
        result,
    )
    assert fields[b"json"].decode() == json.dumps(event, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    assert result["agent"] == {
        "name": "assetpilot",
        "version": __version__,
        "commit": "c0ffee",
        "prompt_hash": PROMPT_HASH,
    }


def test_a_failed_append_is_logged_and_not_retried(serve, redis_url, caplog):
    client, request = serve(redis_url=redis_url), invocation()
    with Redis.from_url(redis_url) as redis:
        redis.set(request["result_stream"], "not a stream")
        assert result_of(client, request)["status"] == "ok"
        eventually(lambda: "not tried again" in caplog.text)
        result_of(client, request)
        assert redis.info("commandstats")["cmdstat_xadd"]["calls"] == 1


def test_the_manuals_example_serves_a_phase(demo_url, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", demo_url)
    manual = (ROOT / "docs" / "reference" / "phase-protocol.md").read_text()
    exec(re.search(r"```python\n(.+?)```", manual, re.DOTALL)[1], example := {})
    with example["db"], serving(example["app"]) as client:
        result = result_of(client, json.loads(re.search(r"```json\n(.+?)```", manual, re.DOTALL)[1]))

    assert (result["output"]["passed"], result["agent"]["name"], result["cost"]["queries"]) == (True, "night-shift", 1)
