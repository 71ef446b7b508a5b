"""A turn whose worst changes come after hundreds of dull ones."""

from testkit.stub_model import call
from tests.support.sql import execute

DULL = 300
NOTE_THEM = {
    "kind": "assets",
    "where": [{"field": "category", "op": "eq", "value": "Crate"}],
    "values": {"notes": "Counted"},
}
RETIRE = {"kind": "assets", "records": ["DB-Server"], "values": {"status": "retired"}}
DELETE = {"kind": "assets", "records": ["ZZ-SPARE"]}
CALLS = [("update_records", NOTE_THEM), ("update_records", RETIRE), ("remove_records", DELETE)]


def add_crates(db, number=DULL):
    execute(
        db,
        f"""INSERT INTO assets (tag, name, category)
            SELECT 'AA-' || lpad(CAST(n AS text), 5, '0'), 'Crate ' || n, 'Crate' FROM generate_series(1, {number}) n
            UNION ALL SELECT 'ZZ-SPARE', 'Spare switch', 'Network'""",
    )


def clear_out():
    return [call(name, arguments) for name, arguments in CALLS]
