"""An installation with a currency, into which files are loaded."""

import io
from dataclasses import replace

from assetpilot.domain.caller import local_caller
from assetpilot.domain.questions import Question
from assetpilot.importing.exporter import write_export
from assetpilot.importing.importer import import_data
from assetpilot.importing.options import ImportOptions
from tests.support.sql import rows
from tests.tools.calls import Tools


class Office:
    def __init__(self, db, clock, currency=None):
        self.db, self.clock = db, replace(clock, currency=currency)
        self.tools = Tools(db, self.clock)

    def load(self, text, **options):
        data = text if isinstance(text, bytes) else text.encode()
        return import_data(self.db, data, ImportOptions(**options), local_caller("cli", "tester"), self.clock)

    def faults(self, text, **options):
        return [each.message for each in self.load(text, skip_invalid=True, **options).rejections.items]

    def edit(self, tag, **values):
        return self.tools.data("update_records", kind="assets", records=[tag], values=values)

    def refusal(self, tag, **values):
        return self.tools.error("update_records", kind="assets", records=[tag], values=values)["message"]

    def costs(self, table="assets", column="purchase_cost"):
        found = rows(self.db, f"SELECT concat_ws(' ', trim_scale({column}), currency) AS cost FROM {table} ORDER BY id")
        return [row["cost"] for row in found]

    def disputes(self):
        return [tuple(row.values()) for row in rows(self.db, "SELECT field, value, source_value FROM discrepancies")]

    def export(self, kind, format):
        file = io.BytesIO()
        write_export(self.db, self.clock, kind, Question(), format, "", file)
        return file.getvalue()


def warnings(report):
    return [each.message for each in report.warnings.items]
