"""The migrate function: a custom resource that readies the database before new code serves."""

import json
import logging
from functools import partial
from typing import Any

from assetpilot.aws.clients import secret_value
from assetpilot.aws.custom_resource import carry_out
from assetpilot.aws.database import Aurora, function_database
from assetpilot.aws.keep_active import answering_keep_active
from assetpilot.aws.observability import Handler, Json, observe
from assetpilot.demo.seed import seed_if_empty
from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import AssetPilotError, Unavailable
from assetpilot.jobs.retrying import retry
from assetpilot.settings import FromEnvironment, Settings, load_settings
from assetpilot.store.access.grants import admit_operator, apply_grants
from assetpilot.store.access.tokens import adopt_admin_token
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate

WAKE_SECONDS = 240
RETRY_SECONDS = 2
# A function that ran out of time would not answer CloudFormation, and Lambda would start it again during the rollback.
WRAP_UP_SECONDS = 60

log = logging.getLogger(__name__)


class _Environment(FromEnvironment):
    admin_token_secret: str
    database_secret: str | None = None
    operator_secret: str | None = None
    seed_demo: bool = False


def migrate_handler() -> Handler:
    observe()
    settings, environment = load_settings(), _Environment.from_environment()

    def handler(event: Json, context: Any) -> Json:
        prepare = partial(_prepare, settings, environment, context)
        if "RequestType" not in event:  # It was invoked by hand, not by CloudFormation.
            return prepare()
        return carry_out(event, "schema", lambda: event["RequestType"] == "Delete" or prepare())

    return answering_keep_active(handler)


def _prepare(settings: Settings, environment: _Environment, context: Any) -> Json:
    with _as_owner(settings, environment) as db:
        try:
            applied = migrate(db, context.get_remaining_time_in_millis() / 1000 - WRAP_UP_SECONDS)
        except AssetPilotError as error:
            if error.code != "schema_too_new":
                raise
            # A rollback runs the old code on the new schema. Failing here would leave the stack stuck.
            log.warning(error.message)
            return {"applied": [], "seeded": False}
        with db.transaction() as tx:
            apply_grants(tx)
            admit_operator(tx, environment.operator_secret and _password_in(environment.operator_secret))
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
    aurora = Aurora.from_environment()
    password = _password_in(environment.database_secret)
    try:
        return _awake(Database(lambda: aurora.connect(password)))
    except AssetPilotError as error:
        if error.code != "database_refused":
            raise
    # Whoever creates a role becomes its member, and RDS refuses the password of even an indirect member of rds_iam.
    return _awake(Database(aurora.connect))


def _password_in(secret: str) -> str:
    return str(json.loads(secret_value(secret) or "{}")["password"])


def _awake(db: Database) -> Database:
    def connect() -> Database:
        with db.snapshot():
            return db

    return retry(
        connect, Unavailable, when=lambda *_: True, pause=lambda *_: RETRY_SECONDS, within_seconds=WAKE_SECONDS
    )
