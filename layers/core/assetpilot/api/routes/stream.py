"""A run's events over SSE. An open stream holds neither a thread nor a database connection while it waits."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Depends, Header, Query, Request
from fastapi.concurrency import run_in_threadpool
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.background import BackgroundTask

from assetpilot.agent.follower import SLOWEST_POLL_SECONDS, Follower
from assetpilot.api.admission import serves_employees
from assetpilot.api.context import ModelKey, TheCaller, TheInstallation
from assetpilot.api.limits import TheRateLimit
from assetpilot.api.routes.runs import run_id
from assetpilot.domain.errors import Unavailable
from assetpilot.domain.fields import MAX_ID
from assetpilot.domain.telemetry import measure
from assetpilot.store.access import open_streams, public_demo
from assetpilot.store.database import Database

KEEP_ALIVE_SECONDS = 10

router = APIRouter(prefix="/agent", tags=["agent"])


async def _stream_slot(request: Request, installation: TheInstallation) -> AsyncIterator[None]:
    """Held until the response has ended. Only the event loop touches the count."""
    state = request.app.state
    if state.open_streams >= installation.settings.agent_max_streams:
        raise _refusal()
    state.open_streams += 1
    try:
        yield
    finally:
        state.open_streams -= 1


def _shared_slot(installation: TheInstallation) -> Iterator[Callable[[], None]]:
    """Yields what gives the place back early. Lambda may freeze the process as soon as the response has ended."""
    db, settings = installation.agent.db, installation.settings
    if settings.agent_max_shared_streams is None:
        yield lambda: None
        return
    with db.transaction() as tx:
        place = open_streams.take_place(tx, settings.agent_max_shared_streams, settings.agent_stream_seconds)
    if place is None:
        raise _refusal()

    @cache
    def give_back() -> None:
        with suppress(Unavailable), db.transaction() as tx:
            open_streams.give_back(tx, place)

    try:
        yield give_back
    finally:
        give_back()


def _refusal() -> Unavailable:
    measure({"RefusedStreams": 1})
    return Unavailable("The server has too many open streams. Try again shortly.")


@router.get(
    "/runs/{id}/stream",
    response_class=EventSourceResponse,
    status_code=200,
    dependencies=[Depends(_stream_slot)],
    responses={200: {"content": {"text/event-stream": {"schema": {"type": "string"}}}}},
)
@serves_employees
def stream_run(
    request: Request,
    installation: TheInstallation,
    caller: TheCaller,
    rate_limit: TheRateLimit,
    key: ModelKey,
    give_slot_back: Annotated[Callable[[], None], Depends(_shared_slot)],
    id: str,
    speed: Annotated[float | None, Query(ge=0.01, le=1e6, description="Scales a replay's pace.")] = None,
    last_event_id: Annotated[int, Header(ge=0, le=MAX_ID, description="Resume after this event.")] = 0,
) -> EventSourceResponse:
    """The last event is `done`. If the stream ends before it, open it again with `Last-Event-ID`."""
    rate_limit.count("stream opens", installation.settings.agent_stream_rate_limit)
    follower = installation.agent.follow(caller, run_id(id), key, last_event_id, speed)
    return EventSourceResponse(
        _events(
            follower,
            time.monotonic() + installation.settings.agent_stream_seconds,
            request.app.state.stream_polls,
            give_slot_back,
            installation.db if caller.visitor else None,
        ),
        ping=KEEP_ALIVE_SECONDS,
        sep="\n",
        background=BackgroundTask(follower.settle),
    )


async def _events(
    follower: Follower, deadline: float, polls: CapacityLimiter, at_end: Callable[[], None], demo: Database | None
) -> AsyncIterator[ServerSentEvent]:
    """`demo` is given for a visitor, whose run could go on reading after real data has come in."""
    loop, woken = asyncio.get_running_loop(), asyncio.Event()
    with follower.attached(lambda: loop.call_soon_threadsafe(woken.set)):
        while time.monotonic() < deadline:
            woken.clear()
            try:
                events = follower.at_hand() or await to_thread.run_sync(follower.poll, limiter=polls)
                pause = follower.pause
            except Unavailable:
                events, pause = [], SLOWEST_POLL_SECONDS
            has_read = any(event.name == "tool_result" for event in events)
            if demo and has_read and not await to_thread.run_sync(_is_open, demo, limiter=polls):
                break
            for event in events:
                yield ServerSentEvent(json.dumps(event.data), event=event.name, id=str(event.id), sep="\n")
            if follower.ended:
                break
            with suppress(TimeoutError):
                await asyncio.wait_for(woken.wait(), min(pause, deadline - time.monotonic()))
    await run_in_threadpool(at_end)


def _is_open(demo: Database) -> bool:
    with suppress(Unavailable), demo.snapshot() as tx:
        return public_demo.why_closed(tx) is None
    return False
