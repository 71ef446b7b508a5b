"""A server that passes every request on to a deployment, for clients that speak only stdio."""

from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import urlencode

import httpx2
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client
from mcp.server import Server

from assetpilot.mcp.server import named_server

# A paused database takes a while to wake.
TIMEOUT = httpx2.Timeout(60, connect=10)


def bridge(url: str, token: str | None, allow_writes: bool, toolsets: str) -> Server[Any]:
    options = [] if allow_writes else ["read_only"]
    if toolsets:
        options.append(urlencode({"toolsets": toolsets}))
    endpoint = f"{url.rstrip('/')}/mcp?{'&'.join(options)}".rstrip("?")

    def passing(request: Callable[[Client, Any], Awaitable[Any]]) -> Callable[[Any, Any], Awaitable[Any]]:
        async def handler(context: Any, params: Any) -> Any:
            refusals: list[int] = []

            async def note(response: httpx2.Response) -> None:
                if response.status_code in (401, 403, 503):
                    refusals.append(response.status_code)

            http = httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {token}"} if token else {},
                timeout=TIMEOUT,
                event_hooks={"response": [note]},
                # Plain http goes only to loopback, and HTTP_PROXY would carry the token off the machine.
                trust_env=url.lower().startswith("https:"),
            )
            try:
                async with (
                    http,
                    Client(streamable_http_client(endpoint, http_client=http)) as client,
                ):
                    return await request(client, params)
            except Exception as failure:
                raise _explain(failure, url, refusals) from None

        return handler

    return named_server(
        on_list_tools=passing(lambda client, _: client.list_tools()),
        on_call_tool=passing(lambda client, params: client.call_tool(params.name, params.arguments)),
        on_list_resources=passing(lambda client, _: client.list_resources()),
        on_list_resource_templates=passing(lambda client, _: client.list_resource_templates()),
        on_read_resource=passing(lambda client, params: client.read_resource(params.uri)),
        on_list_prompts=passing(lambda client, _: client.list_prompts()),
        on_get_prompt=passing(lambda client, params: client.get_prompt(params.name, params.arguments)),
    )


def _explain(failure: BaseException, url: str, refusals: list[int]) -> MCPError:
    while isinstance(failure, BaseExceptionGroup):
        failure = failure.exceptions[0]
    if refusals:
        advice = "Try again shortly." if refusals[-1] == 503 else "Check ASSETPILOT_TOKEN."
        return MCPError(types.INTERNAL_ERROR, f"{url} answered {refusals[-1]}. {advice}")
    if isinstance(failure, MCPError):
        return failure
    return MCPError(types.INTERNAL_ERROR, f"No answer from {url} ({type(failure).__name__}). Check ASSETPILOT_URL.")
