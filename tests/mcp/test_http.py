from contextlib import ExitStack

import pytest

from assetpilot.api.app import create_app
from testkit.serving import serving
from tests.support.mcp_client import NEWEST, OLDER, over_http, tour
from tests.support.sql import rows

pytestmark = pytest.mark.anyio

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@pytest.fixture
def serve(make_agent):
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(serving(create_app(make_agent(**settings))))


def ping(http, **headers):
    return http.post("/mcp", json=PING, headers={"Accept": "application/json, text/event-stream", **headers})


def token(http, role):
    return http.post("/api/tokens", json={"name": role, "role": role}).json()["data"]["secret"]


@pytest.mark.parametrize("version", [NEWEST, OLDER])
async def test_it_is_read_only_by_default_even_for_an_admin(serve, version):
    async with over_http(serve().base_url, version) as client:
        await tour(client, writes=False)


@pytest.mark.parametrize("version", [NEWEST, OLDER])
async def test_with_writes_allowed_only_an_operator_gets_them(serve, demo, version):
    http = serve(mcp_allow_writes=True)
    for role in ("viewer", "operator"):
        async with over_http(http.base_url, version, token(http, role)) as client:
            await tour(client, writes=role == "operator")

    assert rows(demo, "SELECT actor, face FROM change_sets WHERE operation <> 'seed'") == [
        {"actor": "operator", "face": "mcp"}
    ]


@pytest.mark.parametrize("writes", [False, True])
async def test_mcp_token_is_a_named_caller_for_this_route_alone(serve, writes):
    http = serve(mcp_token="open-sesame", mcp_allow_writes=writes)
    async with over_http(http.base_url, token="open-sesame") as client:
        await tour(client, writes)

    for refused in (ping(http), ping(http, Authorization="Bearer wrong")):
        assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert http.get("/api/assets", headers={"Authorization": "Bearer open-sesame"}).status_code == 401


async def test_annotations_follow_the_effect(serve):
    async with over_http(serve(mcp_allow_writes=True).base_url) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    hints = {name: (tool.annotations.read_only_hint, tool.annotations.destructive_hint) for name, tool in tools.items()}

    assert hints["search_assets"] == hints["impact_analysis"] == (True, False)
    assert hints["checkout_asset"] == hints["checkin_asset"] == (False, True)
    assert hints["schedule_maintenance"] == (False, False)
    assert all(tool.title and tool.output_schema["type"] == "object" for tool in tools.values())


async def test_a_failure_is_the_envelope_that_every_face_gives(serve):
    http = serve()
    async with over_http(http.base_url) as client:
        result = await client.call_tool("get_asset", {"asset": "Reception-Printer"})

    assert result.structured_content == http.post("/api/tools/get_asset", json={"asset": "Reception-Printer"}).json()


def test_it_is_stateless_json(serve):
    http = serve()
    answer = ping(http)

    assert (answer.json()["result"], "mcp-session-id" in answer.headers) == ({}, False)
    assert (http.get("/mcp").status_code, http.delete("/mcp").status_code) == (405, 405)
    assert http.post("/mcp", content=b"x" * 1_100_000, headers={"Content-Type": "application/json"}).status_code == 413


@pytest.mark.parametrize("closed", [False, True])
def test_the_host_and_origin_guard_takes_mcp_allowed_hosts(serve, closed):
    http = serve(
        mcp_allowed_hosts="mcp.example.com, other.example:8443", assetpilot_require_token=closed, mcp_token="t"
    )
    statuses = {
        (host, origin): ping(
            http, Host=host, Authorization="Bearer t", **({"Origin": origin} if origin else {})
        ).status_code
        for host, origin in [
            *((host, None) for host in ("mcp.example.com", "other.example:8443", "other.example", "evil.example")),
            *(("mcp.example.com", origin) for origin in ("https://mcp.example.com", "https://evil.example")),
        ]
    }

    assert list(statuses.values()) == [200, 200, 403, 403, 200, 403]
    assert http.get("/api/assets", headers={"Host": "mcp.example.com"}).status_code == (401 if closed else 403)


def test_with_an_issuer_a_401_leads_to_the_metadata(serve):
    issuer = "http://127.0.0.1:9/realm"
    http = serve(oidc_issuer=issuer, oidc_audience="assetpilot", assetpilot_require_token=True)
    url = ping(http).headers["WWW-Authenticate"].removeprefix('Bearer resource_metadata="').removesuffix('"')
    metadata = http.get(url).json()

    assert (metadata["resource"], metadata["authorization_servers"]) == (str(http.base_url.join("/mcp")), [issuer])
    assert http.get("/.well-known/oauth-protected-resource").json() == metadata
    assert serve().get("/.well-known/oauth-protected-resource").status_code == 404
