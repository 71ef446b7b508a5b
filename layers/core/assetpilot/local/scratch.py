"""A PostgreSQL for the length of one job."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from assetpilot.local.postgres import EmbeddedPostgres
from assetpilot.store.scratch import stop_syncing


@contextmanager
def scratch_server(*, durable: bool = True) -> Iterator[str]:
    """The URL of a new server, which is stopped and deleted afterwards."""
    with TemporaryDirectory(prefix="assetpilot-scratch-") as home:
        postgres = EmbeddedPostgres(Path(home))
        try:
            url = postgres.start()
            if not durable:
                stop_syncing(url)
            yield url
        finally:
            postgres.stop()
