"""Routes that import a file: in the request itself, or after an upload to wherever the deployment keeps files."""

import hashlib
from datetime import timedelta
from typing import Annotated, Any, Literal
from uuid import UUID

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from assetpilot.api.answers import Data
from assetpilot.api.body_limit import takes_body
from assetpilot.api.context import IdempotencyHeader, Progress, TheCaller, TheInstallation, Uploads
from assetpilot.api.raw_files import RAW_BODY, raw_body
from assetpilot.domain.bodies import MB, BodyLimits
from assetpilot.domain.errors import AssetPilotError, ErrorBody
from assetpilot.domain.fields import DateOrder, Text
from assetpilot.importing.options import MAX_BYTES, MAX_COLUMNS, QUERY_NAMES, ImportOptions, Kind, Winner
from assetpilot.importing.report import ImportReport, Outline
from assetpilot.store.idempotency import IdempotencyKey
from assetpilot.store.jobs import import_jobs
from assetpilot.store.secrecy import secrecy_of

UPLOAD_PATIENCE = timedelta(hours=1)
FILE = BodyLimits(MAX_BYTES, places=2, places_per_caller=2, large_from_bytes=MB, is_bulky=True)

router = APIRouter(tags=["files"])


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
    mirror: bool = Field(False, description="The file is all that its source knows.")
    force: bool = Field(False, description="Go on with a mirror that drops a large share.")
    sheet: list[Text] = Field([], max_length=100, description="A workbook's sheet, once for each.")
    all_sheets: bool = False
    map_value: list[Text] = Field([], max_length=MAX_COLUMNS, description="`field:Their label=value`, once for each.")
    forget_mapping: bool = False
    resolve: Winner | None = Field(None, description="Whose value counts where a person has changed the source's.")
    confirm: Text | None = Field(None, description="A dry run's `plan`. It is refused if the changes would differ.")

    def options(self) -> dict[str, Any]:
        given = self.model_dump(exclude={"size"})
        return {
            QUERY_NAMES.get(name, name): tuple(value) if isinstance(value, list) else value
            for name, value in given.items()
        }

    def as_repeated(self) -> dict[str, Any]:
        """Without the later options that are not given, so that a key from before they existed still matches."""
        given = list(self.model_dump().items())
        first_later = list(type(self).model_fields).index("mirror")
        return dict(given[:first_later]) | {name: value for name, value in given[first_later:] if value}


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
    return await raw_body(request)


@router.post("/imports", openapi_extra=RAW_BODY)
@takes_body(FILE)
def import_file(
    installation: TheInstallation,
    caller: TheCaller,
    file: Annotated[bytes, Depends(_file)],
    query: Annotated[ImportQuery, Query()],
    progress: Progress,
    idempotency_key: IdempotencyHeader = None,
) -> Data[ImportReport]:
    """Loads the whole file or nothing, unless told to skip invalid rows."""
    # Not every function that loads this route has the readers' libraries.
    from assetpilot.importing.importer import import_data

    receipt = None
    if idempotency_key:
        receipt = IdempotencyKey(caller.id, idempotency_key, [hashlib.sha256(file).hexdigest(), query.as_repeated()])
    options = ImportOptions(**query.options())
    return Data(data=import_data(installation.db, file, options, caller, installation.clock, progress, receipt))


@router.post("/imports/outline", openapi_extra=RAW_BODY)
@takes_body(FILE)
def outline_file(
    installation: TheInstallation, file: Annotated[bytes, Depends(_file)], encoding: Text | None = None
) -> Data[Outline]:
    """The sheets, columns and labels that an import of this file could be given mappings for."""
    from assetpilot.importing.outline import outline_of

    with installation.db.snapshot() as tx:
        secrecy = secrecy_of(tx)
    return Data(data=outline_of(file, encoding, secrecy))


@router.post("/uploads", status_code=201, dependencies=[Depends(_operators_only)])
def begin_upload(
    installation: TheInstallation, caller: TheCaller, request: Request, query: Annotated[UploadQuery, Query()]
) -> Data[Upload]:
    """For a file that is too large for one request to a deployment."""
    uploads: Uploads | None = request.app.state.uploads
    if uploads is None:
        raise AssetPilotError("no_uploads", "This server takes a file of any size at POST /api/imports.")
    with installation.db.transaction() as tx:
        job_id = import_jobs.add(tx, caller, query.options(), UPLOAD_PATIENCE)
    return Data(
        data=Upload(id=job_id, upload_url=uploads.url_for(job_id, query.size), status_url=f"/api/imports/{job_id}")
    )


@router.get("/imports/{id}")
def get_import(installation: TheInstallation, caller: TheCaller, id: UUID) -> Data[ImportJob]:
    with installation.db.snapshot() as tx:
        job = import_jobs.find(tx, id)
    if job is None or not caller.may_see(job["caller_id"]):
        raise AssetPilotError("not_found", "There is no such import.")
    if job["overdue"]:
        job |= {"status": "failed", "error": import_jobs.abandoned(job["status"] == "running").body()}
    return Data(data=ImportJob(**job))
