"""Finds the record that each cell of a link's column names."""

from collections.abc import Sequence

from assetpilot.domain.keys import grouped, name_key
from assetpilot.domain.kinds import kind_of
from assetpilot.domain.kinds.declaration import Field
from assetpilot.importing.matching.nodes import Nodes
from assetpilot.importing.matching.people import Directory
from assetpilot.importing.matching.registers import Register
from assetpilot.importing.plan import ImportPlan
from assetpilot.importing.report import quote, some_of
from assetpilot.importing.understanding.mentions import mentions_in
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import loading


def linked_ids(field: Field, sheet: Sheet, plan: ImportPlan) -> Sequence[int | None]:
    if find := _FINDERS.get(field.to):
        return find(field, sheet, plan)
    names = sheet.text(field.name)
    known = loading.titles(plan.tx, field.to)
    by_title, in_full = (grouped(known, lambda row, by=key: name_key(row[by])) for key in ("title", "full_title"))  # type: ignore[misc]
    found = [in_full[name_key(name)] or by_title[name_key(name)] if name else [] for name in names]
    for index, name in enumerate(names):
        if name and not found[index]:
            sheet.error(index, field.name, f"No {kind_of(field.to).noun} is called {quote(name)}. Import it first.")
        elif name and found[index][1:]:
            sheet.error(
                index, field.name, f"{quote(name)} could be {some_of([row['full_title'] for row in found[index]])}."
            )
    return [rows[0]["id"] if len(rows) == 1 else None for rows in found]


def _people(field: Field, sheet: Sheet, plan: ImportPlan) -> Sequence[int | None]:
    return Directory(plan).resolve(sheet, field.name, mentions_in(sheet, field.name))


def _assets(field: Field, sheet: Sheet, plan: ImportPlan) -> Sequence[int | None]:
    names = sheet.text(field.name)
    nodes = Nodes(sheet, plan, names)
    return [nodes.resolve(index, field.name, name, "asset") for index, name in enumerate(names)]


def _locations(field: Field, sheet: Sheet, plan: ImportPlan) -> Sequence[int | None]:
    register = Register(plan, field.to)
    return [register.find_or_add(name)["id"] if name else None for name in sheet.text(field.name)]


# People and locations are added as they are named, as in a list of assets. Anything else must be there.
_FINDERS = {"people": _people, "assets": _assets, "locations": _locations}
