"""The backup of a database that has attachments: a ZIP file with PostgreSQL's dump, and each file under its key."""

import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import UUID
from zipfile import BadZipFile, ZipFile

from assetpilot.domain.errors import AssetPilotError
from assetpilot.inventory.attaching.folder import write_file

_DUMP, _FILES = "database.dump", "attachments/"


def pack(archive: Path, dump: Path, folder: Path, keys: Iterable[UUID]) -> int:
    """Returns how many of the files the folder has."""
    packed = 0
    with ZipFile(archive, "w", strict_timestamps=False) as zipped:
        zipped.write(dump, _DUMP)
        for key in keys:
            try:
                zipped.write(folder / str(key), f"{_FILES}{key}")
            except FileNotFoundError:
                continue
            packed += 1
    return packed


def is_archive(file: Path) -> bool:
    """By its start, so that one which was cut short is still known."""
    with file.open("rb") as opened:
        return opened.read(2) == b"PK"


def unpack_dump(archive: Path, dump: Path) -> None:
    with _opened(archive) as zipped, zipped.open(_DUMP) as source, dump.open("wb") as copy:
        shutil.copyfileobj(source, copy)


def unpack_files(archive: Path, folder: Path) -> None:
    with _opened(archive) as zipped:
        for name in zipped.namelist():
            if name != _DUMP:
                write_file(folder / str(UUID(name.removeprefix(_FILES))), zipped.read(name))


@contextmanager
def _opened(archive: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(archive) as zipped:
            yield zipped
    except (BadZipFile, EOFError, KeyError, NotImplementedError, ValueError, zlib.error):
        raise AssetPilotError(
            "invalid_input", f"Nothing was restored, since {archive} is not a whole backup."
        ) from None
