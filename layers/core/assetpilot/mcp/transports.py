"""How a server is reached: over stdio, or by one stateless HTTP request."""

from typing import Any

import anyio
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send


def serve_stdio(server: Server[Any]) -> None:
    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


async def answer_request(server: Server[Any], scope: Scope, receive: Receive, send: Send) -> None:
    # A manager runs only once, and in Lambda nothing may outlive its request. Host and Origin are checked before this.
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(scope, receive, send)
