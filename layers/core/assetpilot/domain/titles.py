"""What a record that a search has found is called, by its kind's declared titles."""

import re
from collections.abc import Iterator, Sequence

from assetpilot.domain.kinds import BY_TABLE
from assetpilot.domain.kinds.declaration import Kind, State

_PLACE = re.compile(r"\{(\w+)\}")


def fields_in_titles(kind: Kind) -> list[str]:
    return with_other_names(kind, [name for title in _titles(kind) for name in _PLACE.findall(title)])


def with_other_names(kind: Kind, fields: Sequence[str]) -> list[str]:
    """With a field such as `asset.name` for each link whose record's title may have been made up."""
    return list(dict.fromkeys([*fields, *(other for name, other, _ in _other_names(kind) if name in fields)]))


def title_of(kind: Kind, row: State) -> str:
    row = dict(row)
    for name, other, made_up in _other_names(kind):
        if re.fullmatch(made_up, row.get(name) or "") and row.get(other):
            row[name] = row[other]
    for title in _titles(kind):
        values = [row[name] for name in _PLACE.findall(title)]
        if all(values) and len(set(values)) == len(values):
            return title.format_map(row)
    return f"{kind.noun.capitalize()} {row['id']}"


def _other_names(kind: Kind) -> Iterator[tuple[str, str, str]]:
    """Each link whose value may be a made-up title, the field that has the other name, and the title's pattern."""
    for link in kind.links:
        linked = BY_TABLE[link.to]
        if link.public and linked.screen.made_up_title:
            yield link.name, f"{link.name}.{linked.also_called}", linked.screen.made_up_title


def _titles(kind: Kind) -> tuple[str, ...]:
    return kind.screen.titles or ((f"{{{kind.title}}}",) if kind.title else ())
