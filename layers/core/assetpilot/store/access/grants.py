"""The database roles of a deployment. Only the migrating user owns tables, and only an erasure alters history."""

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.kinds import TABLES, VIEWS
from assetpilot.store.access import own_views
from assetpilot.store.transaction import Transaction

# A frozen Lambda keeps its connection, and any open connection keeps Aurora from pausing.
IDLE_SESSION_TIMEOUT = "2min"

OPERATOR = "assetpilot_operator"

_INVENTORY = ", ".join(TABLES)
_VIEWS = ", ".join(VIEWS)
_REPORT_BLOCKED = ("INSERT ON blocked_calls", "USAGE ON SEQUENCE audit_log_id_seq")
_REMEMBER = "SELECT, INSERT, DELETE ON memories"
_READ = (
    f"SELECT ON {_INVENTORY}, {_VIEWS}, change_sets, audit_log, audit_trail, undone, sightings, aliases",
    "SELECT ON sources, syncs, alerts, incident_investigations, incident_timeline, label_mark, shipped_checks",
    "SELECT ON incident_edits",
    # For the reports of incidents.
    "SELECT (id, created_at, request, result) ON jobs",
    "SELECT ON changed_fields",
    own_views.ROLE,
    *_REPORT_BLOCKED,
)
_WRITE = (
    *_READ,
    f"INSERT, UPDATE, DELETE ON {_INVENTORY}, sightings",
    "SELECT, INSERT ON earlier_sightings",
    "INSERT ON change_sets, audit_log, changed_fields, custom_field_tally, undone",
    "SELECT, INSERT ON proposals",
    "SELECT ON decisions, schedulable_channels, check_listeners, personal_events, unsettled_disputes",
    "UPDATE (incident_id, joined_by, joined_because) ON alerts",
    "EXECUTE ON FUNCTION request_sync, request_investigation, send_notice",
)
_LOAD = (
    f"MAINTAIN ON {_INVENTORY}, sightings",
    "DELETE ON earlier_sightings",
    "INSERT ON aliases",
    "SELECT, INSERT ON statements, import_sources, imported_tables",
    "SELECT ON disputes",
    "SELECT, INSERT, UPDATE, DELETE ON mappings",
    "USAGE, UPDATE ON ALL SEQUENCES IN SCHEMA public",
)
_ANSWER_CALLS = (
    "SELECT ON runs, run_steps",
    "UPDATE (last_event) ON runs",
    "UPDATE (output, offset_ms, duration_ms) ON run_steps",
    "INSERT ON run_events",
)
_SPEND = "SELECT, INSERT, UPDATE ON budgets, budget_holds"
_DRIVE_RUNS = (
    _SPEND,
    "SELECT, INSERT, UPDATE ON runs, run_steps, run_leases, model_spend",
    "SELECT, INSERT ON run_events",
    _REMEMBER,
    "SELECT ON proposals, decisions, change_sets, undone",
    "UPDATE (closed, task_token) ON proposals",
)
_WORK_JOBS = "SELECT, INSERT, UPDATE ON queue, run_leases"
_CHECK_TOKENS = "EXECUTE ON FUNCTION find_token"
_COUNT_REQUESTS = ("SELECT, INSERT, UPDATE, DELETE ON rate_windows", "SELECT, INSERT, UPDATE ON idempotency_keys")
_SERVE = (_CHECK_TOKENS, *_COUNT_REQUESTS)

_KEEP_EVIDENCE = "SELECT, INSERT, UPDATE ON metric_series, job_telemetry"
_INVESTIGATE = (
    _SPEND,
    "SELECT, INSERT, UPDATE ON jobs, queue, incident_investigations, idempotency_keys",
    _KEEP_EVIDENCE,
    "SELECT ON job_steps",
)
_TAKE_ALERTS = "INSERT, UPDATE, DELETE ON alerts, incident_investigations"
_PRUNE = """DELETE ON queue, run_leases, run_events, idempotency_keys, jobs, job_steps, metric_series, budgets,
    budget_holds, custom_field_tally, job_telemetry"""
_DESTROY_FILES = "SELECT, UPDATE, DELETE ON stored_files"

# Whatever shows a record or an old conversation has to know what to hide.
_EVERY_ROLE = (
    "SELECT ON field_secrecy, secret_shapes, secrets_spotted, custom_field_tally",
    "EXECUTE ON FUNCTION secrets_quoted",
)
_ERASING_FUNCTIONS = "erasure_read, erasure_write, erase_custom_fields, erasure_resample"
_ERASE = (f"EXECUTE ON FUNCTION {_ERASING_FUNCTIONS}", "SELECT ON text_columns", "DELETE ON secrets_spotted, aliases")

GRANTS = {
    "assetpilot_reader": (*_READ, *_ANSWER_CALLS),
    "assetpilot_writer": (*_WRITE, *_ANSWER_CALLS),
    "assetpilot_investigating_reader": (*_READ, *_ANSWER_CALLS, *_INVESTIGATE),
    "assetpilot_memory": (_REMEMBER, *_REPORT_BLOCKED, *_ANSWER_CALLS),
    "assetpilot_agent": _DRIVE_RUNS,
    # A run on a caller's key takes its turns and makes its calls within the stream.
    "assetpilot_stream": (
        *_WRITE,
        *_DRIVE_RUNS,
        *_SERVE,
        *_INVESTIGATE,
        "SELECT ON import_jobs",
        "SELECT, INSERT, DELETE ON open_streams",
        "SELECT, INSERT ON long_exports",
    ),
    "assetpilot_importer": (*_WRITE, *_LOAD, "SELECT ON import_jobs", _WORK_JOBS),
    # It undoes, exports and erases what was asked of the API, and can add no such request. No model runs in it.
    "assetpilot_finisher": (
        *_WRITE,
        *_ERASE,
        _DESTROY_FILES,
        _WORK_JOBS,
        "SELECT, DELETE ON long_requests, earlier_sightings",
        "SELECT, INSERT, UPDATE ON idempotency_keys",
        "SELECT ON statements, runs, run_events",
        "SELECT (caller_id), DELETE ON memories",
        "SELECT (name, person_id, revoked_at), UPDATE (name, revoked_at) ON tokens",
    ),
    "assetpilot_investigator": (
        *_READ,
        _SPEND,
        "SELECT, UPDATE ON jobs, queue, incident_investigations",
        "SELECT, INSERT ON job_steps",
        _KEEP_EVIDENCE,
    ),
    # It records the decisions that are made in Slack. No model runs in it.
    "assetpilot_worker": (
        *_WRITE,
        *_LOAD,
        *_DRIVE_RUNS,
        *_COUNT_REQUESTS,
        _WORK_JOBS,
        _PRUNE,
        _DESTROY_FILES,
        "INSERT ON decisions",
        *_INVESTIGATE,
        _TAKE_ALERTS,
        "SELECT, UPDATE (reminded_at, checked_state, off_since, off_reason) ON channels",
        "SELECT, INSERT, UPDATE, DELETE ON reminders, announced_matches, slack_runs",
    ),
    # The second is for a deployment that allows writes over MCP.
    "assetpilot_mcp_reader": (*_READ, *_INVESTIGATE, _CHECK_TOKENS),
    "assetpilot_mcp_writer": (*_WRITE, *_INVESTIGATE, _CHECK_TOKENS, "UPDATE (closed) ON proposals"),
    "assetpilot_api": (
        *_WRITE,
        *_LOAD,
        *_DRIVE_RUNS,
        *_SERVE,
        "SELECT, INSERT, UPDATE ON tokens",
        _WORK_JOBS,
        "INSERT ON decisions",
        "SELECT, INSERT, DELETE ON channels, sources",
        "UPDATE (off_since, off_reason, address, secret, events, check_ids, checked_state) ON channels",
        "UPDATE (url, settings, every_seconds) ON sources",
        "SELECT ON import_jobs, blocked_calls",
        "SELECT, INSERT ON long_requests, long_exports",
        _DESTROY_FILES,
        "INSERT ON stored_files",
        *_ERASE,
        *_INVESTIGATE,
        _TAKE_ALERTS,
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
        for objects in (
            "ALL TABLES IN SCHEMA public",
            "ALL SEQUENCES IN SCHEMA public",
            "FUNCTION find_token, request_sync, request_investigation, send_notice, secrets_quoted",
            f"FUNCTION {_ERASING_FUNCTIONS}",
        ):
            tx.execute(f"REVOKE ALL ON {objects} FROM {role}")
        for grant in (*_EVERY_ROLE, *grants):
            tx.execute(f"GRANT {grant} TO {role}")


def admit_operator(tx: Transaction, password: str | None) -> None:
    """The role of a person at a SQL prompt. It only reads, and sees no token. Without a password it cannot log in."""
    exists = tx.value("SELECT true FROM pg_roles WHERE rolname = :name", name=OPERATOR)
    if password is None:
        if exists:
            tx.execute(f"ALTER ROLE {OPERATOR} NOLOGIN PASSWORD NULL")
        return
    if not (password.isascii() and password.isalnum()):  # ALTER ROLE takes no parameters.
        raise AssetPilotError("invalid_input", "The database operator's password must be letters and digits.")
    tx.execute(f"{'ALTER' if exists else 'CREATE'} ROLE {OPERATOR} LOGIN PASSWORD '{password}'")
    tx.execute(f"ALTER ROLE {OPERATOR} SET idle_session_timeout = '{IDLE_SESSION_TIMEOUT}'")
    tx.execute(f"GRANT SELECT ON {_INVENTORY}, change_sets, audit_log, audit_trail, undone, alerts TO {OPERATOR}")
