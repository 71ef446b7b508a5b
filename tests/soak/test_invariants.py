"""Each check of the contended soak reports a fault that is planted for it."""

import pytest

from soak import invariants
from testkit.workload import add_assets, prompt_for, turns_for
from tests.support.asking import ask
from tests.support.sql import execute
from tests.tools.calls import Tools

UNCHECKED = "SET LOCAL session_replication_role = replica; "
LOAN = """INSERT INTO audit_log (change_set_id, entity, entity_id, after)
    SELECT change_set_id, entity, 0, after FROM audit_log"""
PLANTED = {
    "no open loan to its custodian": "DELETE FROM checkouts",
    "and on loan": "UPDATE assets SET status = 'available', custodian_id = NULL WHERE status = 'checked_out'",
    "still holds a seat": "UPDATE people SET retired_on = '2026-01-01'",
    "more seats in use": "UPDATE licences SET seats = 1, unlisted_seats = 0",
    "location within itself": "UPDATE locations SET parent_id = 3 - id WHERE id < 3",
    "part of itself": "UPDATE assets SET parent_id = 3 - id WHERE id < 3",
    "their own manager": "UPDATE people SET manager_id = 3 - id WHERE id < 3",
    "overlaps another": """INSERT INTO reservations (asset_id, person_id, starts_on, ends_on)
        VALUES (1, 1, '2030-01-01', '2030-01-05'), (1, 2, '2030-01-05', '2030-01-09')""",
    "stored twice": """INSERT INTO alerts (fingerprint, incident_id, summary, labels, starts_at, received_at)
        SELECT 'same', 1, 'Slow', '{}', now(), now() FROM generate_series(1, 2)""",
    "two loans at once": f"{LOAN} WHERE entity = 'checkouts' AND after ->> 'in_at' IS NULL LIMIT 1",
}


def found(db, check, *arguments):
    with db.snapshot() as tx:
        return list(check(tx, *arguments))


@pytest.mark.parametrize("rule", PLANTED)
def test_a_broken_rule_is_reported(demo, rule):
    assert found(demo, invariants.broken_rules) == []
    execute(demo, UNCHECKED + PLANTED[rule])
    assert any(rule in each for each in found(demo, invariants.broken_rules))


def test_a_write_that_nobody_heard_of_or_heard_of_twice_is_reported(demo, clock):
    change = Tools(demo, clock).call("checkin_asset", {"asset": "AP-00014"})["data"]["change_id"]
    event = {"type": "record.changed", "data": {"change_id": change}}

    assert [len(found(demo, invariants.unconfirmed_writes, told)) for told in ([change], [], [change, "x"])] == [
        0,
        1,
        1,
    ]
    assert [len(found(demo, invariants.unannounced, [(id, event) for id in ids])) for ids in ("a", "aa", "", "ab")] == [
        0,
        0,
        1,
        1,
    ]


def test_a_write_without_approval_is_reported(make_agent, stub, demo):
    (tag,) = add_assets(demo, 1)
    stub.turns(*turns_for(tag))
    run, _ = ask(make_agent(), prompt_for(tag))
    assert found(demo, invariants.unapproved_writes) == [f"run {run.id} wrote 3 times on 0 approvals"]
