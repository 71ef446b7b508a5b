"""From a field's name to its SQL: native, computed, custom, or reached through a link."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from difflib import get_close_matches
from typing import Any, Self

from assetpilot.domain.caching import read_once
from assetpilot.domain.clock import Clock
from assetpilot.domain.custom_spellings import BETWEEN_VALUES
from assetpilot.domain.dated_amounts import dated_amount
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.kind_parts import Computed
from assetpilot.domain.kinds import BY_TABLE, TABLES
from assetpilot.domain.kinds.declaration import CURRENCY, Field, Kind
from assetpilot.domain.linking import ReverseLink, kind_named, reverse_link, reverse_links
from assetpilot.domain.rules import in_sql
from assetpilot.domain.secrecy import HOW_TO_CLEAR, Secrecy
from assetpilot.domain.sentences import advice
from assetpilot.domain.where import field_key
from assetpilot.store.past.changes import reading
from assetpilot.store.query import text_array
from assetpilot.store.searching.amounts import Rates
from assetpilot.store.searching.column import Amount, Column, Owner, Period
from assetpilot.store.searching.custom_fields import CustomField, custom_fields
from assetpilot.store.searching.spellings import spellings_in
from assetpilot.store.secrecy import redacted_conditions, redacted_sql, secrecy_of
from assetpilot.store.transaction import Transaction

MAX_STEPS = 3
_TYPES = {"prose": "text", "day": "date", "money": "number", "whole": "number", "flag": "boolean"}
_SQL_TYPES = {"date": "date", "boolean": "boolean", "number": "numeric", "money": "numeric"}
_PERIODS = {"year": "YYYY", "quarter": 'YYYY-"Q"Q', "month": "YYYY-MM", "day": "YYYY-MM-DD"}


class Columns:
    """The fields of one query's kind, with the joins and parameters that those asked for need."""

    requires_links_to_exist = True

    def __init__(
        self, tx: Transaction, kind: Kind, clock: Clock, currency: str | None = None, rates: Rates | None = None
    ) -> None:
        """With `currency`, every amount is converted to it, and is NULL where there is no rate."""
        self.tx, self.kind, self.clock = reading(tx, kind), kind, clock
        self.currency, self.rates = currency, rates or Rates(tx, clock)
        self.params: dict[str, Any] = {"today": clock.today(), "now": clock.now(), "zone": str(clock.zone)}
        self.notes: list[str] = []
        self._amounts: set[str] = set()
        self.supply: Callable[[Transaction, Kind, Clock], Mapping[int, Any]] = lambda tx, kind, clock: {}
        self._joins: dict[str, str] = {}
        self._custom: dict[str, dict[str, CustomField]] = {}
        self._bound: dict[tuple[str, str], str] = {}
        self._spellings: dict[str, dict[str, str]] = {}
        self._secret: dict[str, dict[str, CustomField]] = {}

    @read_once
    def secrecy(self) -> Secrecy:
        return secrecy_of(self.tx)

    @read_once
    def table_sizes(self) -> dict[str, int]:
        """In bytes, as the tables are today."""
        sql = """SELECT json_object_agg(name, pg_relation_size(to_regclass('public.' || name)))
                 FROM unnest(CAST(:tables AS text[])) name"""
        return dict(self.tx.present.value(sql, tables=text_array(TABLES)))

    def folded(self, texts: Sequence[str]) -> list[str]:
        """Without their case and accents, as the database has it."""
        if all(each.isascii() for each in texts):
            return [each.lower() for each in texts]
        return self.tx.column("SELECT folded(unnest(CAST(:texts AS text[])))", texts=text_array(texts))

    def beside(self, kind: Kind) -> Self:
        """For a subquery on that kind. It has the same parameters, and joins and notes of its own."""
        other = copy(self)
        other.kind, other.secrecy, other.notes = kind, self.secrecy, []
        other._joins, other._spellings = {}, {}
        return other

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    @read_once
    def _supplied(self) -> str:
        """SQL for the values of the fields that no SQL can give, by each record's id."""
        return self.bind(dict(self.supply(self.tx, self.kind, self.clock)), "jsonb")

    @property
    def has_amounts(self) -> bool:
        """Whether any has been asked for so far."""
        return bool(self._amounts)

    @property
    def source(self) -> str:
        return " ".join([f"{self.kind.table} t", *self._joins.values()])

    def bind(self, value: Any, sql_type: str = "text") -> str:
        """A list becomes a subquery of its items."""
        stored = json.dumps(value, default=str) if isinstance(value, list | dict) else str(value)
        if isinstance(value, list):
            return f"(SELECT CAST(json_array_elements_text({self.bind(stored, 'json')}) AS {sql_type}) AS item)"
        name = self._bound.setdefault((stored, sql_type), f"value_{len(self._bound)}")
        self.params[name] = stored
        return f"CAST(:{name} AS {sql_type})"

    def bind_texts(self, texts: Iterable[str]) -> str:
        """As an array, whose items the planner can see."""
        return self.bind(text_array(texts), "text[]")

    def converted(self, amount: Amount, currency: str) -> str:
        """Each amount is rounded by itself, so that a total is the sum of the amounts that are shown."""
        factors = {code: f"{each.factor:f}" for code, each in self.rates.to(currency).items()}
        return f"round({amount.sql} * CAST({self.bind(factors, 'jsonb')} ->> {amount.currency_sql} AS numeric), 2)"

    def add_join(self, alias: str, sql: str) -> None:
        self._joins.setdefault(alias, sql)

    def spellings(self, column: Column) -> dict[str, str]:
        """Of a field that is spelt freely: each stored value, with its folded form."""
        assert column.spelt_freely_in and column.field
        if column.name not in self._spellings:
            self._spellings[column.name] = spellings_in(self.tx, column.spelt_freely_in, column.field.column)
        return self._spellings[column.name]

    def plain(self, value: Any) -> Any:
        """A value that was read, as JSON has it."""
        if isinstance(value, datetime):
            return value.astimezone(self.clock.zone).isoformat(timespec="seconds")
        if isinstance(value, Decimal):
            return int(value) if value == int(value) else float(value)
        return value.isoformat() if isinstance(value, date) else value

    def native(self, kind: Kind | None = None) -> list[str]:
        kind = kind or self.kind
        return [each.name for each in kind.public_fields if each.stored and self.shows(kind, each.column)]

    def computed(self, kind: Kind | None = None) -> list[str]:
        kind = kind or self.kind
        known = [name for name, each in kind.computed.items() if not each.is_internal and self.tx.knows(name, each.sql)]
        return [name for name in known if self.shows(kind, name)]

    def shows(self, kind: Kind, field: str) -> bool:
        """A field that is hidden from an employee does not exist for them, so that it cannot pass for a blank one."""
        return self.tx.confined_to is None or field in kind.own_fields

    def custom(self, kind: Kind | None = None) -> list[str]:
        taken = set(map(field_key, ["id", *self.native(kind), *self.computed(kind)]))
        found = self._custom_of(kind or self.kind)
        return [EXTRA_PREFIX + each.keys[0] if key in taken else each.keys[0] for key, each in found.items()]

    def secret_keys(self) -> list[str]:
        """Every spelling of the custom fields that are hidden."""
        self._custom_of(self.kind)
        return [key for each in self._secret[self.kind.name].values() for key in each.keys]

    def shown_extra(self, extra: dict[str, Any]) -> dict[str, Any]:
        """A record's custom fields, without their secrets."""
        return self.secrecy.shown(self.kind, {"extra": extra})["extra"] if extra else extra

    def custom_texts(self) -> str:
        """SQL for the `key` and `value` of each custom field of the record that may be searched."""
        hidden, extra = self.secret_keys(), "t.extra"
        if hidden:
            extra = f"t.extra - ARRAY{self.bind(hidden)}"
        keys = [key for each in self._custom_of(self.kind).values() for key in each.keys]
        if spotted := [key for key in keys if self.secrecy.needs_redacting(self.kind, EXTRA_PREFIX + key)]:
            value = f"CASE WHEN key IN {self.bind(spotted)} THEN {redacted_sql('value')} ELSE value END"
            return f"LATERAL (SELECT key, {value} AS value FROM jsonb_each_text({extra})) custom"
        return f"jsonb_each_text({extra})"

    def __getitem__(self, name: str) -> Column:
        if found := self.find(name):
            return found
        raise self._unknown(name)

    def find(self, name: str) -> Column | None:
        return self._find(self.kind, "t", name.strip(), MAX_STEPS)

    def custom_key(self, name: str) -> str | None:
        """The commonest spelling of a custom field that exists."""
        found = self._custom_of(self.kind).get(field_key(name))
        return found.keys[0] if found else None

    def of(self, kind: Kind, alias: str, name: str) -> Column:
        """A field of the record that has this alias."""
        if found := self._own(kind, alias, name):
            return found
        raise self._unknown(name)

    def stored_sql(self, kind: Kind, alias: str, field: Field) -> str:
        """The column as it is stored, but for any secret in it."""
        sql = f"{alias}.{field.column}"
        if field.type in ("text", "prose") and self.secrecy.needs_redacting(kind, field.column):
            return redacted_sql(sql)
        if field.type == "conditions" and self._redacted_conditions:
            return f"coalesce({self.bind(self._redacted_conditions, 'jsonb')} -> CAST({alias}.id AS text), {sql})"
        return sql

    @read_once
    def _redacted_conditions(self) -> dict[int, Any]:
        return redacted_conditions(self.tx, self.secrecy)

    def computed_sql(self, kind: Kind, alias: str, computed: Computed) -> str:
        if computed.supplied_as:
            value = f"({self._supplied} -> CAST({alias}.id AS text) ->> '{computed.supplied_as}')"
            return f"CAST({value} AS numeric)" if computed.type == "number" else value
        sql = in_sql(computed.sql, kind.table, alias)
        if computed.type != "text":
            return sql
        if computed.quotes is None:
            has_secret = kind.table in self.secrecy.spotted
        else:
            has_secret = any(self.secrecy.needs_redacting(kind, column) for column in computed.quotes)
        return redacted_sql(sql) if has_secret else sql

    def _find(self, kind: Kind, alias: str, name: str, steps: int) -> Column | None:
        if found := self._own(kind, alias, name):
            return found
        if steps == 0:
            return None
        for at in (at for at, letter in enumerate(name) if letter == "."):
            head = self._own(kind, alias, name[:at])
            if head and (found := self._part_of(head, alias, name[at + 1 :], steps)):
                return found
        return self._count_of(kind, alias, name)

    def _count_of(self, kind: Kind, alias: str, name: str) -> Column | None:
        """`KIND.count`, or `KIND.LINK.count` where the kind has two links."""
        other, *rest = name.split(".")
        if len(rest) not in (1, 2) or field_key(rest[-1]) != "count" or not kind_named(other):
            return None
        link = reverse_link(kind, other, rest[0] if rest[1:] else None, name)
        if not self.shows(link.kind, link.field.column):
            return None
        name = ".".join([link.kind.name, link.via, "count"] if rest[1:] else [link.kind.name, "count"])
        if link.is_nested:
            self.note(f"{name} includes those of the {kind.plural_noun} within.")
        if link.kind.ended:
            self.note(f"{name} includes those that are {link.kind.ended.words}.")
        if not self.tx.value(f"SELECT EXISTS (SELECT FROM {link.kind.table} t WHERE {link.is_set('t')})"):
            self.note(link.none_recorded)
        counts = points_to(link, f"linking.{link.field.column}", alias)
        sql = f"(SELECT count(*) FROM {link.kind.table} linking WHERE {link.is_set('linking')} AND {counts})"
        return Column(name, "number", sql, overlaps=link.is_nested)

    def _part_of(self, head: Column, alias: str, rest: str, steps: int) -> Column | None:
        """What follows a dot: a field of a linked record, or a date's period."""
        if head.field and head.field.to:
            linked = BY_TABLE[head.field.to]
            if linked.nesting and field_key(rest) == "name":
                return replace(head, name=f"{head.name}.name")
            if rest == "id" and head.id_sql:
                return Column(f"{head.name}.id", "number", head.id_sql)
            if found := self._find(linked, self._join(alias, head.field), rest, steps - 1):
                owner = found.owner or Owner(f"{alias}.{head.field.column}", linked)
                if found.type == "number" and not (found.field or found.is_custom):
                    # What is counted for no record is blank, and not 0.
                    found = replace(found, sql=f"CASE WHEN {owner.id_sql} IS NOT NULL THEN {found.sql} END")
                if amount := found.amount:
                    found = replace(
                        found, amount=amount._replace(currency_field=f"{head.name}.{amount.currency_field}")
                    )
                return replace(found, name=f"{head.name}.{found.name}", owner=owner)
        elif head.type in ("date", "moment") and (unit := rest.lower()) in _PERIODS:
            day = head.typed(head.sql) if head.type == "date" else f"{head.sql} AT TIME ZONE {self._zone()}"
            period = Period(f"date_trunc('{unit}', CAST({day} AS timestamp))", _PERIODS[unit])
            return Column(f"{head.name}.{unit}", "period", f"to_char({day}, '{period.format}')", period=period)
        return None

    def _own(self, kind: Kind, alias: str, name: str) -> Column | None:
        key = field_key(name)
        if name.lower().startswith(EXTRA_PREFIX):
            return self._from_extra(kind, alias, field_key(name[len(EXTRA_PREFIX) :]), EXTRA_PREFIX)
        if found := self._declared(kind, alias, key):
            if key != "id" and (twin := self._custom_of(kind).get(key)) and twin.shapes:
                note = f'A custom field is also called {found.name}. To use it, write "{EXTRA_PREFIX}{twin.keys[0]}".'
                self.note(note)
            return found
        return self._from_extra(kind, alias, key)

    def _declared(self, kind: Kind, alias: str, key: str) -> Column | None:
        if key == "id":
            return Column("id", "number", f"{alias}.id")
        for name, computed in {**kind.computed, **dated_amount(kind, key)}.items():
            if field_key(name) == key and not computed.is_internal and self._has(kind, name):
                node = f"{alias}.{name}" if computed.type == "node" else None
                sql = self._as_shown(kind, alias, name, computed)
                column = Column(name, computed.type, sql, id_sql=node, description=computed.description)
                return self._of_money(column, alias) if computed.type == "money" else column
        for link in (each for each in kind.links if field_key(each.column) == key and self._has(kind, each.column)):
            return Column(link.column, "link", f"CAST({alias}.{link.column} AS text)", link, f"{alias}.{link.column}")
        for field in (each for each in kind.fields if each.stored and field_key(each.name) == key):
            if not self._has(kind, field.column):
                return None
            sql, type = self.stored_sql(kind, alias, field), _TYPES.get(field.type, field.type)
            if field.is_version:
                type = "version"
            if field.to:
                title = f"{self._join(alias, field)}.{BY_TABLE[field.to].title or 'id'}"
                return Column(field.name, type, f"CAST({title} AS text)", field, sql, description=field.description)
            if field.stands_for:
                return Column(
                    field.name, type, sql, field, field.stands_for.format(t=alias), description=field.description
                )
            if field.type == "money":
                return self._of_money(Column(field.name, type, sql, field, description=field.description), alias)
            if field == CURRENCY and self.clock.currency:
                amounts = ", ".join(f"{alias}.{column}" for column in kind.amounts)
                sql = f"CASE WHEN num_nonnulls({sql}, {amounts}) > 0 THEN {self._currency_of(alias)} END"
            sql = f"nullif({sql}, '')" if field.type == "prose" else sql
            table = kind.table if field.is_spelt_freely else None
            return Column(field.name, type, sql, field, description=field.description, spelt_freely_in=table)
        return None

    def _as_shown(self, kind: Kind, alias: str, name: str, computed: Computed) -> str:
        """SQL for a computed field, which is blank where an employee may not see it."""
        if not self.shows(kind, name):
            return f"CAST(NULL AS {_SQL_TYPES.get(computed.type, 'text')})"
        sql = self.computed_sql(kind, alias, computed)
        if self.tx.confined_to is not None and computed.type in ("boolean", "number"):
            # Of a record that is only named, false or 0 would come from its blanks.
            return f"CASE WHEN {alias}.is_own THEN {sql} END"
        return sql

    def _has(self, kind: Kind, field: str) -> bool:
        return self.shows(kind, field)

    def _of_money(self, column: Column, alias: str) -> Column:
        self._amounts.add(column.name)
        amount = Amount(column.sql, self._currency_of(alias), CURRENCY.name)
        sql = self.converted(amount, self.currency) if self.currency else column.sql
        return replace(column, type="number", sql=sql, amount=amount)

    def _currency_of(self, alias: str) -> str:
        stored = f"{alias}.{CURRENCY.column}"
        return f"coalesce({stored}, {self.bind(self.clock.currency)})" if self.clock.currency else stored

    def _from_extra(self, kind: Kind, alias: str, key: str, prefix: str = "") -> Column | None:
        if (found := self._custom_of(kind).get(key)) is None:
            if hidden := self._secret[kind.name].get(key):
                message = f'The field "{printable(hidden.keys[0])}" holds secrets, so nobody can read or search it.'
                raise AssetPilotError("invalid_input", f"{message} {HOW_TO_CLEAR}", field=printable(hidden.keys[0]))
            return None
        values = [f"nullif({alias}.extra ->> {self.bind(each)}, '')" for each in found.keys]
        unit = found.unit if found.type == "number" else None
        reader = (
            "folded({})" if found.type == "text" else f"as_{found.type}({{}}{f', {self.bind(unit)}' if unit else ''})"
        )
        sql = _every_value(values, reader) if values[1:] else values[0]
        if self.secrecy.needs_redacting(kind, EXTRA_PREFIX + key):
            sql = redacted_sql(sql)
        return Column(
            prefix + found.keys[0],
            found.type,
            sql,
            reader=reader,
            unit=unit,
            may_hold_several=len(values) > 1,
            blanks=found.blanks,
            has_only_numbers=len(values) == 1 and set(+found.tally) == {"number"},
        )

    def _custom_of(self, kind: Kind) -> dict[str, CustomField]:
        if kind.name not in self._custom:
            found = custom_fields(self.tx, kind) if kind.has_extra else {}
            hidden = {key for key, each in found.items() if any(self.secrecy.is_secret(kind, one) for one in each.keys)}
            self._custom[kind.name] = {key: each for key, each in found.items() if key not in hidden}
            self._secret[kind.name] = {key: found[key] for key in hidden}
        return self._custom[kind.name]

    def _join(self, alias: str, link: Field) -> str:
        joined = f"{alias}_{link.name}"
        self.add_join(joined, f"LEFT JOIN {link.to} {joined} ON {joined}.id = {alias}.{link.column}")
        return joined

    def _zone(self) -> str:
        return self.bind(self.clock.zone)

    def _unknown(self, name: str) -> AssetPilotError:
        def names(kind: Kind) -> list[str]:
            return [*self.native(kind), *self.computed(kind), *self.custom(kind)]

        own, key = names(self.kind), field_key(name)
        if self.tx.confined_to is not None:
            message = f'An employee sees no field "{printable(name)}" of {self.kind.name}, only {", ".join(own)}.'
            return AssetPilotError("invalid_input", message, field=printable(name), suggestions=[])
        linked = [f"{link.name}.{each}" for link in self.kind.links for each in names(BY_TABLE[link.to])]
        counts = [f"{link.kind.name}.count" for link in reverse_links(self.kind)]
        spelt = {field_key(each): each for each in (*counts, *linked, *own)}
        headers = [each.name for each in self.kind.public_fields if key in map(field_key, (each.column, *each.headers))]
        within = [each for each in own if key in field_key(each) or (len(each) > 3 and field_key(each) in key)]
        through = [each for each in linked if field_key(each.partition(".")[2]) == key]
        close = [spelt[each] for each in get_close_matches(key, spelt, 4, 0.7)]
        near = list(dict.fromkeys([*headers, *through, *within, *close]))[:6]
        if near:
            hint = f"Near ones: {', '.join(near)}."
        else:
            hint = f"They have {', '.join(own[:40])}{', …' if len(own) > 40 else ''}."
        message = f'{self.kind.name} have no field "{printable(name)}". {hint}' + advice("list_fields")
        return AssetPilotError("invalid_input", message, field=printable(name), suggestions=near)


def _every_value(values: list[str], reader: str) -> str:
    """SQL for the values that a record has under a field's spellings. Those that read alike are one."""
    listed = ", ".join(values)
    different = f"""SELECT (array_agg(spelt ORDER BY place))[1] AS spelt, min(place) AS place
        FROM unnest(ARRAY[{listed}]) WITH ORDINALITY spellings (spelt, place) WHERE spelt IS NOT NULL
        GROUP BY coalesce(CAST({reader.format("spelt")} AS text), folded(spelt))"""
    return f"""CASE WHEN num_nonnulls({listed}) < 2 THEN coalesce({listed})
        ELSE (SELECT string_agg(spelt, '{BETWEEN_VALUES}' ORDER BY place) FROM ({different}) different) END"""


def points_to(link: ReverseLink, linked_id: str, alias: str) -> str:
    """SQL for whether a link's value counts for the record that has this alias."""
    if link.is_nested and (nesting := BY_TABLE[link.field.to].nesting):
        return f"{linked_id} = ANY (CAST((SELECT {nesting.within}({alias}.id)) AS integer[]))"
    return f"{linked_id} = {alias}.id"


class InternalColumns(Columns):
    """The fields that the program itself names. They include no custom ones, so no statement is spent on those.

    A text also has the parts `.exact` and `.lower`, which are sorted and grouped without being folded.
    """

    requires_links_to_exist = False

    def _has(self, kind: Kind, field: str) -> bool:
        """A model keeps its shape for an employee, with blanks for what is hidden."""
        return True

    def _own(self, kind: Kind, alias: str, name: str) -> Column | None:
        if (computed := kind.computed.get(name)) and computed.is_internal:
            return Column(name, computed.type, self.computed_sql(kind, alias, computed))
        return self._declared(kind, alias, field_key(name))

    def _part_of(self, head: Column, alias: str, rest: str, steps: int) -> Column | None:
        if head.type == "text" and rest in ("exact", "lower"):
            return Column(f"{head.name}.{rest}", "key", head.sql if rest == "exact" else f"lower({head.sql})")
        return super()._part_of(head, alias, rest, steps)
