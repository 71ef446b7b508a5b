"""The private folder that has one database's files. The database records which it is."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import UUID, uuid4

from assetpilot.domain.errors import AssetPilotError
from assetpilot.store.database import Database
from assetpilot.store.inventory import stored_files


def folder_path(home: Path, folder_id: UUID) -> Path:
    return home / "attachments" / str(folder_id)


def make_folder(path: Path) -> None:
    with _writing(path):
        path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.mkdir(mode=0o700)


def place_of(path: Path) -> str:
    return f"{path} on {platform.node()}".encode(errors="replace").decode()


def write_file(path: Path, content: bytes) -> None:
    """It is on the disk when this returns, since the commit that follows says so."""
    with _writing(path):
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


class FileFolder:
    def __init__(self, db: Database, home: Path) -> None:
        self._db, self._home = db, home
        self._path: Path | None = None

    def prepare(self) -> None:
        self._path = self._find() or self._claim()

    def save(self, key: UUID, content: bytes) -> None:
        assert self._path
        write_file(self._path / str(key), content)

    def read(self, key: UUID) -> bytes:
        self.prepare()
        assert self._path
        path = self._path / str(key)
        try:
            return path.read_bytes()
        except OSError as error:
            raise AssetPilotError("file_missing", f"The file cannot be read from {path}: {error.strerror}.") from None

    def destroy(self, key: UUID) -> None:
        assert self._path
        with _writing(self._path):
            (self._path / str(key)).unlink(missing_ok=True)

    def _find(self) -> Path | None:
        with self._db.snapshot() as tx:
            if (folder := stored_files.folder(tx)) is None:
                return None
        if not (path := folder_path(self._home, folder["id"])).is_dir():
            raise AssetPilotError(
                "file_missing",
                f"This database keeps its files in {folder['place']}, and there is no {path} here. "
                "Use the server that has them, or share or copy that folder. If it is lost, create it empty.",
            )
        return path

    def _claim(self) -> Path:
        folder_id = uuid4()
        path = folder_path(self._home, folder_id)
        make_folder(path)
        with self._db.transaction() as tx:
            if stored_files.claim_folder(tx, folder_id, place_of(path)):
                return path
        path.rmdir()  # Another process was first.
        return self._find() or self._claim()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AssetPilotError("unwritable", f"Cannot write to {path}: {error.strerror}.") from None
