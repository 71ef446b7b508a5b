"""An inventory that is used on several days."""

from datetime import UTC, date, datetime, time

from assetpilot.domain.clock import Clock
from assetpilot.execution.executor import Executor
from assetpilot.execution.registry import load_registry
from assetpilot.importing.importer import import_data
from assetpilot.importing.options import ImportOptions
from assetpilot.store.audit.trail import declare_change_set
from tests.tools.calls import OPERATOR


def where(field, op, value=None):
    return {"field": field, "op": op} | ({} if value is None else {"value": value})


class Days:
    """It starts on 1 March 2026, and stays on a day until it is moved to another."""

    def __init__(self, db, zone=UTC):
        self.db, self.zone, self.caller = db, zone, OPERATOR
        self._registry = load_registry()
        self.on("2026-03-01")

    def on(self, day, at="12:00", by=OPERATOR):
        now = datetime.combine(date.fromisoformat(str(day)), time.fromisoformat(at), self.zone)
        self.clock, self.caller = Clock(self.zone, now), by
        return self

    def call(self, tool, /, **arguments):
        return Executor(self.db, self._registry, self.clock).call(tool, arguments, self.caller)

    def do(self, tool, /, **arguments):
        answer = self.call(tool, **arguments)
        assert answer["ok"], answer
        return answer["data"]

    def edit(self, kind, record, **values):
        return self.do("update_records", kind=kind, records=[record], values=values)

    def load(self, text, **options):
        return import_data(self.db, text.encode(), ImportOptions(**options), self.caller, self.clock)

    def sql(self, statement):
        """As a write that no rule sees."""
        with self.db.transaction() as tx:
            declare_change_set(tx, self.caller, "sql", self.clock.now())
            tx.execute(statement)

    def find(self, kind, **arguments):
        return self.do("find_records", kind=kind, **arguments)

    def values(self, kind, *fields, **arguments):
        found = self.find(kind, fields=list(fields), **arguments)["records"]
        return [tuple(record[name] for name in fields) for record in found]

    def refusal(self, kind, **arguments):
        answer = self.call("find_records", kind=kind, **arguments)
        assert not answer["ok"], answer
        return answer["error"]["message"]
