"""Every request goes to the test's own server. Only the headers name other places."""

import pytest

from tests.api.answers import data, error

UI = "https://ui.example"


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:3000", "127.0.0.1:3000", "[::1]:3000"])
def test_loopback_hosts(shared, host):
    assert data(shared.get("/healthz", headers={"Host": host, "Origin": f"http://{host}"})) == {"status": "ok"}


@pytest.mark.parametrize(
    "host", ["other.example", "localhost.other.example", "127.0.0.1.other.example", "a@localhost", "[::1", ""]
)
def test_foreign_hosts(shared, host):
    assert "Host" in error(shared.get("/api/assets", headers={"Host": host}), 403, "forbidden")["message"]


@pytest.mark.parametrize("origin", [UI, "null", "http://localhost:5173", ""])
def test_a_foreign_page_cannot_write(shared, origin):
    response = shared.post("/api/tools/checkin_asset", content='{"asset": "AP-00014"}', headers={"Origin": origin})
    assert "Origin" in error(response, 403, "forbidden")["message"]
    assert "access-control-allow-origin" not in response.headers
    assert data(shared.get("/api/assets/14"))["status"] == "checked_out"


def test_listed_origins(serve):
    client = serve(cors_origins="http://localhost:5173, https://UI.example/")
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "x-anthropic-key"}
    preflight = client.options("/api/agent/runs", headers={"Origin": UI} | asking)
    assert (preflight.status_code, preflight.headers["access-control-allow-headers"]) == (200, "x-anthropic-key")
    for path, status in (("/api/assets/1", 200), ("/api/assets/999", 404)):
        response = client.get(path, headers={"Origin": UI})
        assert (response.status_code, response.headers["access-control-allow-origin"]) == (status, UI)
        assert response.headers["access-control-expose-headers"] == "Retry-After, Location, ETag, WWW-Authenticate"
    assert client.get("/healthz", headers={"Host": "ui.example"}).status_code == 200
    for origin in ("http://ui.example", f"{UI}.other.example"):
        error(client.options("/api/agent/runs", headers={"Origin": origin} | asking), 403, "forbidden")
