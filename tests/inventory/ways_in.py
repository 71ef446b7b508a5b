"""Each way in which a change can reach the inventory. One that is refused raises the product's error.

The cases' premises count as people's edits, so a file and a sync are told to win over those.
"""

import csv
import io

from assetpilot.domain.caller import local_caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.kinds import BY_NAME, BY_TABLE
from assetpilot.importing.importer import import_parts
from assetpilot.importing.options import ImportOptions
from assetpilot.importing.reading.listing import Listing
from assetpilot.inventory.undo import undo_changes
from assetpilot.inventory.writing import Write, write
from tests.importing.files import load
from tests.inventory.rule_cases import insert, literal
from tests.support.sql import rows, value
from tests.tools.calls import Tools

ME = local_caller("cli")


class Ways:
    def __init__(self, db, clock, http):
        self.db, self.clock, self.http = db, clock, http

    def tool(self, change):
        if change.tool:
            return self.call(*change.tool)
        if change.id:
            return self.call(
                "update_records", {"kind": change.kind, "records": [f"{change.id}"], "values": change.values}
            )
        return self.call("create_records", {"kind": change.kind, "records": [change.values]})

    def rest(self, change):
        path = f"/api/{change.kind}"
        if change.id:
            answer = self.http.patch(f"{path}/{change.id}", json=change.values, headers={"If-Match": "*"})
        else:
            answer = self.http.post(path, json=change.values)
        return _data(answer.json())

    def plugin(self, change):
        return self.sql(self.statement(change))

    def file(self, change, **options):
        row, text = self._row(change), io.StringIO()
        csv.writer(text).writerows([row, row.values()])
        return load(self.db, text.getvalue(), kind=change.row_kind or change.kind, resolve="source", **options)

    def sync(self, change):
        """As a sync goes on once it has read its source's API."""
        listing, row = Listing("snipe-it", ("assets",)), self._row(change)
        if "asset" in row:  # A source refers to an asset by its own id for it.
            listing.asset(row["asset"], tag=row["asset"])
        listing.add(change.row_kind or change.kind, 1, row)
        options = ImportOptions(source="snipe", mirror=True, skip_invalid=True, resolve="source")
        return import_parts(self.db, listing.parts(by_row=True), options, ME, self.clock)

    def merge(self, kind, ids):
        keep, drop = ids.split(",")
        return self.call("merge_records", {"kind": kind, "keep": f"id:{keep}", "drop": f"id:{drop}"})

    def undo(self, change_id):
        return undo_changes(self.db, [change_id], ME, self.clock)

    def call(self, name, arguments):
        return _data(Tools(self.db, self.clock).call(name, arguments, ME))

    def sql(self, statements):
        """As a plugin's tool, which knows of no rule."""

        def work(tx, _):
            for statement in statements.split(";"):
                tx.execute(statement)
            return {}

        return write(self.db, Write(ME, "plugin", self.clock.local_now(), own_tables=True), work)

    def statement(self, change):
        table = BY_NAME[change.kind].table
        if change.sql or not change.id:
            return change.sql or insert(table, **change.values)
        return _update(table, change.id, change.values)

    def statement_back(self, change):
        """Ask before the change is made."""
        table = BY_NAME[change.kind].table
        if change.sql or not change.id:
            return change.sql_back or f"DELETE FROM {table}"
        (row,) = rows(self.db, f"SELECT * FROM {table} WHERE id = {change.id}")
        return _update(table, change.id, {column: row[column] for column in change.values})

    def _row(self, change):
        if change.row:
            return change.row
        kind, values = BY_NAME[change.kind], {}
        if change.id:
            (stored,) = rows(self.db, f"SELECT * FROM {kind.table} WHERE id = {change.id}")
            values = {column: stored[column] for column in kind.identity}
        row = {}
        for column, cell in (values | change.values).items():
            link = kind[column].to
            row[kind[column].name] = (
                value(self.db, f"SELECT {BY_TABLE[link].title} FROM {link} WHERE id = {cell}") if link else str(cell)
            )
        return row


def _update(table, record_id, values):
    assignments = ", ".join(f"{column} = {literal(each)}" for column, each in values.items())
    return f"UPDATE {table} SET {assignments} WHERE id = {record_id}"


def _data(envelope):
    if "error" in envelope:
        raise AssetPilotError(envelope["error"]["code"], envelope["error"]["message"], **envelope["error"]["details"])
    return envelope["data"]
