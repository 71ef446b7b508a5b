"""A task records the day on which its work was done, and the currency of its cost."""

from datetime import UTC, datetime

import pytest

from assetpilot.domain.caller import local_caller
from assetpilot.inventory.undo import undo_changes
from assetpilot.store.audit.trail import declare_change_set
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate, migrations
from assetpilot.store.scratch import scratch_database
from tests.support.sql import value
from tests.tools.calls import Tools
from tests.tools.test_maintenance import book, update

DAYS = "SELECT json_agg(completed_on ORDER BY id) FROM maintenance_tasks"


def test_finishing_records_the_day_and_an_edit_corrects_it(tools, clock):
    task = book(tools, "S1", repeat_months=1)
    refused = tools.error("update_maintenance", task=task, action="edit", completed_on="2026-01-05")
    assert "to finish a task" in refused["message"]
    assert (
        "after today"
        in tools.error("update_maintenance", task=task, action="finish", completed_on="2061-01-05")["message"]
    )

    finished = update(tools, task, "finish", cost="£1,180.50")
    assert finished["task"]["completed_on"] == str(clock.today())
    assert (finished["task"]["cost"], finished["task"]["currency"]) == (1180.5, "GBP")
    assert "currency" not in finished["next_task"]
    assert update(tools, task, "edit", completed_on="2026-01-05")["task"]["completed_on"] == "2026-01-05"
    listed = tools.data("list_maintenance", status="done")["tasks"]
    for shown in (listed, tools.data("get_asset", asset="S1")["maintenance"]["items"]):
        assert [each["completed_on"] for each in shown if each["id"] == task] == ["2026-01-05"]
    assert update(tools, task, "edit", cost=20, currency="eur")["task"]["currency"] == "EUR"
    assert "completed_on" not in update(tools, finished["next_task"]["id"], "cancel")["task"]


@pytest.mark.parametrize(
    ("given", "fault"),
    [
        ({"cost": "£5", "currency": "EUR"}, "another currency"),
        ({"cost": "5 kr"}, "could be"),
        ({"currency": "x"}, "ISO"),
    ],
)
def test_a_currency_in_doubt_is_refused(tools, given, fault):
    assert fault in tools.error("update_maintenance", task=2, action="edit", **given)["message"]


def test_an_upgrade_takes_the_day_from_the_trail_and_an_earlier_finish_can_be_undone(server_url, clock, monkeypatch):
    earlier = migrations()[: [each.name[5:] for each in migrations()].index("completed_tasks")]
    history = {
        "create": """INSERT INTO assets (tag, name, status) VALUES ('A1', 'A', 'available');
                     INSERT INTO maintenance_tasks (asset_id, kind, due_on, status) VALUES
                         (1, 'repair', '2026-01-01', 'scheduled'), (1, 'other', '2026-01-01', 'scheduled'),
                         (1, 'repair', '2025-01-01', 'done')""",
        "import": "UPDATE maintenance_tasks SET status = 'done' WHERE id = 2",
        "update_maintenance": "UPDATE maintenance_tasks SET status = 'done' WHERE id = 1",
    }
    with scratch_database(server_url) as url, Database.at(url) as db:
        with monkeypatch.context() as patch:
            patch.setattr("assetpilot.store.migrate.migrations", lambda: earlier)
            migrate(db)
        for month, (operation, statements) in enumerate(history.items(), 1):
            with db.transaction() as tx:
                change = declare_change_set(tx, local_caller("cli"), operation, datetime(2026, month, 9, tzinfo=UTC))
                tx.execute(statements)
        migrate(db)
        assert value(db, DAYS) == ["2026-03-09", None, None]
        then = Tools(db, clock).data("find_records", kind="maintenance", as_of="2026-03-09", fields=["completed_on"])
        assert {each["id"]: each["completed_on"] for each in then["records"]}[1] == "2026-03-09"

        undo_changes(db, [change], local_caller("cli"), clock)
        assert value(db, DAYS) == [None, None, None]
