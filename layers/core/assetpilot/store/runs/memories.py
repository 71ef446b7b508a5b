"""What the agent remembers. Every statement here names its caller."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import BaseModel

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.records import Bounded
from assetpilot.domain.runs import Run
from assetpilot.store import old_copies
from assetpilot.store.query import Conditions, containing, page_of
from assetpilot.store.transaction import Transaction

MAX_FACTS = 100
MAX_EPISODES = 1000
_SHOWN = "m.id, m.kind, m.text, m.created_at"
# Any of the prompt's words may match, where the built-in parsers would want them all.
_ANY_WORD = "CAST(replace(CAST(plainto_tsquery('english', :prompt) AS text), ' & ', ' | ') AS tsquery)"

MemoryKind = Literal["fact", "episode"]


class Memory(BaseModel):
    id: int
    kind: MemoryKind
    text: str
    created_at: datetime


def add_fact(tx: Transaction, caller_id: str, text: str, now: datetime) -> Memory:
    """Stating a fact again makes it the newest."""
    mine = "caller_id = :caller AND kind = 'fact'"
    tx.execute(f"DELETE FROM memories WHERE {mine} AND lower(text) = lower(:text)", caller=caller_id, text=text)
    if tx.value(f"SELECT count(*) FROM memories WHERE {mine}", caller=caller_id) >= MAX_FACTS:
        raise AssetPilotError("memory_full", f"At most {MAX_FACTS} facts are kept. Forget one first.")
    sql = f"""INSERT INTO memories AS m (caller_id, kind, text, created_at)
              VALUES (:caller, 'fact', :text, :now) RETURNING {_SHOWN}"""
    return Memory(**tx.one(sql, caller=caller_id, text=text, now=now))


def add_episode(tx: Transaction, caller_id: str, run_id: UUID, text: str) -> None:
    sql = "INSERT INTO memories (caller_id, kind, text, run_id) VALUES (:caller, 'episode', :text, :run)"
    tx.execute(sql, caller=caller_id, text=text, run=run_id)
    tx.execute(
        f"""DELETE FROM memories WHERE id IN (
                SELECT id FROM memories WHERE caller_id = :caller AND kind = 'episode'
                ORDER BY id DESC OFFSET {MAX_EPISODES})""",
        caller=caller_id,
    )


def facts(tx: Transaction, caller_id: str, prompt: str) -> list[Memory]:
    """Those that bear on the prompt, and then the newest."""
    rows = tx.rows(
        f"""SELECT {_SHOWN} FROM memories m WHERE caller_id = :caller AND kind = 'fact'
            ORDER BY words @@ {_ANY_WORD} DESC, id DESC""",
        caller=caller_id,
        prompt=prompt,
    )
    return [Memory(**row) for row in old_copies.shown_rows(tx, rows)]


def episodes(tx: Transaction, run: Run, prompt: str, each: int) -> list[Memory]:
    """The most relevant and the most recent, from other conversations in the same mode.

    A run that was undone, even in part, is left out: its answer tells of a change that no longer holds.
    """
    rows = tx.rows(
        f"""WITH own AS (
                SELECT {_SHOWN}, words FROM memories m JOIN runs r ON r.id = m.run_id
                WHERE m.caller_id = :caller AND r.mode = :mode AND r.conversation_id <> :conversation
                    AND NOT EXISTS (SELECT FROM change_sets c JOIN undone ON change_set_id = c.id WHERE c.run_id = r.id)
            )
            (SELECT {_SHOWN} FROM own m, {_ANY_WORD} AS asked WHERE words @@ asked
             ORDER BY ts_rank(words, asked) DESC, id DESC LIMIT {each:d})
            UNION ALL (SELECT {_SHOWN} FROM own m ORDER BY id DESC LIMIT {each:d})""",
        caller=run.caller.id,
        mode=run.mode,
        conversation=run.conversation_id,
        prompt=prompt,
    )
    distinct = list({row["id"]: row for row in rows}.values())
    return [Memory(**row) for row in old_copies.shown_rows(tx, distinct)]


def list_memories(
    tx: Transaction, caller_id: str, kind: MemoryKind | None, limit: int, offset: int = 0
) -> Bounded[Memory]:
    where = Conditions()
    where.add("caller_id = :caller", caller=caller_id)
    where.add("kind = :kind", kind=kind)
    page = page_of(tx, _SHOWN, "memories m", where, "kind DESC, id DESC", limit, offset)
    return Bounded[Memory](**page | {"items": old_copies.shown_rows(tx, page["items"])})


def forget(tx: Transaction, caller_id: str, *, memory_id: int | None = None, text: str | None = None) -> list[Memory]:
    """One memory, those that contain a text, or with neither all of them."""
    where = Conditions()
    where.add("caller_id = :caller", caller=caller_id)
    where.add("id = :id", id=memory_id)
    where.add("text ILIKE :text", text=text and containing(text))
    return [
        Memory(**row) for row in tx.rows(f"DELETE FROM memories m WHERE {where} RETURNING {_SHOWN}", **where.params)
    ]
