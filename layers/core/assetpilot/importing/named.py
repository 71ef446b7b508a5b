"""Locations and services: the records that are known by their name alone."""

from collections.abc import Mapping, Sequence
from typing import Any

from assetpilot.importing.directory import Directory, mentions_in
from assetpilot.importing.plan import Ledger, Plan, fold, name_key
from assetpilot.importing.report import quote
from assetpilot.importing.sheet import Sheet
from assetpilot.store import loading
from assetpilot.store.transaction import Row

CRITICALITIES = {"critical": (), "high": (), "medium": ("Med", "Moderate", "Normal"), "low": ()}
_DEFAULTS = {"services": {"criticality": "medium"}}


class Register:
    def __init__(self, plan: Plan, table: str) -> None:
        self.ledger = plan.ledger(table)
        self.by_name = {fold(row["name"]): row for row in loading.everything(plan.tx, table)}
        self._by_key = {name_key(name): row for name, row in self.by_name.items()}
        self._defaults = _DEFAULTS.get(table, {})

    def find(self, name: str) -> Row | None:
        return self.by_name.get(fold(name)) or self._by_key.get(name_key(name))

    def find_or_add(self, name: str) -> Row:
        if (row := self.find(name)) is None:
            row = self.ledger.add({"name": name, **self._defaults})
            self.by_name[fold(name)] = self._by_key[name_key(name)] = row
        return row


def plan_locations(sheet: Sheet, plan: Plan) -> Ledger:
    return _plan_rows(sheet, Register(plan, "locations"), {"city": sheet.text("city")})


def plan_services(sheet: Sheet, plan: Plan) -> Ledger:
    owners = Directory(plan).resolve(sheet, "owner", mentions_in(sheet, "owner"))
    criticalities = sheet.choices("criticality", CRITICALITIES)
    return _plan_rows(sheet, Register(plan, "services"), {"criticality": criticalities, "owner_id": owners})


def _plan_rows(sheet: Sheet, register: Register, columns: Mapping[str, Sequence[Any]]) -> Ledger:
    sheet.require("name")
    for index, name in enumerate(sheet.text("name")):
        if name is None:
            continue
        row = register.find_or_add(name)
        if (first := register.ledger.claim(row, index)) is not None:
            sheet.warn(index, "name", f"{quote(name)} repeats row {sheet.numbers[first]}, and is skipped.")
            continue
        values = {column: cells[index] for column, cells in columns.items()}
        register.ledger.merge(row, values | {"extra": sheet.extra(index)})
    return register.ledger
