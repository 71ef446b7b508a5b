"""Delivers one message of the outbox to its channel, as a job. The job's id is the message's, in every attempt."""

from typing import Any
from uuid import UUID

from assetpilot.domain.channels import ANSWER, BORROWER, TEST, Channel
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.kinds import kind_of
from assetpilot.domain.plain_text import one_line, plain
from assetpilot.domain.writes import Proposal
from assetpilot.incidents.news import news_of
from assetpilot.inventory.narration import changes_of
from assetpilot.jobs.attempt import Attempt, TryLater
from assetpilot.notifying.addresses import mailbox
from assetpilot.notifying.mail import send_mail
from assetpilot.notifying.webhooks import Gone, send_webhook
from assetpilot.notifying.wording import Notice, notice
from assetpilot.settings import Settings
from assetpilot.slack.client import Slack
from assetpilot.slack.markup import from_markdown
from assetpilot.slack.messages import about_incident, about_notice, about_proposal
from assetpilot.store.audit import changes, proposals
from assetpilot.store.notifying import channels
from assetpilot.store.transaction import Transaction

SHOWN_CHANGES = 20

Data = dict[str, Any]


def deliver(settings: Settings, attempt: Attempt) -> None:
    job = attempt.job
    event, data, proposal = job.payload["type"], job.payload["data"], None
    with attempt.db.snapshot() as tx:
        if (channel := channels.find(tx, job.payload["channel_id"])) is None:
            raise AssetPilotError("cancelled", "Its channel was removed.")
        if event != TEST:  # An admin may try a channel before switching it on.
            channel.require_on()
        # The triggers that announce these know only an id. What it leads to is read here, and once.
        if event == "approval.requested":
            proposal = proposals.get(tx, UUID(data["proposal_id"]), settings.clock.now())
            data = job.state.get("data") or proposal.model_dump(mode="json", exclude={"calls"})
        elif event == "record.changed":
            data = job.state.get("data") or data | _changes(tx, UUID(data["change_id"]), settings.clock)
        elif event.startswith("incident."):
            data = job.state.get("data") or news_of(tx, event, **data)
    if data is not job.payload["data"]:
        attempt.note(data=data)
    try:
        if channel.type == "webhook":
            body = {"type": event, "timestamp": job.payload["timestamp"], "data": _without_buttons(data)}
            send_webhook(channel.address, channel.secret or "", str(job.id), body)
        elif channel.type == "email":
            _mail(settings, channel, str(job.id), event, data)
        else:
            _post(Slack(settings), channel, attempt, data, proposal)
    except Gone as error:
        with attempt.db.transaction() as tx:
            channels.switch_off(tx, channel, settings.clock.now(), error.message)
        raise
    except TryLater as error:
        if event == TEST:  # Someone is waiting for the result.
            raise AssetPilotError("not_delivered", error.message) from None
        raise


def _without_buttons(data: Data) -> Data:
    return {name: value for name, value in data.items() if name != "buttons"}


def _changes(tx: Transaction, change_id: UUID, clock: Clock) -> Data:
    shown = changes_of(tx, change_id, clock, SHOWN_CHANGES)
    return {
        "records": {kind_of(table).name: total for table, total in changes.count_by_table(tx, change_id).items()},
        "total_changes": changes.count_changes(tx, change_id),
        "changes": [change.model_dump(mode="json") for change in shown],
    }


def _email_of(person: Data) -> str:
    if not person["email"]:
        raise AssetPilotError("no_address", f"{person['name']} has no email address, so they were not told.")
    return str(person["email"])


def _plain_notice(event: str, data: Data) -> Notice:
    """Only an answer keeps its line ends. In a record's name, one could forge a line of the message."""
    heading, lines = notice(event, data)
    return Notice(one_line(heading), [plain(line) if event == ANSWER else one_line(line) for line in lines])


def _mail(settings: Settings, channel: Channel, message_id: str, event: str, data: Data) -> None:
    if channel.address == BORROWER:
        to = [mailbox(_email_of(data["person"]), data["person"]["name"])]
    else:
        to = [mailbox(each) for each in channel.address.split(",")]
    heading, lines = _plain_notice(event, data)
    if data.get("buttons"):
        lines += ["", "Please answer in AssetPilot's web UI. Replies to this message are not read."]
    send_mail(settings, to, message_id, heading, "\n".join([heading, "", *lines]))


def _post(slack: Slack, channel: Channel, attempt: Attempt, data: Data, proposal: Proposal | None) -> None:
    event = attempt.job.payload["type"]
    heading, lines = _plain_notice(event, data)
    if event == ANSWER:
        messages = from_markdown("\n\n".join([f"# {heading}", *lines]))
    elif event.startswith("incident."):
        messages = [about_incident(heading, lines, data.get("buttons", ()))]
    else:
        messages = [about_proposal(proposal) if proposal else about_notice(heading, lines, data.get("buttons", ()))]
    target = slack.user_with(_email_of(data["person"])) if channel.address == BORROWER else channel.address
    metadata = {"event_type": "assetpilot_message", "event_payload": {"id": str(attempt.job.id), "type": event}}
    for number in range(attempt.job.state.get("posted", 0), len(messages)):
        slack.post(target, messages[number], metadata=metadata)
        attempt.note(posted=number + 1)
