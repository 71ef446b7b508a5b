"""A transaction in which every table that a statement names is seen as it stood at a moment."""

import re
from datetime import date, datetime

from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.store.past.boundary import boundary_at
from assetpilot.store.past.catalogue import Catalogue
from assetpilot.store.past.joins import with_keys_known, without_unused_joins
from assetpilot.store.past.tables import PastTable
from assetpilot.store.shadowing import Shadowed, ShadowingTransaction
from assetpilot.store.transaction import Transaction

_COUNTS_ALL = re.compile(r"SELECT count\(\*\) FROM \w+ t\s+WHERE \(true\)( AND \(true\))*")


class PastTransaction(ShadowingTransaction):
    def __init__(self, present: Transaction, day: date, end: datetime) -> None:
        super().__init__(present)
        self.day, self.boundary = day, boundary_at(present, end)
        self.tables: dict[str, PastTable] = {}
        """Those that have been read."""
        self.left_out: dict[str, None] = {}
        """The fields that were passed over for having no history."""
        self._catalogue = Catalogue(present)

    def knows(self, field: str, sql: str) -> bool:
        if self._lacking(sql):
            self.left_out[field] = None
            return False
        return True

    def table(self, name: str) -> PastTable:
        if name not in self.tables:
            self.tables[name] = PastTable(self.present, name, self.boundary)
        return self.tables[name]

    def _shadowed(self, sql: str) -> Shadowed:
        sql = without_unused_joins(self._catalogue.spelt_out(sql))
        if lacking := self._catalogue.without_history_in(sql):
            raise self._refusal(lacking[0])
        read = [self.table(name) for name in self._catalogue.audited_in(sql)]
        changed = [table for table in read if table.has_changed]
        if changed and _COUNTS_ALL.fullmatch(sql) and not self.boundary.stragglers:
            return Shadowed(changed[0].count_sql, {}, {})
        if changed and "GROUP BY" in sql:  # It looks at every match, and not at one page.
            largest = max(table.size for table in read)
            sql = with_keys_known(sql, [table.name for table in changed if table.size < largest])
        params = {name: value for table in changed for name, value in table.params.items()}
        return Shadowed(sql, {table.name: table.sql for table in changed}, params)

    def _lacking(self, sql: str) -> list[str]:
        return self._catalogue.without_history_in(self._catalogue.spelt_out(sql))

    def _refusal(self, source: str) -> AssetPilotError:
        computed = ((name, each) for kind in BY_TABLE.values() for name, each in kind.computed.items())
        fields = dict.fromkeys(name for name, each in computed if source in self._lacking(each.sql))
        what = " or ".join(fields) or source.replace("_", " ")
        problem = f"No history is kept of {what}, so it is not known for {self.day}. Leave it out, or ask without as_of"
        return invalid_fields([("as_of", problem)])
