"""Routes on the channels that messages go to. They are an admin's alone."""

import re
import secrets
from base64 import b64encode
from dataclasses import replace
from datetime import datetime
from difflib import get_close_matches
from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from assetpilot.api.admission import admits
from assetpilot.api.answers import Data, Listing, whole_list
from assetpilot.api.context import TheCaller, TheInstallation
from assetpilot.domain.caller import Caller
from assetpilot.domain.channels import (
    BORROWER,
    EVENTS,
    MATCHED,
    PERSONAL_EVENTS,
    TEST,
    USUAL_PERSONAL_EVENTS,
    Channel,
    ChannelType,
)
from assetpilot.domain.checks import MAX_CHECKS, SavedCheck
from assetpilot.domain.errors import AssetPilotError, invalid_fields, printable
from assetpilot.domain.fields import Text
from assetpilot.domain.jobs import JobSummary
from assetpilot.domain.validation import explained
from assetpilot.domain.wording import count
from assetpilot.inventory.checks import named
from assetpilot.notifying.addresses import check_host, mailboxes, webhook_url
from assetpilot.store.inventory import checks
from assetpilot.store.jobs import queue
from assetpilot.store.notifying import channels, schedules

MAX_CHANNELS = 100
_NAME = explained(r"^\w[\w .-]*$", "Use letters, digits, spaces, dots and dashes, starting with a letter or digit")
_Address = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]

router = APIRouter(tags=["notifications"])


class ChannelRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Annotated[str, StringConstraints(strip_whitespace=True, pattern=_NAME, max_length=60)]
    type: ChannelType
    address: _Address = Field(
        description=f"A URL, a Slack channel, or email addresses. `{BORROWER}` tells each person of their own things."
    )
    events: list[Text] = Field([], max_length=50, description="`checkout.*` and `*` stand for several.")
    checks: list[Text] = Field(
        [], max_length=MAX_CHECKS, description=f"It gets `{MATCHED}` for the checks of these names, and not for all."
    )


class ChannelEdit(BaseModel):
    model_config = ConfigDict(extra="forbid")

    address: _Address | None = None
    events: list[Text] | None = Field(None, max_length=50)
    checks: list[Text] | None = Field(None, max_length=MAX_CHECKS, description="An empty list stands for all.")


class ChannelInfo(BaseModel):
    name: str
    type: ChannelType
    address: str = Field(description="Of a webhook only the host, since the rest may be a secret.")
    events: list[str]
    checks: list[str] | None = Field(None, description="The checks that it hears of, if not all.")
    created_by: str
    created_at: datetime
    off_since: datetime | None = Field(None, description="It has been switched off since then, and is sent nothing.")
    off_reason: str | None = None
    waiting: int = Field(0, description="Messages that are still to be delivered.")
    failed: int = Field(0, description="Messages that gave up.")


class NewChannel(ChannelInfo):
    secret: str | None = Field(description="What a webhook is signed with. It is shown only this once.")


def _admin_only(caller: Caller) -> None:
    caller.require_admin("manage channels")


@router.post("/channels", status_code=201)
@admits(_admin_only)
def add_channel(
    installation: TheInstallation, caller: TheCaller, response: Response, request: ChannelRequest
) -> Data[NewChannel]:
    response.headers["Cache-Control"] = "no-store"
    address = _address(request.type, request.address)
    events = _events([*request.events, MATCHED] if request.checks else request.events, address)
    secret = _new_secret() if request.type == "webhook" else None
    with installation.db.transaction() as tx:
        if len(channels.listed(tx)) >= MAX_CHANNELS:
            raise AssetPilotError("conflict", f"There can be at most {MAX_CHANNELS} channels.")
        known = checks.listed(tx)
        check_ids = [named(known, name, "checks").id for name in request.checks] or None
        channel = channels.add(tx, request.name, request.type, address, secret, events, caller.name, check_ids)
    return Data(data=NewChannel(**dict(_shown(channel, known)), secret=secret))


@router.patch("/channels/{name}")
@admits(_admin_only)
def edit_channel(
    installation: TheInstallation, response: Response, name: Text, request: ChannelEdit
) -> Data[NewChannel]:
    """What is left out stays. A webhook that moves to another host gets a new `secret`."""
    response.headers["Cache-Control"] = "no-store"
    with installation.db.transaction() as tx:
        old, known = channels.named(tx, name, lock=True), checks.listed(tx)
        address = old.address if request.address is None else _address(old.type, request.address)
        if (address == BORROWER) != (old.address == BORROWER):
            problem = "A channel cannot change between one address and each person's own. Add another channel"
            raise invalid_fields([("address", problem)])
        wanted = old.events if request.events is None else request.events
        events = _events([*wanted, MATCHED] if request.checks else wanted, address)
        check_ids = old.check_ids
        if request.checks is not None:
            check_ids = [named(known, each, "checks").id for each in request.checks] or None
        has_moved = old.type == "webhook" and _origin(address) != _origin(old.address)
        secret = _new_secret() if has_moved else None
        channel = replace(old, address=address, secret=secret or old.secret, events=events, check_ids=check_ids)
        channels.update(tx, channel)
        shown = _shown(channel, known, **channels.deliveries(tx).get(channel.lane, {}))
    return Data(data=NewChannel(**dict(shown), secret=secret))


@router.get("/channels")
@admits(_admin_only)
def list_channels(installation: TheInstallation) -> Listing[ChannelInfo]:
    with installation.db.snapshot() as tx:
        counts, known = channels.deliveries(tx), checks.listed(tx)
        return whole_list([_shown(each, known, **counts.get(each.lane, {})) for each in channels.listed(tx)])


@router.post("/channels/{name}/test", status_code=202)
@admits(_admin_only)
def test_channel(installation: TheInstallation, caller: TheCaller, name: Text) -> Data[JobSummary]:
    """Sends a test message, with one attempt. Read the job for the result."""
    with installation.db.transaction() as tx:
        channel = channels.named(tx, name)
        if channel.address == BORROWER:
            raise AssetPilotError("conflict", "This channel has no one address. Test another of its type.")
        job_id = channels.send(
            tx, channel, TEST, installation.clock.now(), {"channel": channel.name, "by": caller.name}
        )
        return Data(data=JobSummary.of(queue.get(tx, job_id)))


@router.post("/channels/{name}/enable")
@admits(_admin_only)
def enable_channel(installation: TheInstallation, name: Text) -> Data[ChannelInfo]:
    """Switches it on again. The events of the time that it was off are not sent."""
    with installation.db.transaction() as tx:
        channels.switch_on(tx, channels.named(tx, name))
        channel = channels.named(tx, name)
        return Data(data=_shown(channel, checks.listed(tx), **channels.deliveries(tx).get(channel.lane, {})))


@router.delete("/channels/{name}")
@admits(_admin_only)
def remove_channel(installation: TheInstallation, name: Text) -> Data[ChannelInfo]:
    """Its waiting messages are cancelled."""
    with installation.db.transaction() as tx:
        channel = channels.named(tx, name)
        if using := schedules.count(tx, channel.name):
            raise AssetPilotError(
                "conflict", f"{channel.name} still has {count(using, 'schedule')}. Remove those first."
            )
        channels.remove(tx, channel)
        return Data(data=_shown(channel, checks.listed(tx)))


def _shown(channel: Channel, known: list[SavedCheck], **counts: int) -> ChannelInfo:
    address = channel.address
    if channel.type == "webhook":
        address = f"{_origin(address)}/…"
    names = None if channel.check_ids is None else [check.name for check in known if channel.hears_of(check.id)]
    return ChannelInfo.model_validate(vars(channel) | counts | {"address": address, "checks": names})


def _origin(url: str) -> str:
    return "{0.scheme}://{0.netloc}".format(webhook_url(url))


def _new_secret() -> str:
    return f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"


def _address(type: ChannelType, given: str) -> str:
    if type != "webhook" and given.lower() in (BORROWER, f"{BORROWER}s"):
        return BORROWER
    if type == "slack":
        if not re.fullmatch(r"#?[\w.-]{1,80}", given):
            raise invalid_fields([("address", "Give a Slack channel's name or id, such as #it-ops or C024BE91L")])
        return given
    try:
        if type == "email":
            return ",".join(mailboxes(given))
        check_host(given)
    except AssetPilotError as error:
        raise invalid_fields([("address", error.message)]) from None
    return given


def _events(given: list[str], address: str) -> list[str]:
    possible, wanted = PERSONAL_EVENTS if address == BORROWER else EVENTS, set()
    for name in (each.lower().replace("license", "licence") for each in given):
        matching = {each for each in possible if each == name or (name.endswith("*") and each.startswith(name[:-1]))}
        if not matching:
            near = get_close_matches(name, possible, 1)
            advice = f"Did you mean {near[0]}?" if near else f"It takes {', '.join(possible)}."
            raise invalid_fields([("events", f'This channel has no event "{printable(name)}". {advice}')])
        wanted |= matching
    if address == BORROWER and not wanted:
        return list(USUAL_PERSONAL_EVENTS)
    return [each for each in possible if each in wanted]
