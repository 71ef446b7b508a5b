"""A PostgreSQL for the length of a benchmark, with the embedded server's ordinary settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from assetpilot.local.postgres import EmbeddedPostgres
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate
from assetpilot.store.scratch import scratch_database


@contextmanager
def scratch_server() -> Iterator[str]:
    """The URL of a new server, which is stopped and deleted afterwards."""
    with TemporaryDirectory(prefix="assetpilot-bench-") as home:
        postgres = EmbeddedPostgres(Path(home))
        try:
            yield postgres.start()
        finally:
            postgres.stop()


@contextmanager
def empty_database(server_url: str) -> Iterator[Database]:
    with scratch_database(server_url) as url, Database.at(url) as db:
        migrate(db)
        yield db
