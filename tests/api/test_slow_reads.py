"""Slow reads keep to their share of the connections, and stop when their client leaves."""

import io
import json
import tempfile
from contextlib import ExitStack, contextmanager
from itertools import count

import pytest

from assetpilot.domain.askers import Asker, asked_by
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.questions import Question
from assetpilot.importing.exporter import write_export
from assetpilot.store.database import Database
from testkit.serving import eventually
from tests.api.answers import data, error
from tests.support.raw_http import begin
from tests.support.sql import value

BLOCKED = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
SLOW = [
    *(("GET", f"/api/exports/assets?format={format}", None) for format in ("csv", "json", "xlsx", "labels")),
    ("GET", "/api/assets?sort=name", None),
    ("GET", "/api/search?q=a", None),
    ("GET", "/api/calendar.ics", None),
    ("POST", "/api/impact", {"nodes": ["DB-Server"]}),
    ("POST", "/api/tools/summarize_fleet", {}),
    ("POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "summarize_fleet"}}),
]


@contextmanager
def assets_locked(url):
    """Every read of the assets then lasts until the block ends. Yields what counts such reads."""
    with Database.at(url) as db, db.transaction() as tx:
        tx.execute("LOCK TABLE assets")
        yield lambda: value(db, BLOCKED)


def test_a_read_stops_in_the_database_when_its_client_leaves(serve, demo_url):
    client = serve()
    with assets_locked(demo_url) as reading, ExitStack() as clients:
        for method, path, body in SLOW:
            leaving = clients.enter_context(
                begin(
                    client,
                    method,
                    path,
                    {"Accept": "application/json"},
                    body=json.dumps(body).encode() if body else b"",
                )
            )
            eventually(lambda: reading() == 1)
            leaving.close()
            eventually(lambda: reading() == 0)
    assert client.get("/api/exports/assets").status_code == 200


def test_a_write_goes_on_when_its_client_leaves(serve, demo, demo_url):
    client = serve()
    with assets_locked(demo_url) as writing, begin(client, "POST", "/api/locations", body=b'{"name": "Attic"}'):
        eventually(writing)
    eventually(lambda: value(demo, "SELECT id FROM locations WHERE name = 'Attic'"))


def test_slow_reads_and_writes_together_leave_a_connection_for_quick_reads(serve, demo_url, monkeypatch):
    client = serve()
    with assets_locked(demo_url) as waiting, ExitStack() as clients:

        def fill(total, *request, **more):
            for _ in range(6):
                clients.enter_context(begin(client, *request, **more))
            eventually(lambda: waiting() == total)

        fill(2, "GET", "/api/exports/assets?format=xlsx")
        assert data(client.get("/api/freezes?sort=name&fields=name")) is not None
        fill(4, "GET", "/api/search?q=a")
        fill(9, "POST", "/api/locations", body=b'{"name": "Attic"}')
        assert data(client.get("/api/tokens")) == []
        monkeypatch.setattr("assetpilot.store.database.BRIEF_WAIT_SECONDS", 0.01)
        monkeypatch.setattr("assetpilot.store.database.POOL_WAIT_SECONDS", 0.01)
        assert "exports" in error(client.get("/api/exports/people"), 503, "unavailable")["message"]
        assert waiting() == 9


def test_a_read_that_waits_for_its_turn_gives_up_with_its_client(demo_url):
    asker = Asker()
    with Database.at(demo_url, pool_size=2) as db, db.slow_snapshot(), asked_by(asker):
        asker.leave()
        with pytest.raises(AssetPilotError, match="has left"), db.slow_snapshot():
            pass


@pytest.mark.parametrize(
    ("format", "for_each_row"),
    [
        ("xlsx", "xlsxwriter.worksheet.Worksheet.write_string"),
        ("labels", "assetpilot.importing.export_formats.labels.escape"),
    ],
)
def test_no_more_rows_are_written_for_a_client_that_has_left(demo, clock, monkeypatch, tmp_path, format, for_each_row):
    asker, calls, file = Asker(), count(), io.BytesIO()

    def leave(*_):
        asker.leave()
        return str(next(calls))

    monkeypatch.setattr(for_each_row, leave)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with asked_by(asker), pytest.raises(AssetPilotError, match="has left"):
        write_export(demo, clock, "assets", Question(fields=("tag",)), format, "http://127.0.0.1", file)
    assert next(calls) <= 2
    assert list(tmp_path.iterdir()) == []
    assert value(demo, "SELECT 1") == 1
