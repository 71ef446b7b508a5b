"""The routes that give files."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import IO, Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import RedirectResponse, StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from assetpilot.api.admission import admits
from assetpilot.api.answers import READ_SECONDS, Data, FileLink
from assetpilot.api.body_limit import takes_body
from assetpilot.api.context import RecordId, TheCaller, TheInstallation
from assetpilot.api.long_requests import MAY_BE_A_JOB, TheHandover
from assetpilot.api.origins import public_url
from assetpilot.api.queries import ExportOptions, PageQuery, RecordQuery, read_export
from assetpilot.domain.bodies import RECORDS
from assetpilot.domain.caller import anyone
from assetpilot.domain.questions import Format
from assetpilot.domain.where import MAX_VALUES, Clause, clause
from assetpilot.importing import whole_files
from assetpilot.importing.exporter import MEDIA_TYPES
from assetpilot.importing.options import AnyKind
from assetpilot.jobs.export_files import ExportFolder
from assetpilot.operations.long_requests.exporting import ExportedFile, LongExport, waiting_file

PIECE_BYTES = 256 * 1024
_DESCRIBED = sorted(
    {*RecordQuery.model_fields, *ExportOptions.model_fields} - {*PageQuery.model_fields, "notes", "format"}
)
_CONTENT: dict[str, Any] = {each: {"schema": {"type": "string"}} for each in MEDIA_TYPES.values()} | {
    "application/json": {}
}
_FILE: dict[int | str, dict[str, Any]] = {200: {"content": _CONTENT}}

router = APIRouter(tags=["files"])


def _spool() -> Iterator[IO[bytes]]:
    with whole_files.spool() as spool:
        yield spool


class Chosen(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ids: list[RecordId] = Field(min_length=1, max_length=MAX_VALUES)


@dataclass(frozen=True)
class _Exporter:
    installation: TheInstallation
    handover: TheHandover
    caller: TheCaller
    kind: AnyKind
    request: Request
    spool: Annotated[IO[bytes], Depends(_spool)]
    format: Format = "csv"
    provenance: Annotated[bool, Query(description="The file also gives its question, time and asker.")] = False

    def answer(self, *conditions: Clause) -> Response:
        question, options = read_export(self.kind, self.request.query_params)
        export = LongExport(
            kind=self.kind,
            question=replace(question, where=(*conditions, *question.where)),
            format=self.format,
            base_url=str(options.base_url or public_url(self.request.scope)),
            provenance=self.provenance,
        )
        db, clock = self.installation.db, self.installation.clock

        def export_within(seconds: float | None) -> Response:
            # Spooled first, so that a slow reader holds no database connection and a failure still gets its status.
            return _sent(export.draft(db, clock, self.caller, self.spool, seconds), self.spool)

        return self.handover.answer(export, export_within)


_EXPORT: dict[str, Any] = {
    "response_class": StreamingResponse,
    "responses": _FILE | MAY_BE_A_JOB,
    "openapi_extra": {
        "parameters": [{"name": name, "in": "query", "schema": {"type": "string"}} for name in _DESCRIBED]
    },
}


@router.get("/exports/{kind}", **_EXPORT)
def export_file(exporter: Annotated[_Exporter, Depends()]) -> Response:
    """Every record that the same filters would list, by default in the columns that an import reads."""
    return exporter.answer()


@router.post("/exports/{kind}", **_EXPORT)
@admits(anyone)
@takes_body(RECORDS)
def export_chosen(exporter: Annotated[_Exporter, Depends()], chosen: Chosen) -> Response:
    """The same for up to 10,000 records by their ids, which no address would hold. It changes nothing."""
    return exporter.answer(clause("id", "in", chosen.ids))


@router.get("/jobs/{id}/file", response_class=StreamingResponse, responses=_FILE | {303: {}})
def get_exported_file(installation: TheInstallation, caller: TheCaller, id: UUID) -> Response:
    """The file of an export that became a job. A deployment redirects to its bucket."""
    name, file = waiting_file(installation.db, caller, id)
    if url := installation.export_files.signed_url(name, file.disposition, file.media_type):
        return RedirectResponse(url, 303)
    return _sent(file, ExportFolder(installation.settings).open(name))


@router.get("/jobs/{id}/link")
def get_file_link(installation: TheInstallation, caller: TheCaller, id: UUID) -> Data[FileLink]:
    """Where the file's route would redirect to, for a client that must not take its token there."""
    name, file = waiting_file(installation.db, caller, id)
    return Data(data=FileLink(url=installation.export_files.signed_url(name, file.disposition, file.media_type)))


def _sent(file: ExportedFile, content: IO[bytes]) -> StreamingResponse:
    def pieces() -> Iterator[bytes]:
        with content:
            while piece := content.read(PIECE_BYTES):
                yield piece

    headers = {
        "Content-Length": str(file.size),
        "Content-Disposition": file.disposition,
        "X-Total-Count": str(file.total),
    }
    return StreamingResponse(pieces(), headers=headers, media_type=file.media_type)


@router.get("/calendar.ics", response_class=Response, responses={200: {"content": {"text/calendar": {}}}})
def calendar(installation: TheInstallation) -> Response:
    """Open maintenance, its repeats and the freezes. A calendar app may send its token as a Basic password."""
    from assetpilot.importing.calendar import calendar_feed  # Its library would slow every other cold start.

    with installation.db.slow_snapshot() as tx, tx.time_limit(READ_SECONDS):
        return Response(calendar_feed(tx, installation.clock), media_type="text/calendar")
