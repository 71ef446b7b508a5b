"""One change as people are shown it, and the summary of any number of them."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field, computed_field

from assetpilot.domain.errors import printable
from assetpilot.domain.kinds import kind_of
from assetpilot.domain.kinds.declaration import Harm
from assetpilot.domain.sentences import Parts
from assetpilot.domain.wording import count, listing

UNAUDITED = "unaudited"
"""In place of a table, in the audit row which notes that a plugin wrote to a table without audit."""
EXAMPLES = 3
NAME_LENGTH = 80
# Beyond these, a kind's rarer updates share one group, and custom fields are named together as `extra`.
UPDATE_GROUPS, CUSTOM_FIELDS = 5, 10

Action = Literal["create", "update", "delete"]

_HARMS: tuple[Harm | None, ...] = (*get_args(Harm), None)
_HEADINGS = {
    "removed": "Delete {}",
    "retired": "Retire {}",
    "lost": "Mark {} as lost",
    "leaving": "Set the last day of {}",
    "out_of_service": "Take {} out of service",
    "create": "Add {}",
    "update": "Change {}",
}


class Change(BaseModel):
    """What a write did to one record, without what differs between two tries: new ids, and the time of day."""

    entity: str
    action: Action
    record: str = Field(description="An asset's tag, also for its checkouts and tasks; else a name.")
    name: str | None = Field(None, description="The record's name, where `record` is something else.")
    asset_id: int | None
    record_id: int | None = Field(None, exclude=True, description="Known only while the write is under way.")
    before: dict[str, Any] = Field(description="Only the fields that change.")
    after: dict[str, Any]
    summary: str
    parts: Parts = []

    @computed_field(description="Null for an ordinary change.")  # type: ignore[prop-decorator]
    @property
    def harm(self) -> Harm | None:
        if self.entity == UNAUDITED:
            return "unknown"
        if self.action == "delete":
            return "removed"
        return kind_of(self.entity).harm(self.before, self.after) if self.action == "update" else None

    @property
    def takes_out(self) -> bool:
        """It ends the service of something that others may depend on."""
        return bool(kind_of(self.entity).node_sign) and self.harm is not None

    @property
    def label(self) -> str:
        if self.entity == UNAUDITED:
            return printable(self.summary, 2 * NAME_LENGTH)
        record = printable(self.record, NAME_LENGTH)
        return f"{printable(self.name, NAME_LENGTH)} ({record})" if self.name else record


class ChangeGroup(BaseModel):
    kind: str
    action: Action
    harm: Harm | None = Field(description="Null for ordinary changes, which come last.")
    fields: list[str] = Field(description="Those that the updates change.")
    count: int
    examples: list[str] = Field(description=f"Up to {EXAMPLES} of the records.")
    heading: str = Field(description="The group in words, without its examples.")

    @property
    def line(self) -> str:
        return f"{self.heading}: {listing(self.examples, self.count)}" if self.examples else self.heading


def worst_first(changes: Iterable[Change]) -> list[Change]:
    return sorted(changes, key=_rank)


def matching(
    changes: Iterable[Change], kind: str | None, action: Action | None, harm: Harm | None, words: str | None
) -> list[Change]:
    wanted = _searchable(words or "").split()

    def matches(change: Change) -> bool:
        text = _searchable(f"{change.name or ''} {change.summary}") if wanted else ""
        return (
            kind in (None, change.entity, kind_of(change.entity).name)
            and action in (None, change.action)
            and harm in (None, change.harm)
            and all(word in text for word in wanted)
        )

    return worst_first(filter(matches, changes))


def summarise(changes: Iterable[Change]) -> list[ChangeGroup]:
    """Each change is in exactly one group. However many changes there are, a kind has only a few groups."""
    alike: dict[tuple[str, Action, Harm | None], list[Change]] = {}
    for change in worst_first(changes):
        alike.setdefault((change.entity, change.action, change.harm), []).append(change)
    return [_group(part) for together in alike.values() for part in _by_fields(together)]


def _rank(change: Change) -> tuple[int, bool]:
    harm = change.harm
    # A seat or a dependency has no name of its own, and its removal matters less than a retirement.
    if harm == "removed" and not kind_of(change.entity).title:
        return _HARMS.index("retired"), True
    return _HARMS.index(harm), False


def _searchable(text: str) -> str:
    return text.casefold().replace("_", " ")


def _by_fields(changes: list[Change]) -> list[list[Change]]:
    """Groups updates by their fields, so that one new holder is not lost among ten thousand new notes."""
    if changes[0].harm:
        return [changes]
    found: dict[frozenset[str], list[Change]] = {}
    for change in changes:
        found.setdefault(_fields(change), []).append(change)
    parts = sorted(found.values(), key=len, reverse=True)
    rest = [change for part in parts[UPDATE_GROUPS:] for change in part]
    return [*parts[:UPDATE_GROUPS], rest] if rest else parts


def _fields(change: Change) -> frozenset[str]:
    if change.action != "update":
        return frozenset()
    kind = kind_of(change.entity)
    if not (kind.has_extra and "extra" in change.after):
        return frozenset(kind[column].name for column in change.after)
    old, new = change.before["extra"] or {}, change.after["extra"] or {}
    custom = [f"extra.{printable(key, NAME_LENGTH)}" for key in old | new if old.get(key) != new.get(key)]
    return frozenset([*custom, *(kind[column].name for column in change.after if column != "extra")])


def _group(changes: Sequence[Change]) -> ChangeGroup:
    first, kind = changes[0], kind_of(changes[0].entity)
    fields = {field for change in changes for field in _fields(change)}
    if len(custom := {field for field in fields if field.startswith("extra.")}) > CUSTOM_FIELDS:
        fields = (fields - custom) | {"extra"}
    if first.harm == "unknown":
        heading = f"Take {count(len(changes), 'step')} whose changes cannot be shown"
    else:
        heading = _HEADINGS[first.harm or first.action].format(count(len(changes), kind.noun, kind.plural))
    if fields and not first.harm:
        heading += f" ({', '.join(map(_field_in_words, sorted(fields)))})"
    return ChangeGroup(
        kind=kind.name,
        action=first.action,
        harm=first.harm,
        fields=sorted(fields),
        count=len(changes),
        examples=[change.label for change in changes[:EXAMPLES]],
        heading=heading,
    )


def _field_in_words(field: str) -> str:
    return "custom fields" if field == "extra" else field.removeprefix("extra.").replace("_", " ")
