"""Which kind a name means, and by which link its records point to those of another kind."""

from difflib import get_close_matches
from typing import NamedTuple

from assetpilot.domain.errors import AssetPilotError, invalid_fields, printable
from assetpilot.domain.kinds import BY_NAME, BY_TABLE, any_links_to, links_to
from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.where import field_key

_SPELLINGS = {
    field_key(each): kind for kind in BY_NAME.values() for each in (kind.noun, kind.plural_noun, kind.table, kind.name)
}


class ReverseLink(NamedTuple):
    kind: Kind
    """That of the records which have the link."""
    field: Field

    @property
    def via(self) -> str:
        """A dependency's end is one link for assets and another for services, and users know it by one name."""
        return self.field.name if self.field.public else self.field.name.partition("_")[0]

    @property
    def is_nested(self) -> bool:
        """It counts for the record that it names, and for each one that contains that."""
        return bool(BY_TABLE[self.field.to].nesting) and not self.kind.links_to_any

    def is_set(self, alias: str) -> str:
        """SQL for whether the record of that alias has this link."""
        if self.kind.links_to_any:
            return f"{alias}.entity = '{self.field.to}'"
        return f"{alias}.{self.field.column} IS NOT NULL"

    @property
    def none_recorded(self) -> str:
        noun = BY_TABLE[self.field.to].noun
        if self.field.to == self.kind.table:
            return f"No {noun} has a recorded {self.via}, which does not show that none has one."
        return f"No {self.kind.noun} is recorded for any {noun}, which does not show that there are none."


def kind_named(name: str) -> Kind | None:
    """In the singular or the plural, and in American spelling too."""
    return _SPELLINGS.get(field_key(name).replace("license", "licence"))


def reverse_links(kind: Kind) -> list[ReverseLink]:
    return [ReverseLink(*each) for each in (*links_to(kind.table, with_views=True), *any_links_to(kind.table))]


def reverse_link(kind: Kind, name: str, via: str | None, asked_in: str) -> ReverseLink:
    """The link from the kind of that name. An error blames the input `asked_in`."""
    other = kind_named(name)
    links = [each for each in reverse_links(kind) if other and each.kind.name == other.name]
    if not links:
        raise _not_linked(kind, name, asked_in)
    chosen = [each for each in links if via is None or field_key(via) in map(field_key, (each.via, each.field.column))]
    if len(chosen) == 1:
        return chosen[0]
    ways = " or ".join(each.via for each in links)
    how = "Say which with via" if "." not in asked_in else f"Write {links[0].kind.name}.{links[0].via}.count"
    rest = f". {how}" if via is None else f', and not by "{printable(via, 60)}"'
    raise invalid_fields([(asked_in, f"{links[0].kind.name} link to {kind.name} by {ways}{rest}")])


def _not_linked(kind: Kind, name: str, asked_in: str) -> AssetPilotError:
    linking = list(dict.fromkeys(each.kind.name for each in reverse_links(kind)))
    those = f"These link to {kind.name}: {', '.join(linking)}" if linking else f"Nothing links to {kind.name}"
    if other := kind_named(name):
        problem = f"{other.name} do not link to {kind.name}. {_other_way(kind, other) or those}"
    else:
        near = "".join(f" Did you mean {each}?" for each in get_close_matches(name.lower(), linking, 1, 0.7))
        problem = f'"{printable(name, 60)}" is not a kind of record.{near} {those}'
    return invalid_fields([(asked_in, problem)])


def _other_way(kind: Kind, other: Kind) -> str | None:
    for link in kind.links:
        if link.public and link.to == other.table:
            return f"The link runs the other way, so test the field {link.name}, or {link.name}.FIELD"
    for between in reverse_links(kind):
        for link in between.kind.links:
            if link.public and link.to == other.table:
                return f"{between.kind.name} link to both, so ask for those, with conditions on {link.name}.FIELD"
    return None
