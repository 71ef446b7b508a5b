"""Routes on live sources. Only an admin says where one is, and any operator can sync it."""

import re
from datetime import datetime
from typing import Annotated, Any, Self

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field, SecretStr, StringConstraints, model_validator
from pydantic_core import PydanticCustomError

from assetpilot.api.admission import admits
from assetpilot.api.answers import Data, Listing, whole_list
from assetpilot.api.context import TheCaller, TheInstallation
from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.fields import Text
from assetpilot.domain.jobs import JobSummary
from assetpilot.domain.sentences import Parts
from assetpilot.domain.sources import LiveSource, SourceType
from assetpilot.importing.options import Winner
from assetpilot.notifying.addresses import check_host
from assetpilot.settings import is_safe_url
from assetpilot.store.jobs import queue, sources
from assetpilot.store.transaction import Transaction
from assetpilot.tools.inputs.syncs import SyncState, sync_state

MAX_SOURCES, SHORTEST_SECONDS = 50, 900
_SECONDS = {"m": 60, "h": 3600, "d": 86_400}
_NEEDED = {
    "netbox": ["url"],
    "snipe-it": ["url"],
    "jamf": ["url", "client_id"],
    "intune": ["client_id"],
    "aws": ["regions"],
}
_SETTINGS = {"client_id", "tenant", "token_url", "regions"}

router = APIRouter(tags=["sources"])


class SourceRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Annotated[
        str, StringConstraints(strip_whitespace=True, to_lower=True, pattern=r"^[A-Za-z0-9][A-Za-z0-9-]{0,39}$")
    ]
    type: SourceType
    url: Text | None = None
    every: Annotated[str, StringConstraints(pattern=r"^\d{1,4} ?[mhd]$")] | None = Field(
        None, description="Such as 6h."
    )
    secret: SecretStr | None = Field(
        None, max_length=10_000, description="A token, or a client's secret. It is never shown."
    )
    client_id: Text | None = None
    tenant: Annotated[str, StringConstraints(pattern=r"^[\w.-]{1,200}$")] | None = None
    token_url: Text | None = Field(None, description="For Intune in a national cloud.")
    regions: list[Annotated[str, StringConstraints(pattern=r"^[a-z0-9-]{3,30}$")]] = Field([], max_length=40)

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if self.secret and not self.secret.get_secret_value().strip().isprintable():
            raise PydanticCustomError("secret", "The secret holds characters that no token has")
        needed = list(_NEEDED[self.type])
        if self.type == "intune" and not self.token_url:
            needed.append("tenant")
        if missing := [name for name in needed if not getattr(self, name)]:
            raise PydanticCustomError("missing", f"A source of type {self.type} needs {' and '.join(missing)}")
        return self


class SyncRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    dry_run: bool = False
    force: bool = False
    resolve: Winner | None = None
    confirm: Text | None = None


class SourceInfo(SyncState):
    failure_parts: Parts = Field([])
    url: str | None
    settings: dict[str, Any]
    created_by: str
    created_at: datetime


def _admin_only(caller: Caller) -> None:
    caller.require_admin("add or remove sources")


def _operators_only(caller: Caller) -> None:
    caller.require_operator("see or sync sources")


@router.post("/sources", status_code=201)
@admits(_admin_only)
def add_source(installation: TheInstallation, caller: TheCaller, request: SourceRequest) -> Data[SourceInfo]:
    """One of the same name and type is replaced. Its secret stays only if it would go to the same place."""
    url, settings = _base_url(request.url), request.model_dump(include=_SETTINGS, exclude_defaults=True)
    _base_url(request.token_url)
    every = int(request.every[:-1]) * _SECONDS[request.every[-1]] if request.every else None
    if every is not None and every < SHORTEST_SECONDS:
        raise invalid_fields([("every", "Give 15m or more")])
    if request.name == "file" or (request.name in _NEEDED and request.name != request.type):
        raise invalid_fields([("name", f"{request.name} stands for another source")])
    with installation.db.transaction() as tx:
        known = sources.listed(tx)
        if old := next((each for each in known if each.name == request.name), None):
            if old.type != request.type:
                raise AssetPilotError("conflict", f"{old.name} is a source of type {old.type} already.")
            sources.remove(tx, old)
        elif len(known) >= MAX_SOURCES:
            raise AssetPilotError("conflict", f"There can be at most {MAX_SOURCES} sources.")
        source = sources.save(
            tx, request.name, request.type, url, settings, every, caller.name, installation.clock.now()
        )
        if request.secret:
            installation.vault.put(source.name, request.secret.get_secret_value().strip())
        elif old and (old.url, old.settings.get("token_url")) != (url, request.token_url):
            installation.vault.delete(source.name)
        return Data(data=_shown(tx, source))


@router.get("/sources")
@admits(_operators_only)
def list_sources(installation: TheInstallation) -> Listing[SourceInfo]:
    with installation.db.snapshot() as tx:
        return whole_list([_shown(tx, each) for each in sources.listed(tx)])


@router.post("/sources/{name}/sync", status_code=202)
@admits(_operators_only)
def start_sync(installation: TheInstallation, caller: TheCaller, name: Text, request: SyncRequest) -> Data[JobSummary]:
    """Read the job until it has ended. Its `result` is the report."""
    with installation.db.transaction() as tx:
        job_id = sources.request_sync(tx, sources.named(tx, name), caller, request.model_dump())
        return Data(data=JobSummary.of(queue.get(tx, job_id)))


@router.delete("/sources/{name}")
@admits(_admin_only)
def remove_source(installation: TheInstallation, name: Text) -> Data[SourceInfo]:
    """Its records stay."""
    with installation.db.transaction() as tx:
        sources.remove(tx, source := sources.named(tx, name))
        installation.vault.delete(source.name)
        return Data(data=_shown(tx, source))


def _shown(tx: Transaction, source: LiveSource) -> SourceInfo:
    return SourceInfo.model_validate(vars(source) | dict(sync_state(tx, source)))


def _base_url(url: str | None) -> str | None:
    if url is None:
        return None
    if not is_safe_url(url) or re.search(r"[?#]", url):
        raise invalid_fields(
            [("url", "Give an https:// URL with no user name or query. Plain http:// is only for loopback")]
        )
    check_host(url)
    return re.sub(r"(/api(/v1)?)?/*$", "", url)
