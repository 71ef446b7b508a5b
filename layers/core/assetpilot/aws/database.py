"""Connections to Aurora: an IAM token for a password, over verified TLS."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from assetpilot.aws.clients import database_token, start_function
from assetpilot.domain.errors import Unavailable
from assetpilot.settings import FromEnvironment, Settings
from assetpilot.store.database import Database
from assetpilot.store.jobs import queue
from assetpilot.store.transaction import Transaction
from assetpilot.store.url import connector, open_connection


class Aurora(FromEnvironment):
    db_host: str
    db_port: int = 5432
    db_name: str
    db_user: str
    db_connect_seconds: float = 5
    """Resuming takes longer. The first try wakes the database, and the caller is told to come back."""
    db_ca_bundle: str | None = None
    """RDS's own roots. Unset for RDS Proxy, whose certificate has a public one."""

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context(cafile=self.db_ca_bundle)
        # Python 3.13 turned this on, and some of RDS's roots lack the extensions that it demands.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        return context

    def connect(self, password: str | None = None) -> Any:
        # A token is signed locally and lasts 15 minutes, so each connection gets a new one.
        password = password or database_token(self.db_host, self.db_port, self.db_user)
        return open_connection(
            timeout=self.db_connect_seconds,
            host=self.db_host,
            port=self.db_port,
            database=self.db_name,
            user=self.db_user,
            password=password,
            ssl_context=self._tls,
        )


class _Environment(FromEnvironment):
    worker_function: str | None = None


def wake_worker(event: dict[str, Any]) -> None:
    start_function(str(_Environment.from_environment().worker_function), event)


class _WakingDatabase(Database):
    """Starts the worker after a commit that has given it work, so that nothing has to poll."""

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        with super().transaction() as tx:
            yield tx
            has_work = queue.has_new_work(tx)
        if has_work:
            with suppress(Unavailable):  # The work is stored, and the daily schedule will find it.
                wake_worker({})


def function_database(settings: Settings) -> Database:
    """It connects at first use, so a function can start while the database sleeps."""
    connect = (
        connector(settings.database_url.get_secret_value())
        if settings.database_url
        else Aurora.from_environment().connect
    )
    return (_WakingDatabase if _Environment.from_environment().worker_function else Database)(
        connect, settings.database_pool_size
    )
