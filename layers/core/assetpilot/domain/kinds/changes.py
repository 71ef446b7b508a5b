from typing import Any

from assetpilot.domain.kind_parts import Screen
from assetpilot.domain.kinds.declaration import Field, Kind

WHOLE_RECORD = "(all)"
"""The `field` of an addition or a removal."""
_ACTIONS = {"create": ("added", "created"), "update": ("changed", "edited"), "delete": ("removed", "deleted")}


def _field(column: str, type: Any = "text", **more: Any) -> Field:
    return Field(column, type, edited="never", **more)


KIND = Kind(
    name="changes",
    table="changes",
    noun="field change",
    identity=(),
    fields=(
        _field("at", "moment", required=True, screen_label="When"),
        _field("actor", required=True, is_suggested=True, screen_label="Who"),
        _field("via", required=True, is_code=True, description="The way in, such as http, cli or mcp."),
        _field("kind", required=True, is_code=True, is_suggested=True),
        _field(
            "record",
            required=True,
            stands_for="ROW({t}.entity, {t}.record_id)",
            description="Its name today. Any name that it has had finds it, with its loans, tasks and seats.",
        ),
        _field("action", "choice", choices=_ACTIONS, required=True),
        _field(
            "field",
            required=True,
            is_code=True,
            is_suggested=True,
            description=f"{WHOLE_RECORD} where a record was added or removed, which has no before and after.",
        ),
        _field("before"),
        _field("after"),
        _field("record_id", "whole", alias="record_id", required=True),
        _field("operation", required=True, description="Such as import, undo or a tool's name."),
        _field("approved_by"),
        _field("undone", "flag", required=True, description="The undo is a change too."),
        _field("change_id", alias="change_id", required=True, is_code=True, description="Of the whole write."),
    ),
    listed=("at", "actor", "via", "kind", "record", "action", "field", "before", "after"),
    order=("-at", "-id"),
    screen=Screen(titles=("{record}: {field}",)),
    # /api/changes lists whole writes.
    route="field_changes",
    is_named=False,
    is_view=True,
    is_trail=True,
    has_extra=False,
    operations="the audit trail",
    in_files=False,
)
