"""A small pool of connections that hands out transactions."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, Self

from pg8000.exceptions import Error as DriverError

from assetpilot.domain.errors import Unavailable
from assetpilot.store.transaction import Transaction, translate
from assetpilot.store.url import Connect, connector

POOL_WAIT_SECONDS = 30


class Database:
    def __init__(self, connect: Connect, pool_size: int = 10) -> None:
        self._connect = connect
        self._idle: deque[Any] = deque()
        self._slots = threading.BoundedSemaphore(pool_size)

    @classmethod
    def at(cls, url: str, pool_size: int = 10) -> Self:
        return cls(connector(url), pool_size)

    def transaction(self) -> AbstractContextManager[Transaction]:
        """Commits when the block ends, and rolls back if it raises."""
        return self._session("BEGIN ISOLATION LEVEL READ COMMITTED", "COMMIT")

    def snapshot(self) -> AbstractContextManager[Transaction]:
        """A read-only transaction whose statements all see the same data."""
        return self._session("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", "COMMIT")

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
                tx.execute(begin)
            except Unavailable:
                _discard(connection)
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
