"""A link to a record of any kind. Its kind has these fields, and its migration calls `link_to_any`.

The linking records follow a merge, are removed and restored with their record, and are found by `has` and `KIND.count`.
"""

from collections.abc import Sequence
from dataclasses import replace

from assetpilot.domain.kind_parts import Computed
from assetpilot.domain.kinds.declaration import Kind

ON_OWN_RECORD = "{on_own_record}"
"""In `Own.rows`: the record that it links to is the employee's."""


def completed(kind: Kind, others: Sequence[Kind]) -> Kind:
    """With what follows from the other kinds: the fields `kind` and `record`, and whose records are whose."""
    names = " ".join(f"WHEN '{each.table}' THEN '{each.name}'" for each in others)
    titles = " ".join(f"WHEN '{each.table}' THEN {_title(each)}" for each in others)
    computed = {
        "kind": Computed("text", f"CASE {{t}}.entity {names} END", "The kind of its record.", quotes=()),
        "record": Computed("text", f"CASE {{t}}.entity {titles} END", "Its record's name today.", quotes=()),
    }
    own = kind.own and replace(kind.own, rows=kind.own.rows.replace(ON_OWN_RECORD, _on_own_record(others)))
    return replace(kind, computed={**computed, **kind.computed}, own=own)


def _title(kind: Kind) -> str:
    if not kind.title:
        return f"'{kind.noun} ' || {{t}}.record_id"
    return f"(SELECT CAST(named.{kind.title} AS text) FROM {kind.table} named WHERE named.id = {{t}}.record_id)"


def _on_own_record(kinds: Sequence[Kind]) -> str:
    cases = (
        f"""WHEN '{kind.table}' THEN EXISTS (SELECT FROM {kind.table} its_record
            WHERE its_record.id = {{t}}.record_id AND ({kind.own.rows.format(t="its_record", me="{me}")}))"""
        for kind in kinds
        if kind.own
    )
    return f"CASE {{t}}.entity {' '.join(cases)} ELSE false END"
