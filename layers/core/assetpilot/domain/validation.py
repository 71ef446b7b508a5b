"""What pydantic finds wrong with an input, in words that say what is allowed. No value or pattern is quoted."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from assetpilot.domain.sentences import choice, joined

Fault = Mapping[str, Any]

_PATTERNS = {
    r"^[ -~]*$": "Use only letters without accents, digits, spaces and punctuation",
    r"^(last|this|next|(19|2[0-9])[0-9]{2}-Q[1-4])$": "Give last, this or next, or a quarter such as 2026-Q3",
}

_FAULTS_BY_WORDS = {
    "It is required": "missing",
    "There is no such field": "extra_forbidden",
    "Leave it out": "none_required",
    "Give text": "string_type string_unicode bytes_type",
    "Give a whole number": "int_type int_parsing int_from_float",
    "Give a smaller number": "int_parsing_size",
    "Give a number": "float_type float_parsing finite_number decimal_type decimal_parsing",
    "Give true or false": "bool_type bool_parsing",
    "Give a list": "list_type tuple_type set_type frozen_set_type iterable_type",
    "Give named fields with their values": "dict_type mapping_type model_type model_attributes_type dataclass_type",
    "Give a day of the calendar, as in 2026-03-31": (
        "date_type date_parsing date_from_datetime_parsing date_from_datetime_inexact"
    ),
    "Give a day and a time, as in 2026-03-31T22:00": "datetime_type datetime_parsing datetime_from_date_parsing",
    "Give a time of day, as in 22:00": "time_type time_parsing",
    "Give the time with its zone, as in 2026-03-31T22:00Z": "timezone_aware",
    "Give the time without a zone": "timezone_naive",
    "Give the whole id, as it was shown": "uuid_type uuid_parsing",
    "Give a whole address, such as https://example.com": "url_type url_parsing url_scheme",
    "It is nested too deeply": "recursion_loop recursion_depth_exceeded",
    "Give more than {gt}": "greater_than",
    "Give {ge} or more": "greater_than_equal",
    "Give less than {lt}": "less_than",
    "Give {le} or less": "less_than_equal",
    "Give a multiple of {multiple_of}": "multiple_of",
    "Use at least {min_length} characters": "string_too_short",
    "Use at most {max_length} characters": "string_too_long",
    "Give at least {min_length}": "too_short",
    "Give at most {max_length}": "too_long",
    "Use at most {max_digits} digits": "decimal_max_digits",
    "Use at most {decimal_places} decimals": "decimal_max_places",
    "Use at most {whole_digits} digits before the decimal point": "decimal_whole_digits",
}
_WORDS = {fault: words for words, faults in _FAULTS_BY_WORDS.items() for fault in faults.split()}

# Where a field takes several types, pydantic adds the name of each to the field's path.
_TYPE_NAME = re.compile(r"str|int|float|bool|date|datetime|decimal|constrained-\w+|\[key\]|[a-z-]+\[.*\]")


def explained(pattern: str, allowed: str) -> str:
    """Gives the pattern back. A value that does not match it is refused with the words `allowed`."""
    _PATTERNS[pattern] = allowed
    return pattern


def in_words(fault: Fault) -> str:
    """Our own validators have words already, and keep them."""
    sort, limits = fault["type"], fault.get("ctx", {})
    if sort == "string_pattern_mismatch":
        return _PATTERNS.get(limits["pattern"], "It is not written in the way that this field takes")
    if sort in ("literal_error", "enum"):
        return _choices(limits["expected"])
    if sort in ("value_error", "assertion_error") and "error" in limits:
        return str(limits["error"])
    if sort == "string_too_short" and limits["min_length"] == 1:
        return "It cannot be blank"
    if sort in ("too_short", "too_long") and limits.get("field_type") == "Value":
        sort = f"string_{sort}"
    if sort in _WORDS and _is_the_librarys(fault):
        return _WORDS[sort].format_map({name: _figure(limit) for name, limit in limits.items()})
    return str(fault["msg"])


def problems_of(faults: Iterable[Fault], whole: str = "input") -> list[tuple[str, str]]:
    """Each field once, with what is wrong with it. A fault that is in no one field is named `whole`."""
    by_field: dict[str, list[Fault]] = {}
    for fault in faults:
        by_field.setdefault(_path(fault) or whole, []).append(fault)
    return [(field, _alternatives(own)) for field, own in by_field.items()]


def _is_the_librarys(fault: Fault) -> bool:
    """Some of our validators use its names for faults. FastAPI drops the link that would tell them apart."""
    if fault["type"] == "missing":
        return bool(fault["msg"] == "Field required")
    return fault["type"] != "too_long" or "ctx" in fault


def _path(fault: Fault) -> str:
    steps = [str(step) for step in fault["loc"]]
    # The first step, an unknown field and the key of a custom field are whatever the caller wrote.
    written = {0, *(place + 1 for place, step in enumerate(steps) if step == "extra")}
    if fault["type"] == "extra_forbidden":
        written.add(len(steps) - 1)
    return ".".join(step for place, step in enumerate(steps) if place in written or not _TYPE_NAME.fullmatch(step))


def _alternatives(faults: list[Fault]) -> str:
    """Of a field that takes several types, the one that the value has says most."""
    telling = [fault for fault in faults if not fault["type"].endswith("_type")] or faults
    first, *others = dict.fromkeys(map(in_words, telling))
    return joined(", or ", [first, *(each[0].lower() + each[1:] for each in others)])


def _choices(expected: str) -> str:
    *first, last = (choice(each.strip("'")) for each in re.split(r", | or (?=\S+$)", expected))
    return "Choose " + (joined(", ", first) + " or " + last if first else last)


def _figure(limit: object) -> str:
    if isinstance(limit, float) and limit.is_integer():
        limit = int(limit)
    return f"{limit:,}" if isinstance(limit, int) else str(limit)
