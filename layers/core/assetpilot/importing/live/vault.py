"""Where sources' secrets are kept. That is never the database."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from assetpilot.domain.errors import AssetPilotError


class Vault(Protocol):
    def get(self, name: str) -> str | None: ...

    def put(self, name: str, secret: str) -> None: ...

    def delete(self, name: str) -> None: ...


class FileVault:
    """A file for each, which only its owner can read."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, name: str) -> str | None:
        try:
            return (self._folder / name).read_text()
        except OSError:
            return None

    def put(self, name: str, secret: str) -> None:
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with TemporaryDirectory(dir=self._folder) as drafts:
                draft = Path(drafts, "secret")
                draft.touch(mode=0o600)
                draft.write_text(secret)
                draft.replace(self._folder / name)
        except OSError as error:
            raise AssetPilotError(
                "unwritable", f"The secret cannot be kept in {self._folder}: {error.strerror}."
            ) from None

    def delete(self, name: str) -> None:
        (self._folder / name).unlink(missing_ok=True)
