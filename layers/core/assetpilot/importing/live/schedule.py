"""When syncs run, and who hears of one that failed."""

from datetime import timedelta

from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.jobs import QueuedJob
from assetpilot.store.database import Database
from assetpilot.store.jobs import queue, sources
from assetpilot.store.notifying import channels
from assetpilot.store.transaction import Transaction


def book_syncs(db: Database, clock: Clock) -> None:
    """The first is one interval after the source was added, which leaves time for a dry run."""
    with db.transaction() as tx:
        for source in (each for each in sources.listed(tx) if each.every_seconds):
            last = sources.last_booked(tx, source)
            if last is None or last["finished_at"]:
                after = max(last["due_at"], clock.now()) if last else source.created_at
                due_at = after.replace(microsecond=0) + timedelta(seconds=source.every_seconds or 0)
                # The key names the previous sync, so that two workers cannot both book the next.
                key = f"{source.lane} after {last and last['finished_at']}"
                payload = {"source_id": source.id, "dry_run": False}
                queue.add(tx, sources.SYNC, f"Sync of {source.name}", payload, key=key, lane=source.lane, due_at=due_at)


def announce_failure(clock: Clock, tx: Transaction, job: QueuedJob, error: AssetPilotError) -> None:
    if error.code != "cancelled" and not job.payload["dry_run"]:
        name = job.title.removeprefix("Sync of ")
        data = {"source": name, "job_id": job.id, "error": {"code": error.code, "message": error.message}}
        channels.announce(tx, "sync.failed", clock.now(), data | {"summary": f"The sync of {name} failed"})
