"""What an edit of each kind may say. In a change, a field that is left out stays as it is, and null empties it."""

from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    PrivateAttr,
    StringConstraints,
    TypeAdapter,
    create_model,
    model_validator,
)

from assetpilot.domain import log_groups
from assetpilot.domain.fields import EXTRA_PREFIX, MAX_ID, WHOLE, Day, LongText, Moment, Rate, Text
from assetpilot.domain.kinds import BY_NAME, declaration
from assetpilot.domain.money import Currency
from assetpilot.domain.saved_conditions import SavedConditions
from assetpilot.domain.validation import explained
from assetpilot.domain.written_amounts import GivenAmount

MAX_CUSTOM_FIELDS = 300


def _blank_is_null(value: Any) -> Any:
    return None if isinstance(value, str) and not value.strip() else value


def _as_text(value: Any) -> Any:
    return str(value).lower() if isinstance(value, int | float) else _blank_is_null(value)


BLANK = BeforeValidator(_blank_is_null)
Id = Annotated[int, Field(ge=1, le=MAX_ID), WHOLE]
Extra = Annotated[
    dict[Text, LongText],
    Field(max_length=MAX_CUSTOM_FIELDS, description="Replaces every custom field. `extra.KEY` sets or removes one."),
]
_LOG_GROUP = explained(f"^{log_groups.NAME}$", "Name a log group, such as /aws/lambda/pay or loki:app=pay")
LogGroups = Annotated[
    list[Annotated[str, StringConstraints(pattern=_LOG_GROUP)]],
    Field(max_length=15, description="In CloudWatch, or as loki:app=pay."),
]
# The default of a field that may be left out, but may not be null.
KEPT: Any = Field(default_factory=lambda: None)
_TYPES: dict[str, Any] = {
    "text": Text,
    "prose": LongText,
    "day": Day,
    "money": GivenAmount,
    "number": Rate,
    "link": Id,
    "flag": bool,
    "moment": Moment,
    "conditions": SavedConditions,
}
_CUSTOM: TypeAdapter[dict[str, str | None]] = TypeAdapter(
    dict[Text, Annotated[LongText | None, BeforeValidator(_as_text)]]
)


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Text | None = Field(None, description="In a change: the version that you read. Or send If-Match.")
    _custom: dict[str, str | None] = PrivateAttr(default_factory=dict)

    @model_validator(mode="wrap")
    @classmethod
    def _with_custom_fields(cls, given: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(given, dict) or "extra" not in cls.model_fields:
            return handler(given)
        custom = {key: given[key] for key in given if key.startswith(EXTRA_PREFIX) and key.strip() != EXTRA_PREFIX}
        shape = handler({key: value for key, value in given.items() if key not in custom})
        shape._custom = _CUSTOM.validate_python(custom)
        return shape

    def given(self, mode: str = "python") -> dict[str, Any]:
        return self.model_dump(mode=mode, exclude_unset=True) | self._custom


@cache
def change_shape(kind_name: str) -> type[Shape]:
    kind = BY_NAME[kind_name]
    fields = {each.edit_name: _field(each) for each in kind.public_fields if each.edited == "always"}
    fields |= {"extra": (Extra, KEPT)} if kind.has_extra else {}
    fields |= {"log_groups": (LogGroups, KEPT)} if kind.has_log_groups else {}
    patterns: Any = {"patternProperties": {r"^extra\..+": {"type": ["string", "number", "boolean", "null"]}}}
    described = {"json_schema_extra": patterns} if kind.has_extra else {}
    return create_model(f"{kind.class_name}Change", __base__=Shape, __cls_kwargs__=described, **fields)


@cache
def new_shape(kind_name: str) -> type[Shape]:
    kind = BY_NAME[kind_name]
    own = [each for each in kind.public_fields if each.required or each.edited == "when new"]
    fields = {each.edit_name: _field(each, needed=each.required) for each in own}
    return create_model(f"New{kind.class_name}", __base__=change_shape(kind_name), **fields)


def _field(field: declaration.Field, needed: bool = False) -> Any:
    least, most = field.bounds
    annotation = _TYPES.get(field.type) or Annotated[int, Field(ge=least, le=most), WHOLE]
    annotation = Literal[tuple(field.choices)] if field.choices else annotation
    annotation = Currency if field.is_currency else annotation
    if needed:
        return annotation, Field(description=field.description)
    if field.required or field.default is not None:
        return annotation, KEPT
    return Annotated[annotation | None, BLANK], Field(None, description=field.description)
