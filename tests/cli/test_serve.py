import signal

import pytest

from assetpilot.local.server import listen
from assetpilot.store import leases
from tests.support.serving import PATIENCE, create_run, events_in, server_process, stream
from tests.support.sql import execute, value
from tests.support.stub_model import Gate, turn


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


def test_only_loopback_is_bound(monkeypatch):
    from assetpilot.cli.serve import serve
    from assetpilot.domain.errors import AssetPilotError

    monkeypatch.setattr("assetpilot.local.server.listen", lambda *_: pytest.fail("It tried to listen"))
    for host in ("0.0.0.0", "::", "", "other.example"):
        with pytest.raises(AssetPilotError, match="is not a loopback address"):
            serve(host=host, port=0)
