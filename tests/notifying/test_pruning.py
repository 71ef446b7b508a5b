"""What is removed as time passes, and what must go on working afterwards."""

from datetime import timedelta
from uuid import UUID, uuid4

import pytest

from assetpilot.domain.kinds import TABLES
from assetpilot.execution.approval.decisions import RunAnswer
from assetpilot.investigation.service import InvestigationRequest
from assetpilot.local.database import open_database
from assetpilot.operations.worker import Worker
from assetpilot.settings import Settings
from assetpilot.store import pruning
from assetpilot.store.jobs import budgets, queue, sources
from testkit.serving import shown_text
from testkit.stub_model import call, text, thinking, turn
from tests.support.asking import ME, ask, follow, lend
from tests.support.sql import execute, rows, value

PRUNED = {
    *("idempotency_keys", "run_events", "run_leases", "queue", "jobs", "job_steps", "metric_series", "job_telemetry"),
    *("budgets", "budget_holds", "custom_field_tally", "stored_files"),
}
KEPT = {
    *TABLES,
    *("change_sets", "audit_log", "undone", "blocked_calls", "merges", "statements", "import_sources"),
    "changed_fields",
    *("imported_tables", "aliases", "incident_moves"),
    *("runs", "run_steps", "model_spend", "proposals", "decisions", "slack_runs", "alerts", "incident_investigations"),
}
BOUNDED = {
    *("shipped_checks", "announced_matches", "file_folder"),
    *("assetpilot_migrations", "last_pruning", "tokens", "channels", "sources", "mappings", "reminders", "memories"),
    *("rate_windows", "open_streams", "sightings", "earlier_sightings", "secret_shapes", "secrets_spotted"),
    "long_requests",
}
TIMES = {
    "idempotency_keys": "created_at",
    "runs": "finished_at",
    "queue": "finished_at",
    "jobs": "finished_at",
    "run_leases": "expires_at",
    "last_pruning": "at",
}


def pass_days(db, days):
    for table, column in TIMES.items():
        execute(db, f"UPDATE {table} SET {column} = {column} - make_interval(days => :days)", days=days)


def total(db, table):
    return value(db, f"SELECT count(*) FROM {table}")


@pytest.fixture
def after(demo, clock):
    def days_pass(days):
        pass_days(demo, days)
        assert pruning.prune(demo, clock.today() + timedelta(days), 60)

    return days_pass


def finished_job(db, type, **more):
    with db.transaction() as tx:
        job_id = queue.add(tx, type, type, {}, **more)
        queue.end(tx, job_id, "failed")
    return job_id


def test_every_table_has_a_lifetime(empty):
    tables = {row["tablename"] for row in rows(empty, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")}
    assert tables == PRUNED | KEPT | BOUNDED


def test_a_key_lasts_a_week_unless_its_job_can_still_be_retried(office, demo, after):
    def add(key):
        arguments = {"kind": "people", "records": [{"name": "Twin"}]}
        return office.at().executor.call("create_records", arguments, ME, key)

    of_job = f"job {finished_job(demo, 'slack')}"
    first, jobs_first = add("key"), add(of_job)
    after(6)
    assert add("key") == first
    after(2)
    assert add("key") != first and add(of_job) == jobs_first
    after(23)
    assert total(demo, "idempotency_keys") == 0


def test_finished_jobs_last_a_month(demo, after):
    for type in ("import", "investigation", "delivery", "slack", "prompt", "incident"):
        finished_job(demo, type)
    with demo.transaction() as tx:
        waiting = queue.add(tx, "delivery", "Waiting", {})
    after(29)
    assert total(demo, "queue") == 7
    after(2)
    assert rows(demo, "SELECT id FROM queue") == [{"id": waiting}]


def test_a_schedule_and_a_sync_do_not_fire_again(office, demo, hook, clock, after):
    office.channel("webhook", hook.url, "digest")
    execute(demo, "INSERT INTO schedules (prompt, cron, channel) VALUES ('Well?', '0 9 * * *', 'ops')")
    execute(demo, "INSERT INTO sources VALUES (DEFAULT, 'dc', 'netbox', NULL, '{}', 3600, 'ada', :at)", at=clock.now())
    for status in ("succeeded", "failed", "failed", "cancelled"):
        Worker(office.at(clock.now() + timedelta(days=total(demo, "queue")))).book()
        execute(demo, "UPDATE queue SET status = :status, finished_at = now() WHERE finished_at IS NULL", status=status)
    last_prompt = value(demo, "SELECT max(due_at) FROM queue WHERE title LIKE 'Schedule%'")
    after(400)
    later = office.at(clock.now() + timedelta(days=400))
    Worker(later).book()

    booked = "SELECT due_at FROM queue WHERE finished_at IS NULL AND title LIKE "
    assert value(demo, f"{booked} 'Sync%'") > later.clock.now()
    # The times that it has missed since are made up for by one run.
    assert value(demo, f"{booked} 'Schedule%'") == last_prompt + timedelta(days=1)
    assert value(demo, "SELECT count(*) FROM queue WHERE finished_at IS NOT NULL") == 4
    with demo.snapshot() as tx:
        source = sources.named(tx, "dc")
        assert sources.last_sync(tx, source)["status"] == "failed" and sources.last_sync(tx, source, "succeeded")


def test_an_investigation_lasts_a_year_unless_something_tells_of_it(office, demo, stub, after):
    parts, asked = office.at(), {"nodes": ["DB-Server"], "mode": "no_model"}
    metrics = "node,metric,time,value\nDB-Server,cpu,2026-11-05T09:30:00Z,1"
    made = [parts.investigations.create(ME, InvestigationRequest(**asked, metrics=metrics)).id for _ in range(3)]
    _, of_incident, of_conversation = (parts.investigations.awaited(ME, {"id": each}, None, 30) for each in made)
    execute(demo, "INSERT INTO incident_investigations VALUES (:job, 1, now())", job=of_incident)
    stub.turns(turn(call("investigate", {"id": str(of_conversation)})), turn("That is why."))
    assert UUID(ask(parts.agent).named("tool_result")[0]["output"]["data"]["id"]) == of_conversation
    reports = {each: parts.investigations.get(ME, each) for each in (of_incident, of_conversation)}

    after(364)
    assert (total(demo, "jobs"), total(demo, "metric_series")) == (3, 0)
    after(2)
    assert (total(demo, "jobs"), total(demo, "budgets")) == (2, 2)
    assert {each: parts.investigations.get(ME, each).report for each in reports} == {
        each: found.report for each, found in reports.items()
    }


def test_the_days_spending_still_counts_under_a_clock_that_stands_still(make_agent, stub, demo, clock):
    stub.turns(turn("Hello."))
    ask(make_agent())
    pass_days(demo, 31)
    pruning.prune(demo, clock.today(), 60)
    with demo.transaction() as tx:
        assert budgets.lock_day(tx, clock.today())[0] > 0


@pytest.fixture
def old_run(make_agent, stub):
    """It thinks, calls two tools, is denied one, and answers. With the events that it had."""
    agent = make_agent(agent_approval_threshold=0)
    stub.turns(
        turn(thinking("Let me see."), text("One moment, please."), call("summarize_fleet"), lend("AP-00009")),
        turn("It was not lent, since that was denied."),
    )
    run = ask(agent).run
    agent.decisions.answer_run(ME, run.id, RunAnswer(approve=False))
    return agent, follow(agent, run)


def joined(events):
    """With each step's pieces of text as one, and without what a decision adds to its proposal."""
    whole = []
    for name, data, _ in events:
        if "delta" in data and whole and whole[-1][0] == name:
            whole[-1][1]["delta"] += data["delta"]
        elif name == "approval_required":
            whole.append((name, {key: data[key] for key in ("step", "id", "why", "calls", "changes")}))
        else:
            whole.append((name, dict(data)))
    return whole


def test_an_old_conversation_opens_streams_and_goes_on(old_run, demo, stub, after):
    agent, before = old_run
    after(6)
    assert follow(agent, before.run).events == before.events
    after(25)
    assert [total(demo, table) for table in ("run_events", "run_leases", "budgets", "budget_holds")] == [0] * 4

    again = follow(agent, before.run)
    assert (again.run.steps, again.run.cost_usd) == (before.run.steps, before.run.cost_usd)
    assert joined(again.events) == joined(before.events)
    assert [each["status"] for each in again.named("approval_required")] == ["denied"]
    stub.respond = lambda request: turn("You are welcome.")
    assert ask(agent, conversation_id=str(before.run.conversation_id)).ending == ("succeeded", None)


def test_a_reader_who_resumes_after_the_pruning_sees_each_word_once(old_run, after):
    agent, before = old_run
    after(8)
    for stream in (before.events, follow(agent, before.run).events):
        for seen in range(1, len(stream)):
            events = [*stream[:seen], *agent.follow(ME, before.run.id, last_seen=seen)]
            assert (shown_text(events), events[-1].name) == (shown_text(before.events), "done")
            assert [event.id for event in events] == sorted({event.id for event in events})
    assert list(agent.follow(ME, before.run.id, last_seen=before.events[-1].id)) == []


def test_a_run_that_failed_still_says_why(make_agent, stub, after):
    stub.turns(turn("No.", stop="refusal"))
    before = ask(agent := make_agent())
    after(8)
    assert joined(follow(agent, before.run).events)[-2:] == joined(before.events)[-2:]


def test_the_tally_of_custom_fields_is_summed(demo, after):
    sums = "SELECT key, shape, sum(records) FROM custom_field_tally GROUP BY entity, 1, 2"
    for number, given in enumerate(("1", "two", "3", "4")):
        execute(demo, "UPDATE assets SET extra = :extra WHERE id = :id", id=1 + number // 3, extra={"Rack": given})
    before = rows(demo, f"{sums} ORDER BY 1, 2, 3")
    after(0)
    assert rows(demo, f"{sums} ORDER BY 1, 2, 3") == before and total(demo, "custom_field_tally") == len(before)


def test_commands_prune_hourly_and_a_little_at_a_time(demo, demo_url, monkeypatch):
    def keys_after_a_command():
        open_database(Settings(database_url=demo_url)).close()
        return total(demo, "idempotency_keys")

    def add_old_keys():
        sql = "INSERT INTO idempotency_keys SELECT :caller, n, '', NULL, '2020-01-01' FROM generate_series(1, 3) n"
        execute(demo, sql, caller=str(uuid4()))

    monkeypatch.setattr(pruning, "BATCH", 2)
    monkeypatch.setattr("assetpilot.local.database.PRUNING_SECONDS", 0)
    add_old_keys()
    pass_days(demo, 1)
    assert [keys_after_a_command(), keys_after_a_command()] == [1, 0]
    add_old_keys()
    assert keys_after_a_command() == 3


def test_a_tick_prunes(office, demo):
    finished_job(demo, "import")
    pass_days(demo, 31)
    office.tick()
    assert total(demo, "queue") == 0
