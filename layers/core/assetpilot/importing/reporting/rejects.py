"""The rows that `skip_invalid` leaves out, as a file that can be mended and imported."""

import csv
import io
from collections.abc import Mapping

from assetpilot.importing.headers.columns import PROBLEMS_COLUMN
from assetpilot.importing.reading.cells import protect, value_of
from assetpilot.importing.reading.table import Table


def rejected_csv(table: Table, faults: Mapping[int, list[str]]) -> str:
    rows = {number: table.rows[at] for at, number in enumerate(table.numbers) if number in faults} | dict(table.unfit)
    # A file of rejected rows may be rejected again.
    kept = [title != PROBLEMS_COLUMN for title in table.header]

    def line(first: str, cells: list[str]) -> list[str]:
        values = [value_of(cell) for at, cell in enumerate(cells) if at >= len(kept) or kept[at]]
        return [first, *(protect(value or "") for value in values)]

    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    # The problems come first, where a row with too many cells cannot run into them.
    writer.writerow(line(PROBLEMS_COLUMN, table.header))
    writer.writerows(line(" ".join(faults[number]), rows[number]) for number in sorted(faults))
    return file.getvalue()
