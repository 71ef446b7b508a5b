"""`has_no` on an inventory with a year of changes, against the SQL that someone would write for the same answer."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from assetpilot.domain.caller import local_caller
from assetpilot.domain.clock import Clock
from assetpilot.execution.executor import Executor
from assetpilot.execution.registry import load_registry
from assetpilot.local.scratch import scratch_server
from assetpilot.store.database import Database
from benchmarks import year_of_changes
from benchmarks.measuring import Result, compare, medians, seconds
from testkit.databases import empty_database

SMALL, LARGE, ROUNDS = 10_000, 100_000, 31


class Asked(NamedTuple):
    kind: str
    where: list[dict[str, Any]]
    sql: str
    """From FROM on."""
    order: str


QUESTIONS = {
    "People with no laptop": Asked(
        "people",
        [{"has_no": "assets", "where": [{"field": "category", "value": "laptop"}]}],
        "FROM people p WHERE NOT EXISTS (SELECT FROM assets WHERE custodian_id = p.id AND lower(category) = 'laptop')",
        "name",
    ),
    "Servers with no maintenance in 300 days": Asked(
        "assets",
        [
            {"field": "category", "value": "server"},
            {"has_no": "maintenance", "where": [{"field": "due_on", "op": "ge", "value": "today-300"}]},
        ],
        """FROM assets a WHERE lower(category) = 'server' AND NOT EXISTS (
               SELECT FROM maintenance_tasks WHERE asset_id = a.id AND due_on >= CAST(:today AS date) - 300)""",
        "tag",
    ),
    "Assets that were never lent": Asked(
        "assets",
        [{"has_no": "checkouts"}],
        "FROM assets a WHERE NOT EXISTS (SELECT FROM checkouts WHERE asset_id = a.id)",
        "tag",
    ),
}


def run() -> Iterator[Result]:
    with scratch_server() as server, empty_database(server) as small, empty_database(server) as large:
        year_of_changes.build(small, SMALL)
        year_of_changes.build(large, LARGE)
        for name, asked in QUESTIONS.items():
            ours, fewer, bare = _search(large, asked), _search(small, asked), partial(_bare, large, asked)
            assert ours() == bare() > 0
            tool, sql, at_a_tenth = medians(ROUNDS, *(partial(seconds, each) for each in (ours, bare, fewer)))
            yield compare(f"{name}, on {LARGE:,} assets, against bare SQL", tool, sql, 1.5)
            yield compare(f"The same, against {SMALL:,} assets", tool, at_a_tenth, 12)


def _search(db: Database, asked: Asked) -> Callable[[], int]:
    executor = Executor(db, load_registry(["find_records"]), Clock())
    arguments = {"kind": asked.kind, "where": asked.where}
    return lambda: int(executor.call("find_records", arguments, local_caller("cli"))["data"]["total"])


def _bare(db: Database, asked: Asked) -> int:
    with db.snapshot() as tx:
        tx.rows(f"SELECT * {asked.sql} ORDER BY {asked.order} LIMIT 25", today=Clock().today())
        return int(tx.value(f"SELECT count(*) {asked.sql}", today=Clock().today()))
