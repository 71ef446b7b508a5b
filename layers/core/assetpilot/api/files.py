"""Routes that import and export files."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from tempfile import SpooledTemporaryFile
from typing import IO, Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict

from assetpilot.api.answers import Data
from assetpilot.api.context import IdempotencyHeader, TheAgent, TheCaller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.fields import Text
from assetpilot.importing.exporter import export_csv, export_records
from assetpilot.importing.importer import import_data
from assetpilot.importing.options import DateOrder, ImportOptions, Kind
from assetpilot.importing.report import ImportReport
from assetpilot.store.database import Database
from assetpilot.store.idempotency import IdempotencyKey
from assetpilot.store.transaction import Transaction

RAW = "application/octet-stream"
PIECE_BYTES = 256 * 1024

router = APIRouter(tags=["files"])


class ImportQuery(BaseModel):
    # Ignoring a misspelt dry_run would write.
    model_config = ConfigDict(extra="forbid")

    kind: Kind | None = None
    dry_run: bool = False
    create_missing: bool = False
    date_order: DateOrder | None = None
    encoding: Text | None = None


class _Within(Database):
    """Lends an open transaction, so that an import and its receipt commit together."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx

    def transaction(self) -> AbstractContextManager[Transaction]:
        return nullcontext(self._tx)


async def _upload(request: Request, caller: TheCaller) -> bytes:
    if not caller.may_write:
        raise AssetPilotError("forbidden", "Only an operator can import.")
    # API Gateway would recode any other type as UTF-8 text.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != RAW:
        raise AssetPilotError("unsupported_media_type", f"Send the file as it is, with Content-Type: {RAW}.")
    return await request.body()


@router.post(
    "/imports",
    openapi_extra={"requestBody": {"required": True, "content": {RAW: {"schema": {"type": "string"}}}}},
)
def import_file(
    agent: TheAgent,
    caller: TheCaller,
    file: Annotated[bytes, Depends(_upload)],
    query: Annotated[ImportQuery, Query()],
    idempotency_key: IdempotencyHeader = None,
) -> Data[ImportReport]:
    """Loads the whole file or nothing."""
    options, clock = ImportOptions(**query.model_dump()), agent.executor.clock
    if options.dry_run or not idempotency_key:
        return Data(data=import_data(agent.db, file, options, caller, clock))
    receipt = IdempotencyKey(caller.id, idempotency_key, [hashlib.sha256(file).hexdigest(), query.model_dump()])
    with agent.db.transaction() as tx:
        if stored := receipt.claim(tx):
            return Data(data=ImportReport.model_validate(stored))
        report = import_data(_Within(tx), file, options, caller, clock)
        receipt.record(tx, report.model_dump(mode="json"))
        return Data(data=report)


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
