"""Standard output that may be a file on a full disk."""

import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


def prepare_output() -> None:
    if not isinstance(sys.stdout, io.TextIOWrapper):
        return
    # Under PYTHONUNBUFFERED, the part of a write that does not fit would be dropped without an error.
    if isinstance(sys.stdout.buffer, io.FileIO):
        buffered = io.BufferedWriter(io.FileIO(sys.stdout.fileno(), "w", closefd=False))
        sys.stdout = io.TextIOWrapper(buffered, sys.stdout.encoding, line_buffering=True)
    # A terminal that is not UTF-8 cannot show every name.
    sys.stdout.reconfigure(errors="backslashreplace")


@contextmanager
def whole_output() -> Iterator[None]:
    """If the block's output cannot all be written to a file, none of it is left there."""
    sys.stdout.flush()
    size = _size_of_file()
    try:
        yield
        sys.stdout.flush()
    except OSError:
        if size is not None:
            with suppress(OSError):
                os.ftruncate(sys.stdout.fileno(), size)
                os.lseek(sys.stdout.fileno(), size, os.SEEK_SET)
            give_up_output()
        raise


def give_up_output() -> None:
    """Or Python would try once more to write what is buffered, as it exits."""
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), sys.stdout.fileno())


def _size_of_file() -> int | None:
    try:
        status = os.fstat(sys.stdout.fileno())
    except OSError:  # A program has put a stream of its own there.
        return None
    return status.st_size if stat.S_ISREG(status.st_mode) else None
