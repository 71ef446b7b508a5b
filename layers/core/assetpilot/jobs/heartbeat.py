"""Keeps the leases of the runs and the jobs that this process is working on."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from assetpilot.domain.errors import AssetPilotError
from assetpilot.store.database import Database
from assetpilot.store.runs import leases


class Heartbeat:
    """One thread renews all the leases in one statement. It runs only while there are any."""

    def __init__(self, db: Database, lease_seconds: float) -> None:
        self._db = db
        self._lease_seconds = lease_seconds
        # Leases are written under this lock, or a renewal could take up a lease that has just been given back.
        self._changed = threading.Condition()
        self._fences: dict[UUID, int] = {}
        self._is_beating = False

    @contextmanager
    def keeping(self, work_id: UUID, fence: int) -> Iterator[None]:
        """Renews a lease that has been acquired, and gives it back when the block ends."""
        with self._changed:
            # If this process has taken over its own expired lease, the newer one is the one to renew.
            self._fences[work_id] = max(fence, self._fences.get(work_id, fence))
            if not self._is_beating:
                threading.Thread(target=self._beat, name="heartbeat", daemon=True).start()
                self._is_beating = True
        try:
            yield
        finally:
            with self._changed:
                if self._fences.get(work_id) == fence:
                    del self._fences[work_id]
                self._extend({work_id: fence}, 0)
                self._changed.notify()

    def _beat(self) -> None:
        with self._changed:
            try:
                while not self._changed.wait_for(lambda: not self._fences, self._lease_seconds / 3):
                    self._extend(self._fences, self._lease_seconds)
            finally:
                self._is_beating = False

    def _extend(self, fences: dict[UUID, int], seconds: float) -> None:
        # If the database is away, the lease runs out and the fence stops its holder.
        with suppress(AssetPilotError), self._db.transaction() as tx:
            leases.extend(tx, fences, seconds)
