"""Between a value and its cell: blanks, and the apostrophe that keeps a spreadsheet from running text."""

import re

BLANKS = {"", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "n/a", "#n/a", "null", "\\n"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')


def value_of(cell: str) -> str | None:
    """What a trimmed cell stands for."""
    if cell.lower() in BLANKS:
        return None
    if cell[0] == "'" and (_needs_apostrophe(cell[1:]) or cell[1:].isdecimal()):
        return cell[1:]
    if cell[0] == "=" and (quoted := _TEXT_FORMULA.fullmatch(cell)):
        return quoted[1].strip() or None
    return cell


def protect(value: str) -> str:
    """The cell that a spreadsheet shows as text and `value_of` reads back."""
    return "'" + value if _needs_apostrophe(value) else value


def _needs_apostrophe(value: str) -> bool:
    bare = value.lstrip("'")
    if bare != value and bare.isdecimal():
        return True
    return bool(bare) and (bare.startswith(_FORMULA_STARTS) or bare.lower() in BLANKS)
