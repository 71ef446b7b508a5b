"""Backing up and restoring, with PostgreSQL's own programs."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit
from uuid import UUID, uuid4

from assetpilot.domain.errors import AssetPilotError
from assetpilot.inventory.attaching.folder import folder_path, make_folder, place_of
from assetpilot.local import backup_archive
from assetpilot.local.postgres import VERSION
from assetpilot.local.toolchain import provide
from assetpilot.store.access import own_views
from assetpilot.store.database import Database
from assetpilot.store.inventory import stored_files
from assetpilot.store.migrate import migrate, migrations
from assetpilot.store.restoring import EMPTY_SCHEMA, move_to_folder, shared_snapshot, table_in_use, version_check
from assetpilot.store.transaction import Row


class Backup(NamedTuple):
    files: int = 0
    """How many files of attachments it has."""
    missing: int = 0
    """How many more the database knows of."""
    place: str = ""
    """Where they should be."""


def back_up(url: str, file: Path, home: Path) -> Backup:
    """The file appears whole or not at all, and only its owner can read it."""
    if file.exists():
        raise AssetPilotError("conflict", f"{file} exists already. Choose another name, or remove it first.")
    try:
        with TemporaryDirectory(dir=file.parent, prefix=".backup-") as scratch:
            draft, backup = Path(scratch, "dump"), Backup()
            folder, keys = _dump(url, draft)
            if folder:
                dump, draft = draft, Path(scratch, "archive")
                packed = backup_archive.pack(draft, dump, folder_path(home, folder["id"]), keys)
                backup = Backup(packed, len(keys) - packed, folder["place"])
            draft.chmod(0o600)
            draft.rename(file)
    except OSError as error:
        raise AssetPilotError("invalid_input", f"{file} cannot be written: {error.strerror}.") from None
    return backup


def _dump(url: str, dump: Path) -> tuple[Row | None, list[UUID]]:
    """Returns the folder and the files that the dump knows of."""
    with Database.at(url) as db, db.snapshot() as tx:
        # `migrate` builds the employees' views again.
        what = (f"--snapshot={shared_snapshot(tx)}", f"--exclude-schema={own_views.SCHEMA}", "--no-privileges")
        _run("pg_dump", url, "The backup failed", "--format=custom", *what, f"--file={dump}")
        return stored_files.folder(tx), stored_files.wanted(tx)


def restore(url: str, file: Path, home: Path) -> None:
    if not file.is_file():
        raise AssetPilotError("not_found", f"There is no file {file}.")
    unreadable = f"Nothing was restored, since {file} is not a whole backup"
    with Database.at(url) as db, TemporaryDirectory() as scratch:
        dump = file.absolute()
        if has_files := backup_archive.is_archive(file):
            dump = Path(scratch, "dump")
            backup_archive.unpack_dump(file, dump)
        if " assetpilot_migrations " not in _run("pg_restore", None, unreadable, "--list", str(dump)):
            raise AssetPilotError("invalid_input", f"{unreadable} of AssetPilot.")
        _require_no_data(db)
        # Through a file, since psql would commit the first half of a pipe that broke.
        script = f"--file={Path(scratch, 'backup.sql')}"
        _run("pg_restore", None, unreadable, "--no-owner", "--no-privileges", script, str(dump))
        steps = (f"--command={EMPTY_SCHEMA}", script, f"--command={version_check(migrations()[-1].version)}")
        at_once = ("--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse")
        with _files_restored(file, home) if has_files else nullcontext(()) as last_steps:
            _run("psql", url, "Nothing was restored", *at_once, *steps, *last_steps)
        db.close()
        migrate(db)
        with db.transaction() as tx:
            tx.execute("ANALYZE")


def _require_no_data(db: Database) -> None:
    with db.snapshot() as tx:
        if table := table_in_use(tx):
            advice = "Restore into a new ASSETPILOT_HOME, or point DATABASE_URL at an empty database."
            raise AssetPilotError("conflict", f"Nothing was restored: this database has data (in {table}). {advice}")


@contextmanager
def _files_restored(archive: Path, home: Path) -> Iterator[tuple[str, ...]]:
    """Into a new folder, so that an erasure in the copy leaves the original whole. Yields the step that names it."""
    folder_id = uuid4()
    folder = folder_path(home, folder_id)
    make_folder(folder)
    try:
        backup_archive.unpack_files(archive, folder)
        yield (f"--command={move_to_folder(folder_id, place_of(folder))}",)
    except AssetPilotError:
        shutil.rmtree(folder)
        raise


def _run(program: str, url: str | None, failure: str, *arguments: str) -> str:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
    environment |= {"PGOPTIONS": "-c client_min_messages=error", "LC_ALL": "C"}
    if url:
        # The password stays off the command line, which other users can read.
        parts = urlsplit(url)
        options = dict(parse_qsl(parts.query.replace("+", "%2B")))
        environment["PGPASSWORD"] = options.get("password") or unquote(parts.password or "")
        query = "&".join(each for each in parts.query.split("&") if not each.startswith("password="))
        user = f"{parts.username}@" if parts.username else ""
        address = f"postgresql://{user}{parts.netloc.rpartition('@')[2]}{parts.path}?{query}".removesuffix("?")
        arguments = (f"--dbname={address}", "--no-password", *arguments)
    command = [str(provide("postgresql", VERSION) / program), *arguments]
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
    if done.returncode:
        raise AssetPilotError("database_failed", f"{failure}: {done.stderr.strip()}")
    return done.stdout
