"""An employee's questions, which go through their views, against the same from an admin and on a smaller inventory."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from assetpilot.domain.caller import Role, local_caller
from assetpilot.domain.clock import Clock
from assetpilot.execution.executor import Executor
from assetpilot.execution.registry import load_registry
from assetpilot.local.scratch import scratch_server
from assetpilot.store.database import Database
from benchmarks import year_of_changes
from benchmarks.measuring import Result, compare, medians, seconds
from testkit.databases import empty_database

SMALL, LARGE, ROUNDS = 10_000, 100_000, 31
CALLS: dict[str, Callable[[int], tuple[str, dict[str, Any]]]] = {
    "What an employee has": lambda person: ("get_person", {}),
    "An employee's loans": lambda person: (
        "find_records",
        {"kind": "checkouts", "where": [{"field": "person_id", "value": person}]},
    ),
}


def run() -> Iterator[Result]:
    with scratch_server() as server, empty_database(server) as small, empty_database(server) as large:
        year_of_changes.build(small, SMALL)
        year_of_changes.build(large, LARGE)
        for name in CALLS:
            calls = _call(large, name, Role.EMPLOYEE), _call(large, name, Role.ADMIN), _call(small, name, Role.EMPLOYEE)
            confined, free, at_a_tenth = medians(ROUNDS, *(partial(seconds, each) for each in calls))
            yield compare(f"{name}, on {LARGE:,} assets, against an admin's same call", confined, free, 3)
            yield compare(f"The same, against {SMALL:,} assets", confined, at_a_tenth, 2)


def _call(db: Database, name: str, role: Role) -> Callable[[], object]:
    with db.snapshot() as tx:
        person = tx.value("SELECT min(person_id) FROM checkouts WHERE in_at IS NULL")
    tool, arguments = CALLS[name](person)
    executor, caller = (
        Executor(db, load_registry([tool]), Clock()),
        replace(local_caller("cli"), role=role, person_id=person),
    )
    return lambda: executor.call(tool, arguments, caller)["data"]
