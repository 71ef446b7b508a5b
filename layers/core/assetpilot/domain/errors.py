"""The one error type that every face turns into its own kind of answer."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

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
        return ErrorBody(code=self.code, message=self.message, details=self.details).model_dump(mode="json")


class Unavailable(AssetPilotError):
    """Something that we depend on is away. The same request may succeed later."""

    def __init__(self, message: str) -> None:
        super().__init__("unavailable", message)


def invalid_fields(problems: list[tuple[str, str]]) -> AssetPilotError:
    """Name each bad field and its fault. Values stay out, since one may be a secret."""
    shown = [{"field": printable(field), "problem": problem} for field, problem in problems[:20]]
    message = "; ".join(f"{each['field']}: {each['problem']}" for each in shown)
    return AssetPilotError("invalid_input", message, problems=shown)


def from_validation(error: ValidationError) -> AssetPilotError:
    return invalid_fields([(".".join(map(str, e["loc"])) or "input", e["msg"]) for e in error.errors()])


def validated(shape: type[Shape], fields: object) -> Shape:
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        raise from_validation(error) from None


def printable(text: str, limit: int = 120) -> str:
    """Outside text made short and safe to quote in a message."""
    shown = "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in text[:limit])
    return shown + ("…" if len(text) > limit else "")
