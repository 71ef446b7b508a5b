"""The runner's guarantees, and investigations as jobs."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.investigation.service import InvestigationRequest, Investigations
from assetpilot.jobs.attempt import JobType
from assetpilot.jobs.runner import Runner
from assetpilot.store.jobs import queue
from assetpilot.store.runs import leases
from testkit.serving import PATIENCE, eventually
from tests.support.asking import LOAN, ME
from tests.support.sql import execute, value


def add(db, **options):
    with db.transaction() as tx:
        return queue.add(tx, "work", "Work", {}, **options)


def drain(runner):
    while runner.start_due(0.05):
        pass


def test_workers_never_do_a_job_twice_nor_two_of_one_lane_at_once(empty, clock):
    ids, done, lanes = [add(empty, lane=f"lane {n % 3}") for n in range(60)], [], Counter()

    def work(attempt):
        lanes[attempt.job.lane] += 1
        attempt.note("Working")
        done.append((attempt.job.id, lanes[attempt.job.lane]))
        lanes[attempt.job.lane] -= 1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(drain, [Runner(empty, clock, {"work": JobType(work)}, 10) for _ in range(4)]))
    assert sorted(done) == sorted((id, 1) for id in ids)


@pytest.mark.parametrize("how", ["cancelled", "taken over"])
def test_a_worker_that_has_lost_its_job_stores_nothing(empty, clock, how):
    job_id, go_on = add(empty), threading.Event()

    def slow(attempt):
        go_on.wait(PATIENCE)
        attempt.note(by="the first")

    first = Runner(empty, clock, {"work": JobType(slow)}, 600)
    assert first.start()
    second = Runner(empty, clock, {"work": JobType(lambda attempt: None)}, 600)
    assert not second.run(job_id)
    if how == "cancelled":
        second.cancel(ME, job_id)
    else:
        execute(empty, "UPDATE run_leases SET expires_at = now()")
        assert second.run(job_id)
    go_on.set()
    eventually(lambda: first.outcomes["left"])
    assert value(empty, "SELECT state FROM queue") == {}
    assert second.get(ME, job_id).status == ("cancelled" if how == "cancelled" else "succeeded")


def test_a_job_that_kills_its_workers_is_ended(empty, clock):
    job_id, runner = add(empty), Runner(empty, clock, {"work": JobType(pytest.fail)}, 10)
    execute(empty, "UPDATE queue SET status = 'running', attempts = 3")
    assert not runner.start() and runner.get(ME, job_id).error.code == "interrupted"


@pytest.mark.parametrize("seconds_left", [0, 0.3])
def test_a_tick_finishes_a_dead_workers_job_whenever_its_lease_ends(office, hook, demo, monkeypatch, seconds_left):
    office.channel("webhook", hook.url, "record.changed")
    office.call("checkout_asset", **LOAN)
    job_id, leased_seconds = value(demo, "SELECT id FROM queue"), queue.leased_seconds
    with demo.transaction() as tx:
        fence = leases.acquire(tx, job_id, 600)
        queue.start(tx, job_id)

    def after_the_last_claim(tx):
        with demo.transaction() as other:
            leases.extend(other, {job_id: fence}, seconds_left)
        return leased_seconds(tx)

    monkeypatch.setattr(queue, "leased_seconds", after_the_last_claim)
    assert office.tick() == {"succeeded": 1} and len(hook.events) == 1


def test_an_investigation_is_resumed_cancelled_and_retried(office, demo):
    def stored():
        parts = office.at()
        request = InvestigationRequest(nodes=["DB-Server"], mode="no_model")
        return Investigations(demo, parts.settings, parts.models, lambda id: None).create(ME, request).id

    killed, cancelled = stored(), stored()
    execute(demo, "UPDATE queue SET status = 'running', attempts = 1, due_at = 'epoch' WHERE id = :id", id=killed)
    office.request("POST", f"/jobs/{cancelled}/cancel")
    again = office.request("POST", f"/jobs/{cancelled}/retry")
    assert office.tick() == {"succeeded": 2} and again["title"] == "Investigation of DB-Server"

    found = [office.request("GET", f"/investigations/{id}") for id in (killed, cancelled, again["id"])]
    assert [each["error"] and each["error"]["code"] for each in found] == [None, "cancelled", None]
    assert found[0]["report"]["causes"] and found[2]["window"] == found[1]["window"]
    with pytest.raises(AssetPilotError, match="succeeded"):
        office.request("POST", f"/jobs/{killed}/retry")
