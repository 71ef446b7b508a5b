"""Whether two sources disagree about a field, or only write one thing in two ways."""

import re

from assetpilot.domain.kinds.declaration import Field
from assetpilot.domain.where import field_key

# One system says "Dell" and "Latitude 5440", and another "Dell Inc." and "Dell Latitude 5440".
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
    if field.column == "model":
        shorter, longer = sorted((_words(ours), _words(theirs)), key=len)
        return shorter not in (longer, longer[1:])
    return field_key(ours) != field_key(theirs)


def _words(text: str) -> list[str]:
    return [field_key(word) for word in re.findall(r"\w+", text)] or [text]


def _release(version: str) -> str:
    """14.2, 14.2.0 and 14.2 (23C64) are one release."""
    number = version.partition("(")[0].strip().casefold()
    while number.endswith(".0"):
        number = number.removesuffix(".0")
    return number
