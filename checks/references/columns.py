"""The columns that an import reads, for each kind of record."""

from collections.abc import Iterator

from assetpilot.domain.kinds.declaration import Field
from assetpilot.importing.headers.columns import ALIASES, REQUIRED, VAGUE_ALIASES
from assetpilot.importing.headers.vocabulary import WORDS
from assetpilot.importing.options import FILE_KINDS, Kind
from checks.references.markdown import listed, table

_HOLDS = {"prose": "long text", "day": "a date", "money": "an amount", "whole": "a whole number"}
_HOLDS |= {"moment": "a date and time", "flag": "yes or no"}


def columns() -> str:
    return "\n\n".join([*map(_kind, FILE_KINDS), _words()])


def _words() -> str:
    rows = ([meaning.replace("_", " "), " ".join(words.split())] for meaning, words in WORDS.items())
    about = "A header that is not listed above is [judged by its words](files.md#headers). These are the known ones."
    return f"## Words\n\n{about}\n\n{table(['Meaning', 'Words'], rows)}"


def _kind(name: Kind) -> str:
    needs = "; ".join(" or ".join(f"`{each}`" for each in choice) for choice in REQUIRED[name])
    return f"## `{name}`\n\nA file needs {needs}.\n\n{table(['Column', 'Holds', 'Other headers'], _rows(name))}"


def _rows(name: Kind) -> Iterator[list[str]]:
    fields = {field.name: field for field in FILE_KINDS[name].public_fields}
    for column, headers in ALIASES[name].items():
        vague = VAGUE_ALIASES.get(column, ()) if name == "assets" else ()
        others = ", ".join([*headers, *(f"*{header}*" for header in vague)])
        yield [f"`{column}`", _holds(fields[column]) if column in fields else "", others]


def _holds(field: Field) -> str:
    holds = listed(field.choices) or (f"one of the {field.to}" if field.to else _HOLDS.get(field.type, field.type))
    return holds if field.default is None else f"{holds}; by default `{field.default}`"
