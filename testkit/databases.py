"""A migrated database for the length of a `with` block."""

from collections.abc import Iterator
from contextlib import contextmanager

from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate
from assetpilot.store.scratch import scratch_database


@contextmanager
def empty_database(server_url: str) -> Iterator[Database]:
    with scratch_database(server_url) as url, Database.at(url) as db:
        migrate(db)
        yield db
