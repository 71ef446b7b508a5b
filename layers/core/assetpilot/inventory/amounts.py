"""Keeps a search from mixing currencies in what it shows and in its order."""

from dataclasses import replace

from assetpilot.domain.money import UNSPECIFIED
from assetpilot.domain.sentences import field_name
from assetpilot.domain.wording import listing
from assetpilot.store.searching.amounts import Currencies
from assetpilot.store.searching.column import Column
from assetpilot.store.searching.selection import Order, Selection


class Amounts:
    def __init__(self, selection: Selection) -> None:
        self._selection, self._columns = selection, selection.columns
        self._found: dict[str, Currencies] = {}

    def stored_in(self, column: Column) -> Currencies:
        """The currencies of the matches. Where they are to be converted, each must have a rate."""
        if column.name not in self._found:
            found = self._found[column.name] = self._selection.currencies(column)
            if asked := self._columns.currency:
                self._columns.rates.require(column.name, found, asked)
                self._name_rates(found, asked)
        return self._found[column.name]

    def shown_in(self, column: Column) -> list[str]:
        """The currencies in which the column's values come, the commonest first."""
        if not column.amount:
            return []
        stored = self.stored_in(column)
        return [self._columns.currency] if self._columns.currency else list(stored)

    def with_currencies(self, names: list[str]) -> list[str]:
        """The fields, and after the first amount of a record its currency, unless none of the matches names one."""
        columns = [self._columns[name] for name in names]
        present, shown = {column.name for column in columns}, []
        for name, column in zip(names, columns, strict=True):
            shown.append(name)
            if not column.amount or column.amount.currency_field in present:
                continue
            if set(self.shown_in(column)) - {UNSPECIFIED}:
                present.add(column.amount.currency_field)
                shown.append(column.amount.currency_field)
        return shown

    def as_shown(self, columns: list[Column]) -> list[Column]:
        """Beside a converted amount, its record's currency is the one that it was converted to."""
        asked = self._columns.currency
        if not asked:
            return columns
        converted = set()
        for column in columns:
            if column.amount:
                self.stored_in(column)
                converted.add(column.amount.currency_field)
        return [replace(each, sql=self._columns.bind(asked)) if each.name in converted else each for each in columns]

    def comparable(self, column: Column) -> Column | None:
        """The column in a single currency. None if that needs a rate which is not stored."""
        if not column.amount or len(found := self.shown_in(column)) <= 1:
            return column
        target = self._common_currency(found)
        if self._columns.rates.missing(found, target):
            return None
        self._name_rates(self.stored_in(column), target, "Only the order is by worth. ")
        return replace(column, sql=self._columns.converted(column.amount, target))

    def why_not_comparable(self, column: Column) -> str:
        found, rates = self.shown_in(column), self._columns.rates
        target = self._common_currency(found)
        return f" is in {listing(found, shown=8)}." + rates.why_missing(rates.missing(found, target), target)

    def in_order(self, key: Order) -> list[Order]:
        """Amounts that cannot be compared are sorted within each currency."""
        if column := self.comparable(key.column):
            return [key._replace(column=column)]
        assert key.column.amount
        name, why = field_name(key.column.name), self.why_not_comparable(key.column)
        self._columns.note(
            name
            + why
            + " Each currency is sorted apart, so the first is not the overall "
            + ("largest." if key.descending else "smallest.")
        )
        currency = key.column.amount.code_sql
        return [Order(Column("currency", "key", f"CASE WHEN {key.column.sql} IS NOT NULL THEN {currency} END")), key]

    def _common_currency(self, found: list[str]) -> str:
        return self._columns.clock.currency or next(each for each in found if each != UNSPECIFIED)

    def _name_rates(self, currencies: Currencies, target: str, lead: str = "") -> None:
        if sentence := self._columns.rates.named(currencies, target):
            self._columns.note(lead + sentence)
