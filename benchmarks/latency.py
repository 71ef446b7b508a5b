"""What the agent adds to a model's own time."""

import time
from collections.abc import Iterator
from functools import partial
from typing import cast

import anthropic
import httpx2
from anthropic.types.beta import BetaRawMessageStreamEvent

from benchmarks.measuring import Result, compare, medians
from testkit.installation import SERVER_KEY, installed
from testkit.sample_requests import TOOL_INPUTS
from testkit.serving import client_for, create_run, events_in, named
from testkit.stub_model import Json, StubModel, call, turn
from testkit.workload import add_assets

FIRST_TOKEN_SECONDS = 0.3
ROUNDS = 21
ANSWER = "Shannon Kuhn has it now, and it is due back on 19 November."


def run() -> Iterator[Result]:
    with (
        installed() as (site, db),
        client_for(site.url) as http,
        anthropic.Anthropic(api_key=SERVER_KEY, base_url=site.stub.url, http_client=client_for("")) as sdk,
    ):
        stub = site.stub
        stub.turns(turn(FIRST_TOKEN_SECONDS, ANSWER))
        ours, direct = medians(ROUNDS, partial(_run_until, http, "text"), partial(_first_text, sdk, stub))
        yield compare("From creating a run to its first text, against the SDK alone", ours, direct, 1.1)

        lend = partial(_read_write_answer, http, stub, iter(add_assets(db, ROUNDS + 1)))
        ours, direct = medians(ROUNDS, lend, partial(_three_calls, sdk, stub))
        yield compare("A run that reads, writes and answers, against three SDK calls", ours, direct, 1.3)


def _run_until(http: httpx2.Client, event_name: str, results: int = 0) -> float:
    began = time.perf_counter()
    with http.stream("GET", create_run(http, "Lend a laptop to Shannon Kuhn")["stream_url"]) as response:
        timed = [(event, time.perf_counter() - began) for event in events_in(response)]
    events = [event for event, _ in timed]
    failed = [result["is_error"] for result in named(events, "tool_result")]
    assert (events[-1].data["status"], failed) == ("succeeded", [False] * results), events
    return next(seconds for event, seconds in timed if event.name == event_name)


def _read_write_answer(http: httpx2.Client, stub: StubModel, tags: Iterator[str]) -> float:
    asset = {"asset": next(tags)}
    replies = call("get_asset", asset), call("checkout_asset", TOOL_INPUTS["checkout_asset"] | asset), ANSWER
    stub.turns(*(turn(FIRST_TOKEN_SECONDS, reply) for reply in replies))
    return _run_until(http, "done", results=2)


def _first_text(sdk: anthropic.Anthropic, stub: StubModel) -> float:
    """The baseline sends the very requests that the last run sent."""
    began = time.perf_counter()
    with _send(sdk, stub.requests[-1]) as events:
        deltas = [time.perf_counter() - began for event in events if event.type == "content_block_delta"]
    return deltas[0]


def _three_calls(sdk: anthropic.Anthropic, stub: StubModel) -> float:
    began = time.perf_counter()
    for request in stub.requests[-3:]:
        with _send(sdk, request) as events:
            list(events)
    return time.perf_counter() - began


def _send(sdk: anthropic.Anthropic, request: Json) -> anthropic.Stream[BetaRawMessageStreamEvent]:
    return cast("anthropic.Stream[BetaRawMessageStreamEvent]", sdk.beta.messages.create(**request))
