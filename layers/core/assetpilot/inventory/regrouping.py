"""Changing a redundancy group as one thing: its members, its quorum and its name."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.fields import MAX_ID, WHOLE, Text
from assetpilot.domain.graph.propagation import Node, type_of
from assetpilot.inventory import record_input, saving
from assetpilot.inventory.edit import WriteContext
from assetpilot.store.inventory import groups
from assetpilot.store.transaction import Row

MOST_AT_ONCE = 1000


class GroupChange(BaseModel):
    """What is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    group: Text = Field(description="Its present name.")
    name: Text | None = None
    min_up: Annotated[int, Field(ge=1, le=10_000), WHOLE] | None = None
    add: list[Text] = Field([], max_length=MOST_AT_ONCE, description="Assets and services that become members.")
    remove: list[Annotated[int, Field(ge=1, le=MAX_ID), WHOLE]] = Field(
        [], max_length=MOST_AT_ONCE, description="The ids of the members' dependencies, which are removed."
    )


def regroup(context: WriteContext, source: Node, change: GroupChange) -> list[str]:
    """Returns warnings. Members come first and go last, so that no step on the way leaves the group short."""
    saving.admit(context, adding_or_removing=True)
    members, namesakes = groups.members_of(context.tx, [(source, change.group), (source, change.name or change.group)])
    _check(change, members, namesakes)
    warnings = []
    if change.add:
        kinds = {member["kind"] for member in members}
        alike = {"source": f"id:{abs(source)}", "source_type": type_of(source), "group": change.group}
        alike |= {"kind": kinds.pop()} if len(kinds) == 1 else {}
        warnings += record_input.create(context, [alike | {"target": target} for target in change.add])[1]
        (members,) = groups.members_of(context.tx, [(source, change.group)])
    values = {name: value for name, value in (("group", change.name), ("min_up", change.min_up)) if value}
    if values:
        warnings += record_input.update(context, members, values)[1]
    if change.remove:
        warnings += saving.remove(context, [member for member in members if member["id"] in change.remove])[1]
    return list(dict.fromkeys(warnings))


def _check(change: GroupChange, members: list[Row], namesakes: list[Row]) -> None:
    if not members:
        raise AssetPilotError("not_found", f'It has no group "{printable(change.group)}". It may have been renamed.')
    if namesakes and namesakes != members:
        raise AssetPilotError("conflict", f'It has another group called "{printable(namesakes[0]["group_name"])}".')
    if set(change.remove) - {member["id"] for member in members}:
        raise AssetPilotError("conflict", "A member that is to be removed is not in this group, or has left it.")
