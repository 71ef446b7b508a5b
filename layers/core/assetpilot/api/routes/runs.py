"""Routes that create and read agent runs."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Response

from assetpilot.agent.replay.catalog import ReplayInfo
from assetpilot.agent.requests import RunRequest
from assetpilot.api.admission import admits, serves_employees
from assetpilot.api.answers import READ_SECONDS, Data, Listing, whole_list
from assetpilot.api.body_limit import takes_body
from assetpilot.api.context import IdempotencyHeader, ModelKey, TheCaller, TheInstallation
from assetpilot.api.limits import TheRateLimit
from assetpilot.api.queries import ConversationQuery, RunQuery
from assetpilot.domain.bodies import PROMPT
from assetpilot.domain.caller import anyone
from assetpilot.domain.errors import invalid_fields
from assetpilot.domain.records import Bounded
from assetpilot.domain.runs import ConversationSummary, RunDetail, RunSummary
from assetpilot.domain.where import MAX_WORDS
from assetpilot.store.runs import run_views
from assetpilot.store.runs.run_rows import no_such_run

router = APIRouter(tags=["agent"])


def run_id(text: str) -> UUID:
    try:
        return UUID(text)
    except ValueError:
        raise no_such_run() from None


@router.post("/agent/runs", status_code=201)
@admits(anyone)
@takes_body(PROMPT)
@serves_employees
def create_run(
    installation: TheInstallation,
    caller: TheCaller,
    response: Response,
    rate_limit: TheRateLimit,
    request: RunRequest,
    model_key: ModelKey,
    idempotency_key: IdempotencyHeader = None,
) -> Data[RunDetail]:
    """Answers at once, with the `stream_url` at which to follow the run."""
    rate_limit.count("run creations", installation.settings.agent_rate_limit)
    run = installation.agent.create(caller, request, model_key, rate_limit.own_key(idempotency_key))
    response.headers["Location"] = f"/api/agent/runs/{run.id}"
    return Data(data=run)


@router.get("/agent/runs")
@serves_employees
def list_runs(
    installation: TheInstallation, caller: TheCaller, query: Annotated[RunQuery, Query()]
) -> Listing[RunSummary]:
    """Yours, the newest first. An admin gets everyone's."""
    return query.answer(
        installation.agent.list_runs(caller, query.per_page, query.offset, query.status, query.conversation_id)
    )


@router.get("/agent/conversations")
@serves_employees
def list_conversations(
    installation: TheInstallation, caller: TheCaller, query: Annotated[ConversationQuery, Query()]
) -> Listing[ConversationSummary]:
    """Yours. `q` searches their prompts and answers."""
    if caller.visitor:
        return query.answer(Bounded[ConversationSummary](total=0, items=[]))
    if len(words := (query.q or "").split()) > MAX_WORDS:
        raise invalid_fields([("q", f"Give at most {MAX_WORDS} words")])
    with installation.agent.db.slow_snapshot() as tx, tx.time_limit(READ_SECONDS):
        return query.answer(
            run_views.list_conversations(tx, query.per_page, query.offset, caller.confined_to, words, query.unfinished)
        )


@router.get("/agent/runs/{id}")
@serves_employees
def get_run(installation: TheInstallation, caller: TheCaller, id: str) -> Data[RunDetail]:
    """With its answer, usage, cost, error and timed steps."""
    return Data(data=installation.agent.get(caller, run_id(id)))


@router.post("/agent/runs/{id}/cancel")
@serves_employees
def cancel_run(installation: TheInstallation, caller: TheCaller, id: str) -> Data[RunDetail]:
    """Writes already made stay. A run that has ended is returned as it is."""
    return Data(data=installation.agent.cancel(caller, run_id(id)))


@router.get("/agent/replays")
def list_replays(installation: TheInstallation) -> Listing[ReplayInfo]:
    """The prompts that have a recording."""
    return whole_list(installation.agent.catalog.listing())
