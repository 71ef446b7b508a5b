"""All the shipped checks on 100,000 assets with a year of changes, against the SQL that someone would write."""

from collections.abc import Callable, Iterator
from functools import partial

from assetpilot.domain.caller import local_caller
from assetpilot.domain.clock import Clock
from assetpilot.execution.executor import Executor
from assetpilot.execution.registry import load_registry
from assetpilot.local.scratch import scratch_server
from assetpilot.store.database import Database
from benchmarks import year_of_changes
from benchmarks.measuring import Result, compare, medians, seconds
from testkit.databases import empty_database

ASSETS = 100_000

# What the year of changes lacks: a device manager, disputes, leavers who hold things, and the other kinds.
_MORE = """
    INSERT INTO sightings (asset_id, source, is_register, added_asset, has_check_ins, last_seen_on)
    SELECT id, 'intune', false, id % 100 = 0, true, CURRENT_DATE - CASE WHEN id % 70 = 0 THEN 200 ELSE id % 30 END
    FROM assets WHERE id % 2 = 0;
    DELETE FROM sightings WHERE source = 'file' AND asset_id % 100 = 0;
    INSERT INTO statements (source, entity, entity_id, said, dispute, at)
    SELECT 'intune', 'assets', id, '{{"model": "Another"}}', 'open', now() FROM assets WHERE id % 50 = 0;
    UPDATE people SET retired_on = CURRENT_DATE WHERE id % 200 = 1;
    UPDATE people SET leaves_on = CURRENT_DATE + id % 7 - 2 WHERE id % 200 = 2;
    INSERT INTO licences (name, seats, expires_on)
    SELECT 'Licence ' || n, 95 + n % 50, CURRENT_DATE + n * 7 % 700 FROM generate_series(1, {assets} / 500) n;
    INSERT INTO licence_seats (licence_id, person_id)
    SELECT 1 + (id + turn) % ({assets} / 500), id FROM people, generate_series(0, 1) turn;
    INSERT INTO services (name, owner_id)
    SELECT 'Service ' || n, CASE WHEN n % 9 > 0 THEN n END FROM generate_series(1, {assets} / 100) n;
    INSERT INTO stock (name, quantity, reorder_at)
    SELECT 'Item ' || n, n % 40, 5 FROM generate_series(1, {assets} / 200) n;
    INSERT INTO reservations (asset_id, person_id, starts_on, ends_on)
    SELECT id, 1 + id / 100, CURRENT_DATE + 5, CURRENT_DATE + 9 FROM assets WHERE id % 200 IN (1, 8)"""

_LIVE = "a.status NOT IN ('retired', 'lost')"
_INSTALLED = "a.category IN ('Server', 'Switch')"
_OF_LEAVER = f"assets a JOIN people p ON p.id = a.custodian_id WHERE p.retired_on IS NOT NULL AND {_LIVE}"
_OPEN_TASK = "m.status IN ('scheduled', 'in_progress')"
_CLASH = """c.asset_id = r.asset_id AND c.in_at IS NULL AND c.person_id <> r.person_id
            AND (c.due_on IS NULL OR r.starts_on <= c.due_on)"""
# Each is what follows FROM.
BARE = {
    "Warranties that end within 90 days": f"""assets a
        WHERE {_LIVE} AND warranty_until BETWEEN CURRENT_DATE AND CURRENT_DATE + 90""",
    "Devices to collect from leavers": f"{_OF_LEAVER} AND NOT {_INSTALLED}",
    "Installed assets that leavers own": f"{_OF_LEAVER} AND {_INSTALLED}",
    "Silent devices": f"""assets a JOIN (
            SELECT asset_id FROM sightings WHERE has_check_ins GROUP BY asset_id
            HAVING coalesce(max(last_seen_on) <= CURRENT_DATE - 90, true)) silent ON asset_id = a.id
        WHERE {_LIVE}""",
    "Devices in no register": """sightings s WHERE added_asset AND NOT is_register
        AND NOT EXISTS (SELECT FROM sightings WHERE asset_id = s.asset_id AND is_register)""",
    "Held assets not known to be personal or installed": """assets
        WHERE status = 'in_use' AND custodian_id IS NOT NULL AND usually_held_as(category) = 'unknown'""",
    "Disputed holdings": f"""confirmations c JOIN assets a ON (a.id, custodian_id) = (asset_id, person_id)
        WHERE answer = 'dispute' AND resolution IS NULL AND {_LIVE}""",
    "Leavers who are not offboarded": "people WHERE retired_on IS NULL AND leaves_on < CURRENT_DATE",
    "Plans that cannot be carried out": """plans LEFT JOIN assets a ON a.id = asset_id
        LEFT JOIN people p ON p.id = successor_id
        WHERE problem IS NOT NULL OR a.status <> 'available' OR least(p.retired_on, p.leaves_on) <= planned_on""",
    "Lost assets": "assets WHERE status = 'lost'",
    "Services with no owner": "services WHERE owner_id IS NULL",
    "Services that leavers own": "services JOIN people p ON p.id = owner_id WHERE retired_on IS NOT NULL",
    "Members of groups that are too small": """dependencies JOIN (
            SELECT source, group_name FROM dependencies WHERE group_name IS NOT NULL
            GROUP BY source, group_name HAVING count(*) < max(min_up)) small USING (source, group_name)""",
    "Discrepancies with sources": "discrepancies",
    "Licences expired or ending within 60 days": "licences WHERE expires_on <= CURRENT_DATE + 60",
    "Over-allocated licences": """licences l
        LEFT JOIN (SELECT licence_id, count(*) AS used FROM licence_seats GROUP BY 1) s ON licence_id = l.id
        WHERE coalesce(used, 0) + unlisted_seats > seats""",
    "Stock that is low": "stock WHERE quantity <= reorder_at",
    "Requests that wait for IT": "requests WHERE status = 'approved' OR status = 'open' AND approver_id IS NULL",
    "Requests that a manager has not answered": """requests
        WHERE status = 'open' AND approver_id IS NOT NULL AND requested_at < CURRENT_DATE - 7""",
    "Open incidents": "incidents WHERE status = 'open'",
    "Overdue loans": "checkouts WHERE in_at IS NULL AND due_on < CURRENT_DATE",
    "Loans against the rules": f"""checkouts c
        WHERE EXISTS (SELECT FROM reservations r WHERE {_CLASH} AND r.ends_on >= CURRENT_DATE)""",
    "Seats that leavers hold": "licence_seats JOIN people p ON p.id = person_id WHERE retired_on IS NOT NULL",
    "Seats of retired or lost assets": f"licence_seats JOIN assets a ON a.id = asset_id WHERE NOT {_LIVE}",
    "Overdue maintenance": f"maintenance_tasks m WHERE {_OPEN_TASK} AND due_on < CURRENT_DATE",
    "Maintenance in the next 7 days": """maintenance_tasks
        WHERE status = 'scheduled' AND due_on BETWEEN CURRENT_DATE AND CURRENT_DATE + 7""",
    "Maintenance tasks against the rules": f"""maintenance_tasks m
        JOIN assets a ON a.id = m.asset_id LEFT JOIN people p ON p.id = m.assignee_id
        WHERE {_OPEN_TASK} AND (a.status = 'retired' OR p.retired_on IS NOT NULL
                                OR m.status = 'in_progress' AND a.status = 'lost')""",
    "Reservations against the rules": f"""reservations r
        JOIN assets a ON a.id = r.asset_id JOIN people p ON p.id = r.person_id
        WHERE r.ends_on >= CURRENT_DATE AND (NOT {_LIVE} OR p.retired_on IS NOT NULL
            OR EXISTS (SELECT FROM checkouts c WHERE {_CLASH})
            OR EXISTS (SELECT FROM reservations o WHERE o.asset_id = r.asset_id AND o.id <> r.id
                       AND o.ends_on >= r.starts_on AND o.starts_on <= r.ends_on))""",
}


def run() -> Iterator[Result]:
    with scratch_server() as server, empty_database(server) as small, empty_database(server) as large:
        build(small, ASSETS // 10)
        build(large, ASSETS)
        ours_small, ours = _finder(small), _finder(large)
        assert ours() == bare(large), (ours(), bare(large))
        timed = (partial(seconds, each) for each in (ours, partial(bare, large), ours_small))
        ours_time, bare_time, small_time = medians(7, *timed)
    yield compare(f"All {len(BARE)} shipped checks, against their bare SQL", ours_time, bare_time, 2)
    yield compare("All shipped checks, on ten times as many assets", ours_time, small_time, 12)


def build(db: Database, assets: int) -> None:
    year_of_changes.build(db, assets)
    with db.transaction() as tx:
        tx.execute(_MORE.format(assets=assets))
    with db.autocommit() as tx:
        tx.execute("VACUUM ANALYZE")


def bare(db: Database) -> dict[str, int]:
    with db.snapshot() as tx:
        return {name: tx.value(f"SELECT count(*) FROM {rows}") for name, rows in BARE.items()}


def _finder(db: Database) -> Callable[[], dict[str, int]]:
    executor = Executor(db, load_registry(["find_records"]), Clock())

    def find() -> dict[str, int]:
        answer = executor.call("find_records", {"kind": "checks", "limit": 50}, local_caller("cli"))
        return {check["name"]: check["matches"] for check in answer["data"]["records"]}

    return find
