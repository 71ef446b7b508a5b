"""Finds the record that each cell of a link's column names."""

from collections.abc import Sequence

from assetpilot.domain.aliases import NAME
from assetpilot.domain.identity.naming import KeyIndex
from assetpilot.domain.kinds import kind_of
from assetpilot.domain.kinds.declaration import Field
from assetpilot.importing.matching.nodes import Nodes
from assetpilot.importing.matching.people import Directory
from assetpilot.importing.matching.registers import AmbiguousName, Register
from assetpilot.importing.plan import ImportPlan
from assetpilot.importing.report import quote, some_of
from assetpilot.importing.understanding.mentions import mentions_in
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import aliases, loading


def linked_ids(field: Field, sheet: Sheet, plan: ImportPlan) -> Sequence[int | None]:
    if find := _FINDERS.get(field.to):
        return find(field, sheet, plan)
    known = loading.titles(plan.tx, field.to)
    in_full, by_title = (
        KeyIndex([NAME], [row | {NAME: row[title]} for row in known], aliases.of_table(plan.tx, field.to))
        for title in ("full_title", "title")
    )
    ids: list[int | None] = []
    for index, name in enumerate(sheet.text(field.name)):
        found = in_full.named(name) or by_title.named(name)
        if name and not found:
            sheet.error(index, field.name, f"No {kind_of(field.to).noun} is called {quote(name)}. Import it first.")
        elif name and len(found) > 1:
            sheet.error(index, field.name, f"{quote(name)} could be {some_of([row['full_title'] for row in found])}.")
        ids.append(found[0]["id"] if len(found) == 1 else None)
    return ids


def _people(field: Field, sheet: Sheet, plan: ImportPlan) -> Sequence[int | None]:
    return Directory(plan).resolve(sheet, field.name, mentions_in(sheet, field.name))


def _assets(field: Field, sheet: Sheet, plan: ImportPlan) -> Sequence[int | None]:
    names = sheet.text(field.name)
    nodes = Nodes(sheet, plan, names)
    return [nodes.resolve(index, field.name, name, "asset") for index, name in enumerate(names)]


def _locations(field: Field, sheet: Sheet, plan: ImportPlan) -> Sequence[int | None]:
    register = Register(plan, field.to)
    ids: list[int | None] = []
    for index, name in enumerate(sheet.text(field.name)):
        try:
            ids.append(register.find_or_add(name)["id"] if name else None)
        except AmbiguousName as error:
            sheet.error(index, field.name, error.message)
            ids.append(None)
    return ids


# People and locations are added as they are named, as in a list of assets. Anything else must be there.
_FINDERS = {"people": _people, "assets": _assets, "locations": _locations}
