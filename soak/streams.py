"""Ordinary requests while many streams are open, each on a run of its own whose model has gone silent."""

import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import httpx2

from assetpilot.domain.runs import Event
from assetpilot.settings import Settings
from assetpilot.store.database import Database
from soak.report import Report
from testkit.installation import installed
from testkit.serving import client_for, create_run, events_in, shown_text, stream
from testkit.stub_model import Gate, turn

HOLD = "Hold on"
ROUNDS = 30
OPENING_SECONDS = 120
MEASURING_SECONDS = 60
MOST_SLOWDOWN = 5
SLOWEST_SECONDS = 2


@dataclass
class Timings:
    seconds: dict[str, list[float]] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
    connections: int = 0


def soak_streams(count: int) -> Report:
    gate = Gate(poll_seconds=1)
    received: list[list[Event]] = [[] for _ in range(count)]
    # Each silent call reserves its worst case, and the default daily cap has room for few of those.
    with (
        installed(AGENT_DAILY_COST_USD="1000000", AGENT_STREAM_SECONDS="300") as (site, db),
        client_for(site.url) as http,
        client_for(site.url, limits=httpx2.Limits(max_connections=None)) as readers,
        ThreadPoolExecutor(count) as pool,
    ):
        site.stub.respond = lambda request: (
            turn("Half ", gate, "and half.") if request["messages"][0]["content"][-1]["text"] == HOLD else turn("Yes.")
        )
        _time_requests(http, db, 2)
        alone = _time_requests(http, db, ROUNDS)
        try:
            futures = [pool.submit(_hold, readers, events) for events in received]
            deadline = time.monotonic() + OPENING_SECONDS
            while not all(each or future.done() for each, future in zip(received, futures, strict=True)):
                if time.monotonic() > deadline:
                    break
                time.sleep(0.1)
            opened = [future for each, future in zip(received, futures, strict=True) if each]
            crowded = _time_requests(http, db, ROUNDS)
            held = sum(not future.done() for future in opened)
        finally:
            gate.opened.set()
        errors = [f"A stream failed: {error!r}" for future in futures if (error := future.exception())]
        report = judge(alone, crowded)
        report.violations += [*errors, *(f"The server logged {crash}" for crash in site.crashes())]
    whole = sum(shown_text(events) == "Half and half." and events[-1].name == "done" for events in received)
    report.figures = {"Streams open throughout": held, "Streams that then ended whole": whole} | report.figures
    if min(held, whole) < count:
        report.violations.append(f"Of {count} streams, {held} stayed open and {whole} ended whole")
    return report


def judge(alone: Timings, crowded: Timings) -> Report:
    pool_size = Settings.model_fields["database_pool_size"].default
    report = Report({"Most database connections": crowded.connections}, alone.failures + crowded.failures)
    if crowded.connections > pool_size:
        report.violations.append(f"{crowded.connections} connections were open, with a pool of {pool_size}")
    for name, samples in crowded.seconds.items():
        before, during = statistics.median(alone.seconds[name]), statistics.median(samples)
        report.figures[name] = f"{during * 1000:.0f} ms (alone {before * 1000:.0f}, slowest {max(samples) * 1000:.0f})"
        if during > before * MOST_SLOWDOWN or max(samples) > SLOWEST_SECONDS:
            report.violations.append(f"Starved: {name}")
    return report


def _hold(http: httpx2.Client, events: list[Event]) -> None:
    with http.stream("GET", create_run(http, HOLD)["stream_url"]) as response:
        for event in events_in(response.raise_for_status()):
            events.append(event)


def _time_requests(http: httpx2.Client, db: Database, rounds: int) -> Timings:
    def edit() -> bool:
        return http.patch("/api/assets/9", json={"notes": str(time.time()), "version": "*"}).is_success

    def ask() -> bool:
        # Shorter than the time between pings, which would keep a starved stream waiting.
        return shown_text(stream(http, create_run(http, "Are you there?"), timeout=5)) == "Yes."

    requests: dict[str, Callable[[], bool]] = {
        "Listing assets": lambda: http.get("/api/assets").is_success,
        "Editing an asset": edit,
        "A whole new run": ask,
    }
    timings, deadline = Timings(), time.monotonic() + MEASURING_SECONDS
    for _ in range(rounds):
        for name, request in requests.items():
            began = time.monotonic()
            try:
                succeeded = request()
            except (httpx2.HTTPError, AssertionError):
                succeeded = False
            timings.seconds.setdefault(name, []).append(time.monotonic() - began)
            if not succeeded:
                timings.failures.append(f"Failed: {name}")
        with db.snapshot() as tx:
            others = "backend_type = 'client backend' AND pid <> pg_backend_pid()"
            timings.connections = max(
                timings.connections, tx.value(f"SELECT count(*) FROM pg_stat_activity WHERE {others}")
            )
        if time.monotonic() > deadline:
            break
        time.sleep(0.1)  # Spreads the samples over several of the streams' polls.
    return timings
