import signal
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from assetpilot.cli.serve import serve
from assetpilot.domain.errors import AssetPilotError
from assetpilot.local.server import listen
from assetpilot.store.runs import leases
from testkit.serving import PATIENCE, create_run, events_in, server_process, serving, stream
from testkit.stub_model import Gate, turn
from tests.api.callers import make_token
from tests.api.issuer import StubIssuer
from tests.support.sql import execute, value


def test_the_demo_from_an_empty_database_to_ctrl_c(tmp_path, empty_url):
    log = tmp_path / "log"
    with server_process(log, "--demo", DATABASE_URL=empty_url) as (process, client):
        assert client.get("/api/assets").json()["meta"]["total"] == 506
        run = create_run(client, "What breaks if DB-Server goes down?")
        assert stream(client, run, params={"speed": 1000})[-1].data["recorded"] == "synthetic"
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130
    assert "replay synthetic recordings" in log.read_text()
    assert "Traceback" not in log.read_text()


def test_a_large_answer_is_compressed_for_a_client_that_accepts_it(tmp_path, demo_url):
    with server_process(tmp_path / "log", DATABASE_URL=demo_url) as (_, client):
        plain, packed = (client.get("/api/kinds", headers={"Accept-Encoding": each}) for each in ("identity", "gzip"))
    assert packed.json() == plain.json()
    assert "content-encoding" not in plain.headers
    assert packed.num_bytes_downloaded * 5 < plain.num_bytes_downloaded


def test_demo_leaves_an_inventory_alone(tmp_path, demo, demo_url):
    execute(demo, "UPDATE assets SET name = 'Mine' WHERE id = 1")
    with server_process(tmp_path / "log", "--demo", DATABASE_URL=demo_url) as (_, client):
        assert client.get("/api/assets/1").json()["data"]["name"] == "Mine"


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 0)])
def test_stopping_with_a_stream_open_hands_the_run_over(tmp_path, demo, stub, on_stub, stop, code):
    stub.replies(turn("A long answer. " * 50, Gate()))
    log = tmp_path / "log"
    with server_process(log, AGENT_LEASE_SECONDS="600", **on_stub) as (process, client):
        run = create_run(client, "Hello")
        with client.stream("GET", run["stream_url"]) as response:
            events = events_in(response)
            assert next(events).name == "text"
            process.send_signal(stop)
            assert "done" not in [event.name for event in events]
        assert process.wait(PATIENCE) == code
    assert value(demo, "SELECT status FROM runs") == "running"
    with demo.snapshot() as tx:
        assert not leases.is_held(tx, run["id"])
    assert "Traceback" not in log.read_text()
    assert "ERROR" not in log.read_text()


def test_a_port_in_use(cli, empty_url):
    with listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        result = cli("serve", "--port", port, url=empty_url)
    assert result.returncode == 1
    assert result.stderr == f"Error: Cannot listen on 127.0.0.1:{port}: Address already in use. Try --port.\n"


@pytest.fixture
def serve_elsewhere(monkeypatch, empty_url):
    """Runs `serve` for any host, but on loopback, and returns what a request without a token gets."""
    statuses = []

    def server_of(app):
        def run(_):
            with serving(app) as client:
                statuses.append(client.get("/api/me").status_code)

        return SimpleNamespace(run=run)

    monkeypatch.setenv("DATABASE_URL", empty_url)
    monkeypatch.setattr("assetpilot.local.server.listen", lambda *_: listen("127.0.0.1", 0))
    monkeypatch.setattr("assetpilot.local.server.http_server", server_of)
    monkeypatch.setattr("assetpilot.cli.serve.signal", Mock())
    monkeypatch.setattr("assetpilot.cli.serve.logging", Mock())
    return lambda host: serve(host=host, port=0) or statuses.pop()


def test_beyond_loopback_there_must_be_a_way_in(serve_elsewhere, empty):
    make_token(empty, "gone", "admin")
    execute(empty, "UPDATE tokens SET revoked_at = now()")
    for host in ("0.0.0.0", "::", "", "other.example"):
        with pytest.raises(AssetPilotError, match=r"not a loopback address.*assetpilot token create.*OIDC_ISSUER"):
            serve_elsewhere(host)


def test_beyond_loopback_a_token_is_required(serve_elsewhere, empty, capsys):
    make_token(empty, "ada", "admin")
    assert serve_elsewhere("localhost") == 200
    assert "Bearer" not in capsys.readouterr().out
    assert serve_elsewhere("0.0.0.0") == 401
    assert 'curl -H "Authorization: Bearer $ASSETPILOT_TOKEN"' in capsys.readouterr().out


def test_an_issuer_is_a_way_in(serve_elsewhere, monkeypatch):
    with StubIssuer() as issuer:
        monkeypatch.setenv("OIDC_ISSUER", issuer.url)
        monkeypatch.setenv("OIDC_AUDIENCE", "assetpilot")
        assert serve_elsewhere("0.0.0.0") == 401
