"""The REST API and its functions: one buffered, one that streams, and one for MCP."""

import json
from typing import Any

from aws_cdk import Duration, Size
from aws_cdk import aws_apigateway as apigateway
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_secretsmanager as secretsmanager
from constructs import Construct

from assetpilot.api.compression import COMPRESSED_FROM_BYTES
from assetpilot.infra.config import Config
from assetpilot.infra.findings import accept
from assetpilot.infra.functions import Functions, log_group

STAGE = "live"
STREAM_SECONDS = 900
# The stream closes itself in time for the client to resume it.
STREAM_MARGIN_SECONDS = 60
REQUESTS_PER_SECOND, BURST = 100, 200
_LOGGED = ("requestId", "requestTime", "httpMethod", "path", "status", "responseLatency", "identity.sourceIp")
# Only these methods stream. An export, or a report with rejected rows, can pass the 6 MB that a buffered answer holds.
_STREAMED = {"api/agent/runs/{id}/stream": ["GET"], "api/imports/{id}": ["GET"], "api/exports/{kind}": ["GET", "POST"]}


class HttpApi(Construct):
    def __init__(self, scope: Construct, id: str, config: Config, functions: Functions) -> None:
        super().__init__(scope, id)
        access = {"ASSETPILOT_PUBLIC_DEMO": str(int(config.public_demo))}
        if not config.local:
            access["ASSETPILOT_CLIENT_ADDRESS_HEADER"] = "CloudFront-Viewer-Address"
        self.buffered = functions.make(
            "api", entry="api", database_user="assetpilot_api", seconds=29, layers=["web", "files"], environment=access
        )
        self.streaming = self._stream_function(config, functions, access)
        self.mcp = self._mcp_function(config, functions, access)
        self.gateway = self._gateway(config)
        self._route()

    def _stream_function(self, config: Config, functions: Functions, access: dict[str, str]) -> lambda_.Function:
        adapter = {
            "AWS_LAMBDA_EXEC_WRAPPER": "/opt/bootstrap",
            "AWS_LWA_INVOKE_MODE": "response_stream",
            "AWS_LWA_PORT": "8080",
            "AWS_LWA_READINESS_CHECK_PATH": "/healthz",
            "AWS_LWA_ASYNC_INIT": "true",
            # The scheduled call that keeps the function active is sent to this path.
            "AWS_LWA_PASS_THROUGH_PATH": "/healthz",
        }
        if config.max_streams:
            access = access | {"AGENT_MAX_SHARED_STREAMS": str(config.max_streams)}
        function = functions.make(
            "stream",
            entry="stream",
            handler="run.sh",
            database_user="assetpilot_stream",
            seconds=STREAM_SECONDS,
            layers=["web", "model"],
            environment=access | adapter | {"AGENT_STREAM_SECONDS": str(STREAM_SECONDS - STREAM_MARGIN_SECONDS)},
            # Each open stream is one running function. A new account's quota is too low to reserve any.
            reserved_concurrent_executions=config.max_streams if config.reserve_streams else None,
        )
        if not config.local:
            function.add_layers(functions.web_adapter())
        return function

    def _mcp_function(self, config: Config, functions: Functions, access: dict[str, str]) -> lambda_.Function:
        function = functions.make(
            "mcp",
            entry="mcp",
            database_user="assetpilot_mcp_writer"
            if config.product_settings.mcp_allow_writes
            else "assetpilot_mcp_reader",
            seconds=29,
            layers=["web", "mcp"],
            # MCP clients do not come back after a 503, so this one waits for a paused database.
            environment=access | {"DB_CONNECT_SECONDS": "22"},
        )
        if config.mcp_token_secret:
            secret = secretsmanager.Secret.from_secret_complete_arn(self, "McpToken", config.mcp_token_secret)
            secret.grant_read(function)
            function.add_environment("MCP_TOKEN_SECRET", secret.secret_arn)
        return function

    def _gateway(self, config: Config) -> apigateway.RestApi:
        gateway = apigateway.RestApi(
            self,
            "Gateway",
            rest_api_name=config.prefix,
            # An edge-optimized API closes a stream that is silent for 30 seconds.
            endpoint_types=[apigateway.EndpointType.REGIONAL],
            binary_media_types=["application/octet-stream"],
            # The buffered functions cannot do it, since their compressed JSON would be passed on as base64.
            min_compression_size=Size.bytes(COMPRESSED_FROM_BYTES),
            # Only CloudFront has the key, so nothing gets around it.
            default_method_options=apigateway.MethodOptions(api_key_required=not config.local),
            cloud_watch_role=False,
            deploy_options=apigateway.StageOptions(
                stage_name=STAGE,
                throttling_rate_limit=REQUESTS_PER_SECOND,
                throttling_burst_limit=BURST,
                # It would log headers, and with them callers' keys.
                data_trace_enabled=False,
                **self._logging(config),
            ),
        )
        gateway.node.try_remove_child("Endpoint")
        for kind, code, status in (
            ("THROTTLED", "rate_limited", None),
            ("DEFAULT_4_XX", "bad_request", None),
            ("DEFAULT_5_XX", "unavailable", None),
            # A function that is throttled or inactive comes out as one of these two, by default as a 500.
            ("INTEGRATION_FAILURE", "unavailable", "503"),
            ("API_CONFIGURATION_ERROR", "unavailable", "503"),
        ):
            body = f'{{"error": {{"code": "{code}", "message": $context.error.messageString, "details": {{}}}}}}'
            gateway.add_gateway_response(
                kind,
                type=getattr(apigateway.ResponseType, kind),
                status_code=status,
                templates={"application/json": body},
                response_headers=None if code == "bad_request" else {"Retry-After": "'5'"},
            )
        accept(gateway, "APIG2", because="The application validates every request.")
        accept(
            gateway,
            "APIG3",
            because="The stage is throttled, and every request needs a token. WAF is the operator's choice.",
        )
        accept(
            gateway, "APIG4", "COG4", because="The application checks bearer tokens and JWTs, the same way as locally."
        )
        if config.trial or config.local:
            accept(gateway, "APIG1", "APIG6", because="These logs need a role of the whole account, which would stay.")
        return gateway

    def _logging(self, config: Config) -> dict[str, Any]:
        if config.trial or config.local:
            return {}
        fields = json.dumps({name: f"$context.{name}" for name in _LOGGED})
        return {
            "access_log_destination": apigateway.LogGroupLogDestination(log_group(self, "AccessLogs", config)),
            "access_log_format": apigateway.AccessLogFormat.custom(fields),
            "logging_level": apigateway.MethodLoggingLevel.ERROR,
        }

    def _route(self) -> None:
        buffered = apigateway.LambdaIntegration(self.buffered, scope_permission_to_method=False)
        streaming = apigateway.LambdaIntegration(
            self.streaming,
            scope_permission_to_method=False,
            response_transfer_mode=apigateway.ResponseTransferMode.STREAM,
            timeout=Duration.seconds(STREAM_SECONDS),
        )
        self.gateway.root.add_method("ANY", buffered)
        for path, methods in _STREAMED.items():
            resource: apigateway.IResource = self.gateway.root
            for part in path.split("/"):
                resource = _below(resource, part, buffered)
            for method in methods:
                resource.add_method(method, streaming)
        mcp = apigateway.LambdaIntegration(self.mcp, scope_permission_to_method=False)
        self.gateway.root.add_resource("mcp").add_method("ANY", mcp)


def _below(parent: apigateway.IResource, part: str, buffered: apigateway.Integration) -> apigateway.IResource:
    """Every level on the way to a streaming route has its own catch-all, so nothing depends on a fall back."""
    if made := parent.get_resource(part):
        return made
    if not part.startswith("{") and not parent.get_resource("{proxy+}"):
        parent.add_resource("{proxy+}").add_method("ANY", buffered)
    resource = parent.add_resource(part)
    resource.add_method("ANY", buffered)
    return resource
