"""The HTTP application as the buffered API function and as the streaming one."""

import re
from typing import Any

from aws_lambda_powertools import Logger
from fastapi import FastAPI
from mangum import Mangum
from mangum.types import ASGI
from starlette.types import ASGIApp, Receive, Scope, Send

from assetpilot.agent.service import Agent
from assetpilot.api.app import create_app
from assetpilot.aws.database import function_database
from assetpilot.aws.launcher import StateMachine
from assetpilot.aws.models import deployed_models
from assetpilot.aws.observability import Handler, observe
from assetpilot.aws.replays import deployed_catalog
from assetpilot.settings import load_settings


def api_handler() -> Handler:
    logger = observe()
    return Mangum(_naming_runs(deployed_app(launcher=StateMachine()), logger), lifespan="off")


def stream_app() -> ASGI:
    return _naming_runs(deployed_app(), observe())


def deployed_app(**parts: Any) -> FastAPI:
    # No setting can open a deployment.
    settings = load_settings().model_copy(update={"assetpilot_require_token": True})
    db = function_database(settings)
    return create_app(Agent(db, settings, models=deployed_models(settings), catalog=deployed_catalog(), **parts))


def _naming_runs(app: ASGIApp, logger: Logger) -> ASGI:
    """A function serves one request at a time, so the run in its path can go on every log line."""

    async def named(scope: Scope, receive: Receive, send: Send) -> None:
        run = re.search(r"/runs/([0-9a-f-]{36})", scope.get("path", ""))
        logger.append_keys(run_id=run and run[1])
        await app(scope, receive, send)

    return named
