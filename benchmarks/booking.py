"""Booking one more task on a day that is crowded with unrelated work."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from assetpilot.domain.caller import local_caller
from assetpilot.domain.clock import Clock
from assetpilot.execution.executor import Executor
from assetpilot.execution.registry import load_registry
from assetpilot.local.scratch import scratch_server
from benchmarks.measuring import Result, compare, medians, seconds
from testkit.databases import empty_database

TASKS, ROUNDS = 10_000, 21


def run() -> Iterator[Result]:
    clock = Clock()
    crowded, free = (clock.today() + timedelta(days) for days in (10, 20))
    with scratch_server() as server, empty_database(server) as db:
        with db.transaction() as tx:
            tx.execute(
                """INSERT INTO assets (tag, name, status)
                   SELECT 'A-' || n, 'laptop-' || n, 'available' FROM generate_series(1, :last) n""",
                last=TASKS + ROUNDS + 1,
            )
            tx.execute(
                """INSERT INTO maintenance_tasks (asset_id, kind, due_on)
                   SELECT id, 'inspection', :day FROM assets WHERE id > :spared""",
                day=crowded,
                spared=ROUNDS + 1,
            )
        with db.autocommit() as tx:
            tx.execute("VACUUM ANALYZE")
        executor = Executor(db, load_registry(["schedule_maintenance"]), clock)

        def book(day: str, numbers: Iterator[int]) -> None:
            task = {"assets": [f"A-{next(numbers)}"], "kind": "repair", "due_on": day}
            envelope = executor.call("schedule_maintenance", task, local_caller("cli"))
            assert envelope["ok"] and envelope["data"]["change_id"], envelope

        sides = (partial(seconds, partial(book, str(day), iter(range(1, ROUNDS + 2)))) for day in (crowded, free))
        times = medians(ROUNDS, *sides)
        yield compare(f"A booking on a day with {TASKS:,} unrelated tasks, against a free day", times[0], times[1], 1.5)
