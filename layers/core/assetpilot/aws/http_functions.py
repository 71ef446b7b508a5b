"""The HTTP application as the buffered API function and as the streaming one."""

import re
from importlib import import_module
from typing import Any

from aws_lambda_powertools import Logger
from fastapi import FastAPI
from mangum import Mangum
from mangum.types import ASGI
from pydantic import SecretStr
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from assetpilot.api.app import create_app
from assetpilot.api.compression import compressing
from assetpilot.api.origins import OWN_HOSTS
from assetpilot.aws.attachments import AttachmentBucket
from assetpilot.aws.clients import secret_value
from assetpilot.aws.database import function_database
from assetpilot.aws.finisher import FinisherFunction
from assetpilot.aws.keep_active import answering_keep_active
from assetpilot.aws.launcher import StateMachine, launch_job
from assetpilot.aws.models import deployed_models
from assetpilot.aws.observability import Handler, observe
from assetpilot.aws.replays import deployed_catalog
from assetpilot.aws.uploads import UploadBucket
from assetpilot.aws.vault import SecretsVault
from assetpilot.operations.installation import Installation
from assetpilot.settings import FromEnvironment, Settings, load_settings


class _McpEnvironment(FromEnvironment):
    mcp_token_secret: str | None = None


def api_handler() -> Handler:
    logger = observe()
    app = _app(
        load_settings(),
        UploadBucket.from_environment(),
        vault=SecretsVault.from_environment(),
        finisher=FinisherFunction.from_environment(),
        catalog=deployed_catalog(),
        launcher=StateMachine.from_environment(),
    )
    return answering_keep_active(Mangum(_behind_gateway(app, logger), lifespan="off"))


def mcp_handler() -> Handler:
    logger, settings = observe(), load_settings()
    import_module("assetpilot.mcp.server")  # While the function starts, rather than in its first request.
    if arn := _McpEnvironment.from_environment().mcp_token_secret:
        token = secret_value(arn)
        settings = settings.model_copy(update={"mcp_token": token and SecretStr(token)})
    return answering_keep_active(Mangum(_behind_gateway(_app(settings), logger), lifespan="off"))


def stream_app() -> ASGI:
    app = _app(load_settings(), finisher=FinisherFunction.from_environment(), catalog=deployed_catalog())
    # API Gateway compresses no streamed answer, but passes its bytes on as they are.
    return _behind_gateway(compressing(app), observe())


def _app(settings: Settings, uploads: UploadBucket | None = None, **parts: Any) -> FastAPI:
    # A deployment always needs a token, whatever its settings say.
    settings = settings.model_copy(update={"assetpilot_require_token": True})
    db = function_database(settings)
    installation = Installation.of(db, settings, deployed_models(settings), files=AttachmentBucket(), **parts)
    return create_app(installation, uploads, launch_job)


def _behind_gateway(app: ASGIApp, logger: Logger) -> ASGI:
    async def informed(scope: Scope, receive: Receive, send: Send) -> None:
        # A function serves one request at a time, so the run in its path can go on every log line.
        run = re.search(r"/runs/([0-9a-f-]{36})", scope.get("path", ""))
        logger.append_keys(run_id=run and run[1])
        # CloudFront sets this header, over any that the client sent.
        hosts = [Headers(scope=scope).get("x-forwarded-host")]
        if event := scope.get("aws.event"):  # The stream function gets plain HTTP instead.
            hosts.append(event["requestContext"].get("domainName"))
        scope[OWN_HOSTS] = [host.lower() for host in hosts if host]
        await app(scope, receive, send)

    return informed
