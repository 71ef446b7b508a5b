"""Scores the reading of headers on the labelled files in header_cases. Run it as a module to see the figures."""

import csv
import io
from collections import Counter
from datetime import date
from pathlib import Path
from typing import NamedTuple

from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing.headers.mapping import ColumnMap
from assetpilot.importing.options import ImportOptions
from assetpilot.importing.reading.files import read_parts
from assetpilot.importing.report import Problems
from assetpilot.importing.understanding.tables import identify

CASES = Path(__file__).parent / "header_cases"


class Case(NamedTuple):
    title: str
    kind: str
    fields: dict
    text: str


def cases(name):
    _, *blocks = (CASES / f"{name}.txt").read_text(encoding="utf-8").strip().split("\n\n")
    for block in blocks:
        title, *lines = block.splitlines()
        columns = [line.split(" | ") for line in lines]
        file = io.StringIO()
        csv.writer(file).writerows(zip(*([header, *values.split(" ; ")] for header, _, values in columns), strict=True))
        fields = {header: field for header, field, _ in columns}
        yield Case(title, title.partition(":")[0], fields, file.getvalue())


def sheet_of(text, **options):
    options = ImportOptions(**options)
    [part] = read_parts(text.encode(), options, ColumnMap(options))
    table = identify(part, options, (), False, date(2026, 6, 1), lambda tags, serials: [])
    return table.sheet(table.batches()[0], Problems())


def verdicts(case):
    """For each column, how it fared and what it was read as."""
    try:
        read = sheet_of(case.text).fields_read()
    except AssetPilotError:
        read = {}  # None of a refused file's columns is read.
    found = {}
    for header, right in case.fields.items():
        field = read.get(header, "-")
        if field == right:
            found[header] = "rightly custom" if right == "-" else "right", field
        else:
            found[header] = "left as custom" if field == "-" else "wrong", field
    return found


if __name__ == "__main__":
    for name in ("tuned", "held_out"):
        judged = [(header, *each) for case in cases(name) for header, each in verdicts(case).items()]
        print(name, dict(Counter(verdict for _, verdict, _ in judged)))
        for header, verdict, field in judged:
            if verdict in ("wrong", "left as custom"):
                print(f"  {header}: {verdict} ({field})")
