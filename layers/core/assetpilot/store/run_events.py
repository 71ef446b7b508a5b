"""A run's events. They are numbered under the run's lock, so a reader never sees a gap."""

import json
from collections.abc import Sequence
from uuid import UUID

from assetpilot.domain.runs import Event
from assetpilot.store.transaction import Transaction


def append(tx: Transaction, run_id: UUID, events: Sequence[Event]) -> None:
    if events:
        tx.execute(
            """WITH counted AS (UPDATE runs SET last_event = last_event + :count WHERE id = :run RETURNING last_event)
               INSERT INTO run_events
               SELECT :run, last_event - :count + place, name, CAST(data AS json)
               FROM counted, unnest(CAST(:names AS text[]), CAST(:data AS text[]))
                   WITH ORDINALITY AS added (name, data, place)""",
            run=run_id,
            count=len(events),
            names=[event.name for event in events],
            data=[json.dumps(event.data) for event in events],
        )


def after(tx: Transaction, run_id: UUID, last_seen: int, limit: int = 500) -> list[Event]:
    rows = tx.rows(
        f"SELECT name, data, id FROM run_events WHERE run_id = :run AND id > :seen ORDER BY id LIMIT {limit:d}",
        run=run_id,
        seen=last_seen,
    )
    return [Event(**row) for row in rows]
