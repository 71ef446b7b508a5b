"""The terminal's way to the API when there is no server."""

import io
import subprocess
import sys
import threading

import httpx2
import pytest
from starlette.requests import Request
from starlette.responses import StreamingResponse

from assetpilot.cli.app_transport import UNREAD_PIECES, AppTransport
from assetpilot.cli.backend import Backend
from assetpilot.cli.in_process import InProcess
from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing.options import ImportOptions
from assetpilot.operations.installation import Installation
from testkit.serving import PATIENCE
from tests.support.asking import ME
from tests.support.sql import value


def client_of(app):
    return httpx2.Client(base_url="http://127.0.0.1", transport=AppTransport(app))


def backend_of(agent, caller=ME):
    return Backend(InProcess(Installation.around(agent), caller))


def test_an_endless_answer_is_made_only_as_it_is_read_and_stops_when_the_reader_leaves():
    made, ended = [], threading.Event()

    def pieces():
        while True:
            made.append(b"piece")
            yield made[-1]

    async def app(scope, receive, send):
        await StreamingResponse(pieces())(scope, receive, send)
        ended.set()

    with client_of(app).stream("GET", "/") as response:
        reading = response.iter_raw()
        assert next(reading) == b"piece"
        assert len(made) <= UNREAD_PIECES + 2
    assert ended.wait(PATIENCE)


def test_a_fault_in_the_application_reaches_the_reader():
    async def app(scope, receive, send):
        raise KeyError(await Request(scope, receive).body())

    with pytest.raises(KeyError, match="sent"):
        client_of(app).post("/", content="sent")


def test_requests_have_no_rate_limit_and_leave_no_keys(make_agent, demo):
    backend = backend_of(make_agent(agent_rate_limit=1))
    for _ in range(2):
        run = backend.create_run({"prompt": "Hello", "mode": "mock"})
        assert [event.name for event in backend.events(run["id"])][-1] == "done"
    backend.tool_data("checkin_asset", {"asset": "AP-00014"})
    assert value(demo, "SELECT count(*) FROM idempotency_keys") == 0


def test_a_route_still_checks_the_callers_role(make_agent):
    with pytest.raises(AssetPilotError, match="Only an admin can manage tokens"):
        backend_of(make_agent(), Caller("olga", "Olga", Role.OPERATOR, "cli")).list_tokens()


def test_an_import_tells_its_stages_and_its_records_can_be_exported(make_agent):
    backend, stages, exported = backend_of(make_agent()), [], io.BytesIO()
    assert backend.import_file(b"tag\nNEW-1\n", ImportOptions(), stages.append)["created"] == 1
    assert stages
    assert "Uploading" not in stages
    backend.export_file("assets", {"format": "csv"}, exported)
    assert b"NEW-1" in exported.getvalue()


def test_a_command_imports_only_the_routes_that_it_uses(demo_url, monkeypatch):
    script = """
import sys
from assetpilot.cli.backend_choice import open_backend

with open_backend() as backend:
    backend.tool_data("find_records", {"kind": "assets"})
print(*(name for name in sys.modules if name.startswith(("assetpilot.api.routes.", "uvicorn"))))
"""
    monkeypatch.setenv("DATABASE_URL", demo_url)
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "assetpilot.api.routes.tools\n"
