"""Routes on the caller's own memory. Not even an admin reaches another's."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from assetpilot.api.answers import Data, Listing
from assetpilot.api.context import RecordId, TheCaller, TheInstallation
from assetpilot.api.queries import PageQuery
from assetpilot.domain.errors import AssetPilotError
from assetpilot.store.runs import memories
from assetpilot.store.runs.memories import Memory, MemoryKind

router = APIRouter(tags=["memory"])


class MemoryQuery(PageQuery):
    kind: MemoryKind | None = None


class Deleted(BaseModel):
    deleted: int


@router.get("/memory")
def list_memory(
    installation: TheInstallation, caller: TheCaller, query: Annotated[MemoryQuery, Query()]
) -> Listing[Memory]:
    """Facts and then episodes, the newest first."""
    with installation.db.snapshot() as tx:
        return query.answer(memories.list_memories(tx, caller.id, query.kind, query.per_page, query.offset))


@router.delete("/memory")
def clear_memory(installation: TheInstallation, caller: TheCaller) -> Data[Deleted]:
    with installation.db.transaction() as tx:
        return Data(data=Deleted(deleted=len(memories.forget(tx, caller.id))))


@router.delete("/memory/{id}")
def delete_memory(installation: TheInstallation, caller: TheCaller, id: RecordId) -> Data[Deleted]:
    with installation.db.transaction() as tx:
        if not memories.forget(tx, caller.id, memory_id=id):
            raise AssetPilotError("not_found", "You have no such memory.")
    return Data(data=Deleted(deleted=1))
