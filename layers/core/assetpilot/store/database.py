"""A small pool of connections that hands out transactions."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from copy import copy
from typing import Any, Self

from pg8000.exceptions import Error as DriverError

from assetpilot.domain.askers import Asker, current_asker
from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import Unavailable
from assetpilot.store.access.confinement import confined
from assetpilot.store.transaction import Transaction, translate
from assetpilot.store.url import Connect, answering_within, connector

__all__ = ["Database"]

POOL_WAIT_SECONDS = 30
# A connection that the network has dropped gives no error, only silence.
STALE_SECONDS = 5
# What waits still takes one of the server's 40 threads, so only so many may wait for longer than a moment.
BRIEF_WAIT_SECONDS = 2
MOST_WAITING_WRITES, MOST_WAITING_READS, MOST_WAITING_EXPORTS = 15, 8, 6
ASKER_CHECK_SECONDS = 0.25
_BEGIN_SNAPSHOT = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"


class _Share:
    """The part of the pool that one sort of work may take."""

    def __init__(self, places: int, most_waiting: int, refusal: str) -> None:
        self._places = threading.BoundedSemaphore(max(places, 1))
        self._waiting = threading.BoundedSemaphore(most_waiting)
        self._refusal = refusal

    @contextmanager
    def place(self, asker: Asker | None = None) -> Iterator[None]:
        """An `asker` who leaves ends the wait."""
        admitted = self._acquire(BRIEF_WAIT_SECONDS, asker)
        if not admitted and self._waiting.acquire(blocking=False):
            try:
                admitted = self._acquire(POOL_WAIT_SECONDS, asker)
            finally:
                self._waiting.release()
        if not admitted:
            raise Unavailable(self._refusal)
        try:
            yield
        finally:
            self._places.release()

    def _acquire(self, seconds: float, asker: Asker | None) -> bool:
        if asker is None:
            return self._places.acquire(timeout=seconds)
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            asker.require_present()
            if self._places.acquire(timeout=ASKER_CHECK_SECONDS):
                return True
        return False


class Database:
    def __init__(self, connect: Connect, pool_size: int = 10) -> None:
        self._connect = connect
        self._employee: Caller | None = None
        self._idle: deque[Any] = deque()
        self._slots = threading.BoundedSemaphore(pool_size)
        self._writes = _Share(
            pool_size // 2,
            MOST_WAITING_WRITES,
            "Too many writes are waiting, perhaps behind an import or an undo. Nothing was changed.",
        )
        # Together with the writes' half, this always leaves a connection for quick reads.
        slow = pool_size * 2 // 5
        self._slow_reads = _Share(slow, MOST_WAITING_READS, "Too many slow reads are waiting. Try again shortly.")
        self._exports = _Share(slow // 2, MOST_WAITING_EXPORTS, "Too many exports are waiting. Try again shortly.")

    @classmethod
    def at(cls, url: str, pool_size: int = 10) -> Self:
        return cls(connector(url), pool_size)

    def confined_to(self, employee: Caller) -> Self:
        """The same pool, in whose transactions only this employee's own records exist."""
        other = copy(self)
        other._employee = employee
        return other

    def transaction(self) -> AbstractContextManager[Transaction]:
        """Commits when the block ends, and rolls back if it raises."""
        return self._session("BEGIN ISOLATION LEVEL READ COMMITTED", "COMMIT")

    @contextmanager
    def inventory_transaction(self) -> Iterator[Transaction]:
        """These may all be waiting behind one long import, so they get only half of the pool."""
        with self._writes.place(), self.transaction() as tx:
            yield tx

    def snapshot(self) -> AbstractContextManager[Transaction]:
        """A read-only transaction whose statements all see the same data."""
        return self._session(_BEGIN_SNAPSHOT, "COMMIT")

    @contextmanager
    def slow_snapshot(self) -> Iterator[Transaction]:
        """For a read that may take seconds. It waits for its share of the pool, and stops when its asker leaves."""
        asker = current_asker()
        with (
            self._slow_reads.place(asker),
            self._session(f"{_BEGIN_SNAPSHOT}; SELECT stop_with_client()", "COMMIT") as tx,
        ):
            try:
                with asker.on_leaving(tx.interrupt):
                    yield tx
            finally:
                asker.require_present()  # In place of the error of the connection that this has cost.

    @contextmanager
    def export_snapshot(self) -> Iterator[Transaction]:
        """An export may take minutes, so exports leave half of the slow reads' share to searches."""
        with self._exports.place(current_asker()), self.slow_snapshot() as tx:
            yield tx

    def autocommit(self) -> AbstractContextManager[Transaction]:
        """For the few statements that PostgreSQL refuses within a transaction."""
        return self._session("SELECT", "SELECT")

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                _discard(self._idle.pop())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _session(self, begin: str, end: str) -> Iterator[Transaction]:
        if not self._slots.acquire(timeout=POOL_WAIT_SECONDS):
            raise Unavailable("Every database connection is busy.")
        try:
            connection, tx = self._begin(begin)
            try:
                with confined(tx, self._employee) if self._employee else nullcontext():
                    yield tx
                tx.execute(end)
            except BaseException:
                if not tx.broken:
                    with suppress(Unavailable):
                        tx.execute("ROLLBACK")
                raise
            finally:
                if tx.broken:
                    _discard(connection)
                else:
                    self._idle.append(connection)
        finally:
            self._slots.release()

    def _begin(self, begin: str) -> tuple[Any, Transaction]:
        """An idle connection may have died in a restart or a pause; beginning on it finds that out."""
        while True:
            try:
                connection, reused = self._idle.pop(), True
            except IndexError:
                connection, reused = self._open(), False
            tx = Transaction(connection)
            try:
                with answering_within(connection, STALE_SECONDS if reused else POOL_WAIT_SECONDS):
                    tx.execute(begin)
            except Unavailable:
                _discard(connection)
                self.close()  # The others have been idle for longer, and each could take as long to fail.
                if not reused:
                    raise
            else:
                return connection, tx

    def _open(self) -> Any:
        try:
            return self._connect()
        except (DriverError, OSError) as error:
            raise translate(error) from None


def _discard(connection: Any) -> None:
    with suppress(DriverError, OSError):
        connection.close()
