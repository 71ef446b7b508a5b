"""Searches as of a past day against the same for today, and searches of the audit trail."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Any

from assetpilot.domain.caller import local_caller
from assetpilot.domain.clock import Clock
from assetpilot.execution.executor import Executor
from assetpilot.execution.registry import load_registry
from assetpilot.local.scratch import scratch_server
from assetpilot.store.database import Database
from benchmarks import year_of_changes
from benchmarks.measuring import Result, compare, medians, seconds
from testkit.databases import empty_database

SMALL, LARGE, ROUNDS = 10_000, 100_000, 9
Arguments = dict[str, Any]


def _where(field: str, value: str, op: str = "eq") -> Arguments:
    return {"where": [{"field": field, "op": op, "value": value}]}


SEARCHES: dict[str, Arguments] = {
    "A page of all assets": {},
    "A filter with its count": _where("manufacturer", "Maker 3"),
    "Groups with a sum": {"group_by": ["location"], "sum": ["purchase_cost"]},
    "A filter on a linked field": _where("custodian.department", "Department 3"),
}
OF_CHANGES: dict[str, Arguments] = {
    "A page of changes": {},
    "Changes by kind": _where("kind", "people"),
    "Changes by field": _where("field", "serial"),
    "Changes by record": _where("record", "AP-0000021"),
    "Changes by actor": _where("actor", "operator 3"),
    "Changes by time": _where("at", "today-360", "le"),
}


class Inventory:
    def __init__(self, db: Database, assets: int) -> None:
        self._executor = Executor(db, load_registry(["find_records"]), Clock())
        # The first day is the slowest, since the whole year has to be taken back.
        self.first_day = {"as_of": str(year_of_changes.build(db, assets) + timedelta(1))}

    def find(self, kind: str, arguments: Arguments) -> float:
        return seconds(partial(self._find, {"kind": kind, **arguments}))

    def _find(self, arguments: Arguments) -> None:
        answer = self._executor.call("find_records", arguments, local_caller("cli"))
        if not (answer["ok"] and answer["data"]["total"]):
            raise RuntimeError(f"{arguments} gave {answer}")


def run() -> Iterator[Result]:
    with scratch_server(durable=False) as server, empty_database(server) as first, empty_database(server) as second:
        small, large = Inventory(first, SMALL), Inventory(second, LARGE)
        for name, arguments in SEARCHES.items():
            past, today, smaller = medians(
                ROUNDS,
                partial(large.find, "assets", arguments | large.first_day),
                partial(large.find, "assets", arguments),
                partial(small.find, "assets", arguments | small.first_day),
            )
            yield compare(f"{name}, a year ago against today, on {LARGE:,} assets", past, today, 5)
            yield compare(f"{name}, a year ago, {LARGE:,} assets against {SMALL:,}", past, smaller, 12)
        for name, arguments in OF_CHANGES.items():
            times = medians(ROUNDS, *(partial(each.find, "changes", arguments) for each in (large, small)))
            yield compare(f"{name}, {LARGE:,} assets against {SMALL:,}", times[0], times[1], 12)
