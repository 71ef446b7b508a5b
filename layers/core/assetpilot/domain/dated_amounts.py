"""An amount that changes with the day, such as a book value, worked out for any day that a field's name gives."""

from dataclasses import replace
from datetime import date

from assetpilot.domain.kind_parts import Computed
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.where import field_key


def dated_amount(kind: Kind, key: str) -> dict[str, Computed]:
    """The field under its name, if `key` is the `field_key` of one such as `book_value.2025-12-31`."""
    wanted, _, written = key.partition(".")
    try:
        day = date.fromisoformat(written)
    except ValueError:
        return {}
    if str(day) != written:
        return {}
    return {
        f"{name}.{day}": replace(each, sql=each.sql.replace("{today}", f"DATE '{day}'"))
        for name, each in kind.computed.items()
        if field_key(name) == wanted and each.type == "money" and "{today}" in each.sql
    }
