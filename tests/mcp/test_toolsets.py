import json
import sys

import pytest
from mcp import StdioServerParameters

from assetpilot.api.app import create_app
from assetpilot.execution.registry import BUILT_IN
from assetpilot.mcp.server import build_server
from testkit.serving import serving
from tests.support.asking import ME
from tests.support.mcp_client import connected

pytestmark = pytest.mark.anyio

LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
CAUSES = ["find_single_points_of_failure", "find_common_cause", "get_dependencies", "report_resilience", "investigate"]


def listing(http, query=""):
    return http.post(f"/mcp{query}", json=LIST, headers={"Accept": "application/json, text/event-stream"})


def names(response):
    return [tool["name"] for tool in response.json()["result"]["tools"]]


async def test_the_whole_listing_stays_within_40_kb(make_agent):
    async with connected(build_server(make_agent(agent_host_tools=True).executor, ME, True)) as client:
        listed = (await client.list_tools()).model_dump(mode="json", by_alias=True, exclude_none=True)

    as_sent = json.dumps(listed, separators=(",", ":")).encode()
    assert len(listed["tools"]) == len(BUILT_IN) + 2 and len(as_sent) <= 40_000


def test_a_client_chooses_toolsets_in_its_url_and_the_server_has_a_default(make_agent):
    with serving(create_app(make_agent(mcp_toolsets="history"))) as http:
        assert names(listing(http)) == ["get_history"]
        assert names(listing(http, "?toolsets=Causes,history&read_only")) == [*CAUSES[:2], "get_history", *CAUSES[2:]]
        wrong = listing(http, "?toolsets=cause")

    assert wrong.status_code == 422 and "maintenance, causes" in wrong.json()["error"]["message"]


@pytest.mark.parametrize("bridged", [False, True])
async def test_over_stdio_too_and_an_unlisted_tool_can_still_be_called(make_agent, demo_url, bridged):
    with serving(create_app(make_agent())) as http:
        env = {"ASSETPILOT_URL": str(http.base_url)} if bridged else {"DATABASE_URL": demo_url}
        command = StdioServerParameters(
            command=sys.executable, args=["-m", "assetpilot", "mcp", "--toolsets", "causes"], env=env
        )
        async with connected(command) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == CAUSES
            assert not (await client.call_tool("get_asset", {"asset": "DB-Server"})).is_error
