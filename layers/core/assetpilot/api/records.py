"""Routes on one record: read it, and for operators create, change and delete it."""

from typing import Annotated, Any, Literal
from uuid import UUID

from fastapi import APIRouter, Depends, Header, Response
from pydantic import BaseModel, Field, create_model

from assetpilot.api.answers import Data
from assetpilot.api.context import IdempotencyHeader, RecordId, TheAgent, TheCaller
from assetpilot.domain.dependencies import Dependency
from assetpilot.domain.records import AssetDetail, Location, PersonDetail, ServiceDetail
from assetpilot.editing import rules, shapes
from assetpilot.editing.editor import Editor, Json

router = APIRouter(tags=["inventory"])


class Versioned(BaseModel):
    version: str = Field(description="Changes whenever the record does. It is also the ETag.")
    change_id: UUID | None = Field(
        None, description="After a write: what undo takes.", exclude_if=lambda id: id is None
    )


class Removal(BaseModel):
    id: int
    outcome: Literal["deleted", "retired"]
    change_id: UUID | None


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


def _add_routes(kind: rules.Rules, shown: type[BaseModel], new: Any, changed: Any) -> None:
    async def editor_for(agent: TheAgent, caller: TheCaller) -> Editor:
        return Editor(agent.db, agent.executor.clock, caller, kind)

    the_editor: Any = Annotated[Editor, Depends(editor_for)]
    record = create_model(f"{kind.noun.title()}Record", __base__=(Versioned, shown))
    answer, path = Data.__class_getitem__(record), f"/{kind.table}"

    @router.get(path + "/{id}", response_model=answer, name=f"get_{kind.noun}")
    def read(editor: the_editor, id: RecordId, response: Response) -> Json:
        return _tagged(editor.read(id), response)

    @router.post(path, response_model=answer, status_code=201, name=f"create_{kind.noun}")
    def create(editor: the_editor, fields: new, response: Response, idempotency_key: IdempotencyHeader = None) -> Json:
        created = editor.create(fields, idempotency_key)
        response.headers["Location"] = f"/api{path}/{created['id']}"
        return _tagged(created, response)

    @router.patch(path + "/{id}", response_model=answer, name=f"change_{kind.noun}")
    def change(editor: the_editor, id: RecordId, fields: changed, version: IfMatch, response: Response) -> Json:
        return _tagged(editor.change(id, fields, fields.version or version), response)

    @router.delete(path + "/{id}", response_model=Data[Removal], name=f"delete_{kind.noun}")
    def delete(editor: the_editor, id: RecordId, version: IfMatch) -> Json:
        """A record that has a history is retired instead."""
        return {"data": editor.delete(id, version)}


_add_routes(rules.ASSETS, AssetDetail, shapes.NewAsset, shapes.AssetChange)
_add_routes(rules.PEOPLE, PersonDetail, shapes.NewPerson, shapes.PersonChange)
_add_routes(rules.LOCATIONS, Location, shapes.NewLocation, shapes.LocationChange)
_add_routes(rules.SERVICES, ServiceDetail, shapes.NewService, shapes.ServiceChange)
_add_routes(rules.DEPENDENCIES, Dependency, shapes.NewDependency, shapes.DependencyChange)
