"""The worker function. It does what is due, and books its own next start, so that an idle database can pause."""

import json
import logging
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import SecretStr

from assetpilot.aws.attachments import AttachmentBucket
from assetpilot.aws.clients import client, reaching
from assetpilot.aws.database import function_database
from assetpilot.aws.launcher import StateMachine, launch_job
from assetpilot.aws.models import deployed_models
from assetpilot.aws.observability import Handler, Json, observe, task
from assetpilot.aws.replays import deployed_catalog
from assetpilot.aws.slack_secret import slack_secret
from assetpilot.aws.vault import SecretsVault
from assetpilot.domain.errors import AssetPilotError
from assetpilot.operations.installation import Installation
from assetpilot.operations.worker import Worker
from assetpilot.settings import FromEnvironment, Settings, load_settings
from assetpilot.slack.events import SlackEvent

WRAP_UP_SECONDS = 40

log = logging.getLogger(__name__)


class Alarms(FromEnvironment):
    schedule_group: str
    schedule_role_arn: str
    worker_arn: str

    def set(self, due_at: datetime, now: datetime) -> None:
        """Named after its minute, so that booking the same time twice makes one schedule."""
        at = (max(due_at, now + timedelta(seconds=30)) + timedelta(seconds=59)).astimezone(UTC)
        scheduler = client("scheduler")
        with reaching("EventBridge Scheduler"), suppress(scheduler.exceptions.ConflictException):
            scheduler.create_schedule(
                GroupName=self.schedule_group,
                Name=f"at-{at:%Y%m%dT%H%M}",
                ScheduleExpression=f"at({at:%Y-%m-%dT%H:%M}:00)",
                FlexibleTimeWindow={"Mode": "OFF"},
                ActionAfterCompletion="DELETE",
                Target={"Arn": self.worker_arn, "RoleArn": self.schedule_role_arn, "Input": json.dumps({})},
            )


def worker_handler() -> Handler:
    settings, alarms = load_settings(), Alarms.from_environment()
    db, models = function_database(settings), deployed_models(settings)

    def work(event: Json, context: Any) -> None:
        if "slack" in event:
            with db.transaction() as tx:
                SlackEvent(**event["slack"]).store(tx)
        parts = Installation.of(
            db,
            _with_slack(settings),
            models,
            SecretsVault.from_environment(),
            files=AttachmentBucket(),
            catalog=deployed_catalog(),
            launcher=StateMachine.from_environment(),
        )
        with Installation.around(parts, launch_job) as installation:
            worker = Worker(installation)
            try:
                # Lambda starts a killed worker again by itself, so there is no other's lease to wait out.
                worker.tick(context.get_remaining_time_in_millis() / 1000 - WRAP_UP_SECONDS, outwait_leases=False)
            finally:
                worker.runner.close()
            if due_at := worker.next_due():
                alarms.set(due_at, settings.clock.now())

    return task(observe(), work)


def _with_slack(settings: Settings) -> Settings:
    """Read at each start, so that a new token is used at once. A bad secret must not stop the other channels."""
    try:
        token = slack_secret("bot_token")
    except AssetPilotError as error:
        log.error("Slack cannot be used: %s", error.message)
        return settings
    return settings.model_copy(update={"slack_bot_token": token and SecretStr(token)})
