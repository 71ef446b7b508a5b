"""The declarations of the kinds, for a client that builds its own tables and forms."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from assetpilot.api.answers import Listing, whole_list
from assetpilot.api.context import TheInstallation
from assetpilot.domain.kinds import BY_NAME, BY_TABLE, LINKABLE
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
    label: str | None = Field(None, description="Its name on a screen, if that is not its own.")
    reverse_title: str | None = Field(None, description="The heading of these records on a linked record's page.")
    is_suggested: bool = Field(False, description="A form offers the values that other records have.")
    names_node: bool = Field(False, description="Its text names an asset or a service.")
    is_amount: bool = Field(False, description="It is money, in its record's currency.")


class KindInfo(BaseModel):
    name: str
    noun: str
    plural: str
    title: str | None
    listed: list[str]
    operations: str | None
    added_with: str | None = Field(None, description="What alone adds its records, if no form does.")
    takes_files: bool = Field(description="Its records can have attachments.")
    is_seen_by_employees: bool = Field(description="An employee sees those of its records that are theirs.")
    has_custom_fields: bool
    admin_only: bool
    retires: bool = Field(description="Removing a record that has a history retires it.")
    screen_noun: str
    screen_plural: str
    titles: list[str] = Field(description="The first whose fields are filled, each with another value, names a record.")
    also_called: str | None = Field(description="A field that people know a record by, as well as its title.")
    made_up_title: str | None = Field(description="A pattern that matches the whole of a title that an import made up.")
    rank: int = Field(description="Where several kinds are listed, the lowest comes first.")
    merges: bool
    is_node: bool = Field(description="Its records can have dependencies.")
    can_fail: bool = Field(description="An impact analysis can start from one of its records.")
    is_added_from_links: bool
    related_columns: list[str] = Field(description="For a linked record's page, if not the first of `listed`.")
    fields: list[FieldInfo]


@router.get("/kinds")
def list_kinds(installation: TheInstallation) -> Listing[KindInfo]:
    """Each kind's fields, for a client that builds its own tables and forms."""
    with installation.db.snapshot() as tx:
        return whole_list([_info(kind, Columns(tx, kind, installation.clock)) for kind in BY_NAME.values()])


def _info(kind: Kind, columns: Columns) -> KindInfo:
    fields = [
        FieldInfo(
            name=each.name,
            type="version" if each.is_version else each.type,
            edit_name=each.edit_name,
            edited=each.edited,
            required=each.required,
            default=each.default,
            description=each.description,
            label=each.screen_label,
            reverse_title=each.reverse.title,
            is_suggested=each.is_suggested,
            names_node=each.names_node,
            is_amount=each.type == "money",
            choices=list(each.choices),
            to=BY_TABLE[each.to].name if each.to else None,
        )
        for each in kind.public_fields
    ]
    declared = {each.name for each in fields}
    for column in (columns[name] for name in columns.computed() if name not in declared):
        fields.append(
            FieldInfo(
                name=column.name,
                type=column.type,
                origin="computed",
                description=column.description,
                is_amount=bool(column.amount),
                choices=list(kind.computed[column.name].choices),
            )
        )
    for name in columns.custom():
        edit_name = f"extra.{name.removeprefix('extra.')}"
        fields.append(
            FieldInfo(name=name, type=columns[name].type, origin="custom", edit_name=edit_name, edited="always")
        )
    return KindInfo(
        name=kind.name,
        noun=kind.noun,
        plural=kind.plural_noun,
        admin_only=kind.admin_only,
        retires=kind.retired is not None,
        title=kind.title,
        listed=list(kind.listed or columns.native()),
        operations=kind.operations or None,
        added_with=kind.added_with or None,
        takes_files=kind.table in LINKABLE,
        is_seen_by_employees=kind.own is not None,
        has_custom_fields=kind.has_extra,
        screen_noun=kind.screen.noun or kind.noun,
        screen_plural=kind.screen_plural,
        titles=list(kind.screen.titles),
        also_called=kind.also_called,
        made_up_title=kind.screen.made_up_title,
        rank=kind.rank,
        merges=bool(kind.title and kind.is_named and not kind.operations),
        is_node=bool(kind.node_sign),
        can_fail=bool(kind.node_sign or kind.nesting),
        is_added_from_links=kind.screen.is_added_from_links,
        related_columns=list(kind.screen.related_columns),
        fields=fields,
    )
