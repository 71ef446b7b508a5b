"""Between a value and its cell: blanks, and the apostrophe that keeps a spreadsheet from running text."""

import re
from decimal import Decimal

BLANKS = {"", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "n/a", "#n/a", "null", "\\n", "not present", "not collected"}
SPREADSHEET_ERRORS = frozenset(
    ("#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!")
)
# A spreadsheet may trim a cell before it looks for a formula, and takes the full-width signs too.
_FORMULA = re.compile(r"[\s\x00-\x1f\u200b\ufeff]*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
SCIENTIFIC = re.compile(r"\d([.,]\d{1,20})?E[+-]?\d\d?", re.IGNORECASE)


def value_of(cell: str) -> str | None:
    """What a trimmed cell stands for."""
    if cell.lower() in BLANKS:
        return None
    if cell[0] == "'" and (_needs_apostrophe(cell[1:]) or cell[1:].isdecimal()):
        return cell[1:]
    if cell[0] == "=" and (quoted := _TEXT_FORMULA.fullmatch(cell)):
        return quoted[1].strip() or None
    return cell


def scientific(text: str) -> Decimal | None:
    """The number in a cell like 1.2995E+03. Raises ValueError with the rest of a sentence that starts with it."""
    if not SCIENTIFIC.fullmatch(text):
        return None
    number = Decimal(text.replace(",", "."))
    if int(number.as_tuple().exponent) > 0:
        raise ValueError("may have been rounded by a spreadsheet. Format the column as plain numbers.")
    return number


def protect(value: str) -> str:
    """The cell that a spreadsheet shows as text and `value_of` reads back."""
    return "'" + value if _needs_apostrophe(value) else value


def _needs_apostrophe(value: str) -> bool:
    bare = value.lstrip("'")
    if bare != value and bare.isdecimal():
        return True
    return bool(bare) and (
        bare[0] == "\t" or bool(_FORMULA.match(bare)) or bare.lower() in BLANKS or bare in SPREADSHEET_ERRORS
    )
