"""A sentence that knows its parts, so that a client can show it in its own terms without parsing it.

A fact reads the same everywhere, and is plain text, as is all that users have typed. A field's name, an option or a
piece of advice is a part with a code. Join them with `+`: an f-string or `str.join` keeps only the text.
"""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field

from assetpilot.domain.advice import ADVICE

CODES = ("field", "label", "choice", "option", "record", "lent_now", "returned_now", *ADVICE)


def _is_empty(value: object) -> bool:
    return not value


class SentencePart(BaseModel):
    model_config = ConfigDict(frozen=True)

    text: str = Field(description="The texts of a sentence's parts, put together, are the sentence.")
    code: Annotated[str, Field(json_schema_extra={"enum": list(CODES)})] | None = Field(
        None, description="Absent for text that reads the same everywhere.", exclude_if=_is_empty
    )
    name: str | None = Field(None, description="What it is about, such as the field.", exclude_if=_is_empty)


Parts = Annotated[
    list[SentencePart], Field(description="The sentence in parts. Absent if it is all plain.", exclude_if=_is_empty)
]
PartsOfEach = Annotated[
    list[list[SentencePart]],
    Field(description="The parts of each sentence, in the same order.", exclude_if=lambda parts: not any(parts)),
]


class Sentence(str):
    """It is a string, so it passes unchanged through code that knows nothing of parts."""

    parts: tuple[SentencePart, ...] = ()

    @classmethod
    def of(cls, parts: Iterable[SentencePart]) -> Self:
        # Plain text stays in one piece, so that an erasure finds a name in it.
        merged: list[SentencePart] = []
        for part in parts:
            if merged and not (part.code or merged[-1].code):
                merged[-1] = SentencePart(text=merged[-1].text + part.text)
            elif part.text:
                merged.append(part)
        sentence = cls("".join(part.text for part in merged))
        sentence.parts = tuple(merged)
        return sentence

    def __str__(self) -> str:
        """So that `str` of an exception keeps the parts of its message."""
        return self

    def __add__(self, other: str) -> str:
        return joined("", [self, other])

    def __radd__(self, other: str) -> str:
        return joined("", [other, self])


def joined(separator: str, texts: Iterable[str]) -> str:
    """As `str.join`, but it keeps the parts."""
    texts = list(texts)
    if not any(isinstance(text, Sentence) for text in texts):
        return separator.join(texts)
    parts: list[SentencePart] = []
    for place, text in enumerate(texts):
        if place and separator:
            parts.append(SentencePart(text=separator))
        parts += parts_of(text) or [SentencePart(text=text)]
    return Sentence.of(parts)


def parts_of(text: str) -> list[SentencePart]:
    return list(text.parts) if isinstance(text, Sentence) else []


def parts_of_each(texts: Iterable[str]) -> list[list[SentencePart]]:
    return [parts_of(text) for text in texts]


def with_parts(text: str, parts: Sequence[Any] | None) -> str:
    """The sentence again, after its text and its parts were stored apart."""
    return Sentence.of(map(SentencePart.model_validate, parts)) if parts else text


def coded(code: str, text: str, name: str | None = None) -> str:
    return Sentence.of([SentencePart(text=text, code=code, name=name)])


def field_name(name: str) -> str:
    """A declared field. The name of a custom one is a user's text."""
    return coded("field", name, name)


def choice(value: str) -> str:
    """One of a field's fixed values. A single word reads the same everywhere."""
    return coded("choice", value, value) if "_" in value else value


def option(name: str) -> str:
    """An option of an import, by its name in a query string."""
    return coded("option", f"--{name.replace('_', '-')}", name)


def advice(code: str, name: str | None = None, **values: str) -> str:
    return coded(code, ADVICE[code].format(name=name, **values), name)
