"""ServiceNow's relation types: which of parent and child needs the other."""

from typing import NamedTuple

from assetpilot.importing.headers.columns import spelling_key
from assetpilot.importing.report import quote, refusal
from assetpilot.importing.understanding.sheet import Sheet


class Relation(NamedTuple):
    source: str
    """The field that names the one who needs the other."""
    target: str
    kind: str | None = None
    group: str | None = None


_TYPES = {
    "Depends on::Used by": Relation("parent", "child", "depends_on"),
    "Uses::Used by": Relation("parent", "child", "depends_on"),
    "Runs on::Runs": Relation("parent", "child", "runs_on"),
    "Hosted on::Hosts": Relation("parent", "child", "runs_on"),
    "Virtualized by::Virtualizes": Relation("parent", "child", "runs_on"),
    "Contains::Contained by": Relation("child", "parent", "depends_on"),
    "Powers::Powered by": Relation("child", "parent", "depends_on"),
    "Members::Member of": Relation("parent", "child", "depends_on", "members"),
}
_MEANINGS = {spelling_key(name): relation for name, relation in _TYPES.items()}


def read_relations(sheet: Sheet) -> list[Relation | None]:
    """Each row's relation, or None if it is not a dependency."""
    if sheet.title("source") and sheet.title("target"):
        return [Relation("source", "target")] * len(sheet)
    sheet.adopt("relation", ("Type", "Type Name", "Relationship Type", "Relationship"))
    if not all(map(sheet.title, ("parent", "child", "relation"))):
        raise refusal("A file of dependencies needs columns for source and target, or for parent, type and child.")
    sheet.require("relation")
    relations = []
    for index, text in enumerate(sheet.text("relation")):
        relations.append(_MEANINGS.get(spelling_key(text or "")))
        if text and relations[-1] is None:
            sheet.warn(index, "relation", f"{quote(text)} is not a known type of dependency, so the row is skipped.")
    return relations
