"""The one error type that every face turns into its own kind of answer."""

import re
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from assetpilot.domain.sentences import coded, field_name, joined, parts_of, with_parts
from assetpilot.domain.validation import problems_of

__all__ = ["AssetPilotError"]

Shape = TypeVar("Shape", bound=BaseModel)


class ErrorBody(BaseModel):
    code: str
    message: str
    details: dict[str, Any] = {}


class AssetPilotError(Exception):
    """A failure whose message is safe and useful to show to a person or a model."""

    def __init__(self, code: str, message: str, /, **details: Any) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.details = details

    def body(self) -> dict[str, Any]:
        details = dict(self.details)
        if parts := parts_of(self.message):
            details["parts"] = parts
        return ErrorBody(code=self.code, message=self.message, details=details).model_dump(mode="json")


class Unavailable(AssetPilotError):
    """Something that we depend on is away. The same request may succeed later."""

    def __init__(self, message: str) -> None:
        super().__init__("unavailable", message)


def no_such_record(noun: str, record_id: int) -> AssetPilotError:
    return AssetPilotError("not_found", f"There is no {noun} with id {record_id}.")


def invalid_fields(problems: list[tuple[str, str]], record: str = "", *, are_custom: bool = False) -> AssetPilotError:
    """Name each bad field and its fault. Values stay out, since one may be a secret.

    `record` tells which of several records has the fields. A custom field's name is a user's text, and stays plain.
    """
    shown = []
    for field, problem in problems[:20]:
        name = printable(field)
        if not (are_custom or field.startswith("extra.")):
            name = field_name(name)
        shown.append({"field": _in_record(record, name), "problem": problem})
    message = joined("; ", (each["field"] + ": " + each["problem"] for each in shown))
    return AssetPilotError("invalid_input", message, problems=shown)


def _in_record(record: str, field: str) -> str:
    if not record:
        return field
    is_position = re.fullmatch(r"records\.\d+", record)
    return coded("record", f"{printable(record)}.", None if is_position else printable(record)) + field


def without_parts(envelope: dict[str, Any]) -> dict[str, Any]:
    """A tool's answer as a model is given it. The message says all that its parts do, in fewer tokens."""
    error = envelope.get("error") or {}
    if "parts" not in error.get("details", {}):
        return envelope
    details = {name: value for name, value in error["details"].items() if name != "parts"}
    return envelope | {"error": error | {"details": details}}


def stored_message(body: dict[str, Any]) -> str:
    """The message of an error's body, with its parts."""
    return with_parts(body["message"], body.get("details", {}).get("parts"))


def from_validation(error: ValidationError) -> AssetPilotError:
    return invalid_fields(problems_of(error.errors()))


def validated(shape: type[Shape], fields: object) -> Shape:
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        raise from_validation(error) from None


def printable(text: str, limit: int = 120) -> str:
    """Outside text made short and safe to quote in a message."""
    shown = "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in text[:limit])
    return shown + ("…" if len(text) > limit else "")


def closed_to_employees() -> AssetPilotError:
    return AssetPilotError("forbidden", "An employee sees only their own equipment, licences and requests. Ask IT.")
