"""Which addresses a channel may have."""

import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from email.headerregistry import Address
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import SplitResult, urlsplit

from assetpilot.domain.emails import is_email
from assetpilot.domain.errors import AssetPilotError, printable

MOST_RECIPIENTS = 20
# Clouds' metadata services that are not link-local.
_METADATA = (ip_network("fd00:ec2::/32"), ip_network("fd20:ce::254/128"), ip_network("100.100.100.200/32"))
_NAT64 = ip_network("64:ff9b::/96")


def webhook_url(url: str) -> SplitResult:
    """No error quotes it, since its path may be a secret."""
    try:
        parts = urlsplit(url)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        (parts.hostname or "").encode("idna")
    except ValueError:
        is_whole = False
    if not is_whole or not re.fullmatch(r"[!-~]+", url) or "@" in parts.netloc:
        raise _refusal("Give a webhook as an https:// URL, with no user name, spaces or accents.")
    return parts


def resolved(parts: SplitResult) -> list[str]:
    """The host's addresses, each of them checked. Raises OSError if the name is not known."""
    found = socket.getaddrinfo(parts.hostname, None, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
    check_addresses(addresses, encrypted=parts.scheme == "https")
    return addresses


def check_host(url: str) -> None:
    parts = webhook_url(url)
    with suppress(OSError):  # The name may not exist yet.
        resolved(parts)


def check_addresses(addresses: Iterable[str], *, encrypted: bool) -> None:
    for address in map(_unwrapped, addresses):
        is_special = address.is_link_local or address.is_multicast or address.is_unspecified
        if is_special or any(address in network for network in _METADATA):
            raise _refusal(f"Nothing is sent to {address}, which is link-local or otherwise special.")
        if address.is_global and not encrypted:
            raise _refusal("A webhook on the internet needs https://. Plain http:// is for a private network.")


def mailboxes(text: str) -> list[str]:
    given = [each for each in re.split(r"[,;]\s*", text.strip()) if each]
    if not 1 <= len(given) <= MOST_RECIPIENTS:
        raise _refusal(f"Give from 1 to {MOST_RECIPIENTS} email addresses, separated by commas.")
    if wrong := next((each for each in given if not is_email(each.strip())), None):
        raise _refusal(f'"{printable(wrong)}" is not an email address.')
    return [mailbox(each).addr_spec for each in given]


def mailbox(text: str, name: str = "") -> Address:
    found = re.fullmatch(r"([^\s@<>,;\"()\\]+)@([\w.-]+)", text.strip())
    if not (found and found[1].isascii() and found[1].isprintable()):
        raise _refusal(f'"{printable(text)}" is not an email address that mail can be sent to.')
    try:
        return Address(" ".join(printable(name).split()), found[1], found[2].encode("idna").decode())
    except ValueError:
        raise _refusal(f'"{printable(text)}" is not an email address.') from None


def _unwrapped(text: str) -> IPv4Address | IPv6Address:
    """An IPv6 address that stands for an IPv4 one is judged as that."""
    address = ip_address(text.partition("%")[0])
    if isinstance(address, IPv6Address):
        translated = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        return address.ipv4_mapped or address.sixtofour or translated or address
    return address


def _refusal(message: str) -> AssetPilotError:
    return AssetPilotError("invalid_input", message)
