"""find_records on custom fields of 100,000 assets, against the SQL that someone would write for the same answer."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from assetpilot.domain.caller import local_caller
from assetpilot.domain.clock import Clock
from assetpilot.execution.executor import Executor
from assetpilot.execution.registry import load_registry
from assetpilot.local.scratch import scratch_server
from assetpilot.store.database import Database
from benchmarks.measuring import Result, compare, medians, seconds
from testkit.databases import empty_database

ASSETS = """
    INSERT INTO assets (tag, name, category, status, extra)
    SELECT 'A-' || n, 'device-' || n, 'Laptop', CASE WHEN n % 20 = 0 THEN 'retired' ELSE 'available' END,
        jsonb_strip_nulls(jsonb_build_object(
            'Cost Centre', CASE WHEN n % 9 > 0 THEN 'CC-' || n % 40 END,
            'App Version', 10 + n % 6 || '.' || n % 13 || '.' || n % 3,
            'Memory', CAST(8 << n % 4 AS text),
            'MAC', 'm' || left(md5(CAST(n AS text)), 11),
            'Colour', 'Space Grey', 'Contract', 'Lease ' || n % 7))
    FROM generate_series(1, 100000) n"""
# Name: the condition, and the same in SQL.
FILTERS = {
    "text": (("Cost Centre", "eq", "cc-7"), "lower(extra ->> 'Cost Centre') = 'cc-7'"),
    "number": (("Memory", "lt", 16), "CAST(extra ->> 'Memory' AS numeric) < 16"),
    "version": (
        ("App Version", "lt", "13.10"),
        "CAST(string_to_array(extra ->> 'App Version', '.') AS integer[]) < '{13,10}'",
    ),
    "text that is unique": (("MAC", "eq", "mC4CA4238A0B"), "lower(extra ->> 'MAC') = 'mc4ca4238a0b'"),
}
GROUPING = (
    "SELECT extra ->> 'Cost Centre', count(*), sum(count(*)) OVER () FROM assets GROUP BY 1 ORDER BY 2 DESC LIMIT 25"
)


def run() -> Iterator[Result]:
    with scratch_server() as server, empty_database(server) as db:
        with db.transaction() as tx:
            tx.execute(ASSETS)
        with db.autocommit() as tx:
            tx.execute("VACUUM ANALYZE")
        for name, ((field, op, value), sql) in FILTERS.items():
            counting, page = (
                f"SELECT count(*) FROM assets WHERE {sql}",
                f"SELECT * FROM assets WHERE {sql} ORDER BY tag LIMIT 25",
            )
            yield _against(
                db,
                f"A filter on a custom field of {name}",
                {"where": [{"field": field, "op": op, "value": value}]},
                page,
                counting,
            )
        yield _against(db, "Groups by a custom field", {"group_by": ["Cost Centre"]}, GROUPING)


def _against(db: Database, name: str, arguments: dict[str, Any], *statements: str) -> Result:
    """The last cell of the last statement is the number of matches."""
    executor = Executor(db, load_registry(["find_records"]), Clock())

    def ours() -> int:
        return int(executor.call("find_records", {"kind": "assets", **arguments}, local_caller("cli"))["data"]["total"])

    def bare() -> int:
        with db.snapshot() as tx:
            answers = [tx.rows(sql) for sql in statements]
        return int(list(answers[-1][0].values())[-1])

    assert ours() == bare() > 0
    tool, sql = medians(21, partial(seconds, ours), partial(seconds, bare))
    return compare(f"{name}, on 100,000 assets, against bare SQL", tool, sql, 1.5)
