"""Tools on 100,000 assets and on 1,000,000: lookups must hardly slow, and totals must keep up with bare SQL."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from hashlib import md5
from itertools import count
from typing import Any

from assetpilot.api.routes.search import hits_in_every_kind
from assetpilot.domain.caller import local_caller
from assetpilot.domain.clock import Clock
from assetpilot.execution.executor import Executor
from assetpilot.execution.registry import load_registry
from assetpilot.local.scratch import scratch_server
from assetpilot.store.database import Database
from benchmarks.measuring import Result, compare, medians, seconds
from testkit.databases import empty_database

SMALL, LARGE, EDGES = 100_000, 1_000_000, 92_000
Arguments = dict[str, Any]

# Of every ten assets the first three are checked out, to one person, and the last is available. The first has no MAC.
FLEET = """
INSERT INTO locations (name) SELECT 'Site ' || n FROM generate_series(1, 53) n;
INSERT INTO people (name, email, department)
SELECT 'Person ' || n, 'p' || n || '@example.com', 'Department ' || n % 12 FROM generate_series(1, {assets} / 10) n;
INSERT INTO assets (tag, name, category, status, serial, manufacturer, model, location_id, custodian_id,
                    purchased_on, purchase_cost, warranty_until, extra)
SELECT 'AP-' || lpad(n::text, 7, '0'), lower(category) || '-' || n, category,
       CASE WHEN n % 10 < 3 THEN 'checked_out' WHEN n % 10 < 7 THEN 'in_use' ELSE 'available' END,
       upper(left(md5(n::text), 10)), 'Maker ' || n % 9, 'Model ' || n % 63, 1 + n % 53,
       CASE WHEN n % 10 < 3 THEN 1 + n / 10 END,
       current_date - n * 7 % 2000, 200 + n * 37 % 300000 / 100.0, current_date - n * 7 % 2000 + 1095,
       CASE WHEN n % 10 > 0 THEN jsonb_build_object('MAC', right(md5(n::text), 12)) ELSE '{{}}' END
FROM generate_series(0, {assets} - 1) n,
  LATERAL (SELECT (ARRAY['Laptop', 'Monitor', 'Phone', 'Server', 'Switch', 'Tablet', 'Dock'])[1 + n % 7]) c (category);
INSERT INTO checkouts (asset_id, person_id, out_at, due_on)
SELECT id, custodian_id, now(), current_date + id % 100 - 10 FROM assets WHERE custodian_id IS NOT NULL;
INSERT INTO sightings (asset_id, source, last_seen_on) SELECT id, 'file', current_date FROM assets
"""
# One tree, in which each asset is needed by ten others.
DEPENDENCIES = f"""
SET LOCAL session_replication_role = replica;
INSERT INTO dependencies (source_asset_id, target_asset_id)
SELECT n + 2, 1 + n / 10 FROM generate_series(0, {EDGES - 1}) n;
ANALYZE dependencies
"""
BARE_SUMMARY = (
    """SELECT status, category, location_id, count(*), sum(purchase_cost),
              CASE WHEN warranty_until < current_date THEN 0 WHEN warranty_until <= current_date + 90 THEN 1
                   WHEN warranty_until IS NOT NULL THEN 2 END AS warranty
       FROM assets GROUP BY status, category, location_id, warranty""",
    "SELECT count(*), count(*) FILTER (WHERE due_on < current_date) FROM checkouts WHERE in_at IS NULL",
)
BARE_REPORT = ("SELECT category, location_id, count(*), sum(purchase_cost) FROM assets GROUP BY 1, 2",)


class Fleet:
    def __init__(self, db: Database, assets: int, audited: bool = False) -> None:
        self._db, self._assets = db, assets
        self._executor = Executor(db, load_registry(), Clock())
        self._turns = count(1)
        with db.transaction() as tx:
            if not audited:
                tx.execute("ALTER TABLE assets ENABLE ALWAYS TRIGGER tally_insert")
                tx.execute("SET LOCAL session_replication_role = replica")
            tx.execute(FLEET.format(assets=assets))
        with db.autocommit() as tx:
            tx.execute("VACUUM ANALYZE")

    def call(self, tool: str, arguments: Callable[[int], Arguments], finds: bool = True) -> float:
        given = arguments(self._next_asset())
        return seconds(lambda: self._succeed(tool, given, finds))

    def search_everything(self) -> float:
        words = tag_of(self._next_asset())
        return seconds(lambda: self._search_everything(words))

    def add_dependencies(self) -> None:
        with self._db.transaction() as tx:
            tx.execute(DEPENDENCIES)

    def query(self, statements: tuple[str, ...]) -> float:
        def work() -> None:
            with self._db.snapshot() as tx:
                for sql in statements:
                    tx.column(sql)

        return seconds(work)

    def _next_asset(self) -> int:
        """Each call is about another available asset, from all over the table."""
        return next(self._turns) * 7919 % (self._assets // 10) * 10 + 9

    def _search_everything(self, words: str) -> None:
        with self._db.slow_snapshot() as tx:
            assert sum(each.total for each in hits_in_every_kind(tx, Clock(), words)) == 1

    def _succeed(self, tool: str, arguments: Arguments, finds: bool) -> None:
        envelope = self._executor.call(tool, arguments, local_caller("cli"))
        if not envelope["ok"] or (envelope["data"].get("total") != 0) != finds:
            raise RuntimeError(f"{tool} answered {envelope}")


def run() -> Iterator[Result]:
    with scratch_server() as server, empty_database(server) as first, empty_database(server) as second:
        small, large = Fleet(first, SMALL), Fleet(second, LARGE)
        yield from measure(small, large)
        yield from measure_searches(small, large)


def measure(small: Fleet, large: Fleet) -> Iterator[Result]:
    due_on = (Clock().today() + timedelta(14)).isoformat()
    lookups: dict[str, tuple[str, Callable[[int], Arguments]]] = {
        "": ("get_asset", lambda n: {"asset": tag_of(n)}),
        " to a person": ("checkout_asset", lambda n: {"asset": tag_of(n), "person": email_of(n), "due_on": due_on}),
        " by custodian": ("search_assets", lambda n: {"custodian": email_of(n)}),
        " by serial": ("search_assets", lambda n: {"query": _serial(n)}),
        " by tag": ("search_assets", lambda n: {"query": tag_of(n)}),
    }
    for how, (tool, arguments) in lookups.items():
        times = medians(41, partial(large.call, tool, arguments), partial(small.call, tool, arguments))
        yield compare(f"`{tool}`{how}, {LARGE:,} assets against {SMALL:,}", times[0], times[1], 1.5)
    totals: tuple[tuple[str, Callable[[int], Arguments], tuple[str, ...]], ...] = (
        ("summarize_fleet", lambda n: {}, BARE_SUMMARY),
        ("report_assets", lambda n: {"group_by": ["category", "location"]}, BARE_REPORT),
    )
    for tool, arguments, bare in totals:
        for fleet, assets in ((small, SMALL), (large, LARGE)):
            ours, theirs = medians(5, partial(fleet.call, tool, arguments), partial(fleet.query, bare))
            yield compare(f"`{tool}` on {assets:,} assets, against bare SQL", ours, theirs, 1.5)


def measure_searches(small: Fleet, large: Fleet) -> Iterator[Result]:
    sizes = f"{LARGE:,} assets against {SMALL:,}"
    searches: dict[str, Callable[[int], Arguments]] = {
        "a word": lambda n: {"kind": "assets", "query": tag_of(n)},
        "a common word and a rare one": lambda n: {"kind": "assets", "query": f"maker {_serial(n)}"},
        "one value of a custom field": lambda n: {"kind": "assets", "where": [{"field": "MAC", "value": _mac(n)}]},
    }
    for what, arguments in searches.items():
        times = medians(21, *(partial(fleet.call, "find_records", arguments) for fleet in (large, small)))
        yield compare(f"`find_records` for {what}, {sizes}", times[0], times[1], 2)
    times = medians(21, large.search_everything, small.search_everything)
    yield compare(f"A search of every kind for a word, {sizes}", times[0], times[1], 2)
    small.add_dependencies()
    empty, matching = medians(
        21,
        partial(small.call, "find_records", lambda n: {"kind": "dependencies", "query": f"XY-{n:07}"}, finds=False),
        partial(small.call, "find_records", lambda n: {"kind": "dependencies", "query": tag_of(n % EDGES)}),
    )
    yield compare(f"An empty search of {EDGES:,} dependencies, against one with matches", empty, matching, 3)


def tag_of(number: int) -> str:
    return f"AP-{number:07}"


def email_of(number: int) -> str:
    return f"p{1 + number // 10}@example.com"


def _serial(number: int) -> str:
    return _digest(number)[:10]


def _mac(number: int) -> str:
    return _digest(number)[-12:]


def _digest(number: int) -> str:
    return md5(str(number).encode(), usedforsecurity=False).hexdigest()
