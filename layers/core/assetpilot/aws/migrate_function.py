"""The migrate function: a custom resource that readies the database before new code serves."""

import json
import logging
import time
import urllib.request
from typing import Any

from pydantic_settings import BaseSettings

from assetpilot.aws.clients import secret_value
from assetpilot.aws.database import Aurora, function_database
from assetpilot.aws.observability import Handler, Json, observe
from assetpilot.demo.seed import seed_if_empty
from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import AssetPilotError, Unavailable
from assetpilot.settings import Settings, load_settings
from assetpilot.store.database import Database
from assetpilot.store.grants import apply_grants
from assetpilot.store.migrate import migrate
from assetpilot.store.tokens import adopt_admin_token

WAKE_SECONDS = 240
RETRY_SECONDS = 2

log = logging.getLogger(__name__)


class _Environment(BaseSettings):
    admin_token_secret: str
    database_secret: str | None = None
    seed_demo: bool = False


def migrate_handler() -> Handler:
    observe()
    settings, environment = load_settings(), _Environment()

    def handler(event: Json, context: Any) -> Json:
        if "RequestType" not in event:  # Invoked by hand.
            return _prepare(settings, environment)
        answer = {"Status": "SUCCESS"}
        try:
            if event["RequestType"] != "Delete":
                _prepare(settings, environment)
        except Exception as error:
            log.exception("The database could not be prepared")
            reason = error.message if isinstance(error, AssetPilotError) else "See the migrate function's log."
            answer = {"Status": "FAILED", "Reason": reason[:1000]}
        _tell_cloudformation(event, answer)
        return answer

    return handler


def _prepare(settings: Settings, environment: _Environment) -> Json:
    with _as_owner(settings, environment) as db:
        try:
            applied = migrate(db)
        except AssetPilotError as error:
            if error.code != "schema_too_new":
                raise
            # A rollback runs the old code on the new schema. Failing here would leave the stack stuck.
            log.warning(error.message)
            return {"applied": [], "seeded": False}
        with db.transaction() as tx:
            apply_grants(tx)
            if secret := secret_value(environment.admin_token_secret):
                adopt_admin_token(tx, secret)
        seeded = environment.seed_demo and seed_if_empty(
            db, settings.clock, Caller("deploy", "deploy", Role.ADMIN, "deploy")
        )
    log.info("The database is ready", extra={"applied": applied, "seeded": seeded})
    return {"applied": applied, "seeded": seeded}


def _as_owner(settings: Settings, environment: _Environment) -> Database:
    if environment.database_secret is None:
        return _awake(function_database(settings))
    aurora = Aurora()
    password = json.loads(secret_value(environment.database_secret) or "{}")["password"]
    try:
        return _awake(Database(lambda: aurora.connect(password)))
    except AssetPilotError as error:
        if error.code != "database_refused":
            raise
    # Whoever creates a role becomes its member, and RDS refuses the password of even an indirect member of rds_iam.
    return _awake(Database(aurora.connect))


def _awake(db: Database) -> Database:
    deadline = time.monotonic() + WAKE_SECONDS
    while True:
        try:
            with db.snapshot():
                return db
        except Unavailable:
            if time.monotonic() > deadline:
                raise
            time.sleep(RETRY_SECONDS)


def _tell_cloudformation(event: Json, answer: Json) -> None:
    body = answer | {name: event[name] for name in ("StackId", "RequestId", "LogicalResourceId")}
    body["PhysicalResourceId"] = event.get("PhysicalResourceId", "schema")
    # The URL is signed for an empty content type.
    request = urllib.request.Request(
        event["ResponseURL"], json.dumps(body).encode(), {"Content-Type": ""}, method="PUT"
    )
    urllib.request.urlopen(request, timeout=20).close()
