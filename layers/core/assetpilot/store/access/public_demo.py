"""Whether strangers may see this database. Anything that it holds counts as real unless it is known not to."""

from assetpilot.store.transaction import Transaction

# These fill as the demo itself is used, and a visitor can read nothing in them but their own runs.
_HARMLESS = (
    *("assetpilot_migrations", "last_pruning", "tokens", "rate_windows", "open_streams", "idempotency_keys"),
    *("runs", "run_steps", "run_events", "run_leases", "model_spend", "budgets", "budget_holds", "memories"),
    *("proposals", "decisions", "blocked_calls", "queue", "channels", "reminders", "slack_runs", "secret_shapes"),
    *("long_requests", "shipped_checks", "announced_matches"),
)
# These only follow the audited tables, whose every change has a change set.
_JUDGED_BY_CHANGE_SETS = ("change_sets", "audit_log", "changed_fields", "custom_field_tally", "aliases")


def why_closed(tx: Transaction) -> str | None:
    """None while there is nothing but the demo. What was undone or seeded over is still in the history."""
    found = tx.one(
        """SELECT EXISTS (SELECT FROM change_sets WHERE operation = 'seed') AS seeded,
                  (SELECT operation FROM change_sets WHERE operation NOT IN ('seed', 'migration') LIMIT 1) AS changed,
                  unaudited_table_in_use(:known) AS filled""",
        known=[*_HARMLESS, *_JUDGED_BY_CHANGE_SETS],
    )
    if found["changed"]:
        return f"the inventory has been changed, by {found['changed']}"
    if found["filled"]:
        return f"the table {found['filled']} holds data"
    return None if found["seeded"] else "the demo has not been seeded"
