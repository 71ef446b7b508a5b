"""Whose body is read, how much of it, and how many at once."""

import json
import re
import select
from contextlib import closing
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assetpilot.api.json_values import ValueCounter
from assetpilot.domain.errors import AssetPilotError
from tests.api.answers import data, error
from tests.api.callers import bearer, make_token
from tests.support.raw_http import begin, refusal_on

JSON = {"Content-Type": "application/json"}
FOR_VISITORS = {"/api/agent/runs", "/api/impact", "/api/exports/{kind}"}
FOR_VIEWERS = {*FOR_VISITORS, "/api/investigations", "/invocations"}


@pytest.mark.parametrize("role", ["visitor", "viewer"])
def test_every_route_refuses_a_caller_without_waiting_for_the_body(serve, demo, role):
    client, token = serve(assetpilot_public_demo=True), bearer(make_token(demo, "vera", "viewer"))
    routes = [
        (method.upper(), path)
        for path, methods in client.get("/openapi.json", headers=token).json()["paths"].items()
        for method, route in methods.items()
        if "requestBody" in route and path not in (FOR_VIEWERS if role == "viewer" else FOR_VISITORS)
    ]
    assert len(routes) > 30
    for method, route in routes:
        path = re.sub(r"{\w+}", str(uuid4()), route.replace("{name}", "update_records"))
        waiting = begin(client, method, path, token if role == "viewer" else {}, length=1000)
        assert refusal_on(waiting) == (403, "forbidden"), route


@pytest.mark.parametrize("path", ["/api/alerts", "/api/investigations"])
def test_a_body_of_countless_tiny_values_is_not_parsed(shared, path):
    body = '{"nodes": [' + "{}," * 200_000
    assert "JSON values" in error(shared.post(path, content=body, headers=JSON), 413, "too_large")["message"]
    error(shared.post(path, content='{"node": "a"}'.encode("utf-16"), headers=JSON), 400, "INVALID_JSON")


def test_the_most_alerts_fit(serve):
    labels = {f"label_{number}": "a value, [with] {marks}" for number in range(30)}
    alert = {"status": "resolved", "labels": labels, "annotations": {"summary": "x" * 300}}
    assert data(serve().post("/api/alerts", json={"alerts": [alert] * 5000}), 202)["repeated"] == 4999


@given(st.lists(st.text('\\",[{a'), min_size=1), st.integers(1, 5))
def test_values_are_counted_wherever_the_pieces_end(strings, size):
    def count(most):
        counter, text = ValueCounter(most), json.dumps(strings).encode()
        for start in range(0, len(text), size):
            counter.add(text[start : start + size])

    count(len(strings))
    with pytest.raises(AssetPilotError):
        count(len(strings) - 1)


def holding_a_place(client, headers):
    """The server says 100 Continue when it first reads."""
    connection = begin(client, "POST", "/api/investigations", headers | {"Expect": "100-continue"}, length=10_000)
    assert connection.recv(100).startswith(b"HTTP/1.1 100")
    return connection


def investigate(client, headers, size):
    return client.post("/api/investigations", content=b"{}".ljust(size), headers=headers | JSON)


def test_only_so_many_large_bodies_are_read_at_once(serve, demo, monkeypatch):
    client = serve()
    first, second, third = (bearer(make_token(demo, name, "viewer")) for name in "abc")
    with monkeypatch.context() as patch, closing(holding_a_place(client, first)):
        patch.setattr("assetpilot.api.body_limit.PLACE_WAIT_SECONDS", 0.05)
        error(investigate(client, first, 10_000), 503, "unavailable")
        with closing(holding_a_place(client, second)):
            error(investigate(client, third, 10_000), 503, "unavailable")
            chunked = client.post("/api/investigations", content=iter([b" " * 10_000]), headers=third | JSON)
            error(chunked, 503, "unavailable")
            error(investigate(client, third, 100), 422, "invalid_input")
            patch.undo()
            waiting = begin(client, "POST", "/api/investigations", third, b"{}".ljust(10_000))
    assert refusal_on(waiting) == (422, "invalid_input")


@pytest.mark.parametrize("trickles", [False, True])
def test_a_body_that_stalls_loses_its_place(shared, monkeypatch, trickles):
    with monkeypatch.context() as patch:
        patch.setattr("assetpilot.api.body_limit.SILENCE_SECONDS", 0.2)
        slow = holding_a_place(shared, {})
        while trickles and not select.select([slow], [], [], 0.02)[0]:
            slow.sendall(b" ")
        assert refusal_on(slow) == (408, "request_timeout")
    error(investigate(shared, {}, 10_000), 422, "invalid_input")
