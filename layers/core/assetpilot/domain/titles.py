"""What a record that a search has found is called, by its kind's declared titles."""

import re

from assetpilot.domain.kinds.declaration import Kind, State

_PLACE = re.compile(r"\{(\w+)\}")


def fields_in_titles(kind: Kind) -> list[str]:
    return list(dict.fromkeys(name for title in _titles(kind) for name in _PLACE.findall(title)))


def title_of(kind: Kind, row: State) -> str:
    for title in _titles(kind):
        values = [row[name] for name in _PLACE.findall(title)]
        if all(values) and len(set(values)) == len(values):
            return title.format_map(row)
    return f"{kind.noun.capitalize()} {row['id']}"


def _titles(kind: Kind) -> tuple[str, ...]:
    return kind.screen.titles or ((f"{{{kind.title}}}",) if kind.title else ())
