"""Attaching a file: in one request, or after it has been sent straight to the store."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field

from assetpilot.domain import attached_files as limits
from assetpilot.domain.bodies import MB
from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError, Unavailable, invalid_fields
from assetpilot.domain.fields import Text
from assetpilot.domain.kinds import BY_RANK, LINKABLE, attachments
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.linking import kind_named
from assetpilot.inventory import saving
from assetpilot.inventory.attaching.file_store import FileStore, SigningStore, destroy_unwanted
from assetpilot.inventory.edit import Edit, WriteContext
from assetpilot.inventory.views import view_of
from assetpilot.inventory.writing import Json, Write, write
from assetpilot.store.access.confinement import confined
from assetpilot.store.database import Database
from assetpilot.store.idempotency import IdempotencyKey
from assetpilot.store.inventory import attachments as stored
from assetpilot.store.inventory import stored_files
from assetpilot.store.inventory.references import resolve_ids
from assetpilot.store.transaction import Transaction

TIDYING_SECONDS = 1

log = logging.getLogger(__name__)


class Placement(BaseModel):
    """Where a file is to go."""

    # Ignoring a misspelt `shared` would leave the file hidden without a word.
    model_config = ConfigDict(extra="forbid")

    kind: Text
    record: Text = Field(description="A tag, a name, an email or id:N. A record that has no name goes by its id.")
    name: Text = Field(description="The file's. Of a path, only the last part is kept.")
    shared: bool = Field(False, description="The employee whose record it is may download it.")


def require_uploader(caller: Caller) -> None:
    if not caller.may_serve_themselves:
        caller.require_operator("attach a file")


@dataclass(frozen=True)
class Uploader:
    db: Database
    """Not confined, even for an employee."""
    files: FileStore
    clock: Clock
    caller: Caller

    def attach(self, place: Placement, content: bytes, idempotency_key: str | None = None) -> Json:
        """The attachment, with its `change_id`. That is null if the record had this file under this name already."""
        limits.require_size(len(content))
        self.files.prepare()
        with self.db.transaction() as tx:
            self._record(tx, place)
            key = stored_files.reserve(tx, len(content), self.caller.id, self._sender)
        request = [attachments.KIND.table, place.model_dump(), sha256(content).hexdigest()]
        receipt = IdempotencyKey(self.caller.id, idempotency_key, request) if idempotency_key else None
        try:
            return self._write(key, place, content, receipt)
        finally:
            self._tidy(key)

    def begin(self, place: Placement, size: int) -> tuple[UUID, str]:
        """The upload's id, and where to PUT the file. Whatever can be refused now is."""
        files = self._signing_store()
        limits.require_size(size)
        limits.file_name(place.name)
        with self.db.transaction() as tx:
            kind, record_id = self._record(tx, place)
            key = stored_files.reserve(tx, size, self.caller.id, self._sender)
            self._require_quota(tx, key, size, len(stored.sent_to(tx, kind, record_id, self._sender)))
        return key, files.upload_url(key, size)

    def finish(self, key: UUID, place: Placement) -> Json:
        """A repeat gets the first result."""
        files = self._signing_store()
        receipt = IdempotencyKey(self.caller.id, f"upload {key}", place.model_dump())
        with self.db.transaction() as tx, tx.savepoint() as roll_back:
            if (result := receipt.claim(tx)) is not None:
                return result
            roll_back()
        with self.db.snapshot() as tx:
            upload = stored_files.find(tx, key, self.caller.id)
        if upload is None or upload["attachment_id"]:
            raise _no_such_upload()
        content = files.read_upload(key)
        if content is None or len(content) != upload["size"]:
            raise AssetPilotError("conflict", "The file has not arrived whole. PUT it to the upload's address first.")
        result = self._write(key, place, content, receipt)
        self._tidy(key)
        with suppress(Unavailable):  # The store lets it expire.
            files.destroy_upload(key)
        return result

    @property
    def _sender(self) -> int | None:
        """The person, where it is only as that person that the caller may attach anything."""
        return None if self.caller.may_write else self.caller.person_id

    def _write(self, key: UUID, place: Placement, content: bytes, receipt: IdempotencyKey | None) -> Json:
        name, checksum, now = limits.file_name(place.name), sha256(content).hexdigest(), self.clock.local_now()

        def work(tx: Transaction, change_set: UUID) -> Json:
            kind, record_id = self._record(tx, place)
            upload = stored_files.find(tx, key, self.caller.id, lock=True)
            if upload is None or upload["attachment_id"]:
                raise _no_such_upload()
            context = WriteContext(tx, attachments.KIND, self.caller, self.clock)
            earlier = stored.sent_to(tx, kind, record_id, self._sender)
            if twin := next((each for each in earlier if (each["name"], each["sha256"]) == (name, checksum)), None):
                edit = Edit(twin, {"shared": twin["shared"] or place.shared})
                saving.save(context, [edit])
            else:
                self._require_quota(tx, key, len(content), len(earlier))
                values = {"entity": kind.table, "record_id": record_id, "name": name, "file": key}
                values |= {"size": len(content), "sha256": checksum, "added_by": self.caller.name, "added_at": now}
                edit = Edit({}, values | {"shared": place.shared or not self.caller.may_write})
                saving.save(context, [edit])
                stored_files.keep(tx, key, edit.id, change_set)
                self.files.save(key, content)
            with confined(tx, self.caller):
                return view_of(attachments.KIND.name).read(tx, edit.id, self.clock).model_dump(mode="json")

        return write(self.db, Write(self.caller, "attach", now, is_self_service=True), work, receipt)

    def _record(self, tx: Transaction, place: Placement) -> tuple[Kind, int]:
        require_uploader(self.caller)
        kind = kind_named(place.kind)
        if kind is None or kind.table not in LINKABLE:
            kinds = ", ".join(each.name for each in BY_RANK if each.table in LINKABLE)
            raise invalid_fields([("kind", f"The kinds that can have files are {kinds}")])
        if self._sender is None:
            saving.require_role_for(kind, self.caller)
            return kind, _resolved(tx, kind, place.record)
        refusal = AssetPilotError("forbidden", "You can attach a file only to a request of your own.")
        if not (kind.own and kind.own.takes_files):
            raise refusal
        with confined(tx, self.caller):
            record_id = _resolved(tx, kind, place.record)
        if not stored.takes_files_from(tx, kind, record_id, self._sender):
            raise refusal
        return kind, record_id

    def _require_quota(self, tx: Transaction, key: UUID, size: int, on_record: int) -> None:
        if self._sender is None:
            return
        if on_record >= limits.FILES_A_RECORD:
            raise AssetPilotError(
                "conflict", f"You have attached {limits.FILES_A_RECORD} files to this, the most that you can."
            )
        sent = stored_files.sent_in_a_day(tx, self._sender, key)
        if sent["files"] >= limits.FILES_A_DAY or sent["bytes"] + size > limits.BYTES_A_DAY:
            most = f"{limits.FILES_A_DAY} files and {limits.BYTES_A_DAY // MB} MB"
            raise AssetPilotError("rate_limited", f"You can attach at most {most} in 24 hours.", retry_after=3600)

    def _signing_store(self) -> SigningStore:
        if not isinstance(self.files, SigningStore):
            raise AssetPilotError("no_uploads", "This server takes the file itself, at POST /api/attachments.")
        return self.files

    def _tidy(self, key: UUID) -> None:
        """Pruning would do the same later, so a failure here changes no answer."""
        try:
            with self.db.transaction() as tx:
                is_unused = stored_files.discard_unless_attached(tx, key)
            if is_unused:
                destroy_unwanted(self.db, self.files, TIDYING_SECONDS)
        except AssetPilotError as error:
            log.warning("Could not clear away an upload: %s", error.message)


def _resolved(tx: Transaction, kind: Kind, reference: str) -> int:
    if reference.startswith("id:"):
        return resolve_ids(tx, kind, [reference.removeprefix("id:")], by_id=True)[0]
    return resolve_ids(tx, kind, [reference])[0]


def _no_such_upload() -> AssetPilotError:
    return AssetPilotError("not_found", "There is no such upload, or it is over an hour old. Begin again.")
