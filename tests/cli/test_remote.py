import io
import json
import signal
import subprocess
import sys

import pytest
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse

from assetpilot.api.app import create_app
from assetpilot.cli.backend_choice import open_backend
from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing.options import ImportOptions
from assetpilot.settings import load_settings
from testkit.serving import PATIENCE, serving
from testkit.stub_model import Gate, call, turn
from tests.api.callers import make_token
from tests.cli.gateway import Gateway
from tests.cli.processes import asking
from tests.support.sql import value

CHECK_IN = {"asset": "AP-00014"}


def refusal(status, code, retry_after="0"):
    body = {"error": {"code": code, "message": "Not now.", "details": {}}}
    return JSONResponse(body, status, {"Retry-After": retry_after})


@pytest.fixture
def gateway(make_agent):
    return Gateway(create_app(make_agent(assetpilot_require_token=True)))


@pytest.fixture
def remote(gateway, demo):
    """The variables of a command that works against a server. Its own database would be refused."""
    with serving(gateway) as client:
        url, token = str(client.base_url.join("/stage")), make_token(demo, "ada", "admin")
        yield {"ASSETPILOT_URL": url, "ASSETPILOT_TOKEN": f"{token}\n", "DATABASE_URL": "none"}


@pytest.fixture
def backend(remote, monkeypatch):
    for name, setting in remote.items():
        monkeypatch.setenv(name, setting)
    monkeypatch.setattr("assetpilot.cli.remote.FIRST_PAUSE_SECONDS", 0.01)
    with open_backend() as opened:
        yield opened


def test_commands_print_what_they_print_locally(cli, remote, demo_url):
    for code, sample, arguments in (
        (0, "Down: 6 services", ["impact", "DB-Server"]),
        (1, '"not_found"', ["tool", "get_asset", '{"asset": "DB-Servr"}']),
        (0, "AP-00506", ["export", "assets"]),
        (0, "Dry run", ["import", "-", "--dry-run", "--date-order", "dmy"]),
    ):
        stdin = "tag,purchased_on,colour\nNEW-1,3/4/2025,red\n"
        here, there = cli(*arguments, url=demo_url, stdin=stdin), cli(*arguments, stdin=stdin, **remote)
        assert (there.returncode, there.stdout, there.stderr) == (code, here.stdout, here.stderr)
        assert sample in there.stdout


def test_tokens_are_the_same_here_and_there(cli, remote, demo_url):
    created = cli("token", "create", "desk", "--role", "operator", url=demo_url)
    assert created.stderr == 'Created the operator token "desk". Its secret is shown only this once.\n'
    desk = remote | {"ASSETPILOT_TOKEN": created.stdout}
    assert cli("token", "list", **desk).stderr == "Error: Only an admin can manage tokens.\n"
    assert cli("token", "revoke", "desk", **remote).stdout == 'Revoked "desk".\n'
    refused = cli("impact", "DB-Server", **desk)
    assert (refused.returncode, refused.stdout) == (1, "")
    assert refused.stderr.endswith("has been revoked. Set ASSETPILOT_TOKEN to a valid one.\n")
    lines = cli("token", "list", url=demo_url).stdout.splitlines()
    assert [(line[:23], "revoked" in line) for line in lines] == [
        ("ada   admin     created", False),
        ("desk  operator  created", True),
    ]
    assert "name, not its secret" in cli("token", "revoke", created.stdout.strip(), **remote).stderr


def test_ask_waits_for_the_database_and_resumes_its_stream(cli, remote, gateway, stub, demo):
    stub.replies(turn(call("checkin_asset", CHECK_IN)), turn("It is back on the shelf."))
    gateway.fail("/runs", refusal(503, "unavailable"), gateway.cut_after(0))
    gateway.fail("/stream", gateway.cut_after(1), refusal(429, "rate_limited"))
    result = cli("ask", "Check it in", ANTHROPIC_API_KEY="sk-ant-stays-here", **remote)
    assert (result.returncode, result.stdout) == (0, "It is back on the shelf.\n")
    assert result.stderr.startswith("The server is not ready. Waiting for it.\n")
    assert result.stderr.count("> checkin_asset") == 1
    assert gateway.headers("/stream", "last-event-id") == ["0", "1", "1"]
    assert set(gateway.headers("", "x-anthropic-key")) == {None}
    assert value(demo, "SELECT count(*) FROM runs") == 1
    assert value(demo, "SELECT actor FROM change_sets WHERE operation = 'checkin_asset'") == "ada"


def test_a_signal_cancels_the_run_on_the_server(remote, gateway, stub, demo):
    stub.replies(turn("A long answer. " * 50, Gate()))
    with asking(remote, "Hello") as process:
        assert process.stdout.read(6) == "A long"
        process.send_signal(signal.SIGTERM)
        assert process.wait(PATIENCE) == 143
    assert value(demo, "SELECT status FROM runs") == "cancelled"


def test_a_write_whose_answer_is_lost_happens_once(backend, gateway, demo):
    gateway.fail("/checkin_asset", gateway.cut_after(0), HTMLResponse("Bad gateway", 502))
    assert backend.call_tool("checkin_asset", CHECK_IN, None)["ok"]
    gateway.fail("/imports", gateway.cut_after(0))
    assert backend.import_file(b"tag\nNEW-1\n", ImportOptions(), len)["created"] == 1
    gateway.fail("/assets", gateway.cut_after(0))
    exported = io.BytesIO()
    backend.export_file("assets", {"format": "json"}, exported)
    assert json.loads(exported.getvalue())["data"][-1]["tag"] == "NEW-1"
    assert value(demo, "SELECT count(*) FROM change_sets WHERE actor = 'ada'") == 2
    gateway.fail("/tokens", gateway.cut_after(0))
    with pytest.raises(AssetPilotError, match="No answer from"):
        backend.create_token({"name": "lost"})
    assert len(gateway.headers("/tokens", "host")) == 1


def test_every_page_of_tokens_is_listed(backend, demo):
    assert backend.create_token({"name": "bo@example.com"})["role"] == "viewer"
    assert backend.revoke_token("bo@example.com")["revoked_at"]
    for number in range(100):
        make_token(demo, f"t{number:03}", "viewer")
    assert [token["name"] for token in backend.list_tokens()][-3:] == ["t098", "t099", "bo@example.com"]


def test_answers_that_end_a_command(backend, gateway):
    for code, *faults in (
        ("redirected", RedirectResponse("/stage/api/impact")),
        ("bad_answer", HTMLResponse("Welcome")),
        ("bad_answer", JSONResponse({"message": "Forbidden"}, 403)),
        ("rate_limited", refusal(429, "rate_limited")),
        ("unavailable", refusal(503, "unavailable", "3600")),
        ("unavailable", *[HTMLResponse("Timeout", 504)] * 4),
    ):
        gateway.requests.clear()
        gateway.fail("/impact", *faults)
        with pytest.raises(AssetPilotError) as caught:
            backend.impact({"nodes": ["DB-Server"]})
        assert (caught.value.code, len(gateway.requests)) == (code, len(faults))


def test_mistakes(backend):
    for code, mistake in (
        ("invalid_file", lambda: backend.import_file(b"x" * 4_000_001, ImportOptions(), len)),
        ("invalid_file", lambda: backend.import_file(b"tag\nA\n", ImportOptions(encoding="\udcff"), len)),
        ("invalid_input", lambda: backend.create_run({"prompt": "\udcff"})),
        ("invalid_input", lambda: backend.call_tool("checkin_asset", CHECK_IN, "clé")),
        ("invalid_input", lambda: backend.call_tool("../tokens", {}, None)),
        ("unknown_tool", lambda: backend.call_tool("what?\udcff", {}, None)),
    ):
        with pytest.raises(AssetPilotError) as caught:
            mistake()
        assert caught.value.code == code


def test_a_proxy_never_sees_a_token_in_plain_http(backend, remote, monkeypatch):
    with serving(proxy := Gateway(Starlette())) as client:
        monkeypatch.setenv("HTTP_PROXY", str(client.base_url))
        with open_backend() as proxied:
            assert proxied.list_tokens()[0]["name"] == "ada"
    assert proxy.requests == []


def test_settings_that_would_expose_the_token(monkeypatch):
    """Only the settings are read, so nothing is sent anywhere."""
    hosts = ("assets.example", "localhost.example", "localhost@assets.example", "[::1", "localhost:x", "")
    for url in (*(f"http://{host}" for host in hosts), "assets.example", "https://a.example/?x"):
        monkeypatch.setenv("ASSETPILOT_URL", url)
        with pytest.raises(AssetPilotError, match=r"^ASSETPILOT_URL: Give an https"):
            load_settings()
    for url in ("https://assets.example/stage/", "http://[::1]:3000", "http://localhost"):
        monkeypatch.setenv("ASSETPILOT_URL", url)
        assert load_settings().assetpilot_url == url
    monkeypatch.setenv("ASSETPILOT_TOKEN", "two\nlines")
    with pytest.raises(AssetPilotError, match=r"^ASSETPILOT_TOKEN: It holds characters that no token has$"):
        load_settings()


@pytest.mark.parametrize("command", ["seed", "migrate", "url"])
def test_database_commands_refuse_while_a_server_is_named(cli, remote, command):
    result = cli("db", command, "--json", **remote)
    assert (result.returncode, json.loads(result.stdout)["error"]["code"]) == (1, "local_only")


def test_help_loads_no_heavy_library():
    script = "import sys, assetpilot.cli.main; print({'httpx2', 'fastapi', 'jwt', 'anthropic'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
