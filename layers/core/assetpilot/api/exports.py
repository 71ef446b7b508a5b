"""The route that exports."""

import json
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import IO, Annotated, Literal

from fastapi import APIRouter, Depends
from fastapi.responses import StreamingResponse

from assetpilot.api.context import TheAgent
from assetpilot.importing.exporter import export_csv, export_records
from assetpilot.importing.options import Kind

PIECE_BYTES = 256 * 1024

router = APIRouter(tags=["files"])


def _spool() -> Iterator[IO[bytes]]:
    with SpooledTemporaryFile(4 * PIECE_BYTES) as spool:
        yield spool


@router.get(
    "/exports/{kind}",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}, "application/json": {}}}},
)
def export_file(
    agent: TheAgent, kind: Kind, spool: Annotated[IO[bytes], Depends(_spool)], format: Literal["csv", "json"] = "csv"
) -> StreamingResponse:
    """Every record of a kind, in the columns that an import reads."""
    # Spooled first, so that a slow reader holds no database connection and a failure still gets its status.
    for piece in export_csv(agent.db, kind) if format == "csv" else _as_json(export_records(agent.db, kind)):
        spool.write(piece.encode())
    headers = {"Content-Length": str(spool.tell()), "Content-Disposition": f'attachment; filename="{kind}.{format}"'}
    spool.seek(0)
    media_type = "text/csv" if format == "csv" else "application/json"
    return StreamingResponse(iter(lambda: spool.read(PIECE_BYTES), b""), headers=headers, media_type=media_type)


def _as_json(records: Iterable[object]) -> Iterator[str]:
    yield '{"data":['
    for index, record in enumerate(records):
        yield ("," if index else "") + json.dumps(record, separators=(",", ":"))
    yield "]}"
