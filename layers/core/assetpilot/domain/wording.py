"""Small pieces of English that several faces need."""

from collections.abc import Sequence

from assetpilot.domain.sentences import joined


def listing(names: Sequence[str], total: int | None = None, shown: int = 3) -> str:
    """As in "a, b and c", or "a, b, c and 4 more"."""
    parts = list(names[:shown])
    rest = (len(names) if total is None else total) - len(parts)
    if rest > 0:
        parts.append(f"{rest:,} more")
    *others, last = parts or [""]
    return joined(", ", others) + " and " + last if others else last


def count(number: int, singular: str, plural: str | None = None) -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"
