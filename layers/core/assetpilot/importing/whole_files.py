"""Writing files on a disk that may be full."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import SpooledTemporaryFile, TemporaryDirectory
from typing import IO

from assetpilot.domain.errors import AssetPilotError

IN_MEMORY_BYTES = 1024 * 1024


@contextmanager
def writing(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AssetPilotError("unwritable", f"Cannot write {what}: {error.strerror}.") from None


@contextmanager
def spool() -> Iterator[IO[bytes]]:
    file = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
    try:
        yield file
    finally:
        with suppress(OSError):  # Closing tries once more to write what would not fit.
            file.close()


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """What was at the path stays until the block has ended and everything is written."""
    if path.exists() and not path.is_file():  # A device or a pipe has nothing to keep, and cannot be replaced.
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    with TemporaryDirectory(dir=target.parent, prefix=".draft-") as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as file:
            yield file
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
