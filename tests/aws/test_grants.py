"""What each database role may not do. The other tests show that each may do its work."""

from functools import partial

import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.execution.executor import Executor
from assetpilot.incidents.bodies import read_alerts
from assetpilot.incidents.intake import receive
from assetpilot.notifying.matches import announce_matches
from assetpilot.settings import Settings
from assetpilot.store import pruning
from assetpilot.store.access import public_demo
from assetpilot.store.access.grants import GRANTS
from assetpilot.store.database import Database
from tests.incidents.alerts import alert, webhook
from tests.support.asking import ME
from tests.support.employees import caller_for
from tests.support.sql import execute, rows, value

pytestmark = pytest.mark.xdist_group("aws")

EVERYONE = {role.removeprefix("assetpilot_") for role in GRANTS}
WRITERS = {"writer", "stream", "api", "mcp_writer", "importer", "finisher", "worker"}
WHO_MAY = {
    "SELECT FROM assets": EVERYONE - {"agent", "memory"},
    "UPDATE assets SET notes = 'x' WHERE id = 1": WRITERS,
    "UPDATE maintenance_tasks SET status = 'done' WHERE id = 1": WRITERS,
    "DELETE FROM dependencies WHERE id = 1": WRITERS,
    "SELECT FROM memories": {"memory", "agent", "stream", "api", "worker", "finisher"},
    "SELECT text FROM memories": {"memory", "agent", "stream", "api", "worker"},
    "UPDATE jobs SET started_at = NULL": EVERYONE - {"reader", "writer", "agent", "memory", "importer", "finisher"},
    "DELETE FROM alerts": {"api", "worker"},
    "DELETE FROM budget_holds": {"worker"},
    "DELETE FROM run_steps": set(),
    "SELECT FROM tokens": {"api", "finisher"},
    "SELECT secret_hash FROM tokens": {"api"},
    "INSERT INTO long_requests SELECT * FROM long_requests": {"api"},
    "UPDATE long_requests SET request = '{}'": set(),
    "SELECT find_token('x')": {"api", "stream", "mcp_reader", "mcp_writer"},
    "UPDATE run_steps SET name = 'checkout_asset'": {"agent", "stream", "api", "worker"},
    "UPDATE runs SET caller_role = 'admin'": {"agent", "stream", "api", "worker"},
    "INSERT INTO decisions SELECT * FROM decisions": {"api", "worker"},
    "SET LOCAL ROLE assetpilot_employee": EVERYONE - {"agent", "memory"},
    "SELECT send_notice('request.opened', now(), '{}', true)": WRITERS,
    "SELECT request_sync(0, 'a', 'a', 'a', '{}')": WRITERS,
    "SELECT request_investigation(0)": WRITERS,
    "UPDATE alerts SET summary = 'x'": {"api", "worker"},
    "DELETE FROM sources": {"api"},
    "SELECT secret FROM channels": {"api", "worker"},
    "UPDATE channels SET address = 'x'": {"api"},
    "UPDATE channels SET type = 'slack'": set(),
    "SELECT announce('digest', now(), '{}')": {"api", "worker"},
    "UPDATE proposals SET calls = '[]'": set(),
    "SELECT update_unaudited('people', '', '{}')": set(),
    "CREATE TABLE mine ()": set(),
    "ALTER TABLE assets DISABLE TRIGGER audit_update": set(),
    "SET session_replication_role = replica": set(),
}


def may(cloud, role, statement):
    with Database.at(cloud.aurora.url_as(f"assetpilot_{role}")) as db:
        assert value(db, "SELECT current_user") == f"assetpilot_{role}"
        try:
            execute(db, statement)
        except AssetPilotError as error:
            assert error.code == "database_refused"
            return False
    return True


def test_each_role_may_do_only_its_own_work(cloud):
    assert {sql: {role for role in EVERYONE if may(cloud, role, sql)} for sql in WHO_MAY} == WHO_MAY


def test_the_worker_may_announce_the_matches_of_checks(cloud, aurora_db, clock):
    execute(
        aurora_db,
        """INSERT INTO channels (name, type, address, events, created_by)
           VALUES ('checks', 'slack', '#it', '{check.matched}', 'ada')""",
    )
    with Database.at(cloud.aurora.url_as("assetpilot_worker")) as db:
        assert announce_matches(db, clock)
    assert value(aurora_db, "SELECT array_agg(DISTINCT payload ->> 'type') FROM queue") == ["check.matched"]


def test_the_tools_roles_may_split_read_and_rejoin_an_incident(cloud, aurora_db, clock):
    def call(role, tool, **given):
        with Database.at(cloud.aurora.url_as(f"assetpilot_{role}")) as db:
            return Executor.of(db, Settings()).call(tool, given, ME)["data"]

    receive(aurora_db, clock, ME, read_alerts(webhook(alert("Slow", service="CRM"), alert("Down", service="CRM"))))
    done = call("writer", "update_incident", incident=1, split=[2])
    assert "split it from incident 1" in call("reader", "get_incident", incident=2, review=True)["review"]
    call("writer", "undo_change", change=done["change_id"])
    assert call("reader", "get_incident", incident=1)["alerts"]["total"] == 2


@pytest.mark.parametrize("role", ["writer", "api", "stream", "mcp_writer", "worker"])
def test_an_employee_is_confined_and_can_make_a_request_under_each_role_that_runs_tools(cloud, aurora_db, role):
    her = caller_for(aurora_db, "Nadia Karim")
    with Database.at(cloud.aurora.url_as(f"assetpilot_{role}")) as db:
        call = partial(Executor.of(db, Settings()).call, caller=her)
        assert call("find_records", {"kind": "assets"})["data"]["total"] == 2
        assert call("create_request", {"type": "repair", "asset": "AP-00001"})["data"]["is_new"]
        assert call("confirm_holding", {"answer": "have", "asset": "AP-00001"})["ok"]


def test_the_worker_may_prune(cloud, clock):
    with Database.at(cloud.aurora.url_as("assetpilot_worker")) as db:
        assert pruning.prune(db, clock.today(), 60)


@pytest.mark.parametrize("role", ["api", "stream", "mcp_reader", "mcp_writer"])
def test_whatever_admits_visitors_sees_data_in_tables_that_it_cannot_read(cloud, aurora_db, role):
    with Database.at(cloud.aurora.url_as(f"assetpilot_{role}")) as db:
        with db.snapshot() as tx:
            assert public_demo.why_closed(tx) is None
        execute(aurora_db, "INSERT INTO import_sources VALUES (gen_random_uuid(), 'real')")
        with db.snapshot() as tx:
            assert "import_sources" in public_demo.why_closed(tx)


def test_no_role_owns_a_table_or_may_alter_the_audit_trail(cloud, aurora_db):
    owners = rows(aurora_db, "SELECT DISTINCT tableowner FROM pg_tables WHERE schemaname = 'public'")
    rights = rows(
        aurora_db,
        """SELECT DISTINCT privilege_type AS may FROM information_schema.table_privileges
           WHERE table_name IN ('audit_log', 'change_sets') AND grantee <> 'assetpilot_owner' ORDER BY 1""",
    )

    assert owners == [{"tableowner": "assetpilot_owner"}]
    assert [right["may"] for right in rights] == ["INSERT", "SELECT"]


def test_only_the_api_and_the_finisher_may_erase(cloud, aurora_db):
    sql = """SELECT DISTINCT rolname FROM pg_roles, pg_proc p WHERE rolname = ANY (:roles) AND proname ~ '^eras(ure|e)_'
             AND has_function_privilege(rolname, p.oid, 'EXECUTE') ORDER BY 1"""

    assert rows(aurora_db, sql, roles=list(GRANTS)) == [
        {"rolname": "assetpilot_api"},
        {"rolname": "assetpilot_finisher"},
    ]


def test_an_idle_connection_is_closed_so_that_the_database_can_pause(cloud):
    with Database.at(cloud.aurora.url_as("assetpilot_reader")) as db:
        assert value(db, "SHOW idle_session_timeout") == "2min"
