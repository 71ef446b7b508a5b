"""The declarations of the kinds, for a client that builds its own tables and forms."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from assetpilot.api.answers import Listing, whole_list
from assetpilot.api.context import TheInstallation
from assetpilot.domain.kinds import BY_NAME, BY_TABLE
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.store.searching.columns import Columns

router = APIRouter(tags=["inventory"])


class FieldInfo(BaseModel):
    name: str
    type: str
    origin: str = "native"
    edit_name: str | None = None
    edited: str = "never"
    required: bool = False
    default: Any = None
    choices: list[str] = []
    to: str | None = None
    description: str | None = None


class KindInfo(BaseModel):
    name: str
    noun: str
    plural: str
    title: str | None
    listed: list[str]
    operations: str | None
    has_custom_fields: bool
    admin_only: bool
    retires: bool = Field(description="Removing a record that has a history retires it.")
    fields: list[FieldInfo]


@router.get("/kinds")
def list_kinds(installation: TheInstallation) -> Listing[KindInfo]:
    """Each kind's fields, for a client that builds its own tables and forms."""
    with installation.db.snapshot() as tx:
        return whole_list([_info(kind, Columns(tx, kind, installation.clock)) for kind in BY_NAME.values()])


def _info(kind: Kind, columns: Columns) -> KindInfo:
    fields = [
        FieldInfo(
            **{
                name: getattr(each, name)
                for name in ("name", "type", "edit_name", "edited", "required", "default", "description")
            },
            choices=list(each.choices),
            to=BY_TABLE[each.to].name if each.to else None,
        )
        for each in kind.public_fields
    ]
    declared = {each.name for each in fields}
    for column in (columns[name] for name in columns.computed() if name not in declared):
        fields.append(FieldInfo(name=column.name, type=column.type, origin="computed", description=column.description))
    for name in columns.custom():
        edit_name = f"extra.{name.removeprefix('extra.')}"
        fields.append(
            FieldInfo(name=name, type=columns[name].type, origin="custom", edit_name=edit_name, edited="always")
        )
    return KindInfo(
        name=kind.name,
        noun=kind.noun,
        plural=kind.plural or f"{kind.noun}s",
        admin_only=kind.admin_only,
        retires=kind.retired is not None,
        title=kind.title,
        listed=list(kind.listed or columns.native()),
        operations=kind.operations or None,
        has_custom_fields=kind.has_extra,
        fields=fields,
    )
