"""Routes that take and give the files of attachments. Those that list, change and remove them are any kind's."""

from typing import Annotated
from urllib.parse import quote, urlencode
from uuid import UUID

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from assetpilot.api.admission import admits, serves_employees
from assetpilot.api.answers import Data, FileLink
from assetpilot.api.body_limit import takes_body
from assetpilot.api.context import IdempotencyHeader, RecordId, TheCaller, TheInstallation
from assetpilot.api.raw_files import RAW_BODY, RAW_CONTENT, raw_body
from assetpilot.domain.attached_files import MAX_BYTES, MEDIA_TYPE, Attachment
from assetpilot.domain.bodies import MB, BodyLimits
from assetpilot.inventory.attaching.downloading import Download, find_download, require_downloader
from assetpilot.inventory.attaching.uploading import Placement, Uploader, require_uploader

FILE = BodyLimits(MAX_BYTES, places=6, places_per_caller=2, large_from_bytes=MB, is_bulky=True)
_NEVER_SHOWN = {
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; sandbox",
    "Cache-Control": "no-store",
}

router = APIRouter(tags=["files"])


class Attached(Attachment):
    change_id: UUID | None = Field(description="What undo takes. Null if the record had this file already.")


class SizedPlacement(Placement):
    size: int = Field(ge=0, description="In bytes.")


class StagedUpload(BaseModel):
    id: UUID
    upload_url: str = Field(description="PUT the file here, without a token, within 15 minutes.")
    finish_url: str = Field(description="Then POST here, with the token and no body.")


async def _uploader(installation: TheInstallation, caller: TheCaller) -> Uploader:
    return Uploader(installation.executor.db, installation.attached_files, installation.clock, caller)


def _download(installation: TheInstallation, caller: TheCaller, id: RecordId) -> Download:
    return find_download(installation.executor.db, installation.attached_files, installation.clock, caller, id)


TheUploader = Annotated[Uploader, Depends(_uploader)]
TheDownload = Annotated[Download, Depends(_download)]


@router.post("/attachments", status_code=201, openapi_extra=RAW_BODY)
@admits(require_uploader)
@serves_employees
@takes_body(FILE)
def attach_file(
    uploader: TheUploader,
    place: Annotated[Placement, Query()],
    file: Annotated[bytes, Depends(raw_body)],
    idempotency_key: IdempotencyHeader = None,
) -> Data[Attached]:
    """Attaches the body to a record. An employee may attach to their own requests."""
    return Data(data=Attached(**uploader.attach(place, file, idempotency_key)))


@router.post("/attachments/uploads", status_code=201)
@admits(require_uploader)
@serves_employees
def begin_attachment(uploader: TheUploader, query: Annotated[SizedPlacement, Query()]) -> Data[StagedUpload]:
    """For a file that is too large for one request to a deployment."""
    key, url = uploader.begin(query, query.size)
    place = urlencode(query.model_dump(exclude={"size"}), quote_via=quote)
    return Data(data=StagedUpload(id=key, upload_url=url, finish_url=f"/api/attachments/uploads/{key}?{place}"))


@router.post("/attachments/uploads/{id}", status_code=201)
@admits(require_uploader)
@serves_employees
def finish_attachment(uploader: TheUploader, id: UUID, place: Annotated[Placement, Query()]) -> Data[Attached]:
    """Attaches the file that was uploaded. A repeat gets the same answer."""
    return Data(data=Attached(**uploader.finish(id, place)))


@router.get("/attachments/{id}/file", response_class=Response, responses={200: {"content": RAW_CONTENT}, 303: {}})
@admits(require_downloader)
@serves_employees
def get_attached_file(download: TheDownload) -> Response:
    """Always as a download. A deployment redirects to its bucket."""
    if url := download.signed_url():
        return RedirectResponse(url, 303, _NEVER_SHOWN)
    headers = _NEVER_SHOWN | {"Content-Disposition": download.disposition}
    return Response(download.content(), headers=headers, media_type=MEDIA_TYPE)


@router.get("/attachments/{id}/link")
@admits(require_downloader)
@serves_employees
def get_attachment_link(download: TheDownload) -> Data[FileLink]:
    """Where the file's route would redirect to, for a client that must not take its token there."""
    return Data(data=FileLink(url=download.signed_url()))
