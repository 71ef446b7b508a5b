"""A check's conditions as a reader may see them. A field that they test may have become a secret since."""

from collections.abc import Callable, Iterator
from typing import Any

from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.kinds import BY_TABLE
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.linking import kind_named
from assetpilot.domain.secrets import REDACTED, redact
from assetpilot.domain.where import field_key

IsSecret = Callable[[Kind, str], bool]


def shown_conditions(of_kind: str, conditions: Any, is_secret: IsSecret) -> Any:
    """They keep the form in which they were stored, whatever that is."""
    kind = kind_named(of_kind)
    quotes_secret_changes = bool(kind and kind.is_trail) and _asks_for_secret_changes(conditions, is_secret)

    def shown(part: Any) -> Any:
        if isinstance(part, list | tuple):
            return [shown(each) for each in part]
        if not isinstance(part, dict):
            return redact(part) if isinstance(part, str) else part
        if linking := part.get("has") or part.get("has_no"):
            return {key: shown_conditions(str(linking), each, is_secret) for key, each in part.items()}
        field = str(part.get("field", "")).strip()
        is_hidden = kind is not None and _is_secret_field(kind, field, is_secret)
        if quotes_secret_changes and field_key(field) in ("before", "after"):
            is_hidden = True
        if is_hidden and part.get("value") is not None:
            return part | {"value": REDACTED}
        return {key: shown(each) for key, each in part.items()}

    return shown(conditions)


def _is_secret_field(kind: Kind, name: str, is_secret: IsSecret) -> bool:
    """The name may lead through links, and may end in a part of a date."""
    head, _, rest = name.partition(".")
    if name.lower().startswith(EXTRA_PREFIX):
        name = name[len(EXTRA_PREFIX) :]
    elif field_key(name) in map(field_key, [*(each.name for each in kind.fields), *kind.computed]):
        return False
    elif link := next(
        (each for each in kind.links if field_key(head) in map(field_key, (each.name, each.column))), None
    ):
        return _is_secret_field(BY_TABLE[link.to], rest, is_secret)
    return kind.has_extra and (is_secret(kind, name) or is_secret(kind, name.rpartition(".")[0]))


def _asks_for_secret_changes(conditions: Any, is_secret: IsSecret) -> bool:
    # A licence's custom Serial is a secret, and must not hide what a check says of assets' serials.
    built_in = {field_key(field.name) for kind in BY_TABLE.values() for field in kind.fields}
    fields = [field for field in _fields_asked_for(conditions) if field_key(field) not in built_in]
    return any(_is_secret_field(kind, field, is_secret) for field in fields for kind in BY_TABLE.values())


def _fields_asked_for(part: Any) -> Iterator[str]:
    """In conditions on `changes`, the values of those on `field`."""
    if isinstance(part, list):
        for each in part:
            yield from _fields_asked_for(each)
    elif isinstance(part, dict) and field_key(str(part.get("field"))) == "field":
        value = part.get("value")
        yield from map(str, value if isinstance(value, list | tuple) else [value])
    elif isinstance(part, dict):
        yield from _fields_asked_for(part.get("any"))
