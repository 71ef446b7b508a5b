"""The day from which a search looks at the records, and what cannot be known of that day."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError, invalid_fields, printable
from assetpilot.domain.kinds import BY_TABLE, keys_of
from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.secrets import redact
from assetpilot.domain.sentences import field_name
from assetpilot.domain.windows import Window
from assetpilot.domain.wording import count, listing
from assetpilot.store.audit.history import recorded_since
from assetpilot.store.past import late_entries
from assetpilot.store.past.tables import PastTable
from assetpilot.store.past.transaction import PastTransaction
from assetpilot.store.searching.selection import Selection
from assetpilot.store.transaction import Transaction

NAMES_EXPLAINED = 5
_AS_OF = field_name("as_of")
# The trail says when a thing was entered. These columns say when it began and ended, in whichever kind has them.
_BEGINNINGS = ("purchased_on", "out_at", "given_on", "opened_at", "deployed_at", "started_on", "completed_on", "due_on")
_ENDINGS = ("disposed_on", "in_at", "retired_on", "resolved_at")


@dataclass(frozen=True)
class Viewpoint:
    tx: Transaction
    """Every statement of the search goes through it."""
    clock: Clock

    def notes(self) -> list[str]:
        """What cannot be known of that day. It is asked after the search's statements have run."""
        return []

    def later_names(self, selection: Selection) -> list[str]:
        """Says where the search asks for a tag, a serial or a name that its record got only afterwards."""
        return []


@dataclass(frozen=True)
class _PastViewpoint(Viewpoint):
    tx: PastTransaction
    kind: Kind

    def notes(self) -> list[str]:
        notes = [f"These are the records as they stood at the end of {self.tx.day}, by what had been entered by then."]
        for table in list(self.tx.tables.values()):
            # A link to a record of any kind reads every table for its names, and counts none of their records.
            is_counted = table.name == self.kind.table or not self.kind.links_to_any
            if table.has_changed and table.name in BY_TABLE and is_counted:
                notes += self._entered_later(BY_TABLE[table.name], table)
        if self.tx.left_out:
            fields = list(self.tx.left_out)
            notes.append(f"Left out, since no history is kept of them: {listing(fields, shown=len(fields))}.")
        if self.tx.boundary.is_blurred:
            notes.append(
                "Some changes were stored out of the order of their times. A record is shown as it was before its "
                "first change that is dated after that day, and so without any that were stored after that one."
            )
        return notes

    def later_names(self, selection: Selection) -> list[str]:
        notes = []
        for kind, column, value in _names_sought(selection)[:NAMES_EXPLAINED]:
            for former in late_entries.values_before(self.tx, kind.table, column, value):
                notes.append(
                    f'The {kind.noun} whose {kind[column].name} is "{printable(value, 60)}" today had '
                    f'"{printable(redact(former), 60)}" on that day.'
                )
        return notes

    def _entered_later(self, kind: Kind, table: PastTable) -> Iterator[str]:
        tx, day = self.tx, self.tx.day
        if not (last_id := late_entries.last_id(tx, table)):
            first = late_entries.first_later_change(tx, table).astimezone(self.clock.zone).date()
            yield f"No {kind.noun} had been entered by that day. The first was entered on {first}."
        began, ended = _field_among(kind, _BEGINNINGS), _field_among(kind, _ENDINGS)
        if began and (late := late_entries.added_late(tx, table, last_id, began.column, self._limit(began))):
            yield (
                f"Not counted: {count(late, kind.noun, kind.plural)} entered later, with "
                + field_name(began.name)
                + " on or before that day. "
                + _by_dates(kind, day)
            )
        if ended and (late := late_entries.dated_late(tx, table, ended.column, self._limit(ended))):
            yield (
                f"For {count(late, kind.noun, kind.plural)}, "
                + field_name(ended.name)
                + " is on or before that day but was entered later, so it is blank here."
            )

    def _limit(self, field: Field) -> date | datetime:
        """The first value of the field that lies after the day."""
        return _end_of(self.tx.day, self.clock) if field.type == "moment" else self.tx.day + timedelta(1)


def viewpoint_of(tx: Transaction, kind: Kind, clock: Clock, as_of: date | None) -> Viewpoint:
    today = clock.today()
    if as_of is None or as_of == today:
        return Viewpoint(tx, clock)
    if as_of > today:
        raise _refusal(f"{as_of} is still to come: today is {today}." + _value_on(kind, as_of))
    if kind.is_view:
        moment = next((each.name for each in kind.fields if each.type == "moment"), None)
        instead = f" Leave out as_of, and ask for {moment} le {as_of}." if moment else ""
        raise _refusal(f"The {kind.plural_noun} cannot be searched as they stood on another day.{instead}")
    if any(each.supplied_as for each in kind.computed.values()):
        raise _refusal(f"The {kind.plural_noun} are only judged for today. Search a check's kind with check and as_of.")
    end, began = _end_of(as_of, clock), recorded_since(tx)
    if began is None or began >= end:
        start = f"The records begin on {began.astimezone(clock.zone).date()}" if began else "Nothing is recorded yet"
        by_dates = _by_dates(kind, as_of)
        instead = (" " + by_dates if by_dates else "") + _value_on(kind, as_of)
        raise _refusal(f"{start}, so how things stood on {as_of} is not known." + instead)
    return _PastViewpoint(PastTransaction(tx, as_of, end), replace(clock, frozen_at=end - timedelta.resolution), kind)


def _names_sought(selection: Selection) -> list[tuple[Kind, str, str]]:
    """Each with the kind and the column in which it was looked for."""
    own, sought = selection.columns.kind, []
    for test in (each for clause in selection.clauses for each in clause if each.condition.op in ("eq", "in")):
        kind, field = test.column.owner.kind if test.column.owner else own, test.column.field
        if field and field.column in keys_of(kind):
            sought += [(kind, field.column, value) for value in test.condition.value]
    if selection.query:
        sought += [(own, column, selection.query) for column in keys_of(own)]
    # Or a reader could test guesses at a secret that was stored as a key.
    return [(kind, column, value) for kind, column, value in sought if redact(value) == value]


def _end_of(day: date, clock: Clock) -> datetime:
    return Window.of_days(day, day, clock.zone).end


def _field_among(kind: Kind, columns: tuple[str, ...]) -> Field | None:
    stored = {each.column: each for each in kind.fields if each.stored}
    return next((stored[column] for column in columns if column in stored), None)


def _by_dates(kind: Kind, day: date) -> str:
    """How to ask today's records what they say of the day. It is empty if the kind has no such dates."""
    if not (began := _field_among(kind, _BEGINNINGS)):
        return ""
    conditions = field_name(began.name) + f" le {day}"
    if ended := _field_among(kind, _ENDINGS):
        conditions += ", and " + field_name(ended.name) + f" empty or gt {day}"
    return f"To go by the dates in today's records, search {kind.name} without " + _AS_OF + " for " + conditions + "."


def _value_on(kind: Kind, day: date) -> str:
    if "book_value" not in kind.computed:
        return ""
    return (
        " Without "
        + _AS_OF
        + ", the field "
        + field_name(f"book_value.{day}")
        + " gives the value on that day, from today's records."
    )


def _refusal(problem: str) -> AssetPilotError:
    return invalid_fields([("as_of", problem)])
