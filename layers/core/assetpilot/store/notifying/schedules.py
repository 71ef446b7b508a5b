"""Scheduled prompts. The next time of each is a waiting job."""

from assetpilot.store.transaction import Row, Transaction

PROMPT = "prompt"
_OF_SCHEDULE = "q.lane = 'schedule ' || s.id AND q.payload ->> 'cron' = s.cron"


def find(tx: Transaction, schedule_id: int) -> Row | None:
    return tx.row("SELECT * FROM schedules WHERE id = :id", id=schedule_id)


def count(tx: Transaction, channel: str | None = None) -> int:
    sql = "SELECT count(*) FROM schedules WHERE lower(channel) = lower(coalesce(:channel, channel))"
    return int(tx.value(sql, channel=channel))


def drop_outdated_jobs(tx: Transaction) -> None:
    tx.execute(
        f"""DELETE FROM queue q WHERE type = '{PROMPT}' AND status = 'waiting' AND finished_at IS NULL
                AND NOT EXISTS (SELECT FROM schedules s WHERE {_OF_SCHEDULE})"""
    )


def unplanned(tx: Transaction) -> list[Row]:
    """Those with no job to come. `last_time` is when their latest job was due or, if later, when it ran."""
    return tx.rows(
        f"""SELECT s.*, (SELECT max(greatest(CAST(q.payload ->> 'time' AS timestamptz),
                                             CAST(q.state ->> 'ran_at' AS timestamptz)))
                         FROM queue q WHERE {_OF_SCHEDULE}) AS last_time,
                   (SELECT max(at) FROM audit_trail WHERE entity = 'schedules' AND entity_id = s.id) AS changed_at
            FROM schedules s WHERE NOT EXISTS (SELECT FROM queue q WHERE {_OF_SCHEDULE} AND finished_at IS NULL)"""
    )
