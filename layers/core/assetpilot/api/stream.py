"""A run's events over SSE. An open stream holds neither a thread nor a database connection while it waits."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Request
from fastapi.concurrency import run_in_threadpool
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.background import BackgroundTask

from assetpilot.agent.follower import SLOWEST_POLL_SECONDS, Follower
from assetpilot.api.context import ModelKey, RunId, TheAgent, TheCaller
from assetpilot.api.limits import RateSubjects, count_request
from assetpilot.domain.errors import Unavailable
from assetpilot.domain.fields import MAX_ID

KEEP_ALIVE_SECONDS = 10

router = APIRouter(prefix="/agent", tags=["agent"])


async def _stream_slot(request: Request, agent: TheAgent) -> AsyncIterator[None]:
    """Held until the response has ended. Only the event loop touches the count."""
    state = request.app.state
    if state.open_streams >= agent.settings.agent_max_streams:
        raise Unavailable("The server has too many open streams. Try again shortly.")
    state.open_streams += 1
    try:
        yield
    finally:
        state.open_streams -= 1


@router.get(
    "/runs/{id}/stream",
    response_class=EventSourceResponse,
    status_code=200,
    dependencies=[Depends(_stream_slot)],
    responses={200: {"content": {"text/event-stream": {"schema": {"type": "string"}}}}},
)
def stream_run(
    agent: TheAgent,
    caller: TheCaller,
    subjects: RateSubjects,
    key: ModelKey,
    run_id: RunId,
    speed: Annotated[float | None, Query(ge=0.01, le=1e6, description="Scales a replay's pace.")] = None,
    last_event_id: Annotated[int, Header(ge=0, le=MAX_ID, description="Resume after this event.")] = 0,
) -> EventSourceResponse:
    """The last event is `done`. If the stream ends before it, open it again with `Last-Event-ID`."""
    count_request(agent.db, "stream opens", subjects, agent.settings.agent_stream_rate_limit)
    follower = agent.follow(caller, run_id, key, last_event_id, speed)
    return EventSourceResponse(
        _events(follower, time.monotonic() + agent.settings.agent_stream_seconds),
        ping=KEEP_ALIVE_SECONDS,
        sep="\n",
        background=BackgroundTask(follower.settle),
    )


async def _events(follower: Follower, deadline: float) -> AsyncIterator[ServerSentEvent]:
    loop, woken = asyncio.get_running_loop(), asyncio.Event()
    with follower.attached(lambda: loop.call_soon_threadsafe(woken.set)):
        while time.monotonic() < deadline:
            woken.clear()
            try:
                events, pause = await run_in_threadpool(follower.poll), follower.pause
            except Unavailable:
                events, pause = [], SLOWEST_POLL_SECONDS
            for event in events:
                yield ServerSentEvent(json.dumps(event.data), event=event.name, id=str(event.id), sep="\n")
            if follower.ended:
                return
            with suppress(TimeoutError):
                await asyncio.wait_for(woken.wait(), min(pause, deadline - time.monotonic()))
