"""From a PostgreSQL URL, as libpq writes it, to a connection."""

import getpass
import socket
import ssl
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from pg8000.native import Connection

from assetpilot.domain.errors import AssetPilotError

CONNECT_SECONDS = 10

Connect = Callable[[], Any]


def open_connection(*, timeout: float = CONNECT_SECONDS, **arguments: Any) -> Any:
    connection = Connection(timeout=timeout, application_name="assetpilot", **arguments)
    # pg8000 keeps its connect timeout for every later read, which would cut off a long import.
    connection._usock.settimeout(None)
    if "unix_sock" not in arguments:
        # Or a statement sent in several writes, as COPY is, waits 40 ms for an acknowledgement.
        connection._usock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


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
