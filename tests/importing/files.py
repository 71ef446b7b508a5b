"""Small files into a database, and back out."""

import io
import json

import pytest

from assetpilot.domain.caller import local_caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.questions import Question
from assetpilot.importing.exporter import write_export
from assetpilot.importing.headers.columns import NATIVE
from assetpilot.importing.importer import import_data
from assetpilot.importing.options import ImportOptions
from assetpilot.settings import Settings

IMPORT_ORDER = ("locations", "people", "services", "assets", "dependencies", "maintenance")
# The columns that most tests look at, where that is not all of them.
USUAL = {
    "locations": ("name", "city"),
    "people": ("name", "email", "username", "department"),
    "assets": NATIVE["assets"][: NATIVE["assets"].index("notes") + 1],
    "maintenance": ("asset", "kind", "due_on", "status", "repeat_months"),
}


def load(db, text, **options):
    data = text if isinstance(text, bytes) else text.encode()
    return import_data(db, data, ImportOptions(**options), local_caller("cli", "tester"), Settings().clock)


def errors(db, text, **options):
    """The row, column and message of each fault for which the file is refused."""
    with pytest.raises(AssetPilotError) as refused:
        load(db, text, **options)
    assert refused.value.code == "invalid_file"
    return [(each["row"], each["column"], each["message"]) for each in refused.value.details["errors"]["items"]]


def warned(report):
    return [(each.row, each.column) for each in report.warnings.items]


def counts(report):
    return report.created, report.updated, report.unchanged, report.skipped


def export_csv(db, kind, format="csv"):
    file = io.BytesIO()
    write_export(db, Settings().clock, kind, Question(), format, "", file)
    return file.getvalue().decode()


def export_records(db, kind):
    return json.loads(export_csv(db, kind, "json"))["data"]


def stored(db, kind, *columns):
    usual = USUAL.get(kind) or NATIVE[kind]
    return [tuple(row[column] for column in columns or usual) for row in export_records(db, kind)]


def exported(db):
    return {kind: export_csv(db, kind) for kind in IMPORT_ORDER}
