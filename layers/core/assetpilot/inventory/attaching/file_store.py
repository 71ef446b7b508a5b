"""Where the bytes of attachments are kept, and the destruction of those that nothing can ask for any more."""

import time
from math import inf
from typing import Protocol, runtime_checkable
from uuid import UUID

from assetpilot.store.database import Database
from assetpilot.store.inventory import stored_files


class FileStore(Protocol):
    def prepare(self) -> None:
        """Call it before `save` or `destroy`, outside any transaction. It raises if the files are not to be had."""

    def save(self, key: UUID, content: bytes) -> None: ...

    def read(self, key: UUID) -> bytes: ...

    def destroy(self, key: UUID) -> None:
        """With every copy and version. It is no error if there is none."""


@runtime_checkable
class SigningStore(FileStore, Protocol):
    """Clients reach it themselves, by short-lived addresses that need no token."""

    def download_url(self, key: UUID, disposition: str) -> str: ...

    def upload_url(self, key: UUID, size: int) -> str:
        """What is PUT there is only staged, so that the address cannot replace a file once it has been attached."""

    def read_upload(self, key: UUID) -> bytes | None: ...

    def destroy_upload(self, key: UUID) -> None: ...


def destroy_unwanted(db: Database, files: FileStore, seconds: float = inf) -> None:
    """A file's row outlives its bytes, so whatever stops this leaves the rest for the next call."""
    deadline = time.monotonic() + seconds
    with db.transaction() as tx:
        if stored_files.next_unwanted(tx) is None:
            return
    files.prepare()
    while time.monotonic() < deadline:
        with db.transaction() as tx:
            if (key := stored_files.next_unwanted(tx)) is None:
                return
            files.destroy(key)
            stored_files.forget(tx, key)
