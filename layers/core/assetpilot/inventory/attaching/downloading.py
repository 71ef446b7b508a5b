"""Finding an attachment's file for whoever may see the attachment."""

from dataclasses import dataclass
from hashlib import sha256
from uuid import UUID

from assetpilot.domain.attached_files import Attachment, disposition
from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError, no_such_record
from assetpilot.domain.kinds import attachments
from assetpilot.inventory.attaching.file_store import FileStore, SigningStore
from assetpilot.inventory.views import view_of
from assetpilot.store.access.confinement import confined
from assetpilot.store.database import Database
from assetpilot.store.inventory import attachments as stored


@dataclass(frozen=True)
class Download:
    attachment: Attachment
    key: UUID
    files: FileStore

    @property
    def disposition(self) -> str:
        return disposition(self.attachment.name)

    def signed_url(self) -> str | None:
        """None where the server gives the file itself."""
        return self.files.download_url(self.key, self.disposition) if isinstance(self.files, SigningStore) else None

    def content(self) -> bytes:
        content = self.files.read(self.key)
        if sha256(content).hexdigest() != self.attachment.sha256:
            raise AssetPilotError("file_missing", "The stored file is damaged: it is not the one that was attached.")
        return content


def require_downloader(caller: Caller) -> None:
    if caller.visitor:
        raise AssetPilotError("forbidden", "Attachments need a token.")


def find_download(db: Database, files: FileStore, clock: Clock, caller: Caller, attachment_id: int) -> Download:
    """`db` is not confined. One that is hidden from the caller gives the same error as one that never was."""
    require_downloader(caller)
    with db.snapshot() as tx:
        with confined(tx, caller):
            attachment = view_of(attachments.KIND.name).read(tx, attachment_id, clock)
        key = stored.file_of(tx, attachment_id)
    if key is None or not isinstance(attachment, Attachment):
        raise no_such_record(attachments.KIND.noun, attachment_id)
    return Download(attachment, key, files)
