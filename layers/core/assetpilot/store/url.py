"""From a PostgreSQL URL, as libpq writes it, to a connection."""

import getpass
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from pg8000.native import Connection, to_statement

from assetpilot.domain.errors import AssetPilotError

CONNECT_SECONDS = 10

Connect = Callable[[], Any]


_numbered = lru_cache(maxsize=1024)(to_statement)


class _Connection(Connection):  # type: ignore[misc]
    """Remembers where each statement's parameters are. Finding them anew took a fifth of a busy server's time."""

    def run(self, sql: str, **params: Any) -> Any:
        if not params or "stream" in params:
            return super().run(sql, **params)
        statement, values_of = _numbered(sql)
        self._context = self.execute_unnamed(statement, values_of(params))
        return self._context.rows


def open_connection(*, timeout: float = CONNECT_SECONDS, **arguments: Any) -> Any:
    connection = _Connection(timeout=timeout, application_name="assetpilot", **arguments)
    # pg8000 keeps its connect timeout for every later read, which would cut off a long import.
    connection._usock.settimeout(None)
    if "unix_sock" not in arguments:
        # Or a statement sent in several writes, as COPY is, waits 40 ms for an acknowledgement.
        connection._usock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


@contextmanager
def answering_within(connection: Any, seconds: float) -> Iterator[None]:
    connection._usock.settimeout(seconds)
    yield
    connection._usock.settimeout(None)  # Not after a failure, so that closing cannot hang either.


def hang_up(connection: Any) -> None:
    """From another thread. Whoever waits for an answer on the connection gets an error at once."""
    with suppress(OSError):
        if connection._usock:
            # Not a TLS socket's own method, which would drop the state that the other thread is using.
            socket.socket.shutdown(connection._usock, socket.SHUT_RDWR)


def connector(url: str) -> Connect:
    try:
        parts = urlsplit(url)
        options = dict(parse_qsl(parts.query.replace("+", "%2B")))  # To libpq a plus is not a space.
        port = int(options.get("port") or parts.port or 5432)
        host = options.get("host") or unquote(parts.hostname or "localhost")
        if not host.startswith("/"):
            host.encode("idna")  # As the resolver will.
    except ValueError:
        raise _bad_url("its host or port cannot be read; percent-encode the password") from None
    if parts.scheme.partition("+")[0] not in ("postgres", "postgresql"):
        raise _bad_url("it should look like postgresql://user:password@host:5432/database")
    if not 0 < port < 2**16:
        raise _bad_url("its port is out of range")
    arguments: dict[str, Any] = {
        "user": options.get("user") or unquote(parts.username or "") or getpass.getuser(),
        "password": options.get("password") or unquote(parts.password or ""),
        "database": options.get("dbname") or unquote(parts.path.lstrip("/")) or None,
    }
    if host.startswith("/"):
        arguments |= {"unix_sock": f"{host}/.s.PGSQL.{port}", "ssl_context": False}
    else:
        arguments |= {"host": host, "port": port, "ssl_context": _tls(options)}
    return lambda: open_connection(**arguments)


def with_database(url: str, name: str) -> str:
    parts = urlsplit(url)
    query = "&".join(option for option in parts.query.split("&") if not option.startswith("dbname="))
    return parts._replace(path=f"/{quote(name)}", query=query).geturl()


def _tls(options: dict[str, str]) -> ssl.SSLContext | bool | None:
    mode = options.get("sslmode", "prefer")
    unverified = {"disable": False, "allow": None, "prefer": None, "require": True}
    if mode in unverified:
        return unverified[mode]
    if mode not in ("verify-ca", "verify-full"):
        raise _bad_url("its sslmode is not one of PostgreSQL's")
    roots = options.get("sslrootcert", "system")
    try:
        context = ssl.create_default_context(cafile=None if roots == "system" else roots)
    except OSError as error:
        raise _bad_url(f"its sslrootcert cannot be read ({error})") from None
    context.check_hostname = mode == "verify-full"
    return context


def _bad_url(reason: str) -> AssetPilotError:
    return AssetPilotError("invalid_setting", f"DATABASE_URL is not usable: {reason}.")
