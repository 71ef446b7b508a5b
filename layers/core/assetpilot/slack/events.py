"""What Slack sends, cut down to what we act on. It becomes a job, so that Slack gets its answer in time."""

import html
import re
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from assetpilot.domain.errors import printable
from assetpilot.domain.secrets import redact
from assetpilot.store.jobs import queue
from assetpilot.store.transaction import Transaction

TYPE = "slack"
REASON, REASON_LENGTH = "reason", 300
CALL = "call"
_BUTTONS = ("approve", "deny", "undo", CALL)


@dataclass(frozen=True)
class SlackEvent:
    action: str
    """`ask`, a button's name, or `follow` for going on after a decision."""
    value: str
    """The prompt, the id of the proposal or the run, or the tool call of a notice's button."""
    channel: str
    thread: str
    user: str = ""
    message: str = ""
    """The one that was written, or whose button was pressed."""
    key: str = ""
    """The same for each of Slack's tries."""
    reason: str = ""
    """What was typed beside the button."""
    sections: list[dict[str, Any]] = field(default_factory=list)
    """What the button's message says."""

    @classmethod
    def read(cls, payload: dict[str, Any]) -> Self | None:
        match payload:
            case {"event": {"user": str(user), "channel": str(channel), "ts": str(ts), "text": str(text)} as event}:
                is_for_us = event.get("type") == "app_mention" or event.get("channel_type") == "im"
                # An edit is not a new request, and a bot's message may be our own.
                is_new = event.get("subtype") in (None, "thread_broadcast", "file_share") and "edited" not in event
                if is_for_us and is_new and "bot_id" not in event:
                    ours = [each.get("user_id") for each in payload.get("authorizations", ())]
                    return cls(
                        "ask", _prompt(text, ours), channel, event.get("thread_ts", ts), user, ts, f"{channel} {ts}"
                    )
            case {
                "type": "block_actions",
                "user": {"id": str(user)},
                "channel": {"id": str(channel)},
                "message": {"ts": str(ts)} as message,
                "actions": [{"action_id": str(button), "value": str(value), "action_ts": str(at)}, *_],
            } if (action := button.partition(" ")[0]) in _BUTTONS:
                thread, key = message.get("thread_ts", ts), f"{user} {action} {at}"
                return cls(action, value, channel, thread, user, ts, key, _reason(payload), _sections(message))
        return None

    def store(self, tx: Transaction) -> None:
        title, lane = f"Slack: {self.action} by {self.user}", f"slack {self.channel} {self.thread}"
        queue.add(tx, TYPE, title, asdict(self), key=f"slack {self.key}", lane=lane)


def _sections(message: dict[str, Any]) -> list[dict[str, Any]]:
    return [block for block in message.get("blocks", ()) if block.get("type") == "section"]


def _reason(payload: dict[str, Any]) -> str:
    match payload:
        case {"state": {"values": {"reason": {"reason": {"value": str(typed)}}}}}:
            return printable(redact(" ".join(typed.split())), REASON_LENGTH)
    return ""


def _prompt(text: str, our_ids: list[str]) -> str:
    """As it was typed: Slack wraps whatever looks like an address, as a host's name does."""

    def unwrapped(found: re.Match[str]) -> str:
        target, _, label = found[1].partition("|")
        is_ours = target[1:] in our_ids if our_ids else found.start() == 0
        return "" if target.startswith("@") and is_ours else label or target.removeprefix("mailto:")

    plain = re.sub(r"&(amp|lt|gt);", lambda found: html.unescape(found[0]), re.sub(r"<([^<>]*)>", unwrapped, text))
    return redact(plain.replace("\0", "").strip())
