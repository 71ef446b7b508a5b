"""An inventory of any size that was imported a year ago, and has been changed on every day since.

Four fifths of the assets were imported, and the rest were bought during the year. There is one person for every ten
assets, and three assets in ten were imported as lent. In the year about a quarter moved, a tenth were repaired,
a tenth went to another borrower, one in twenty had its serial and a custom field corrected, and one in twenty-five was
retired. One person in twenty changed department, and one in fifty left.
"""

from dataclasses import replace
from datetime import date, datetime, time, timedelta

from assetpilot.domain.caller import Caller, local_caller
from assetpilot.domain.clock import Clock
from assetpilot.store.audit.trail import declare_change_set
from assetpilot.store.database import Database

DAYS = 365
ACTORS = 7

# The last digit of an asset's id says what it is: 0 to 2 are lent, 3 to 6 are in use, and the rest are available.
_ADD_ASSETS = """
    INSERT INTO assets (id, tag, name, category, status, serial, manufacturer, model, location_id, custodian_id,
                        purchased_on, purchase_cost, depreciation_months, warranty_until, encrypted, extra)
    SELECT n, 'AP-' || lpad(CAST(n AS text), 7, '0'), lower(category) || '-' || n, category,
           CASE WHEN is_lent THEN 'checked_out' WHEN n % 10 BETWEEN 3 AND 6 THEN 'in_use' ELSE 'available' END,
           upper(left(md5(CAST(n AS text)), 10)), 'Maker ' || n % 9, 'Model ' || n % 63, 1 + n % 53,
           CASE WHEN is_lent THEN 1 + n * 7 % {people} END,
           bought, 200 + n * 37 % 300000 / 100.0, 36, bought + 1095, n % 41 > 0,
           jsonb_build_object('Cost Centre', 'CC-' || n % 40, 'Memory', CAST(8 << n % 4 AS text))
    FROM generate_series({first}, {last}) n, LATERAL (
        SELECT (ARRAY['Laptop', 'Monitor', 'Phone', 'Server', 'Switch', 'Tablet', 'Dock'])[1 + n % 7] AS category,
               n % 10 < 3 AND n <= {imported} AS is_lent,
               DATE '{day}' - CASE WHEN n <= {imported} THEN n * 7 % 1500 ELSE 0 END AS bought) facts"""
_IMPORT = f"""
    INSERT INTO locations (name) SELECT 'Site ' || n FROM generate_series(1, 53) n;
    INSERT INTO people (name, email, department)
    SELECT 'Person ' || n, 'p' || n || '@example.com', 'Department ' || n % 12 FROM generate_series(1, {{people}}) n;
    {_ADD_ASSETS};
    INSERT INTO checkouts (asset_id, person_id, out_at, due_on)
    SELECT id, custodian_id, '{{at}}', DATE '{{day}}' + 350 + id % 400 FROM assets WHERE custodian_id IS NOT NULL;
    ANALYZE"""


def _todays(every: int, remainder: int, among: str = "imported") -> str:
    """SQL for the ids that leave this remainder, and whose turn it is on the day."""
    return f"ANY (ARRAY(SELECT generate_series({remainder} + {every} * {{turn}}, {{{among}}}, {every * DAYS})))"


_EACH_DAY = f"""
    {_ADD_ASSETS};
    UPDATE assets SET location_id = 1 + (location_id + 7) % 53 WHERE id = {_todays(3, 1)};
    UPDATE assets SET serial = serial || 'X', extra = extra || '{{{{"Memory": "128"}}}}' WHERE id = {_todays(16, 5)};
    UPDATE assets SET status = 'retired' WHERE id = {_todays(20, 9)};
    UPDATE checkouts SET in_at = '{{at}}'
    WHERE in_at IS NULL AND (asset_id = {_todays(10, 1)} OR asset_id = {_todays(40, 2)});
    WITH handed_on AS (
        UPDATE assets SET custodian_id = 1 + (custodian_id + 10) % {{people}}
        WHERE id = {_todays(10, 1)} OR id = {_todays(40, 2)} RETURNING id, custodian_id)
    INSERT INTO checkouts (asset_id, person_id, out_at, due_on)
    SELECT id, custodian_id, '{{at}}', DATE '{{day}}' + 300 FROM handed_on;
    UPDATE maintenance_tasks SET status = 'done', cost = 20 + id % 300
    WHERE status = 'scheduled' AND due_on <= '{{day}}';
    INSERT INTO maintenance_tasks (asset_id, kind, due_on)
    SELECT id, 'repair', DATE '{{day}}' + 7 FROM assets WHERE id = {_todays(8, 4)};
    UPDATE people SET department = 'Department ' || (id + 1) % 12 WHERE id = {_todays(20, 3, "people")};
    UPDATE people SET retired_on = '{{day}}' WHERE id = {_todays(50, 7, "people")}"""
_FINISH = """
    SELECT setval(pg_get_serial_sequence('assets', 'id'), max(id)) FROM assets;
    INSERT INTO sightings (asset_id, source, last_seen_on) SELECT id, 'file', DATE '{day}' - id % 33 FROM assets"""


def build(db: Database, assets: int, clock: Clock | None = None) -> date:
    """Fill an empty database, and return the day of its import. The last changes were made yesterday."""
    clock = clock or Clock()
    began, imported = clock.today() - timedelta(DAYS + 1), assets * 4 // 5

    def change(caller: Caller, operation: str, sql: str, day: date, **numbers: int) -> None:
        at = datetime.combine(day, time(12), clock.zone)
        with db.transaction() as tx:
            declare_change_set(tx, caller, operation, at)
            tx.execute(sql.format(day=day, at=at, people=assets // 10, imported=imported, **numbers))

    change(local_caller("cli"), "import", _IMPORT, began, first=1, last=imported)
    for turn in range(DAYS):
        first, last = (imported + (assets - imported) * each // DAYS for each in (turn, turn + 1))
        caller = replace(local_caller("cli"), name=f"operator {turn % ACTORS}")
        change(caller, "update", _EACH_DAY, began + timedelta(turn + 1), first=first + 1, last=last, turn=turn)
    with db.autocommit() as tx:
        tx.execute(_FINISH.format(day=clock.today()))
        tx.execute("VACUUM ANALYZE")
    return began
