"""Rows that a report puts among or below its records: totals, and the lines that say who made it."""

import re

_TOTAL = r"(grand |sub-? ?|sous[- ])?(totals?|totaux|totales)|(gesamt|zwischen|end)?summe|(ins)?gesamt|suma|sum"
_OF_WHAT = r"g[eé]n[eé]ral|costs?|value|price|amount|assets|devices|items|ht|ttc|\(.*\)"
# A surveyor's "Total Station" is equipment, so only some words may follow.
_LABEL = re.compile(rf"({_TOTAL})( ({_OF_WHAT}))? ?:?|(?P<group>({_TOTAL})\b.*:|.* (sub)?total)", re.IGNORECASE)
# Every row is looked at, and this rules out nearly all at a fraction of the cost.
mentions_total = re.compile("tota|sum|gesamt").search
_FIGURE = re.compile(r"([A-Z]{3} )?[\W\d]*(\d [^\W\d]+)?")
_SIGNATURE = re.compile(
    r"(report |data )?(exported|generated|printed|created|prepared|(last )?updated|exporté|généré|imprimé|exportiert"
    r"|erstellt|gedruckt|exportado|generado|impreso)( (by|on|at|from|par|le|von|am|por|el) |:)"
    r"|(page|seite|página) \d+ ?(of|sur|von|de|/)|(source|quelle|fuente|stand|notes?) ?: |end of (report|list|file)",
    re.IGNORECASE,
)


def is_total(cells: list[str]) -> bool:
    """It has a label, figures, and at most a few words on what they cover, such as "all sites"."""
    filled = filter(None, cells)
    if not (label := _LABEL.fullmatch(next(filled))):
        return False
    rest = list(filled)
    words = [cell for cell in rest if not _FIGURE.fullmatch(cell)]
    if len(words) == len(rest):
        return False
    if label["group"]:
        return not words and not all(cells)
    # With a digit, the other cell is more likely the tag of something that Total has made.
    return len(words) <= 1 and not re.search(r"\d", "".join(words))


def is_stray(cells: list[str]) -> bool:
    """It has words in one cell and nothing else. A single word is more likely a tag if it is short or has a digit."""
    filled = [cell for cell in cells if cell]
    return len(filled) == 1 and (" " in filled[0] or bool(re.fullmatch(r"\D{4,}", filled[0])))


def is_footnote(text: str, follows_total: bool) -> bool:
    """`text` is all that its row has."""
    return " " in text and (follows_total or bool(_SIGNATURE.match(text)))
