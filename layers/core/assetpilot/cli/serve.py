"""`assetpilot serve`."""

import json
import logging
import signal
import sys
from typing import Annotated

import typer

from assetpilot.cli.common import out, terminal_caller
from assetpilot.domain.errors import AssetPilotError

FIRST_PROMPT = "What breaks if DB-Server goes down?"


def serve(
    demo: Annotated[bool, typer.Option("--demo", help="Seed the demo inventory if the database is empty.")] = False,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Beyond loopback, tokens are required.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 3000,
) -> None:
    """Serve the web UI, the HTTP API and MCP."""
    from assetpilot.agent.service import Agent
    from assetpilot.api.app import create_app
    from assetpilot.demo.seed import seed_if_empty
    from assetpilot.local.database import open_database
    from assetpilot.local.server import http_server, listen, resuming_orphans
    from assetpilot.settings import is_loopback, load_settings
    from assetpilot.store import tokens
    from assetpilot.store.audit import holds_demo

    settings = load_settings()
    if not is_loopback(host):
        if settings.agent_host_tools:
            raise AssetPilotError("invalid_setting", f'AGENT_HOST_TOOLS is only for loopback, which "{host}" is not.')
        settings = settings.model_copy(update={"assetpilot_require_token": True})
        with open_database(settings) as db, db.snapshot() as tx:
            if not settings.oidc_issuer and not settings.mcp_token and not tokens.any_in_use(tx):
                raise AssetPilotError(
                    "no_token",
                    f'"{host}" is not a loopback address, so callers need a token, and there is none. '
                    "Run `assetpilot token create NAME --role admin`, or set OIDC_ISSUER and OIDC_AUDIENCE.",
                )
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("uvicorn.access").setLevel(logging.INFO)
    # uvicorn raises the signal again once it has stopped. By default that would skip giving up the runs' leases.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with listen(host, port) as listener, open_database(settings) as db, Agent(db, settings) as agent:
        if demo:
            seed_if_empty(db, settings.clock, terminal_caller())
        with db.snapshot() as tx:
            on_demo = holds_demo(tx)
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        server = http_server(create_app(agent))
        model = agent.models.name if agent.models.has_server_model() else None
        out.print(_welcome(url, model, on_demo, settings.requires_token))
        with resuming_orphans(agent):
            server.run([listener])


def _welcome(url: str, model: str | None, on_demo: bool, requires_token: bool) -> str:
    if model:
        answers = f"Runs use {model}."
    elif on_demo:
        answers = "There is no model key, so the demo's prompts replay synthetic recordings."
    else:
        answers = "There is no model key. Set ANTHROPIC_API_KEY, or send your own in x-anthropic-key."
    request = {"prompt": FIRST_PROMPT} if on_demo else {"prompt": "Summarize the fleet"}
    if not model and not on_demo:
        request["mode"] = "mock"
    curl = "curl"
    if requires_token:
        answers += "\nCallers need a token, which `assetpilot token create` makes. Put TLS in front of this server."
        curl += ' -H "Authorization: Bearer $ASSETPILOT_TOKEN"'
    return f"""AssetPilot is serving on {url}
{answers}

Open {url} in a browser. Or try, in another terminal:
  {curl} {url}/api/agent/runs -H 'Content-Type: application/json' -d '{json.dumps(request)}'
  {curl} -N {url}/api/agent/runs/ID/stream     (ID is in the first answer)
  {curl} {url}/api/agent/replays
  {curl} '{url}/api/assets?per_page=3'
  {url}/openapi.json lists every route. Ctrl-C stops the server.
"""
