"""Finds a kind's records by their identity, whatever typing has done to a name."""

from collections.abc import Callable, Iterable
from typing import Any

from assetpilot.domain.keys import fold, name_key
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.importing.plan import ImportPlan
from assetpilot.store.inventory import loading
from assetpilot.store.transaction import Row


class Register:
    def __init__(self, plan: ImportPlan, table: str) -> None:
        self.ledger = plan.ledger(table)
        self._identity = BY_TABLE[table].identity
        self.by_name: dict[Any, Row] = {}
        self._by_key: dict[Any, Row] = {}
        for row in (*loading.everything(plan.tx, table), *self.ledger.created.values()):
            self._note(self.ledger.updated.get(row["id"], row))

    def find(self, name: Any, *rest: Any) -> Row | None:
        """The arguments are the values of the kind's identity."""
        return self.by_name.get(_key(fold, (name, *rest))) or self._by_key.get(_key(name_key, (name, *rest)))

    def records(self) -> Iterable[Row]:
        return self.by_name.values()

    def find_or_add(self, name: Any, *rest: Any) -> Row:
        new = dict(zip(self._identity, (name, *rest), strict=True))
        return self.find(name, *rest) or self._note(self.ledger.add(new))

    def _note(self, row: Row) -> Row:
        identity = tuple(row[column] for column in self._identity)
        self.by_name[_key(fold, identity)] = self._by_key[_key(name_key, identity)] = row
        return row


def _key(plain: Callable[[str], str], identity: tuple[Any, ...]) -> Any:
    key = tuple(plain(value) if isinstance(value, str) else value for value in identity)
    return key if len(key) > 1 else key[0]
