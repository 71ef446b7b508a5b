"""A transaction that puts queries in the place of tables, under the tables' own names."""

import re
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from assetpilot.store.transaction import Transaction

_CURSOR = re.compile(r"DECLARE .*? CURSOR FOR ")


class Shadowed(NamedTuple):
    sql: str
    queries: dict[str, str]
    """By the name that each goes by. Within a query, its own name still means the real table."""
    params: dict[str, Any]


class ShadowingTransaction(Transaction, ABC):
    """It needs no right to create anything, so it serves in a read-only snapshot and for every database role."""

    def __init__(self, beneath: Transaction) -> None:
        super().__init__(beneath._connection)
        self._beneath, self._savepoints = beneath, beneath._savepoints
        self.confined_to = beneath.confined_to

    @abstractmethod
    def _shadowed(self, sql: str) -> Shadowed: ...

    @property
    def present(self) -> Transaction:
        return self._beneath.present

    def interrupt(self) -> None:
        self._beneath.interrupt()

    def time_limit(self, seconds: float) -> AbstractContextManager[None]:  # type: ignore[override]
        return self._beneath.time_limit(seconds)

    def _run(self, sql: str, params: dict[str, Any]) -> list[list[Any]]:
        sql, queries, own_params = self._shadowed(sql.lstrip())
        if queries:
            start = cursor.end() if (cursor := _CURSOR.match(sql)) else 0
            query = sql[start:]
            if query.startswith("WITH"):
                query = f"SELECT * FROM ({query}) whole"
            shadows = ", ".join(f"{name} AS NOT MATERIALIZED ({each})" for name, each in queries.items())
            sql = f"{sql[:start]}WITH {shadows} {query}"
        return self._beneath._run(sql, params | own_params)

    def _send(self, sql: str, params: dict[str, Any]) -> list[list[Any]]:
        return self._beneath._send(sql, params)
