"""Counts a request against its caller's rate limit."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv6Address, IPv6Network, ip_address
from typing import Annotated

from fastapi import Depends, Request

from assetpilot.api.context import ModelKey, TheCaller, TheInstallation
from assetpilot.domain.caller import Caller
from assetpilot.settings import Settings
from assetpilot.store.access.rates import count_hit
from assetpilot.store.database import Database


@dataclass(frozen=True)
class RateLimit:
    db: Database
    caller: Caller
    subjects: list[str]
    """Whom the request counts against. The last is the one that tells this caller from others best."""

    def count(self, action: str, per_minute: int) -> None:
        """Raises if the caller has done this too often."""
        if self.subjects:
            with self.db.transaction() as tx:
                for subject in self.subjects:
                    count_hit(tx, action, subject, per_minute)

    def own_key(self, idempotency_key: str | None) -> str | None:
        """Visitors share an id, so the same key would hand one of them another's run."""
        if idempotency_key and self.caller.visitor:
            return f"{self.subjects[-1]} {idempotency_key}"
        return idempotency_key


async def _rate_limit(request: Request, installation: TheInstallation, caller: TheCaller, key: ModelKey) -> RateLimit:
    subjects = _subjects(request, installation.settings, caller, key) if request.app.state.limits_rates else []
    return RateLimit(installation.agent.db, caller, subjects)


TheRateLimit = Annotated[RateLimit, Depends(_rate_limit)]


def _subjects(request: Request, settings: Settings, caller: Caller, key: str | None) -> list[str]:
    if not caller.anonymous:
        return [caller.id]
    by_address = f"address {_address(request, settings.assetpilot_client_address_header)}"
    if not key:
        return [by_address]
    by_key = f"key {hashlib.sha256(key.encode()).hexdigest()[:24]}"
    # A visitor could make up a new key for each request.
    return [by_address, by_key] if caller.visitor else [by_key]


def _address(request: Request, header: str | None) -> str:
    given = request.headers.get(header, "") if header else ""
    peer = request.client.host if request.client else "unknown"
    # CloudFront writes ip:port, with no brackets around IPv6. Other proxies leave the port out.
    for candidate in (given.rpartition(":")[0], given, peer):
        with suppress(ValueError):
            address = ip_address(candidate.strip("[]"))
            if isinstance(address, IPv6Address):
                # One subscriber has a whole /64 to choose from.
                return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
            return str(address)
    return peer
