"""Ranking causes by their metrics with no model, beside three baselines: on a simulation, and on recorded incidents.

`INCIDENTS=folder` names the recorded ones. Our side is the whole product, from the files to the report.
"""

import os
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from assetpilot.local.scratch import scratch_server
from benchmarks.measuring import Result
from testkit.databases import empty_database
from testkit.recorded_incidents import places, recordings_in, written
from testkit.simulated_metrics import simulate

SEEDS = range(5000, 5200)


def run() -> Iterator[Result]:
    with scratch_server() as server:
        if folder := os.environ.get("INCIDENTS"):
            found = []
            for _, group in groupby(recordings_in(Path(folder)), key=lambda each: each.dependencies):
                with empty_database(server) as db:
                    found += places(db, list(group))
            yield from _results(f"recorded incidents ({Path(folder).resolve().name})", found)
        with empty_database(server) as db:
            found = places(db, [written(simulate(seed), f"s{seed}-{{}}") for seed in SEEDS])
        yield from _results("simulated incidents", found)


def _results(what: str, found: list[dict[str, float]]) -> Iterator[Result]:
    """The target is the best baseline."""
    for most, where in ((1, "first"), (3, "among the first three")):
        right = {method: sum(each[method] <= most for each in found) for method in found[0]}
        ours, measured = right.pop("ours"), ", ".join(f"{method} {number}" for method, number in right.items())
        yield Result(f"Cause {where}, of {len(found)} {what}", measured, ours, max(right.values()), True, "")
