"""The part of the file system that host tools may see."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs

from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.settings import load_settings
from assetpilot.tools.host.limits import Deadline, blocked
from assetpilot.tools.host.secret_files import holds_private_key, is_key_folder, is_secret_name

SNIFFED_BYTES = 65_536
# These hold every process's environment, and lie in the jail of a server that was started in `/`.
_SYSTEM_FOLDERS = ("/proc", "/sys", "/dev", "/run")


@dataclass(frozen=True)
class Jail:
    root: Path
    closed: dict[str, str]
    """What each closed folder is, by `_key`."""

    @classmethod
    def here(cls) -> Self:
        homes = filter(None, (load_settings().assetpilot_home, platformdirs.user_data_path("assetpilot")))
        closed = {_key(os.path.realpath(home.expanduser())): "AssetPilot's own data" for home in homes}
        return cls(Path.cwd(), closed | {_key(folder): "the system's own state" for folder in _SYSTEM_FOLDERS})

    def admit(self, given: str) -> Path:
        """The real path. It is judged before it is looked for, so a refusal does not tell what exists."""
        path = Path(os.path.realpath(self.root / given))
        # At a loop of links, realpath gives up and returns the rest unresolved.
        if not path.is_relative_to(self.root) or any(map(os.path.islink, (path, *path.parents))):
            raise blocked(f'"{printable(given)}" does not lead to a place under the working directory.')
        for each in (path, *path.parents):
            if what := self._closed_as(each):
                raise blocked(f'"{printable(given)}" is closed: host tools do not look at {what}.')
        with reporting(given):
            path.lstat()
        return path

    def read(self, path: Path) -> bytes:
        """The start of an admitted file, if its content may be shown."""
        name = self.relative(path)
        with reporting(name):
            # Merely opening a device can act on it. The flags cover a file that is swapped after this check.
            _require_plain(name, path.lstat())
            with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY), "rb") as file:
                _require_plain(name, os.fstat(file.fileno()))
                start = file.read(SNIFFED_BYTES)
        if holds_private_key(start):
            raise blocked(f'"{printable(name)}" holds a private key.')
        return start

    def walk(self, path: Path, depth: float, deadline: Deadline) -> Iterator[Path]:
        """An admitted path and what is open beneath it. Links are not followed."""
        pending = [(path, 0)]
        while pending:
            deadline.remaining()
            path, level = pending.pop()
            yield path
            with suppress(OSError):
                if level < depth and stat.S_ISDIR(path.lstat().st_mode):
                    children = sorted(path.iterdir(), reverse=True)
                    pending += [(child, level + 1) for child in children if not self._closed_as(child)]

    def relative(self, path: Path) -> str:
        return str(path.relative_to(self.root))

    def _closed_as(self, path: Path) -> str | None:
        if what := self.closed.get(_key(str(path))):
            return what
        # The working directory may itself be hidden, or lie in a hidden folder.
        inside = len(path.parts) > len(self.root.parts)
        if is_secret_name(path.name) if inside else is_key_folder(path.name):
            return "hidden files, keys or credentials"
        return None


@contextmanager
def reporting(name: str) -> Iterator[None]:
    """Turns the system's error into one that a model can act on."""
    try:
        yield
    except (FileNotFoundError, NotADirectoryError):
        raise AssetPilotError("not_found", f'There is no "{printable(name)}" in the working directory.') from None
    except OSError as error:
        raise AssetPilotError("invalid_input", f'"{printable(name)}" cannot be read: {error.strerror}.') from None


def _require_plain(name: str, status: os.stat_result) -> None:
    if stat.S_ISDIR(status.st_mode):
        raise AssetPilotError("invalid_input", f'"{printable(name)}" is a directory.')
    if not stat.S_ISREG(status.st_mode):
        raise blocked(f'"{printable(name)}" is not a regular file.')
    if status.st_nlink > 1:
        raise blocked(f'"{printable(name)}" has another hard link, so it may be a closed file under a second name.')


def _key(path: str) -> str:
    """Some file systems ignore case."""
    return path.casefold()
