"""Whether two sources disagree about a field, or only write one thing in two ways."""

import re
from functools import lru_cache

from assetpilot.domain.kinds.declaration import Field
from assetpilot.domain.where import field_key

# One system says "Dell", and another "Dell Inc.".
_SHORTENED = ("manufacturer", "supplier")


def disagree(field: Field, ours: str | None, theirs: str | None) -> bool:
    if field.type == "prose":
        return False  # Two notes can both be true.
    if ours is None or theirs is None:
        return ours != theirs
    if field.is_version:
        return _release(ours) != _release(theirs)
    if field.column in _SHORTENED:
        shorter, longer = sorted((_words(ours), _words(theirs)), key=len)
        return longer[: len(shorter)] != shorter
    if field.column == "model":  # One system puts the maker in front.
        shorter, longer = sorted((_words(ours), _words(theirs)), key=len)
        return shorter not in (longer, longer[1:])
    return field_key(ours) != field_key(theirs)


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[str, ...]:
    return tuple(map(field_key, re.findall(r"\w+", text))) or (text,)


def _release(version: str) -> str:
    """14.2, 14.2.0 and 14.2 (23C64) are one release."""
    number = version.partition("(")[0].strip().casefold()
    while number.endswith(".0"):
        number = number.removesuffix(".0")
    return number
