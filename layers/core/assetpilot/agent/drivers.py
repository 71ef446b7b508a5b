"""The in-process driver: a thread per run that calls the same steps as the state machine does."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from uuid import UUID

from assetpilot.agent.calls import run_call
from assetpilot.agent.ending import end_run, unexpected_failure
from assetpilot.agent.handle import RunHandle
from assetpilot.agent.turns import take_turn
from assetpilot.domain.errors import AssetPilotError, Unavailable
from assetpilot.jobs.heartbeat import Heartbeat
from assetpilot.llm.protocol import Model
from assetpilot.store.database import Database
from assetpilot.store.runs import leases
from assetpilot.store.runs.run_rows import LeaseLost

MAX_DRIVERS = 400
DATABASE_RETRY_SECONDS = 0.5

Work = Callable[[RunHandle], None]

log = logging.getLogger(__name__)


def drive(handle: RunHandle, model: Model | None) -> None:
    while not handle.stop.is_set() and (due := take_turn(handle, model)).action in ("turn", "calls"):
        for call in due.calls:
            if not handle.stop.is_set():
                run_call(handle, call.number)
        handle.stop.wait(due.wait_seconds)


class Drivers:
    """This process's drivers, each with the lease on its run."""

    def __init__(self, db: Database, lease_seconds: float) -> None:
        self._db = db
        self._lease_seconds = lease_seconds
        self._lock = threading.Lock()
        self._running: dict[UUID, tuple[RunHandle, threading.Thread]] = {}
        self._closed = threading.Event()
        self._heartbeat = Heartbeat(db, lease_seconds)

    def __contains__(self, run_id: UUID) -> bool:
        return run_id in self._running

    def start(self, handle: RunHandle, work: Work) -> RunHandle | None:
        """The handle whose `stop` ends the work; or None if the run has a driver, or this process has too many."""
        if self._closed.is_set() or handle.run_id in self._running or len(self._running) >= MAX_DRIVERS:
            return None
        with self._db.transaction() as tx:
            fence = leases.acquire(tx, handle.run_id, self._lease_seconds)
        if fence is None:
            return None
        handle = replace(handle, fence=fence, stop=threading.Event())
        thread = threading.Thread(target=self._work, args=(handle, fence, work), name="driver", daemon=True)
        with self._lock:
            self._running[handle.run_id] = (handle, thread)
            thread.start()
        return handle

    def let_go(self, handle: RunHandle, wait_seconds: float) -> None:
        handle.stop.set()
        if (running := self._running.get(handle.run_id)) and running[0] is handle:
            running[1].join(wait_seconds)

    def wait(self) -> None:
        """Until the runs that are being driven now have ended, or wait for approval."""
        with self._lock:
            threads = [thread for _, thread in self._running.values()]
        for thread in threads:
            thread.join()

    def close(self) -> None:
        """Unfinished runs are left for the next process, with their leases given up."""
        self._closed.set()
        with self._lock:
            handles = [handle for handle, _ in self._running.values()]
        for handle in handles:
            handle.stop.set()
        for handle in handles:
            self.let_go(handle, self._lease_seconds)

    def _work(self, handle: RunHandle, fence: int, work: Work) -> None:
        try:
            with self._heartbeat.keeping(handle.run_id, fence):
                _see_through(handle, work)
        finally:
            with self._lock:
                if self._running.get(handle.run_id, (None,))[0] is handle:
                    del self._running[handle.run_id]
            handle.signals.notify(handle.run_id)


def _see_through(handle: RunHandle, work: Work) -> None:
    """Wait out a database that is away. Any other fault ends the run, which must not hang."""
    while not handle.stop.is_set():
        try:
            return work(handle)
        except LeaseLost:
            return None
        except Unavailable as error:
            log.warning("Run %s is waiting: %s", handle.run_id, error.message)
            handle.stop.wait(DATABASE_RETRY_SECONDS)
        except Exception as error:
            if not isinstance(error, AssetPilotError):
                log.exception("Run %s failed", handle.run_id)
            if isinstance(work, _Fail):
                return None
            work = _Fail(error if isinstance(error, AssetPilotError) else unexpected_failure())
    return None


@dataclass(frozen=True)
class _Fail:
    error: AssetPilotError

    def __call__(self, handle: RunHandle) -> None:
        end_run(handle, "failed", self.error)
