"""The routes that give files."""

from collections.abc import Iterator
from typing import IO, Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import StreamingResponse

from assetpilot.api.answers import READ_SECONDS
from assetpilot.api.context import TheInstallation
from assetpilot.api.origins import public_url
from assetpilot.api.queries import read_export
from assetpilot.domain.questions import Format
from assetpilot.importing import whole_files
from assetpilot.importing.exporter import MEDIA_TYPES, write_export
from assetpilot.importing.options import AnyKind

PIECE_BYTES = 256 * 1024
_DESCRIBED = ("q", "words", "where", "sort", "fields", "group_by", "sum", "min_count", "base_url")

router = APIRouter(tags=["files"])


def _spool() -> Iterator[IO[bytes]]:
    with whole_files.spool() as spool:
        yield spool


@router.get(
    "/exports/{kind}",
    response_class=StreamingResponse,
    responses={
        200: {
            "content": {each: {"schema": {"type": "string"}} for each in MEDIA_TYPES.values()}
            | {"application/json": {}}
        }
    },
    openapi_extra={"parameters": [{"name": name, "in": "query", "schema": {"type": "string"}} for name in _DESCRIBED]},
)
def export_file(
    installation: TheInstallation,
    kind: AnyKind,
    request: Request,
    spool: Annotated[IO[bytes], Depends(_spool)],
    format: Format = "csv",
) -> StreamingResponse:
    """Every record that the same filters would list, by default in the columns that an import reads."""
    question, options = read_export(kind, request.query_params)
    base_url = str(options.base_url or public_url(request.scope))
    # Spooled first, so that a slow reader holds no database connection and a failure still gets its status.
    with whole_files.writing("the export to the server's temporary folder"):
        total = write_export(installation.db, installation.clock, kind, question, format, base_url, spool)
        spool.flush()
    headers = {
        "Content-Length": str(spool.tell()),
        "Content-Disposition": f'attachment; filename="{kind}.{"html" if format == "labels" else format}"',
        "X-Total-Count": str(total),
    }
    spool.seek(0)
    return StreamingResponse(
        iter(lambda: spool.read(PIECE_BYTES), b""), headers=headers, media_type=MEDIA_TYPES[format]
    )


@router.get("/calendar.ics", response_class=Response, responses={200: {"content": {"text/calendar": {}}}})
def calendar(installation: TheInstallation) -> Response:
    """Open maintenance, its repeats and the freezes. A calendar app may send its token as a Basic password."""
    from assetpilot.importing.calendar import calendar_feed  # Its library would slow every other cold start.

    with installation.db.slow_snapshot() as tx, tx.time_limit(READ_SECONDS):
        return Response(calendar_feed(tx, installation.clock), media_type="text/calendar")
