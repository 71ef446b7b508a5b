"""An audit row in words, from its kind's declaration: a sentence for history, a line for approval, or a brief note."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import Self
from uuid import UUID

from assetpilot.domain import money
from assetpilot.domain.changes import UNAUDITED, Change
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import printable
from assetpilot.domain.kinds import BY_TABLE, dependencies, kind_of
from assetpilot.domain.kinds.declaration import Kind, State
from assetpilot.domain.saved_conditions import in_words
from assetpilot.domain.sentences import choice, coded, joined, parts_of
from assetpilot.domain.wording import count
from assetpilot.store.audit import changes, history
from assetpilot.store.transaction import Row, Transaction

Record = tuple[str, int]
"""A table and an id."""

REFERENCES = {link.column: link.to for kind in BY_TABLE.values() for link in kind.links if link.to != kind.table}
_GENERATED = ("id", "source", "target")
_WORDED_TYPES = ("money", "number", "conditions", "moment", "flag")
_LOAN_STAMPS = {"out at now": "lent_now", "in at none → now": "returned_now"}


def changes_of(tx: Transaction, change_set: UUID, clock: Clock, limit: int | None = None) -> list[Change]:
    rows = changes.rows_of(tx, change_set, limit)
    # Within one statement the rows come in no set order.
    told = map(Narrator.of(tx, rows, clock, short=True).change, rows)
    return sorted(told, key=lambda each: (each.record, each.entity, each.summary))


def mentioned(state: State | None, entity: str | None = None) -> Iterator[Record]:
    """The records whose names it takes to tell of this state."""
    links = {link.column: link.to for link in kind_of(entity).links} if entity else REFERENCES
    if state and entity and kind_of(entity).links_to_any:
        links = links | {"record_id": state["entity"]}
    return ((table, state[column]) for column, table in links.items() if state and state.get(column))


class Narrator:
    def __init__(self, names: Mapping[Record, str], clock: Clock) -> None:
        self._names, self._clock = names, clock

    @classmethod
    def of(cls, tx: Transaction, rows: Sequence[Row], clock: Clock, *, short: bool = False) -> Self:
        records = {each for row in rows for side in ("before", "after") for each in mentioned(row[side], row["entity"])}
        return cls(history.names(tx, records, short=short), clock)

    def tell(self, entity: str, before: State | None, after: State | None) -> str:
        kind, state = kind_of(entity), after or before or {}
        if entity == UNAUDITED:
            return _unaudited(state)
        say = partial(self._value, kind, state)
        subject = kind.subject(state, say) if kind.subject else self._title(kind, state) or f"A {kind.noun}"
        if after is None:
            return f"{subject} was removed."
        if own_words := kind.sentence(before, after, subject, say):
            return own_words
        if before is None:
            return f"{subject} was added."
        changed = [column for column in _changed(before, after) if kind[column].public or kind[column].to]
        changed = _as_whole_amounts(kind, changed, before, after)
        told = "; ".join(part for column in changed for part in self._difference(kind, column, before, after))
        return f"{subject}: {told}." if told else f"{subject} was updated."

    def change(self, row: Row) -> Change:
        kind, old, new = kind_of(row["entity"]), row["before"] or {}, row["after"] or {}
        state = new or old
        columns = sorted(column for column in _changed(old, new) if column != kind.part_of)
        if not (old and new):
            columns = [name for name in columns if kind[name].type != "flag" or state[name] != kind[name].default]
        before, after = (
            {name: "set" if _is_stamp(kind, name) and each.get(name) else each.get(name) for name in columns}
            if each
            else {}
            for each in (old, new)
        )
        record = self._title(kind, state) or kind.noun

        if not old:
            adjective = "new"
        elif not new:
            adjective = "removed"
        else:
            adjective = str(state.get("kind") or "").replace("_", " ")
        subject = f"{adjective} {kind.noun}".strip()
        summary = f"{record}, {subject}: " + self._details(
            kind, *_with_amounts(kind, columns, (before, old), (after, new))
        )
        if row["entity"] == UNAUDITED:
            summary = _unaudited(state)
        return Change(
            entity=row["entity"],
            action="update" if old and new else "create" if new else "delete",
            record=record,
            name=state["name"] if kind.title not in (None, "name") and state.get("name", record) != record else None,
            record_id=row["entity_id"],
            asset_id=row["whole_id"] if row["whole"] == "assets" else None,
            before=before,
            after=after,
            summary=summary,
            parts=parts_of(summary),
        )

    def _details(self, kind: Kind, columns: Sequence[str], before: State, after: State) -> str:
        """Each column's old and new value. A side is empty if the record is new, or removed."""
        sides = [side for side in (before, after) if side]

        def said(column: str, values: State) -> str:
            if _is_stamp(kind, column) and values[column]:
                return "now" if values is after else "then"
            if values[column] is None or kind[column].to or kind[column].type in _WORDED_TYPES:
                return self._value(kind, values, column)
            if kind.links_to_any and column == "record_id":
                return self._value(kind, values, column)
            text = printable(str(values[column]), 200)
            return choice(text) if kind[column].type == "choice" else text

        details: list[str] = []
        for column in columns:
            if (column == "extra" and kind.has_extra) or (kind.links_to_any and not kind[column].public):
                continue
            details.append(_name_of(kind, column) + " " + joined(" → ", [said(column, side) for side in sides]))
        if kind.has_extra:
            for key in _changed(before.get("extra") or {}, after.get("extra") or {}, ()):
                values = [_plain((side["extra"] or {}).get(key)) for side in sides]
                details.append(f"{printable(key)} {' → '.join(values)}")
        return _listed(details)

    def _title(self, kind: Kind, state: State) -> str | None:
        if kind is dependencies.KIND:
            return " needs ".join(dependencies.ends(state, partial(self._value, kind, state)))
        columns = [kind.part_of] if kind.part_of else kind.identity or ("tag", "name")
        whole = {name: str(state[name]) for name in columns if name == kind.title}
        return ", ".join(
            whole.get(name) or self._value(kind, state, name) for name in columns if state.get(name) is not None
        )

    def _difference(self, kind: Kind, column: str, before: State, after: State) -> Iterator[str]:
        if column != "extra" or not kind.has_extra:
            name = kind[column].label or kind[column].name.replace("_", " ")
            yield f"{name} changed from {self._value(kind, before, column)} to {self._value(kind, after, column)}"
            return
        old, new = before.get(column) or {}, after[column]
        keys = _changed(old, new, ())
        for key in keys[:5]:
            yield f"{printable(key)} changed from {_plain(old.get(key))} to {_plain(new.get(key))}"
        if len(keys) > 5:
            yield f"{count(len(keys) - 5, 'more extra column')} changed"

    def _value(self, kind: Kind, state: State, column: str) -> str:
        field, value = kind[column], state.get(column)
        if kind.links_to_any and column == "record_id" and state.get("entity"):
            field = replace(field, type="link", to=state["entity"])
        match field.type if value is not None else None:
            case "link":
                return self._names.get((field.to, state[column]), f"deleted {kind_of(field.to).noun} {value}")
            case "choice":
                return str(value).replace("_", " ")
            case "conditions":
                return printable(in_words(state[column]), 1000)
            case "prose":
                return f'"{_plain(value)}"'
            case "money":
                return money.in_words(state[column], state.get("currency") or self._clock.currency)
            case "moment":
                return self._clock.in_words(datetime.fromisoformat(state[column]))
            case "flag":
                return "yes" if value else "no"
            case "number":
                return f"{Decimal(str(value)):f}"
        return _plain(value)


def summarise(entity: str, before: State | None, after: State | None, target: str | None) -> str:
    """For evidence. Free text stays out, being long and written by anyone. `target` is a dependency's far end."""
    kind, subject = kind_of(entity), ""
    if kind is dependencies.KIND:
        subject = f"dependency on {target or 'a deleted record'}"
    elif kind.part_of:
        subject = f"{(after or before or {}).get('kind', '').replace('_', ' ')} {kind.noun}"
    if after is None:
        return f"{subject} removed".strip()
    if before is None:
        return f"{subject} booked for {after['due_on']}" if "due_on" in after else f"{subject} added".strip()
    changed = sorted(_changed(before, after))
    spelt = [name for name in changed if kind[name].type in ("choice", "day")]
    parts = [f"{name} {before.get(name) or 'none'} to {after[name] or 'none'}".replace("_", " ") for name in spelt]
    if others := [name.removesuffix("_id").replace("_", " ") for name in changed if name not in spelt]:
        parts.append(f"{', '.join(others)} changed")
    return (f"{subject}: " if subject else "") + "; ".join(parts)


def _name_of(kind: Kind, column: str) -> str:
    """A screen calls the field what its forms call it."""
    name, label = column.removesuffix("_id").replace("_", " "), kind[column].screen_label or kind[column].label
    return coded("label", name, label) if label else name


def _as_whole_amounts(kind: Kind, columns: Sequence[str], before: State, after: State) -> list[str]:
    """A change of currency is told as one of each amount that is in it."""
    amounts = [name for name in kind.amounts if before.get(name) is not None or after.get(name) is not None]
    if not amounts or "currency" not in columns:
        return list(columns)
    return [*(name for name in columns if name != "currency"), *(name for name in amounts if name not in columns)]


def _with_amounts(
    kind: Kind, columns: Sequence[str], before: tuple[State, State], after: tuple[State, State]
) -> tuple[list[str], State, State]:
    """Each side is the columns that changed and the whole record, from which its amounts and currency are added."""
    old, new = (
        {**changed, **{name: record.get(name) for name in (*kind.amounts, "currency")}} if changed else changed
        for changed, record in (before, after)
    )
    return _as_whole_amounts(kind, columns, before[1], after[1]), old, new


def _listed(details: Sequence[str]) -> str:
    """A loan's stamps are parts of their own, with the separator before them, so that a client can leave one out."""
    pieces = []
    for place, detail in enumerate(details):
        piece = "; " + detail if place else detail
        pieces.append(coded(_LOAN_STAMPS[detail], piece) if detail in _LOAN_STAMPS else piece)
    return joined("", pieces)


def _changed(before: State, after: State, ignored: Sequence[str] = _GENERATED) -> list[str]:
    return [key for key in {**after, **before} if key not in ignored and before.get(key) != after.get(key)]


def _unaudited(note: State) -> str:
    if "words" in note:
        return str(note["words"])
    return f"Wrote {count(note['rows'], 'row')} of {note['table']}, which has no audit trail and cannot be undone."


def _is_stamp(kind: Kind, column: str) -> bool:
    return kind[column].is_stamp if kind[column].type == "moment" else column.endswith("_at")


def _plain(value: object) -> str:
    return "none" if value is None else printable(" ".join(str(value).split()))
