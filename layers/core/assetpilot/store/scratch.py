"""Throw-away databases on an existing server."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from pg8000.native import identifier

from assetpilot.store.database import Database
from assetpilot.store.url import with_database


@contextmanager
def scratch_database(server_url: str, template: str = "template1") -> Iterator[str]:
    """The URL of a new copy of the template, which is dropped afterwards."""
    name = f"assetpilot_scratch_{uuid.uuid4().hex}"
    with Database.at(server_url) as server:
        with server.autocommit() as tx:
            tx.execute(f"CREATE DATABASE {name} TEMPLATE {identifier(template)}")
        try:
            yield with_database(server_url, name)
        finally:
            with server.autocommit() as tx:
                tx.execute(f"DROP DATABASE {name} WITH (FORCE)")


def stop_syncing(server_url: str) -> None:
    """Faster, for a server whose data nobody would miss after a crash."""
    with Database.at(server_url) as server, server.autocommit() as tx:
        tx.execute("ALTER SYSTEM SET fsync = off")
        tx.execute("SELECT pg_reload_conf()")
