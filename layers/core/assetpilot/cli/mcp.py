"""`assetpilot mcp`."""

from assetpilot.cli.common import terminal_caller


def mcp() -> None:
    """Serve MCP over standard input and output. Writes are on unless MCP_ALLOW_WRITES=0."""
    from assetpilot.local.database import open_database
    from assetpilot.mcp.server import build_server
    from assetpilot.mcp.transports import serve_stdio
    from assetpilot.settings import load_settings
    from assetpilot.tools.executor import Executor

    settings = load_settings()
    allow_writes = settings.mcp_allow_writes is not False
    if settings.assetpilot_url:
        from assetpilot.mcp.bridge import bridge

        token = settings.assetpilot_token.get_secret_value() if settings.assetpilot_token else None
        serve_stdio(bridge(settings.assetpilot_url, token, allow_writes))
        return
    with open_database(settings) as db:
        serve_stdio(build_server(Executor.of(db, settings), terminal_caller(), allow_writes))
