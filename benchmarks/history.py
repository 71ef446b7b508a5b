"""One record's history, as the inventory and its audit trail grow tenfold."""

from collections.abc import Callable, Iterator
from functools import partial

from assetpilot.local.scratch import scratch_server
from benchmarks.measuring import Result, compare, medians
from benchmarks.scale import Arguments, Fleet, email_of, tag_of
from testkit.databases import empty_database

SMALL, LARGE = 20_000, 200_000


def run() -> Iterator[Result]:
    with scratch_server() as server, empty_database(server) as first, empty_database(server) as second:
        small, large = Fleet(first, SMALL, audited=True), Fleet(second, LARGE, audited=True)
        subjects: dict[str, Callable[[int], Arguments]] = {
            "asset": lambda n: {"node": tag_of(n - 9)},
            "person": lambda n: {"person": email_of(n)},
        }
        for noun, arguments in subjects.items():
            times = medians(21, *(partial(fleet.call, "get_history", arguments) for fleet in (large, small)))
            yield compare(f"One {noun}'s history, {LARGE:,} assets against {SMALL:,}", times[0], times[1], 1.5)
