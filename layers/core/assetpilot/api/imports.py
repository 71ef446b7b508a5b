"""Routes that import a file: in the request itself, or after an upload to wherever the deployment keeps files."""

import hashlib
from datetime import timedelta
from typing import Annotated, Any, Literal, Protocol
from uuid import UUID

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from assetpilot.api.answers import Data
from assetpilot.api.context import IdempotencyHeader, TheAgent, TheCaller
from assetpilot.domain.errors import AssetPilotError, ErrorBody
from assetpilot.domain.fields import Text
from assetpilot.importing.options import MAX_BYTES, MAX_COLUMNS, DateOrder, ImportOptions, Kind
from assetpilot.importing.report import ImportReport
from assetpilot.store import import_jobs
from assetpilot.store.idempotency import IdempotencyKey

RAW = "application/octet-stream"
UPLOAD_PATIENCE = timedelta(hours=1)

router = APIRouter(tags=["files"])


class Uploads(Protocol):
    def url_for(self, job_id: UUID, size: int) -> str:
        """Where to PUT the file. Its arrival starts the job."""


class ImportQuery(BaseModel):
    # Ignoring a misspelt dry_run would write.
    model_config = ConfigDict(extra="forbid")

    kind: Kind | None = None
    dry_run: bool = False
    create_missing: bool = False
    date_order: DateOrder | None = None
    encoding: Text | None = None
    map: list[Text] = Field([], max_length=MAX_COLUMNS, description="`Their Column=field`, once for each.")
    skip_invalid: bool = False
    source: Text | None = None

    def options(self) -> dict[str, Any]:
        return self.model_dump(exclude={"map", "size"}) | {"mapping": tuple(self.map)}


class UploadQuery(ImportQuery):
    size: int = Field(ge=1, le=MAX_BYTES, description="In bytes.")


class Upload(BaseModel):
    id: UUID
    upload_url: str = Field(description="PUT the file here, without a token, within 15 minutes.")
    status_url: str


class ImportJob(BaseModel):
    id: UUID
    status: Literal["awaiting_upload", "running", "succeeded", "failed"]
    progress: str | None
    report: ImportReport | None
    error: ErrorBody | None


async def _operators_only(caller: TheCaller) -> None:
    caller.require_operator("import")


async def _file(request: Request, _: Annotated[None, Depends(_operators_only)]) -> bytes:
    # API Gateway would recode any other type as UTF-8 text.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != RAW:
        raise AssetPilotError("unsupported_media_type", f"Send the file as it is, with Content-Type: {RAW}.")
    return await request.body()


@router.post(
    "/imports", openapi_extra={"requestBody": {"required": True, "content": {RAW: {"schema": {"type": "string"}}}}}
)
def import_file(
    agent: TheAgent,
    caller: TheCaller,
    file: Annotated[bytes, Depends(_file)],
    query: Annotated[ImportQuery, Query()],
    idempotency_key: IdempotencyHeader = None,
) -> Data[ImportReport]:
    """Loads the whole file or nothing, unless told to skip invalid rows."""
    # Not every function that loads this route has the readers' libraries.
    from assetpilot.importing.importer import import_data

    request = [hashlib.sha256(file).hexdigest(), query.model_dump()]
    receipt = IdempotencyKey(caller.id, idempotency_key, request) if idempotency_key else None
    options = ImportOptions(**query.options())
    return Data(data=import_data(agent.db, file, options, caller, agent.executor.clock, receipt=receipt))


@router.post("/uploads", status_code=201, dependencies=[Depends(_operators_only)])
def begin_upload(
    agent: TheAgent, caller: TheCaller, request: Request, query: Annotated[UploadQuery, Query()]
) -> Data[Upload]:
    """For a file that is too large for one request to a deployment."""
    uploads: Uploads | None = request.app.state.uploads
    if uploads is None:
        raise AssetPilotError("no_uploads", "This server takes a file of any size at POST /api/imports.")
    with agent.db.transaction() as tx:
        job_id = import_jobs.add(tx, caller, query.options(), UPLOAD_PATIENCE)
    return Data(
        data=Upload(id=job_id, upload_url=uploads.url_for(job_id, query.size), status_url=f"/api/imports/{job_id}")
    )


@router.get("/imports/{id}")
def get_import(agent: TheAgent, caller: TheCaller, id: UUID) -> Data[ImportJob]:
    with agent.db.snapshot() as tx:
        job = import_jobs.find(tx, id)
    if job is None or not caller.may_see(job["caller_id"]):
        raise AssetPilotError("not_found", "There is no such import.")
    if job["overdue"]:
        cause = "ran out of time or memory. Split the file" if job["status"] == "running" else "never got its file"
        job |= {
            "status": "failed",
            "error": ErrorBody(code="timeout", message=f"Nothing was changed: the import {cause}."),
        }
    return Data(data=ImportJob(**job))
