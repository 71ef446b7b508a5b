"""Who counts as the admin at this machine, and what ends with a token."""

import socket

import pytest
from starlette.testclient import TestClient

from assetpilot.api.app import create_app
from assetpilot.domain.caller import Caller, Role
from assetpilot.store.access import tokens
from testkit.serving import PATIENCE, create_run, stream
from testkit.stub_model import Gate, turn
from tests.api.callers import bearer, make_token
from tests.importing.files import load
from tests.support.asking import ME
from tests.support.sql import rows, value


@pytest.mark.parametrize("header", ["X-Forwarded-For", "Forwarded", "Via", "X-Real-IP"])
def test_a_request_through_a_proxy_needs_a_token(client, empty, header):
    through = {header: "192.0.2.7"}

    assert client.get("/api/tokens", headers=through).status_code == 401
    assert client.get("/api/tokens", headers=through | bearer(make_token(empty, "ada", "admin"))).status_code == 200


def test_a_proxy_that_adds_no_header_is_known_by_its_old_protocol(client):
    with socket.create_connection((client.base_url.host, client.base_url.port), PATIENCE) as connection:
        connection.sendall(b"GET /api/tokens HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
        assert connection.recv(12).endswith(b" 401")


def test_a_peer_beyond_loopback_needs_a_token_whatever_host_it_names(agent):
    def status(peer):
        """The peer is only what this client tells the application, in the same process."""
        return TestClient(create_app(agent), "http://localhost", client=(peer, 1)).get("/api/tokens").status_code

    assert [status(peer) for peer in ("192.0.2.7", "127.0.0.1", "::ffff:127.0.0.1")] == [401, 200, 200]


def test_a_model_cannot_fetch_what_only_the_admin_may_read(client, make_agent, empty):
    executor = make_agent(empty, agent_host_tools=True).executor
    fetched = [
        executor.call("http_get", {"url": f"{client.base_url}{path}"}, ME) for path in ("/api/tokens", "/healthz")
    ]

    assert [each["data"]["status"] for each in fetched] == [401, 200]


def test_revoking_a_token_ends_its_runs_and_proposals(client, agent, stub, empty):
    load(empty, "name\nAnn Lee\n", kind="people")
    otto = bearer(make_token(empty, "otto", "operator"))
    over_mcp = Caller(tokens.caller_id(value(empty, "SELECT id FROM tokens")), "otto", Role.OPERATOR, "mcp")
    assert (
        agent.executor.call("offboard_person", {"person": "Ann Lee"}, over_mcp)["error"]["code"] == "approval_required"
    )
    stub.turns(turn(gate := Gate(), "Too late."))
    run = create_run(client, "Hello", otto)
    assert gate.reached.wait(PATIENCE)

    client.delete("/api/tokens/otto").raise_for_status()

    assert stream(client, run)[-1].data["status"] == "cancelled"
    assert rows(empty, "SELECT closed FROM proposals") == [{"closed": "cancelled"}]
