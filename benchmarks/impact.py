"""The graph tools, called whole through the executor, against plain SQL and against each other."""

import random
import resource
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from assetpilot.domain.caller import local_caller
from assetpilot.domain.clock import Clock
from assetpilot.execution.executor import Executor
from assetpilot.execution.registry import load_registry
from assetpilot.local.scratch import scratch_server
from assetpilot.store.database import Database
from assetpilot.store.inventory import bulk
from benchmarks.measuring import Result, compare, duration, medians, seconds
from testkit.databases import empty_database

Edge = tuple[int, int, str | None]
"""Source, target and group. Nodes are numbered from 1."""

PEOPLE = 200
SERVICE_EVERY = 10
REGISTRY = load_registry(("impact_analysis", "find_single_points_of_failure", "plan_maintenance"))

EVERY_PATH = """
    WITH RECURSIVE walk (node, path) AS (
        SELECT CAST(:node AS integer), ARRAY[CAST(:node AS integer)]
        UNION ALL
        SELECT source, path || source FROM walk JOIN dependencies ON target = node
        WHERE source <> ALL (path) AND cardinality(path) <= 10)
    SELECT count(DISTINCT node) - 1 FROM walk"""
BARE_COUNT = """
    WITH RECURSIVE reached (node) AS (
        SELECT CAST(:node AS integer) UNION SELECT source FROM reached JOIN dependencies ON target = node)
    SELECT count(*) - 1 FROM reached"""


def run() -> Iterator[Result]:
    with scratch_server() as server:
        with empty_database(server) as db:
            yield _against_paths(db)
        with empty_database(server) as large, empty_database(server) as small:
            yield from _at_scale(large, small)
        with empty_database(server) as db:
            yield _single_points(db)
        with empty_database(server) as db:
            yield _rolling_plan(db)


def _against_paths(db: Database) -> Result:
    _load(db, 201, _layers(1, [20] * 10, lambda _: 4))
    (ours, paths), (ours_one, paths_one) = (
        (
            medians(25, _impact(db, node, reached))[0],
            medians(3, _query(db, EVERY_PATH, node, reached))[0],
        )
        for node, reached in ((1, 200), (2, _count(db, BARE_COUNT, 2)))
    )
    measured = (
        f"{duration(ours)} against {duration(paths)} "
        f"(from one node of the lowest layer: {duration(ours_one)} against {duration(paths_one)})"
    )
    return Result("Impact on 10 layers of 20, speed-up over a path-tracking CTE", measured, paths / ours, 500, True)


def _at_scale(large: Database, small: Database) -> Iterator[Result]:
    # The last 21 nodes of each graph are the same small tree, which hangs on node 1.
    for db, nodes in ((large, 100_000), (small, 1_000)):
        top = nodes - 20
        tree = [(top, 1, None), *((top + n, top + (n - 1) // 4, None) for n in range(1, 21))]
        width = (top - 11) // 9
        widths = [top - 2 - 9 * width, *[width] * 9]
        spare = nodes * 28 // 10 - len(tree) - widths[0] - 2 * 9 * width
        needs = partial(lambda last, node: 3 if node > last else 2, top - 1 - spare)
        _load(db, nodes, chain(_layers(1, widths, needs), tree))
    assert _count(large, "SELECT count(*) FROM dependencies WHERE source <> :node", 0) == 280_000

    ours, bare = medians(7, _impact(large, 1, 99_999), _query(large, BARE_COUNT, 1, 99_999))
    yield compare("Impact on 100,000 nodes and 280,000 edges, against a CTE that counts them", ours, bare, 1.5)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    yield Result("Memory for that impact", "peak resident size of the whole process", peak, 256, unit=" MB")
    in_large, in_small = medians(101, _impact(large, 99_980, 20), _impact(small, 980, 20))
    yield compare("Impact on 20 nodes, among 100,000 against among 1,000", in_large, in_small, 1.5)


def _single_points(db: Database) -> Result:
    """One graph, read from both ends. Half of the nodes need any one of three, and the top needs pools."""
    edges = [
        (source, target, "any" if source % 2 and target > 1 else None)
        for source, target, _ in _layers(1, [500] * 9 + [499], lambda _: 3)
    ]
    used = {target for _, target, _ in edges}
    _load(db, 5001, [*edges, *((5001, node, f"pool {node // 4}") for node in range(2, 5001) if node not in used)])

    def single_points() -> None:
        assert _call(db, "find_single_points_of_failure", node="node-5001")["total"] >= 1

    ours, impact = medians(15, partial(seconds, single_points), _impact(db, 1, 5000))
    return compare("Single points of failure with 5,000 upstream, against an impact on 5,000", ours, impact, 5)


def _rolling_plan(db: Database) -> Result:
    """500 hosts on one switch, 3,000 VMs on those, and 1,500 nodes that each need one of two or three VMs."""
    chance, assets = random.Random(0), [node for node in range(2, 5002) if node % SERVICE_EVERY]
    hosts, machines = assets[:500], assets[500:3500]
    edges: list[Edge] = [(host, 1, None) for host in hosts]
    edges += ((machine, chance.choice(hosts), None) for machine in machines)
    for node in sorted(set(range(2, 5002)) - set(assets[:3500])):
        edges += ((node, machine, "pool") for machine in chance.sample(machines, chance.choice((2, 3))))
    _load(db, 5001, edges)
    waves: list[list[str]] = []

    def plan() -> None:
        waves[:] = _call(db, "plan_maintenance", assets=[f"T{host}" for host in hosts])["waves"]
        assert sum(map(len, waves)) == len(hosts)

    ours, impact = medians(9, partial(seconds, plan), _impact(db, 1, 5000))
    return compare(f"A plan for 500 hosts under 5,000 nodes ({len(waves)} waves), against one impact", ours, impact, 20)


def _layers(root: int, widths: list[int], needs: Callable[[int], int]) -> Iterator[Edge]:
    """The lowest layer needs the root, and each later node needs some of the layer below."""
    chance, below = random.Random(0), range(root, root + 1)
    for width in widths:
        layer = range(below.stop, below.stop + width)
        for node in layer:
            yield from ((node, target, None) for target in chance.sample(below, min(needs(node), len(below))))
        below = layer


def _load(db: Database, nodes: int, edges: Iterable[Edge]) -> None:
    def ends(node: int) -> tuple[int | None, int | None]:
        return (node, None) if node % SERVICE_EVERY else (None, node)

    numbers = range(1, nodes + 1)
    levels = ("critical", "high", "medium", "low")
    tables: dict[str, tuple[str, Iterable[tuple[Any, ...]]]] = {
        "people": ("id name", ((n, f"person-{n}") for n in range(1, PEOPLE + 1))),
        "assets": (
            "id tag name status custodian_id",
            ((n, f"T{n}", f"node-{n}", "in_use", n % PEOPLE + 1) for n in numbers if n % SERVICE_EVERY),
        ),
        "services": (
            "id name criticality owner_id",
            ((n, f"node-{n}", levels[n // 10 % 4], n % PEOPLE + 1) for n in numbers if not n % SERVICE_EVERY),
        ),
        "dependencies": (
            "source_asset_id source_service_id target_asset_id target_service_id group_name",
            ((*ends(source), *ends(target), group) for source, target, group in edges),
        ),
    }
    with db.transaction() as tx:
        # Nothing here reads the audit trail, and writing it would take most of the run.
        tx.execute("SET LOCAL session_replication_role = replica")
        for table, (columns, rows) in tables.items():
            bulk.copy_rows(tx, table, columns.split(), rows)
    with db.autocommit() as tx:
        tx.execute("VACUUM ANALYZE")


def _call(db: Database, tool: str, **arguments: Any) -> Any:
    envelope = Executor(db, REGISTRY, Clock()).call(tool, arguments, local_caller("cli"))
    assert envelope["ok"], envelope
    return envelope["data"]


def _count(db: Database, sql: str, node: int) -> int:
    with db.snapshot() as tx:
        return int(tx.value(sql, node=node))


def _impact(db: Database, node: int, reached: int) -> Callable[[], float]:
    def work() -> None:
        counts = _call(db, "impact_analysis", node=f"node-{node}")["counts"]
        assert counts["assets"] + counts["services"] == reached, counts

    return partial(seconds, work)


def _query(db: Database, sql: str, node: int, reached: int) -> Callable[[], float]:
    def work() -> None:
        assert _count(db, sql, node) == reached

    return partial(seconds, work)
