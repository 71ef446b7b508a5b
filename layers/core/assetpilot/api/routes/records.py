"""Routes on one record: read it, and for operators create, change and delete it."""

from typing import Annotated, Any, Literal
from uuid import UUID

from fastapi import APIRouter, Depends, Header, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, create_model

from assetpilot.api.admission import admits, serves_employees
from assetpilot.api.answers import Data
from assetpilot.api.body_limit import takes_body
from assetpilot.api.context import IdempotencyHeader, RecordId, TheCaller, TheInstallation
from assetpilot.domain.bodies import RECORDS
from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import no_such_record
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.where import clause
from assetpilot.inventory.editor import Editor
from assetpilot.inventory.finding import Lookup
from assetpilot.inventory.saving import require_role_for
from assetpilot.inventory.shapes import change_shape, new_shape
from assetpilot.inventory.views import view_of
from assetpilot.inventory.writing import Json
from assetpilot.operations.installation import Installation

router = APIRouter(tags=["inventory"])


class Versioned(BaseModel):
    version: str = Field(description="Changes whenever the record does. It is also the ETag.")
    change_id: UUID | None = Field(
        None, description="After a write: what undo takes.", exclude_if=lambda id: id is None
    )
    warnings: list[str] = Field([], description="After a write: what looks wrong.", exclude_if=lambda each: not each)


class Removal(BaseModel):
    id: int
    outcome: Literal["deleted", "retired"]
    change_id: UUID | None
    warnings: list[str] = Field(
        [], description="What else was done, or is left to do.", exclude_if=lambda each: not each
    )


async def _version(
    if_match: Annotated[str | None, Header(pattern=r"^[ -~]*$", description="The version that you read.")] = None,
) -> str | None:
    return if_match and if_match.strip().removeprefix("W/").strip('"')


IfMatch = Annotated[str | None, Depends(_version)]


def _tagged(record: Json, response: Response) -> Json:
    response.headers["ETag"] = f'"{record["version"]}"'
    # The tag covers the record's own fields, and not the lists that come with it.
    response.headers["Cache-Control"] = "no-store"
    return {"data": record}


def _as_listed(installation: Installation, kind: Kind, record_id: int) -> JSONResponse:
    """Without the record's lists, which would be empty to an employee and so say that there is nothing."""
    with installation.db.snapshot() as tx:
        found = Lookup(tx, kind.name, installation.clock, [clause("id", "eq", record_id)])
        for record in found.page(view_of(kind.name).listed, 2).items:
            return JSONResponse({"data": record.model_dump(mode="json")}, headers={"Cache-Control": "no-store"})
    raise no_such_record(kind.noun, record_id)


def _add_routes(kind: Kind) -> None:
    async def editor_for(installation: TheInstallation, caller: TheCaller) -> Editor:
        return Editor(installation.db, installation.clock, caller, kind)

    def may_change(caller: Caller) -> None:
        caller.require_operator("change the inventory")
        require_role_for(kind, caller)

    the_editor: Any = Annotated[Editor, Depends(editor_for)]
    new: Any = new_shape(kind.name)
    changed: Any = change_shape(kind.name)
    shown, noun = view_of(kind.name).model, kind.noun.replace(" ", "_")
    extra: Any = (
        dict[str, Any],
        Field({}, description="Its custom fields, if it has any.", exclude_if=lambda each: not each),
    )
    added = {"extra": extra} if kind.has_extra and "extra" not in shown.model_fields else {}
    record = create_model(f"{kind.class_name}Record", __base__=(Versioned, shown), **added)
    answer, path = Data.__class_getitem__(record), kind.path

    def read(
        installation: TheInstallation, caller: TheCaller, editor: the_editor, id: RecordId, response: Response
    ) -> Any:
        if caller.is_employee:
            return _as_listed(installation, kind, id)
        return _tagged(editor.read(id), response)

    if kind.shows_own_records:
        serves_employees(read)
    router.get(path + "/{id}", response_model=answer, name=f"get_{noun}")(read)

    if kind.is_view:
        return

    @router.patch(path + "/{id}", response_model=answer, name=f"change_{noun}")
    @admits(may_change)
    @takes_body(RECORDS)
    def change(
        editor: the_editor,
        id: RecordId,
        fields: changed,
        version: IfMatch,
        response: Response,
        idempotency_key: IdempotencyHeader = None,
    ) -> Json:
        return _tagged(editor.change(id, fields, fields.version or version, idempotency_key), response)

    if kind.operations:
        return

    if not kind.added_with:

        @router.post(path, response_model=answer, status_code=201, name=f"create_{noun}")
        @admits(may_change)
        @takes_body(RECORDS)
        def create(
            editor: the_editor, fields: new, response: Response, idempotency_key: IdempotencyHeader = None
        ) -> Json:
            created = editor.create(fields, idempotency_key)
            response.headers["Location"] = f"/api{path}/{created['id']}"
            return _tagged(created, response)

    @router.delete(path + "/{id}", response_model=Data[Removal], name=f"delete_{noun}")
    def delete(editor: the_editor, id: RecordId, version: IfMatch, idempotency_key: IdempotencyHeader = None) -> Json:
        """A record that has a history is retired instead."""
        return {"data": editor.delete(id, version, idempotency_key)}


for _kind in BY_NAME.values():
    _add_routes(_kind)
