"""Routes that create and read agent runs."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from assetpilot.agent.replay.catalog import ReplayInfo
from assetpilot.agent.requests import RunRequest
from assetpilot.api.answers import Data, Listing, whole_list
from assetpilot.api.context import IdempotencyHeader, ModelKey, RunId, TheAgent, TheCaller
from assetpilot.api.limits import RateSubjects, count_request
from assetpilot.api.queries import RunQuery
from assetpilot.domain.runs import RunDetail, RunSummary

router = APIRouter(prefix="/agent", tags=["agent"])


@router.post("/runs", status_code=201)
def create_run(
    agent: TheAgent,
    caller: TheCaller,
    subjects: RateSubjects,
    key: ModelKey,
    request: RunRequest,
    response: Response,
    idempotency_key: IdempotencyHeader = None,
) -> Data[RunDetail]:
    count_request(agent.db, "run creations", subjects, agent.settings.agent_rate_limit)
    if idempotency_key and caller.visitor:
        # Visitors share an id, so the same key would hand one of them another's run.
        idempotency_key = f"{subjects[-1]} {idempotency_key}"
    run = agent.create(caller, request, key, idempotency_key)
    response.headers["Location"] = f"/api/agent/runs/{run.id}"
    return Data(data=run)


@router.get("/runs")
def list_runs(agent: TheAgent, caller: TheCaller, query: Annotated[RunQuery, Query()]) -> Listing[RunSummary]:
    return query.answer(agent.list_runs(caller, query.per_page, query.offset, query.status, query.conversation_id))


@router.get("/runs/{id}")
def get_run(agent: TheAgent, caller: TheCaller, run_id: RunId) -> Data[RunDetail]:
    return Data(data=agent.get(caller, run_id))


@router.post("/runs/{id}/cancel")
def cancel_run(agent: TheAgent, caller: TheCaller, run_id: RunId) -> Data[RunDetail]:
    """Writes already made stay. A run that has ended is returned as it is."""
    return Data(data=agent.cancel(caller, run_id))


@router.get("/replays")
def list_replays(agent: TheAgent) -> Listing[ReplayInfo]:
    return whole_list(agent.catalog.listing())
