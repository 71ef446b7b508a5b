"""An erasure as one write: what is asked, what came of it, and the note that the audit trail keeps."""

import logging
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from typing import Self
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.fields import Text
from assetpilot.domain.kinds import BY_NAME, BY_TABLE
from assetpilot.inventory.attaching.file_store import FileStore, destroy_unwanted
from assetpilot.inventory.erasure.field import erase_field
from assetpilot.inventory.erasure.person import erase_person, find_person
from assetpilot.inventory.erasure.sweep import Swept
from assetpilot.inventory.writing import Json, Write, rehearse, write
from assetpilot.store.audit import changes
from assetpilot.store.database import Database
from assetpilot.store.idempotency import IdempotencyKey, Receipt
from assetpilot.store.inventory import stored_files
from assetpilot.store.transaction import Transaction

OPERATION = "erase"
DESTROYING_SECONDS = 10
NOT_REACHED = (
    "Backups and snapshots of the database, and old copies of rows on its disk until PostgreSQL overwrites them.",
    "Downloaded exports, and what was already sent to webhooks, mail, Slack, MCP clients and the model's provider.",
    "The files and systems that you import from. A sync or a new file that still lists what was erased brings it back.",
    "Server logs, uploaded files that have not expired, and the terminal's history of prompts.",
    "Free text that describes it in other words, or misspells it.",
    "The contents of attached files, which were not searched. Only a person's own files go with them.",
)
_PLACES = {
    **dict.fromkeys(("audit_log", "changed_fields", "change_sets", "blocked_calls"), "audit trail"),
    **dict.fromkeys(("runs", "run_steps", "run_events", "slack_runs"), "conversations"),
    **dict.fromkeys(("proposals", "decisions"), "approvals"),
    **dict.fromkeys(
        ("statements", "imported_tables", "sightings", "earlier_sightings", "mappings"), "what sources have said"
    ),
    "idempotency_keys": "stored results",
    **dict.fromkeys(("queue", "long_requests"), "jobs"),
    **dict.fromkeys(("jobs", "job_steps", "job_telemetry"), "investigations"),
    "memories": "what the agent remembers",
    "import_sources": "sources",
    "stored_files": "attached files",
    "aliases": "former names",
    "custom_field_tally": "the list of custom fields",
    **{table: kind.name.replace("_", " ") for table, kind in BY_TABLE.items()},
    "checkouts": "loans",
}

log = logging.getLogger(__name__)


class ErasureRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    person: Text | None = Field(None, description="A whole name, an email, a username or id:N, even a former one.")
    kind: Text | None = Field(None, description="With `field`, in place of `person`.")
    field: Text | None = None
    only_secrets: bool = Field(False, description="Keep the field, and erase the secrets in its text.")
    dry_run: bool = Field(False, description="Only say what would be erased.")

    @model_validator(mode="after")
    def _names_one_subject(self) -> Self:
        if bool(self.person) == bool(self.kind or self.field) or bool(self.kind) != bool(self.field):
            raise PydanticCustomError("subject", "Give a person, or else a kind and a field")
        if self.person and self.only_secrets:
            raise PydanticCustomError("subject", "only_secrets is for a field")
        if self.kind and self.kind not in BY_NAME:
            raise PydanticCustomError("kind", f"The kinds are {', '.join(BY_NAME)}")
        return self


class Erasure(BaseModel):
    dry_run: bool
    change_id: UUID | None = Field(description="Its entry in the audit trail. It cannot be undone.")
    subject: str = Field(description="Only a dry run names the person.")
    placeholder: str | None = Field(description="What the person is called from now on.")
    erased: dict[str, int] = Field(description="How many rows were rewritten, by where they are.")
    records: list[str] = Field(description="In a dry run, the first other records whose own text would change.")
    left: dict[str, int] = Field(description="Rows that keep a name or a value, since it may be something else's.")
    tokens_revoked: int
    files_removed: int = Field(0, description="The person's attachments, with those that had been removed before.")
    files_waiting: bool = Field(False, description="Some are not destroyed yet. The worker will try again.")
    not_reached: list[str] = Field(description="What no erasure can reach.")


def erase(
    db: Database,
    caller: Caller,
    request: ErasureRequest,
    now: datetime,
    remove_exports: Callable[[], None],
    seconds: float | None = None,
    receipt: Receipt | None = None,
    files: FileStore | None = None,
) -> Erasure:
    """A dry run is the same write, rolled back. `remove_exports` removes the files that wait to be downloaded.

    Without `files`, the bytes of erased attachments are left for pruning to destroy.
    """
    caller.require_admin("erase")
    terms = Write(caller, OPERATION, now, alone=True, seconds=seconds)

    def work(tx: Transaction, change_id: UUID) -> Json:
        erasure = _erase(tx, request, change_id)
        if files and erasure.files_removed:
            files.prepare()  # A machine that cannot destroy them must not say that they are gone.
        if not request.dry_run:
            remove_exports()  # Before the commit, so that no erasure succeeds and leaves them.
        return erasure.model_dump(mode="json")

    if request.dry_run:
        return Erasure.model_validate(rehearse(db, terms, work, receipt))
    erasure = Erasure.model_validate(write(db, terms, work, receipt))
    try:
        remove_exports()  # An export may have ended just before the commit.
    except AssetPilotError as error:
        log.warning("Could not look again for exports after an erasure: %s", error.message)
    if files and erasure.files_removed:
        erasure.files_waiting = not _destroy_files(db, files)
    return erasure


def _destroy_files(db: Database, files: FileStore) -> bool:
    """Whether all are gone. The erasure has committed, so nobody can download the rest, and pruning tries again."""
    try:
        destroy_unwanted(db, files, DESTROYING_SECONDS)
        with db.snapshot() as tx:
            return not stored_files.count_discarded(tx)
    except AssetPilotError as error:
        log.error("Could not destroy the files of an erasure: %s", error.message)
        return False


def receipt_for(caller: Caller, request: ErasureRequest, idempotency_key: str | None) -> Receipt | None:
    if request.dry_run or not idempotency_key:
        return None
    return IdempotencyKey(caller.id, idempotency_key, [OPERATION, request.model_dump()])


def _erase(tx: Transaction, request: ErasureRequest, change_id: UUID) -> Erasure:
    swept, placeholder, revoked = Swept(), None, 0
    if request.person:
        person = find_person(tx, request.person)
        revoked, placeholder = erase_person(tx, person, swept), person.placeholder
        subject = person.label if request.dry_run else "a person"
        table, note = "people", f'A person was erased, and is now called "{placeholder}".'
    else:
        kind = BY_NAME[request.kind or ""]
        subject = erase_field(tx, kind, request.field or "", request.only_secrets, swept)
        table, note = kind.table, f"Erased {subject}."
    changes.note_unaudited(tx, table, swept.erased.total(), note)
    return Erasure(
        dry_run=request.dry_run,
        change_id=None if request.dry_run else change_id,
        subject=subject,
        placeholder=placeholder,
        erased=_by_place(swept.erased),
        records=swept.records if request.dry_run else [],
        left=_by_place(swept.left),
        tokens_revoked=revoked,
        files_removed=swept.files,
        not_reached=list(NOT_REACHED),
    )


def _by_place(by_table: Counter[str]) -> dict[str, int]:
    places: Counter[str] = Counter()
    for table, rows in (+by_table).items():
        places[_PLACES.get(table, table.replace("_", " "))] += rows
    return dict(places.most_common())
