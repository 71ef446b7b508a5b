"""Conditions as the value of a record's field. They are kept as they were written, so that they read back the same."""

import json
from typing import Annotated, Any

from pydantic import BeforeValidator, TypeAdapter
from pydantic_core import PydanticCustomError

from assetpilot.domain.where import Where

MAX_CHARACTERS = 20_000

_WHERE: TypeAdapter[Any] = TypeAdapter(Where)


def _checked(given: Any) -> Any:
    """A form or a terminal gives them as JSON text."""
    try:
        conditions = json.loads(given) if isinstance(given, str) else given
        text = json.dumps(conditions, allow_nan=False, ensure_ascii=False)
        text.encode()
    except (ValueError, TypeError, RecursionError):
        example = '[{"field": "status", "op": "eq", "value": "lost"}]'
        raise PydanticCustomError("json", "Give a JSON list, such as {example}", {"example": example}) from None
    if len(text) > MAX_CHARACTERS:
        raise PydanticCustomError("too_long", f"Saved conditions have at most {MAX_CHARACTERS:,} characters")
    if r"\u0000" in text:
        raise PydanticCustomError("nul", "Text cannot contain a NUL character")
    _WHERE.validate_python(conditions)
    return [conditions] if isinstance(conditions, dict) else conditions


SavedConditions = Annotated[list[dict[str, Any]], BeforeValidator(_checked)]


def in_words(conditions: list[Any]) -> str:
    """For the history and for an approver. It takes whatever was stored."""
    return " and ".join(map(_one_in_words, conditions)) or "no condition"


def _one_in_words(condition: Any) -> str:
    match condition:
        case {"any": list(alternatives)}:
            return f"({' or '.join(map(_one_in_words, alternatives))})"
        case {"has": str()} | {"has_no": str()}:
            return _link_in_words(condition)
    if not (isinstance(condition, dict) and condition.get("field")):
        return json.dumps(condition, ensure_ascii=False)
    words = f"{condition['field']} {condition.get('op') or 'eq'}"
    value = condition.get("value")
    return words if value is None else f"{words} {json.dumps(value, ensure_ascii=False)}"


def _link_in_words(condition: dict[str, Any]) -> str:
    if condition.get("has_no"):
        words = f"has no {condition['has_no']}"
    elif condition.get("min_count"):
        words = f"has at least {condition['min_count']} {condition['has']}"
    else:
        words = f"has {condition['has']}"
    if condition.get("via"):
        words += f" via {condition['via']}"
    if where := condition.get("where"):
        words += f" with ({in_words(where if isinstance(where, list) else [where])})"
    return words
