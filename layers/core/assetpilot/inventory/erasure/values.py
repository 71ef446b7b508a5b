"""How far from its record a value is chased. The more it could be something else's, the less far."""

import re

from assetpilot.domain.erasing import Closeness, Phrase

_TRIVIAL = re.compile(r".{1,2}|\d{3}|yes|true|false|none|n/a|unknown", re.IGNORECASE | re.DOTALL)
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}(\s.*|T.*)?|\d\d?[-/.]\d\d?[-/.]\d\d?")
_AMOUNT = re.compile(r"\d+[.,]\d+")
_ORDINARY_WORDS = re.compile(r"[^\W\d_][^\W\dA-Z_]*( [^\W\d_][^\W\dA-Z_]*)?")
_SHORTEST_DISTINCTIVE, _LONGEST_ORDINARY = 6, 15


def phrase_of(value: str, is_shared: bool) -> Phrase:
    """`is_shared` says that a record which is not being erased has the same value."""
    if _TRIVIAL.fullmatch(value):
        return Phrase(value, Closeness.NEVER, needs_if_whole=Closeness.BESIDE)
    if _DATE.fullmatch(value):
        return Phrase(value, Closeness.BESIDE)
    is_ordinary = _AMOUNT.fullmatch(value) or (len(value) <= _LONGEST_ORDINARY and _ORDINARY_WORDS.fullmatch(value))
    is_distinctive = len(value) >= _SHORTEST_DISTINCTIVE and not is_ordinary
    if is_shared:
        return Phrase(value, Closeness.BESIDE, is_reported=is_distinctive)
    return Phrase(value, Closeness.TEXT if is_distinctive else Closeness.CONVERSATION, is_reported=True)
