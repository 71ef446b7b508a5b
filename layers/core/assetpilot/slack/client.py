"""Slack's Web API, and its failures as ours."""

from http.client import HTTPException
from typing import Any

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from assetpilot.domain.caller import EVERYONE, Caller, Role
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.retry_after import seconds_asked
from assetpilot.jobs.attempt import TryLater
from assetpilot.settings import Settings
from assetpilot.slack.markup import Message

FACE = "slack"
_PASSING = ("ratelimited", "rate_limited", "internal_error", "fatal_error", "service_unavailable", "request_timeout")
_ADVICE = {
    "not_in_channel": " Invite the app to the channel.",
    "channel_not_found": " Check the channel's name, and invite the app to it.",
    "users_not_found": " No Slack user has this person's email address.",
    "invalid_auth": " Check SLACK_BOT_TOKEN.",
    "missing_scope": " Install the app again from its manifest.",
}


def web_client(settings: Settings) -> WebClient:
    token = settings.slack_bot_token.get_secret_value() if settings.slack_bot_token else None
    # The job is what retries, so that each attempt is counted and shown.
    return WebClient(token, base_url=settings.slack_api_url.rstrip("/") + "/", timeout=15, retry_handlers=[])


class Slack:
    def __init__(self, settings: Settings) -> None:
        if settings.slack_bot_token is None:
            raise TryLater("SLACK_BOT_TOKEN is not set where the worker runs.", whole_lane=True)
        self._client = web_client(settings)
        self._roles = settings.slack_role_pairs

    def post(self, channel: str, message: Message, thread: str | None = None, **more: Any) -> str:
        """Returns the message's id."""
        # An unfurl would have Slack fetch any address that the model wrote.
        quiet = {"unfurl_links": False, "unfurl_media": False, "parse": "none"}
        return str(
            self._call("chat_postMessage", channel=channel, thread_ts=thread, **message._asdict(), **quiet, **more)[
                "ts"
            ]
        )

    def update(self, channel: str, id: str, message: Message) -> None:
        self._call("chat_update", channel=channel, ts=id, parse="none", **message._asdict())

    def whisper(self, channel: str, user: str, message: Message, thread: str | None) -> None:
        self._call("chat_postEphemeral", channel=channel, user=user, thread_ts=thread, **message._asdict())

    def user_with(self, email: str) -> str:
        return str(self._call("users_lookupByEmail", email=email)["user"]["id"])

    def caller(self, user: str) -> tuple[Caller, str | None] | None:
        """With their verified email, or None without a role. Their own role wins, and else their groups' highest."""
        roles = [role for id, role in self._roles if id == user] or [
            role
            for id, role in self._roles
            if id == EVERYONE
            or (id.startswith("S") and user in self._call("usergroups_users_list", usergroup=id)["users"])
        ]
        if not roles:
            return None
        profile = self._call("users_info", user=user)["user"]
        # People choose their own names, so the trail also has the id.
        name = f"{printable(profile.get('real_name') or profile.get('name', ''), 80)} (Slack {user})"
        caller = Caller(f"slack:{user}", name, max(roles, key=list(Role).index), FACE)
        return caller, self._verified_email(user, profile)

    def _verified_email(self, user: str, profile: dict[str, Any]) -> str | None:
        email = profile.get("profile", {}).get("email")
        if not (email and profile.get("is_email_confirmed")):
            return None
        # Someone from another workspace, in a shared channel, has only that workspace's word for their address.
        try:
            return str(email) if self.user_with(email) == user else None
        except AssetPilotError as error:
            if error.details.get("slack_code") == "users_not_found":
                return None
            raise

    def _call(self, method: str, **arguments: Any) -> Any:
        try:
            return getattr(self._client, method)(**arguments)
        except SlackApiError as error:
            answer = error.response
            status, headers = (
                (answer["status"], answer["headers"])
                if isinstance(answer, dict)
                else (answer.status_code, answer.headers)
            )
            code = printable(str(answer.get("error") or status), 60)
            if status == 429 or status >= 500 or code in _PASSING:
                raise TryLater(f"Slack answered {code}.", seconds_asked(headers) or 0) from None
            raise AssetPilotError(
                "slack_refused", f"Slack refused: {code}.{_ADVICE.get(code, '')}", slack_code=code
            ) from None
        except (OSError, HTTPException) as error:
            raise TryLater(f"Slack could not be reached ({type(error).__name__}).", whole_lane=True) from None
