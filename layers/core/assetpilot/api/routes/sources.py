"""Routes on live sources. Only an admin says where one is, and any operator can sync it."""

import os
import re
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field, SecretStr, StringConstraints

from assetpilot.api.admission import admits
from assetpilot.api.answers import Data, Listing, whole_list
from assetpilot.api.context import TheCaller, TheInstallation
from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError, invalid_fields
from assetpilot.domain.fields import Text
from assetpilot.domain.jobs import JobSummary
from assetpilot.domain.sentences import Parts
from assetpilot.domain.sources import LiveSource, SourceType, secret_variable
from assetpilot.domain.validation import explained
from assetpilot.importing.options import Winner
from assetpilot.notifying.addresses import check_host
from assetpilot.settings import is_safe_url
from assetpilot.store.jobs import queue, sources
from assetpilot.store.transaction import Row, Transaction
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
_NAME = explained(r"^[A-Za-z0-9][A-Za-z0-9-]{0,39}$", "Use up to 40 letters, digits and dashes, such as netbox-berlin")
_EVERY = explained(r"^\d{1,4} ?[mhd]$", "Give minutes, hours or days, such as 30m, 6h or 1d")
_TENANT = explained(r"^[\w.-]{1,200}$", "Give the tenant's ID or its domain, such as example.onmicrosoft.com")
_REGION = explained(r"^[a-z0-9-]{3,30}$", "Give each region by its code, such as eu-west-1")

router = APIRouter(tags=["sources"])


class SourceDetails(BaseModel):
    """What can be edited."""

    model_config = ConfigDict(extra="forbid")

    url: Text | None = None
    every: Annotated[str, StringConstraints(pattern=_EVERY)] | None = Field(None, description="Such as 6h.")
    secret: SecretStr | None = Field(
        None, max_length=10_000, description="A token, or a client's secret. It is never shown."
    )
    client_id: Text | None = None
    tenant: Annotated[str, StringConstraints(pattern=_TENANT)] | None = None
    token_url: Text | None = Field(None, description="For Intune in a national cloud.")
    regions: list[Annotated[str, StringConstraints(pattern=_REGION)]] = Field([], max_length=40)


class SourceRequest(SourceDetails):
    name: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, pattern=_NAME)]
    type: SourceType
    replace: bool | None = Field(
        None, description="Whether to replace a source of this name. By default only one at the same address is."
    )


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
    caller.require_admin("add, edit or remove sources")


def _operators_only(caller: Caller) -> None:
    caller.require_operator("see or sync sources")


@router.post("/sources", status_code=201)
@admits(_admin_only)
def add_source(installation: TheInstallation, caller: TheCaller, request: SourceRequest) -> Data[SourceInfo]:
    """One of the same name, type and address is replaced. Its secret stays only if it would go to the same place."""
    url, settings, every = _checked(request.type, request)
    if request.name == "file" or (request.name in _NEEDED and request.name != request.type):
        raise invalid_fields([("name", f"{request.name} stands for another source")])
    with installation.db.transaction() as tx:
        known = sources.listed(tx, lock=True)
        if old := next((each for each in known if each.name == request.name), None):
            if request.replace is False:
                message = f"There is a source named {old.name} already. Edit it, or choose another name."
                raise AssetPilotError("conflict", message)
            if old.type != request.type:
                raise AssetPilotError("conflict", f"{old.name} is a source of type {old.type} already.")
            if not request.replace and _is_another_system(old, url, settings):
                message = f"The source {old.name} reads another address. Choose another name, or ask to replace it."
                raise AssetPilotError("conflict", message)
            sources.remove(tx, old)
        elif len(known) >= MAX_SOURCES:
            raise AssetPilotError("conflict", f"There can be at most {MAX_SOURCES} sources.")
        source = sources.save(
            tx, request.name, request.type, url, settings, every, caller.name, installation.clock.now()
        )
        if request.secret:
            installation.vault.put(source.name, request.secret.get_secret_value().strip())
        elif old and _moves(old, url, settings):
            installation.vault.delete(source.name)
        return Data(data=_shown(tx, source))


@router.patch("/sources/{name}")
@admits(_admin_only)
def edit_source(installation: TheInstallation, name: Text, request: SourceDetails) -> Data[SourceInfo]:
    """What is left out stays, the secret too. A new `url` or `token_url` needs the secret to be given again."""
    with installation.db.transaction() as tx:
        old = sources.named(tx, name, lock=True)
        stored = {"url": old.url, "every": old.every_seconds and f"{old.every_seconds // 60}m", **old.settings}
        given = {field: getattr(request, field) for field in request.model_fields_set}
        url, settings, every = _checked(old.type, SourceDetails.model_construct(**stored | given))
        if old.type != "aws" and _moves(old, url, settings):
            _require_new_secret(old, request)
        source = sources.update(tx, old, url, settings, every, installation.clock.now())
        if request.secret:
            installation.vault.put(source.name, request.secret.get_secret_value().strip())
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


def _checked(type: SourceType, details: SourceDetails) -> tuple[str | None, Row, int | None]:
    """Its address, its settings and the seconds between its syncs, as they are stored."""
    needed = list(_NEEDED[type])
    if type == "intune" and not details.token_url:
        needed.append("tenant")
    if missing := [field for field in needed if not getattr(details, field)]:
        raise invalid_fields([(field, f"A source of type {type} needs it") for field in missing])
    if details.secret and not details.secret.get_secret_value().strip().isprintable():
        raise invalid_fields([("secret", "It holds characters that no token has. Give it on one line")])
    every = int(details.every[:-1]) * _SECONDS[details.every[-1]] if details.every else None
    if every is not None and every < SHORTEST_SECONDS:
        raise invalid_fields([("every", "Give 15m or more")])
    _base_url("token_url", details.token_url)
    return _base_url("url", details.url), details.model_dump(include=_SETTINGS, exclude_defaults=True), every


def _moves(old: LiveSource, url: str | None, settings: Row) -> bool:
    """Whether its secret would go to another place."""
    return (old.url, old.settings.get("token_url")) != (url, settings.get("token_url"))


def _is_another_system(old: LiveSource, url: str | None, settings: Row) -> bool:
    return _moves(old, url, settings) or old.settings.get("tenant") != settings.get("tenant")


def _require_new_secret(old: LiveSource, request: SourceDetails) -> None:
    if os.environ.get(variable := secret_variable(old.name)):
        message = f"The server has a secret in {variable}, which would go to the new address. Unset it first."
        raise AssetPilotError("conflict", message)
    if not request.secret:
        raise invalid_fields([("secret", "Give it again, since the stored one is not sent to a new address")])


def _base_url(field: str, url: str | None) -> str | None:
    if url is None:
        return None
    if not is_safe_url(url) or re.search(r"[?#]", url):
        raise invalid_fields(
            [(field, "Start it with https://, and give no user name, ? or #. Only localhost may use http://")]
        )
    check_host(url)
    return re.sub(r"(/api(/v1)?)?/*$", "", url)
