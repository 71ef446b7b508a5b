"""Runs as people see them, with their totals."""

from collections.abc import Sequence
from uuid import UUID

from assetpilot.domain.records import Bounded
from assetpilot.domain.runs import SUBJECT_HEADING, ConversationSummary, RunDetail, RunStatus, RunSummary, Usage
from assetpilot.store import old_copies
from assetpilot.store.query import Conditions, containing, page_of
from assetpilot.store.runs import run_flags, run_steps, spend
from assetpilot.store.runs.run_rows import no_such_run
from assetpilot.store.transaction import Transaction

_TOKENS = ", ".join(f"'{name}', coalesce(sum({name}), 0)" for name in Usage.model_fields)
# The last block is the prompt, which may say anything. An erasure may have rewritten the names that follow the id.
_ABOUT = f"""(SELECT json_build_object('kind', found[1], 'id', CAST(found[2] AS bigint))
    FROM json_array_elements(opening) WITH ORDINALITY AS block (content, place),
         regexp_match(content ->> 'text', '"kind": "([a-z_]+)", "reference": "[^0-9"]*([0-9]+)"') AS found
    WHERE place < json_array_length(opening) AND starts_with(content ->> 'text', '{SUBJECT_HEADING}')
        AND found IS NOT NULL LIMIT 1)"""
_COLUMNS = f"""
    id, conversation_id, caller_name AS caller, prompt, status, mode, credentials, model, replay, recorded,
    execution, stop_reason, error, created_at, started_at, finished_at, duration_ms,
    '/api/agent/runs/' || id || '/stream' AS stream_url, {_ABOUT} AS about,
    (SELECT count(*) FROM change_sets WHERE run_id = runs.id) AS writes,
    (SELECT count(*) FROM change_sets s JOIN undone ON change_set_id = s.id WHERE run_id = runs.id) AS writes_undone,
    (SELECT count(*) FROM run_steps WHERE run_id = id AND kind = 'model') AS iterations,
    (SELECT json_build_object({_TOKENS}) FROM model_spend WHERE run_id = id) AS usage,
    (SELECT coalesce(sum(microdollars), 0) / 1e6 FROM model_spend WHERE run_id = id) AS cost_usd"""


def list_runs(
    tx: Transaction,
    limit: int,
    offset: int = 0,
    *,
    caller_id: str | None,
    status: RunStatus | None = None,
    conversation_id: UUID | None = None,
) -> Bounded[RunSummary]:
    """The newest first."""
    where = Conditions()
    where.add("caller_id = :caller", caller=caller_id)
    where.add("status = :status", status=status)
    where.add("conversation_id = :conversation", conversation=conversation_id)
    page = page_of(tx, _COLUMNS, "runs", where, "position DESC", limit, offset)
    return Bounded[RunSummary](**page | {"items": old_copies.shown_rows(tx, page["items"])})


def list_conversations(
    tx: Transaction, limit: int, offset: int, caller_id: str | None, words: Sequence[str], unfinished: bool
) -> Bounded[ConversationSummary]:
    """The one that was last spoken in comes first."""
    same = "FROM runs r WHERE r.conversation_id = latest.conversation_id"
    where = Conditions()
    where.add(f"NOT EXISTS (SELECT {same} AND r.position > latest.position)")
    where.add("caller_id = :caller", caller=caller_id)
    where.add("finished_at IS NULL" if unfinished else "true")
    for place, word in enumerate(words):
        where.add(
            f"""EXISTS (SELECT {same} AND (folded(r.prompt) LIKE folded(:word{place}) OR EXISTS (
                    SELECT FROM run_steps s, json_array_elements(s.content) block
                    WHERE s.run_id = r.id AND folded(block ->> 'text') LIKE folded(:word{place}))))""",
            **{f"word{place}": containing(word)},
        )
    columns = f"""conversation_id AS id, caller_name AS caller, id AS latest_run_id, created_at AS latest_at, status,
        mode, (SELECT left(r.prompt, 300) {same} ORDER BY r.position LIMIT 1) AS prompt,
        (SELECT min(r.created_at) {same}) AS began_at,
        (SELECT count(*) {same}) AS runs, credentials = 'caller' AND status IN ('queued', 'running') AS waits_for_key"""
    page = page_of(tx, columns, "runs latest", where, "position DESC", limit, offset)
    return Bounded[ConversationSummary](**page | {"items": old_copies.shown_rows(tx, page["items"], "began_at")})


def run_detail(tx: Transaction, run_id: UUID) -> RunDetail:
    row = tx.row(f"SELECT {_COLUMNS} FROM runs WHERE id = :id", id=run_id)
    if row is None:
        raise no_such_run()
    steps = run_steps.of_run(tx, run_id)
    if old_copies.may_quote_secrets(tx, row["created_at"]):
        row, steps = run_steps.without_secrets(tx, row, steps)
    usage = spend.usage_by_step(tx, run_id)
    for step in steps:
        step.usage = usage.get(step.number)
    answer = steps[-1].text if steps and row["status"] == "succeeded" else None
    unsupported = run_flags.unsupported_in(tx, run_id, answer) if answer else []
    return RunDetail(**row, steps=steps, answer=answer, unsupported=unsupported)
