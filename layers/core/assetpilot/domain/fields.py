"""Field types shared by tool inputs and HTTP requests."""

import re
from datetime import date
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, StringConstraints
from pydantic_core import PydanticCustomError

MAX_TEXT = 500
MAX_NOTES = 10_000
MAX_ID = 2**31 - 1


def storable(text: str) -> str:
    if "\0" in text:
        raise PydanticCustomError("nul", "Text cannot contain a NUL character")
    return text


def _iso_only(value: Any) -> Any:
    # pydantic would read a number as seconds since 1970.
    if isinstance(value, date) or (isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d", value)):
        return value
    raise PydanticCustomError("date", "Give a date as YYYY-MM-DD")


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise PydanticCustomError("number", "Give a whole number")
    return value


Text = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TEXT),
    AfterValidator(storable),
]
Day = Annotated[date, BeforeValidator(_iso_only)]
WHOLE = BeforeValidator(_not_boolean)
