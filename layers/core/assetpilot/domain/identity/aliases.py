"""A kind's keys, and the former values of them that still name a record."""

from typing import TYPE_CHECKING, NamedTuple

from assetpilot.domain.kind_parts import Computed
from assetpilot.domain.serials import MEANINGLESS

if TYPE_CHECKING:  # The package of kinds imports this module.
    from assetpilot.domain.kinds.declaration import Kind

NAME = "name"
"""The one weak key. Anybody may have the same, and it is typed in many ways."""


class Alias(NamedTuple):
    record_id: int
    field: str
    value: str
    first_record: int
    """The record that had the value. It is another one if that was merged away."""

    @property
    def is_of_twin(self) -> bool:
        return self.first_record != self.record_id


def keys_of(kind: "Kind") -> tuple[str, ...]:
    """The columns that name a record, the strongest first: as they are declared, with the name last."""
    declared = [field.column for field in kind.fields if field.keeps_former]
    return tuple(sorted(declared, key=lambda column: column == NAME))


def names_something(kind: "Kind") -> str:
    """SQL for whether a row of `aliases` is the kind's, and more than a placeholder that was corrected."""
    fields = ", ".join(f"'{key}'" for key in keys_of(kind))
    return f"entity = '{kind.table}' AND field IN ({fields}) AND (field <> 'serial' OR lower(value) !~ '{MEANINGLESS}')"


def listed_aliases(kind: "Kind") -> Computed:
    counts = names_something(kind).replace("{", "{{").replace("}", "}}")
    current = ", ".join(f"lower({{t}}.{key})" for key in keys_of(kind))
    sql = f"""(SELECT string_agg(DISTINCT value, '; ' ORDER BY value) FROM aliases
               WHERE record_id = {{t}}.id AND {counts} AND (lower(value) IN ({current})) IS NOT TRUE)"""
    return Computed("text", sql, "What it was called before a change or a merge.")
