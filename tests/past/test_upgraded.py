"""Days before an upgrade that filled a new column."""

from datetime import UTC, datetime

from assetpilot.domain.caller import local_caller
from assetpilot.store.audit.trail import declare_change_set
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate, migrations
from assetpilot.store.scratch import scratch_database
from tests.past.days import Days

MONTHS = [
    """INSERT INTO assets (tag, name, status, purchase_cost, extra) VALUES
           ('A1', 'A', 'available', 900, '{"Currency": "GBP"}'), ('A2', 'B', 'available', 50, '{"Currency": "?"}');
       INSERT INTO maintenance_tasks (asset_id, kind, due_on) VALUES
           (1, 'repair', '2020-01-01'), (1, 'other', '2020-01-01')""",
    "UPDATE maintenance_tasks SET status = 'done'",
    """UPDATE maintenance_tasks SET notes = 'Paid' WHERE id = 1;
       UPDATE maintenance_tasks SET status = 'scheduled' WHERE id = 2;
       UPDATE assets SET extra = '{"Currency": "EUR"}' WHERE id = 2""",
    "UPDATE maintenance_tasks SET status = 'done' WHERE id = 2; UPDATE assets SET extra = extra || '{\"RAM\": \"8\"}'",
]


def test_what_an_upgrade_filled_in_is_shown_only_for_the_days_on_which_it_held(server_url, monkeypatch):
    earlier = migrations()[: [each.name[5:] for each in migrations()].index("currencies")]
    with scratch_database(server_url) as url, Database.at(url) as db:
        with monkeypatch.context() as patch:
            patch.setattr("assetpilot.store.migrate.migrations", lambda: earlier)
            migrate(db)
        for month, statements in enumerate(MONTHS, 1):
            with db.transaction() as tx:
                declare_change_set(tx, local_caller("cli"), "update", datetime(2020, month, 9, tzinfo=UTC))
                tx.execute(statements)
        migrate(db)
        days = Days(db)

        def on_the_20th(kind, field):
            asked = [days.values(kind, field, sort=["id"], as_of=f"2020-0{month}-20") for month in range(1, 5)]
            return [[value for (value,) in rows] for rows in asked]

        first, second = "2020-02-09", "2020-04-09"
        assert on_the_20th("maintenance", "completed_on") == [
            [None, None],
            [first, None],
            [first, None],
            [first, second],
        ]
        assert on_the_20th("assets", "currency") == [["GBP", None], ["GBP", None], ["GBP", "EUR"], ["GBP", "EUR"]]
        total = days.find("assets", sum=["purchase_cost"], as_of="2020-03-20")
        assert total["sum_by_currency"] == {"purchase_cost": {"GBP": 900, "EUR": 50}}
