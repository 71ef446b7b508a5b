"""Statements within one transaction, and the errors that they can end in."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import Any

from pg8000.exceptions import DatabaseError, InterfaceError

from assetpilot.domain.errors import AssetPilotError, Unavailable
from assetpilot.store.url import hang_up

Row = dict[str, Any]


class ConstraintViolation(AssetPilotError):
    def __init__(self, constraint: str, message: str, table: str = "", state: str = "") -> None:
        super().__init__("conflict", message, constraint=constraint)
        self.constraint, self.table, self.state = constraint, table, state


class Contention(Unavailable):
    """PostgreSQL ended this transaction in favour of another. It is safe to try again."""


def translate(error: Exception) -> Exception:
    """Our error for one of the driver's, or the driver's own where it shows a bug."""
    fields = error.args[0] if error.args else None
    if not isinstance(fields, dict):
        return Unavailable(f"The database cannot be reached: {error.__cause__ or error}")
    state, message = fields.get("C", ""), fields.get("M", "")
    if state.startswith("23"):
        message = f"{message}. {fields.get('D', '')}".strip()
        return ConstraintViolation(fields.get("n", ""), message, fields.get("t", ""), state)
    if state in ("22003", "22008", "22009"):
        return AssetPilotError("invalid_input", "A number or a time is outside the range that can be stored.")
    if state == "57014":
        return _timed_out()
    if state in ("40001", "40P01", "55P03"):
        return Contention(f"The database is busy: {message}")
    # 25006 is what a former writer answers after a failover. 25P04 ends a connection whose transaction took too long.
    if state[:2] in ("08", "53", "57") or state in ("25006", "25P04"):
        return Unavailable(f"The database is not available: {message}")
    if state[:2] in ("28", "3D") or state == "42501":
        return AssetPilotError("database_refused", f"The database refused: {message}")
    return error


def _timed_out() -> AssetPilotError:
    return AssetPilotError("timeout", "The work took too long and was stopped. Nothing was changed.")


class Transaction:
    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self._deadline: float | None = None
        self._limit_renewal = 0.0
        self._savepoints = count()
        self.broken = False
        """The connection may be mid-message or gone, so it must not be used again."""
        self.confined_to: int | None = None
        """The employee whose own records are all that it sees."""

    @property
    def present(self) -> "Transaction":
        """The one that sees the tables as they are now."""
        return self

    def knows(self, field: str, sql: str) -> bool:
        """Whether it can work out a field that has this SQL. One that looks at the past cannot always."""
        return True

    def rows(self, sql: str, **params: Any) -> list[Row]:
        rows = self._run(sql, params)
        names = [column["name"] for column in self._connection.columns]
        return [dict(zip(names, row, strict=True)) for row in rows]

    def json_rows(self, sql: str, **params: Any) -> list[Row]:
        """For many rows of plain values, which the driver parses far faster as one document. A date becomes text."""
        return self.value(f"SELECT json_agg(found) FROM ({sql}) found", **params) or []

    def row(self, sql: str, **params: Any) -> Row | None:
        return next(iter(self.rows(sql, **params)), None)

    def one(self, sql: str, **params: Any) -> Row:
        (row,) = self.rows(sql, **params)
        return row

    def column(self, sql: str, **params: Any) -> list[Any]:
        return [row[0] for row in self._run(sql, params)]

    def value(self, sql: str, **params: Any) -> Any:
        return next(iter(self.column(sql, **params)), None)

    def execute(self, sql: str, **params: Any) -> int:
        self._run(sql, params)
        return int(self._connection.row_count)

    def copy_in(self, sql: str, chunks: Iterable[str]) -> None:
        self._run(sql, {"stream": chunks})

    def interrupt(self) -> None:
        """From another thread. The transaction and its connection are lost."""
        self.broken = True
        hang_up(self._connection)

    @contextmanager
    def savepoint(self) -> Iterator[Callable[[], object]]:
        """Undo the block's work if it raises, or calls what it is given, and keep the transaction usable."""
        name = f"attempt_{next(self._savepoints)}"
        self._send(f"SAVEPOINT {name}", {})
        roll_back = partial(self._send, f"ROLLBACK TO SAVEPOINT {name}", {})
        try:
            yield roll_back
        except Exception:
            if not self.broken:
                roll_back()
            raise

    def check_constraints(self) -> None:
        """Check now what would otherwise wait for the commit."""
        self.execute("SET CONSTRAINTS ALL IMMEDIATE; SET CONSTRAINTS ALL DEFERRED")

    @contextmanager
    def time_limit(self, seconds: float) -> Iterator[None]:
        """Stop the block's statements, in the server too, once the time is up. An outer limit wins."""
        if self._deadline is not None:
            yield
            return
        self._deadline, self._limit_renewal = time.monotonic() + seconds, 0.0
        try:
            yield
            self._remaining(self._deadline)
        finally:
            self._deadline = None
        self._send("SELECT limit_statements(0)", {})

    @contextmanager
    def attempt(self, seconds: float) -> Iterator[None]:
        """A savepoint with a time limit of its own, within any outer one. The transaction outlasts its failure."""
        outer, own = self._deadline, time.monotonic() + seconds
        with self.savepoint():
            self._deadline, self._limit_renewal = min(own, outer or own), 0.0
            try:
                yield
            finally:
                self._deadline, self._limit_renewal = outer, 0.0
            self._send("SELECT limit_statements(0)", {})

    @staticmethod
    def _remaining(deadline: float) -> float:
        if (remaining := deadline - time.monotonic()) <= 0:
            raise _timed_out()
        return remaining

    def _run(self, sql: str, params: dict[str, Any]) -> list[list[Any]]:
        if self._deadline is not None:
            remaining = self._remaining(self._deadline)
            # The server's limit is per statement, so it is shortened as time passes.
            if time.monotonic() >= self._limit_renewal:
                self._send(f"SELECT limit_statements({int(remaining * 1000) + 1})", {})
                self._limit_renewal = time.monotonic() + 0.25
        return self._send(sql, params)

    def _send(self, sql: str, params: dict[str, Any]) -> list[list[Any]]:
        try:
            return self._connection.run(sql, **params) or []
        except (DatabaseError, InterfaceError, OSError) as error:
            ours = translate(error)
            self.broken = self.broken or type(ours) is Unavailable
            if ours is error:
                raise
            raise ours from error
        except BaseException:
            self.broken = True
            raise
