"""The former values of a record's keys, which still name it."""

from collections.abc import Sequence
from typing import NamedTuple

from assetpilot.domain.kind_parts import Computed
from assetpilot.domain.serials import MEANINGLESS

ALIASES = "aliases"
"""The computed field that lists them."""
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


def names_something(table: str, keys: Sequence[str]) -> str:
    """SQL for whether a row of `aliases` is the table's, and more than a placeholder that was corrected."""
    fields = ", ".join(f"'{key}'" for key in keys)
    return f"entity = '{table}' AND field IN ({fields}) AND (field <> 'serial' OR lower(value) !~ '{MEANINGLESS}')"


def listed_aliases(table: str, keys: Sequence[str]) -> Computed:
    counts = names_something(table, keys).replace("{", "{{").replace("}", "}}")
    # A former name that is now another key only stood in for a name.
    current = " OR ".join(f"field IN ('{key}', '{NAME}') AND lower(value) = lower({{t}}.{key})" for key in keys)
    sql = f"""(SELECT string_agg(DISTINCT value, '; ' ORDER BY value) FROM aliases
               WHERE record_id = {{t}}.id AND {counts} AND ({current}) IS NOT TRUE)"""
    return Computed("text", sql, "What it was called before a change or a merge.")
