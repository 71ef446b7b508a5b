"""The database roles of a deployment. Only the migrating user owns tables, and no role can alter the audit trail."""

from assetpilot.store.bulk import TABLES
from assetpilot.store.transaction import Transaction

# A frozen Lambda keeps its connection, and any open connection keeps Aurora from pausing.
IDLE_SESSION_TIMEOUT = "2min"

_INVENTORY = ", ".join(TABLES)
_REPORT_BLOCKED = ("INSERT ON blocked_calls", "USAGE ON SEQUENCE audit_log_id_seq")
_REMEMBER = "SELECT, INSERT, DELETE ON memories"
_READ = (f"SELECT ON {_INVENTORY}, change_sets, audit_log, audit_trail, undone, sightings", *_REPORT_BLOCKED)
_WRITE = (
    *_READ,
    "INSERT, UPDATE ON checkouts, maintenance_tasks",
    "UPDATE ON assets",
    "UPDATE (owner_id) ON services",
    "INSERT ON change_sets, audit_log",
    "SELECT, INSERT ON proposals",
    "SELECT ON decisions",
)
_LOAD = (
    f"INSERT, UPDATE, DELETE, MAINTAIN ON {_INVENTORY}, sightings",
    "USAGE, UPDATE ON ALL SEQUENCES IN SCHEMA public",
)
_ANSWER_CALLS = (
    "SELECT ON runs, run_steps",
    "UPDATE (last_event) ON runs",
    "UPDATE (output, offset_ms, duration_ms) ON run_steps",
    "INSERT ON run_events",
)
_SPEND = "SELECT, INSERT, UPDATE ON budgets, reservations"
_DRIVE_RUNS = (
    _SPEND,
    "SELECT, INSERT, UPDATE ON runs, run_steps, run_leases, model_spend",
    "SELECT, INSERT ON run_events",
    _REMEMBER,
    "SELECT ON proposals, decisions, change_sets, undone",
    "UPDATE (closed, task_token) ON proposals",
)
_CHECK_TOKENS = "EXECUTE ON FUNCTION find_token"
_SERVE = (
    _CHECK_TOKENS,
    "SELECT, INSERT, UPDATE, DELETE ON rate_windows",
    "SELECT, INSERT, UPDATE ON idempotency_keys",
)

GRANTS = {
    "assetpilot_reader": (*_READ, *_ANSWER_CALLS),
    "assetpilot_writer": (*_WRITE, *_ANSWER_CALLS),
    "assetpilot_memory": (_REMEMBER, *_REPORT_BLOCKED, *_ANSWER_CALLS),
    "assetpilot_agent": _DRIVE_RUNS,
    # A run on a caller's key takes its turns and makes its calls within the stream.
    "assetpilot_stream": (*_WRITE, *_DRIVE_RUNS, *_SERVE, "SELECT ON import_jobs"),
    "assetpilot_importer": (*_WRITE, *_LOAD, "SELECT, UPDATE ON import_jobs"),
    "assetpilot_investigator": (*_READ, _SPEND, "SELECT, UPDATE ON jobs", "SELECT, INSERT ON job_steps"),
    # The second is for a deployment that allows writes over MCP.
    "assetpilot_mcp_reader": (*_READ, _CHECK_TOKENS),
    "assetpilot_mcp_writer": (*_WRITE, _CHECK_TOKENS),
    "assetpilot_api": (
        *_WRITE,
        *_LOAD,
        *_DRIVE_RUNS,
        *_SERVE,
        "SELECT, INSERT, UPDATE ON tokens",
        "INSERT ON decisions, undone, import_jobs",
        "SELECT ON import_jobs, blocked_calls, job_steps",
        "SELECT, INSERT, UPDATE ON jobs",
    ),
}


def apply_grants(tx: Transaction) -> None:
    """Make each role's rights exactly these. It takes effect at the commit, so no request sees a gap."""
    existing = tx.column("SELECT CAST(rolname AS text) FROM pg_roles")
    tx.execute("REVOKE ALL ON FUNCTION find_token FROM PUBLIC")
    for role, grants in GRANTS.items():
        if role not in existing:
            tx.execute(f"CREATE ROLE {role} LOGIN")
            if "rds_iam" in existing:
                tx.execute(f"GRANT rds_iam TO {role}")
        tx.execute(f"ALTER ROLE {role} SET idle_session_timeout = '{IDLE_SESSION_TIMEOUT}'")
        tx.execute(f"ALTER ROLE {role} SET idle_in_transaction_session_timeout = '5min'")
        for objects in ("ALL TABLES IN SCHEMA public", "ALL SEQUENCES IN SCHEMA public", "FUNCTION find_token"):
            tx.execute(f"REVOKE ALL ON {objects} FROM {role}")
        for grant in grants:
            tx.execute(f"GRANT {grant} TO {role}")
