"""A run's steps: its model turns and tool calls, in order. Writers hold the run's lock."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar
from uuid import UUID

from assetpilot.domain.runs import Block, Cut, Step, without_thinking
from assetpilot.store import old_copies
from assetpilot.store.transaction import Row, Transaction

Beside = TypeVar("Beside")

_NOW = "(SELECT milliseconds_since(started_at) FROM runs WHERE id = :run)"
_THIS = "run_id = :run AND number = :number"


def of_runs(tx: Transaction, run_ids: Iterable[UUID]) -> dict[UUID, list[Step]]:
    steps: dict[UUID, list[Step]] = {run_id: [] for run_id in run_ids}
    for row in tx.rows("SELECT * FROM run_steps WHERE run_id = ANY (:ids) ORDER BY number", ids=list(steps)):
        steps[row["run_id"]].append(_step(row))
    return steps


def of_run(tx: Transaction, run_id: UUID) -> list[Step]:
    return of_runs(tx, [run_id])[run_id]


def without_secrets(tx: Transaction, beside: Beside, steps: Sequence[Step]) -> tuple[Beside, list[Step]]:
    """Old steps, and some JSON that goes with them, without what has since been hidden."""
    said = [{"content": step.content, "input": step.input, "output": step.output} for step in steps]
    hidden: list[Any] = old_copies.without_secrets(tx, [beside, *said])
    if hidden == [beside, *said]:
        return beside, list(steps)
    for parts in hidden[1:]:
        # Thinking comes with an encrypted copy, and is signed together with all that came before it.
        parts |= {"content": parts["content"] and without_thinking(parts["content"]), "prefix_hash": None}
    return hidden[0], [step.model_copy(update=parts) for step, parts in zip(steps, hidden[1:], strict=True)]


def get(tx: Transaction, run_id: UUID, number: int) -> Step:
    return _step(tx.one(f"SELECT * FROM run_steps WHERE {_THIS}", run=run_id, number=number))


def begin_attempt(tx: Transaction, run_id: UUID, number: int, model: str, prefix_hash: str) -> int:
    """The new attempt's number. Any earlier attempt at this turn can store nothing more."""
    return int(
        tx.value(
            f"""INSERT INTO run_steps (run_id, number, kind, name, offset_ms, attempts, prefix_hash)
                VALUES (:run, :number, 'model', :model, {_NOW}, 1, :prefix)
                ON CONFLICT (run_id, number) DO UPDATE SET attempts = run_steps.attempts + 1, prefix_hash = :prefix
                RETURNING attempts""",
            run=run_id,
            number=number,
            model=model,
            prefix=prefix_hash,
        )
    )


def record_cut(tx: Transaction, run_id: UUID, number: int, cut: Cut) -> None:
    sql = f"UPDATE run_steps SET steps_shortened = :steps_shortened, runs_left_out = :runs_left_out WHERE {_THIS}"
    tx.execute(sql, run=run_id, number=number, **cut._asdict())


def latest_attempt(tx: Transaction, run_id: UUID, number: int) -> int:
    return int(tx.value(f"SELECT attempts FROM run_steps WHERE {_THIS}", run=run_id, number=number))


def awaits_attempt(tx: Transaction, run_id: UUID, number: int, attempt: int) -> bool:
    """False once a later attempt has begun, or the step has ended, as it does with its run."""
    sql = f"SELECT attempts = :attempt AND duration_ms IS NULL FROM run_steps WHERE {_THIS}"
    return bool(tx.value(sql, run=run_id, number=number, attempt=attempt))


def count_failure(tx: Transaction, run_id: UUID, number: int) -> int:
    sql = f"UPDATE run_steps SET failures = failures + 1 WHERE {_THIS} RETURNING failures"
    return int(tx.value(sql, run=run_id, number=number))


def end_turn(
    tx: Transaction, run_id: UUID, number: int, model: str, stop_reason: str | None, content: list[Block]
) -> None:
    tx.execute(
        f"""UPDATE run_steps SET name = :model, stop_reason = :stop_reason, content = :content,
                duration_ms = greatest({_NOW} - offset_ms, 0)
            WHERE {_THIS}""",
        run=run_id,
        number=number,
        model=model,
        stop_reason=stop_reason,
        content=json.dumps(content),
    )


def add_call(
    tx: Transaction, run_id: UUID, number: int, tool_use_id: str, name: str, arguments: dict[str, Any]
) -> None:
    tx.execute(
        f"""INSERT INTO run_steps (run_id, number, kind, name, offset_ms, tool_use_id, input)
            VALUES (:run, :number, 'tool', :name, {_NOW}, :tool_use_id, :input)""",
        run=run_id,
        number=number,
        name=name,
        tool_use_id=tool_use_id,
        input=arguments,
    )


def end_call(tx: Transaction, run_id: UUID, number: int, output: dict[str, Any], duration_ms: int) -> None:
    tx.execute(
        f"""UPDATE run_steps SET output = :output, duration_ms = :duration,
                offset_ms = greatest({_NOW} - :duration, offset_ms)
            WHERE {_THIS}""",
        run=run_id,
        number=number,
        output=output,
        duration=duration_ms,
    )


def undone_calls(tx: Transaction, conversation_id: UUID) -> list[Row]:
    """The conversation's writes that were reversed afterwards, with who reversed each."""
    rows = tx.rows(
        """SELECT CAST(c.id AS text) AS change_id, s.name AS tool, s.input, undo.actor AS undone_by, r.created_at
           FROM runs r JOIN change_sets c ON c.run_id = r.id JOIN undone u ON u.change_set_id = c.id
           JOIN change_sets undo ON undo.id = u.undo_id JOIN run_steps s ON (s.run_id, s.number) = (r.id, c.step)
           WHERE r.conversation_id = :conversation ORDER BY c.position""",
        conversation=conversation_id,
    )
    return [{name: row[name] for name in row if name != "created_at"} for row in old_copies.shown_rows(tx, rows)]


def add_recorded(tx: Transaction, run_id: UUID, step: Step) -> None:
    values = step.model_dump(exclude={"usage", "is_error"}) | {"run_id": run_id}
    values["content"] = None if step.content is None else json.dumps(step.content)
    tx.execute(
        f"INSERT INTO run_steps ({', '.join(values)}) VALUES (:{', :'.join(values)}) ON CONFLICT DO NOTHING", **values
    )


def _step(row: Row) -> Step:
    return Step(**row, is_error=row["output"] is not None and not row["output"]["ok"])
