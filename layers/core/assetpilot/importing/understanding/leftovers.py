"""Columns of assets whose cells have no field to go to in some rows, and which therefore stay custom fields too."""

from assetpilot.importing.reading.cells import value_of
from assetpilot.importing.reading.table import Rows
from assetpilot.importing.understanding.judging import Judgement, giving
from assetpilot.importing.understanding.mentions import stands_for_nobody

_DEPENDENT = ("checked_out_on", "due_on", "warranty_months", "custodian_department")


def with_leftovers(judged: Judgement, rows: Rows) -> list[int]:
    """The whole column is kept, and not those cells alone, so that the next import of the file changes nothing."""
    read = judged.read

    def has(cells: list[str], *fields: str) -> bool:
        texts = (value_of(cells[read[field]]) for field in fields if field in read)
        return any(text and not stands_for_nobody(text) for text in texts)

    def is_left_over(cells: list[str], field: str) -> bool:
        if field == "due_on":
            return not has(cells, *giving("custodian"))
        if field == "warranty_months":
            return has(cells, "warranty_until") or not has(cells, "purchased_on")
        # The inventory decides whether the holder gets a loan, and whether they have a department already.
        return True

    fields = [field for field in _DEPENDENT if field in judged.by_words]
    return [read[field] for field in fields if any(has(cells, field) and is_left_over(cells, field) for cells in rows)]
