"""Connections that can only reach this machine, and only for so long."""

import socket
from ipaddress import ip_address
from typing import Any

from assetpilot.domain.errors import printable
from assetpilot.tools.host.limits import Deadline, blocked

MAX_RECEIVED_BYTES = 1_000_000


class BoundedSocket(socket.socket):
    """A plain timeout starts again with each byte, so a server that drips could hold the call for ever."""

    def __init__(self, address: str, deadline: Deadline) -> None:
        super().__init__(socket.AF_INET6 if ":" in address else socket.AF_INET)
        self._deadline, self._received = deadline, 0

    def recv_into(self, *arguments: Any, **options: Any) -> int:
        if self._received > MAX_RECEIVED_BYTES:
            raise OSError("it sent too much")
        self.settimeout(self._deadline.remaining())
        count = super().recv_into(*arguments, **options)
        self._received += count
        return count


def loopback_addresses(host: str) -> list[str]:
    """No name but localhost is looked up, since a DNS query can itself carry data off the machine."""
    if host == "localhost" or host.endswith(".localhost"):
        addresses = [str(found[4][0]) for found in socket.getaddrinfo("localhost", None, type=socket.SOCK_STREAM)]
    else:
        addresses = [host]
    if not all(map(_is_loopback, addresses)):
        raise blocked(f'"{printable(host)}" is not loopback. Only localhost, 127.0.0.0/8 and [::1] can be reached.')
    return addresses


def connect(host: str, port: int, deadline: Deadline) -> socket.socket:
    """To the very address that was checked."""
    failure = OSError("it has no address")
    for address in loopback_addresses(host):
        seconds = deadline.remaining()
        try:
            return _opened(BoundedSocket(address, deadline), address, port, seconds)
        except OSError as error:
            failure = error
    raise failure


def _opened(connection: socket.socket, address: str, port: int, seconds: float) -> socket.socket:
    try:
        connection.settimeout(seconds)
        connection.connect((address, port))
    except OSError:
        connection.close()
        raise
    return connection


def _is_loopback(address: str) -> bool:
    try:
        parsed = ip_address(address)
    except ValueError:
        return False
    # Python's versions differ on IPv4 within IPv6, so the one IPv6 address is named.
    return parsed.is_loopback if parsed.version == 4 else parsed == ip_address("::1")
