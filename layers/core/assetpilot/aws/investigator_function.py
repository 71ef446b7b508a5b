"""The investigator function: every state of the second state machine. Its answers hold ids and counts only."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from pydantic import SecretStr

from assetpilot.aws.clients import secret_value
from assetpilot.aws.database import function_database
from assetpilot.aws.models import deployed_models
from assetpilot.aws.observability import Handler, Json, observe, task
from assetpilot.investigation.handlers import our_handlers, our_identity
from assetpilot.investigation.invocations import Invocations
from assetpilot.investigation.protocol import PhaseError, PhaseResult
from assetpilot.investigation.service import interrupted
from assetpilot.investigation.steps import Steps
from assetpilot.investigation.writers import redis_writer
from assetpilot.settings import TELEMETRY_SERVERS, FromEnvironment, Settings, load_settings
from assetpilot.store.jobs import investigation_jobs


class _Environment(FromEnvironment):
    redis_url_secret: str | None = None
    prometheus_token_secret: str | None = None
    loki_token_secret: str | None = None
    jaeger_token_secret: str | None = None
    tempo_token_secret: str | None = None


def _append(result: PhaseResult, stream: str) -> None:
    if (arn := _Environment.from_environment().redis_url_secret) and (url := secret_value(arn)):
        redis_writer(url)(result, stream)


def settings_with_tokens() -> Settings:
    """The tokens are not validated, so that a faulty one fails the requests to its server and nothing else."""
    tokens = {}
    for name in TELEMETRY_SERVERS:
        if (arn := getattr(_Environment.from_environment(), f"{name}_token_secret")) and (token := secret_value(arn)):
            tokens[f"{name}_token"] = SecretStr(token)
    return load_settings().model_copy(update=tokens)


def investigator_handler() -> Handler:
    settings = settings_with_tokens()
    db, models = function_database(settings), deployed_models(settings)
    steps = Steps(db, settings, models)
    invocations = Invocations(db, settings, our_handlers(models), _append, our_identity(settings))

    def is_invocation(job_id: UUID) -> bool:
        with db.snapshot() as tx:
            return investigation_jobs.get(tx, job_id).agent is not None

    def invoke(job_id: UUID) -> None:
        # A handler runs once. If this state is being tried again, the first try has died.
        if not invocations.run(job_id):
            abandon(job_id)

    def abandon(job_id: UUID) -> None:
        if is_invocation(job_id):
            invocations.finish(job_id, PhaseError(kind="handler", message=interrupted().message))
        else:
            steps.fail(job_id, interrupted())

    plain: dict[str, Callable[[UUID], None]] = {
        each.__name__: each for each in (steps.frame, steps.rank, steps.execute, steps.report, invoke, abandon)
    }

    def handle(event: Json, context: Any) -> Json:
        job_id, action = UUID(event["job_id"]), event["action"]
        if action == "open":
            return {"invocation": is_invocation(job_id)}
        if action == "qualify":
            divers = steps.qualify(job_id)
            return {"passed": divers > 0, "divers": list(range(1, divers + 1))}
        if action == "dive":
            steps.dive(job_id, event["diver"])
        else:
            plain[action](job_id)
        return {}

    return task(observe(), handle)
