"""Finds a kind's records by their identity, whatever typing has done to a name, and by what they were called."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from assetpilot.domain.aliases import NAME
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.identity.naming import KeyIndex
from assetpilot.domain.keys import name_key
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.importing.plan import ImportPlan
from assetpilot.importing.report import quote, some_of
from assetpilot.store.inventory import aliases, loading
from assetpilot.store.transaction import Row


class AmbiguousName(AssetPilotError):
    def __init__(self, name: str, titles: list[str]) -> None:
        super().__init__("ambiguous", f"{quote(name)} could be {some_of(titles)}. Give the name as it is now.")


class Register:
    """A kind's identity is a title, or links and dates, or a title among the records that agree in those."""

    def __init__(self, plan: ImportPlan, table: str) -> None:
        self.ledger = plan.ledger(table)
        self._identity, self._title = BY_TABLE[table].identity, BY_TABLE[table].title
        self._records: list[Row] = []
        self._untitled: dict[tuple[Any, ...], Row] = {}
        self._titled: dict[tuple[Any, ...], KeyIndex] = defaultdict(lambda: KeyIndex([self._title or NAME], ()))
        for row in (*loading.everything(plan.tx, table), *self.ledger.created.values()):
            self._note(self.ledger.updated.get(row["id"], row))
        for alias in aliases.of_table(plan.tx, table):
            if alias.record_id in self.index.by_id:
                self.index.add_alias(alias)

    @property
    def index(self) -> KeyIndex:
        """Of a kind whose title is all its identity."""
        return self._titled[()]

    def find(self, name: Any, *rest: Any) -> Row | None:
        """The arguments are the values of the kind's identity."""
        if not self._title:
            return self._untitled.get(_folded((name, *rest)))
        found = self._titled[_folded(rest)].named(name)
        if len(found) > 1:
            raise AmbiguousName(name, [row[self._title] for row in found])
        return found[0] if found else None

    def records(self) -> Iterable[Row]:
        return self._records

    def find_or_add(self, name: Any, *rest: Any) -> Row:
        new = dict(zip(self._identity, (name, *rest), strict=True))
        return self.find(name, *rest) or self._note(self.ledger.add(new))

    def is_former(self, name: Any) -> bool:
        """It names a record only as an alias."""
        return bool(self._title and self.index.having_had(NAME, name) and not self.index.having(NAME, name))

    def _note(self, row: Row) -> Row:
        identity = tuple(row[column] for column in self._identity)
        self._records.append(row)
        if self._title:
            self._titled[_folded(identity[1:])].add(row)
        else:
            self._untitled[_folded(identity)] = row
        return row


def _folded(values: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(name_key(value) if isinstance(value, str) else value for value in values)
