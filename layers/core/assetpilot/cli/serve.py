"""`assetpilot serve`."""

import json
import logging
import signal
import sys
from typing import Annotated

import typer

from assetpilot.cli.backend_choice import settings_for
from assetpilot.cli.common import LocalFlag, out, terminal_caller
from assetpilot.domain.errors import AssetPilotError

FIRST_PROMPT = "What breaks if DB-Server goes down?"


def serve(
    demo: Annotated[bool, typer.Option("--demo", help="Seed the demo inventory if the database is empty.")] = False,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Beyond loopback, tokens are required.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 3000,
    local: LocalFlag = False,
) -> None:
    """Serve the web UI, the HTTP API, MCP and Slack, and do jobs as they fall due."""
    from assetpilot.api.app import create_app
    from assetpilot.api.compression import compressing
    from assetpilot.demo.seed import seed_if_empty
    from assetpilot.local.database import open_database
    from assetpilot.local.models import models_for
    from assetpilot.local.server import http_server, listen, resuming_orphans, working
    from assetpilot.operations.installation import Installation
    from assetpilot.settings import is_loopback
    from assetpilot.store.access import tokens
    from assetpilot.store.audit.trail import holds_demo

    settings = settings_for(local)
    if settings.slack_app_token and (settings.agent_host_tools or not settings.slack_bot_token):
        message = "SLACK_APP_TOKEN needs SLACK_BOT_TOKEN, and cannot go with AGENT_HOST_TOOLS."
        raise AssetPilotError("invalid_setting", message)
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
    models = models_for(settings)
    with (
        listen(host, port) as listener,
        open_database(settings, keep_alive=True) as db,
        Installation.of(db, settings, models) as parts,
    ):
        models.prepare()
        if demo:
            seed_if_empty(db, settings.clock, terminal_caller())
        with db.snapshot() as tx:
            on_demo = holds_demo(tx)
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        server = http_server(compressing(create_app(parts)))
        model = models.name if models.has_server_model() else None
        out.print(_welcome(url, model, on_demo, settings.requires_token))
        with resuming_orphans(parts.agent), working(parts):
            server.run([listener])


def _welcome(url: str, model: str | None, on_demo: bool, requires_token: bool) -> str:
    if model:
        answers = f"Runs use {model}."
    elif on_demo:
        answers = "There is no model key, so the demo's prompts replay synthetic recordings. --local runs a model."
    else:
        answers = "There is no model key. Use --local, set ANTHROPIC_API_KEY, or send your own in x-anthropic-key."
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
