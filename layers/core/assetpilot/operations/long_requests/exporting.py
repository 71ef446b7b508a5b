"""An export as a long request, and the file that its job leaves."""

import codecs
from datetime import UTC, datetime
from typing import IO
from uuid import UUID

from pydantic import BaseModel, Field

from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.questions import Format, Question
from assetpilot.importing import whole_files
from assetpilot.importing.exporter import MEDIA_TYPES, write_export
from assetpilot.jobs.export_files import LIFETIME
from assetpilot.operations.long_requests.contract import JobContext, LongRequest
from assetpilot.store.database import Database
from assetpilot.store.jobs import queue
from assetpilot.store.jobs.long_requests import EXPORT, privacy_version
from assetpilot.store.transaction import Row

DRAFTS = 3


class ExportedFile(BaseModel):
    filename: str
    media_type: str
    size: int = Field(description="In bytes.")
    total: int = Field(description="How many records match.")

    @property
    def disposition(self) -> str:
        return f'attachment; filename="{self.filename}"'


class LongExport(LongRequest):
    type = EXPORT

    kind: str
    question: Question
    format: Format
    base_url: str
    provenance: bool = False

    @property
    def title(self) -> str:
        return f"Export of {self.kind.replace('_', ' ')} as {self.format}"

    def admit(self, caller: Caller) -> None:
        """Whoever may read may export."""

    def draft(
        self, db: Database, clock: Clock, caller: Caller, spool: IO[bytes], seconds: float | None
    ) -> ExportedFile:
        """Writes the whole file to an empty spool, and rewinds that."""
        with whole_files.writing("the export to the server's temporary folder"):
            if self.format == "csv":
                # Without this mark, Excel reads the file in the computer's legacy encoding.
                spool.write(codecs.BOM_UTF8)
            asker = caller.name if self.provenance else None
            total = write_export(db, clock, self.kind, self.question, self.format, self.base_url, spool, seconds, asker)
            spool.flush()
        size = spool.tell()
        spool.seek(0)
        filename = f"{self.kind}.{'html' if self.format == 'labels' else self.format}"
        return ExportedFile(filename=filename, media_type=MEDIA_TYPES[self.format], size=size, total=total)

    def finish(self, context: JobContext) -> Row:
        for _ in range(DRAFTS):
            if file := self._saved(context):
                return file.model_dump()
        raise AssetPilotError("conflict", "Erasures or changes to the field types kept overtaking this export.")

    def _saved(self, context: JobContext) -> ExportedFile | None:
        """None if something was erased or hidden while the file was being written, so that it may still have that."""
        attempt, is_kept = context.attempt, False
        # Each attempt has its own name, so one that was given up for dead cannot spoil its successor's file.
        name = f"{attempt.job.id}.{attempt.fence}"
        with attempt.transaction() as tx:
            version = privacy_version(tx)
        with whole_files.spool() as spool:
            file = self.draft(attempt.db, context.clock, context.caller, spool, context.seconds)
            with whole_files.writing("the export to the server's folder"):
                context.files.save(name, spool)
        # An erasure that commits after this check finds the file, and removes it.
        try:
            with attempt.transaction() as tx:
                queue.note(tx, attempt.job.id, state={"stored_as": name, "privacy_version": version})
                is_kept = privacy_version(tx) == version
        finally:
            if not is_kept:
                context.files.remove(name)
        return file if is_kept else None


def waiting_file(db: Database, caller: Caller, job_id: UUID) -> tuple[str, ExportedFile]:
    """The name under which an export's file is stored, if this caller may still have it."""
    with db.snapshot() as tx:
        job = queue.visible_to(tx, caller, job_id)
        if job.type != EXPORT:
            raise AssetPilotError("not_found", "Only an export has a file.")
        if job.status != "succeeded" or job.finished_at is None:
            raise AssetPilotError("conflict", f"This export has no file, since its status is {job.status}.")
        if datetime.now(UTC) - job.finished_at > LIFETIME:
            raise AssetPilotError("not_found", "This export's file has expired. Export again.")
        if job.state.get("privacy_version") != privacy_version(tx):
            message = "This export's file was withdrawn by an erasure or a change to the field types. Export again."
            raise AssetPilotError("not_found", message)
        return job.state["stored_as"], ExportedFile.model_validate(queue.result_of(tx, job_id))
