"""Makes each Lambda function, with its own role, log group and database user."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from aws_cdk import AssetHashType, Duration, RemovalPolicy, Stack
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_logs as logs
from constructs import Construct

from infra.bundling import ROOT, build_layer
from infra.config import Config
from infra.findings import accept
from infra.state_stack import StateStack

RUNTIME = lambda_.Runtime.PYTHON_3_13
_NETWORK_INTERFACES = [
    f"ec2:{action}"
    for action in (
        *("CreateNetworkInterface", "DeleteNetworkInterface", "DescribeNetworkInterfaces", "DescribeSubnets"),
        *("AssignPrivateIpAddresses", "UnassignPrivateIpAddresses"),
    )
]


def log_group(scope: Construct, id: str, config: Config) -> logs.LogGroup:
    return logs.LogGroup(
        scope,
        id,
        retention=logs.RetentionDays.ONE_YEAR if config.prod else logs.RetentionDays.ONE_MONTH,
        removal_policy=RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE if config.prod else RemovalPolicy.DESTROY,
    )


class Functions(Construct):
    def __init__(self, scope: Construct, id: str, config: Config, state: StateStack) -> None:
        super().__init__(scope, id)
        self._config = config
        self._state = state
        self._layers: dict[str, lambda_.LayerVersion] = {}
        self.made: dict[str, lambda_.Function] = {}
        self.code_version = self._built("core").name

    def make(
        self,
        name: str,
        *,
        entry: str,
        database_user: str,
        seconds: int,
        layers: Sequence[str] = (),
        environment: dict[str, str] | None = None,
        handler: str = "handler.handler",
        memory: int = 1024,
        **options: Any,
    ) -> lambda_.Function:
        unit, config, network = Construct(self, name), self._config, self._state.network
        role = iam.Role(unit, "Role", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"))
        group = log_group(unit, "Logs", config)
        group.grant_write(role)
        if network:
            _allow_network_interfaces(role)
            options |= {
                "vpc": network.vpc,
                "vpc_subnets": network.function_subnets,
                "security_groups": [network.functions],
            }
        plugins = {"ASSETPILOT_PLUGINS": "/opt/plugins"} if config.product_settings.assetpilot_plugins else {}
        if self._state.database:
            database = self._state.database.connect(role, database_user)
        else:
            database = {"DATABASE_URL": str(config.database_url)}
        self.made[name] = function = lambda_.Function(
            unit,
            "Function",
            description=f"AssetPilot {name}",
            runtime=RUNTIME,
            architecture=lambda_.Architecture.ARM_64,
            code=lambda_.Code.from_asset(str(ROOT / "functions" / entry), exclude=["__pycache__"]),
            handler=handler,
            layers=[self._layer(each) for each in ("base", "core", *layers)],
            role=role,
            log_group=group,
            timeout=Duration.seconds(seconds),
            memory_size=memory,
            environment={"POWERTOOLS_SERVICE_NAME": config.prefix}
            | config.settings
            | plugins
            | database
            | (environment or {}),
            **options,
        )
        accept(function, "L1", because="The layers' wheels and bytecode are built and tested for this version.")
        return function

    def web_adapter(self) -> lambda_.ILayerVersion:
        """AWS's own layer. Python can stream a response only through it."""
        stack = Stack.of(self)
        arn = f"arn:{stack.partition}:lambda:{stack.region}:753240598075:layer:LambdaAdapterLayerArm64:26"
        return lambda_.LayerVersion.from_layer_version_arn(self, "WebAdapter", arn)

    def _built(self, name: str) -> Path:
        return build_layer(name, self._config.processor, self._config.product_settings.assetpilot_plugins)

    def _layer(self, name: str) -> lambda_.LayerVersion:
        if name not in self._layers:
            built = self._built(name)
            self._layers[name] = lambda_.LayerVersion(
                self,
                f"{name}-layer",
                description=name,
                code=lambda_.Code.from_asset(str(built), asset_hash=built.name, asset_hash_type=AssetHashType.CUSTOM),
                compatible_runtimes=[RUNTIME],
                compatible_architectures=[lambda_.Architecture.ARM_64],
            )
        return self._layers[name]


def _allow_network_interfaces(role: iam.Role) -> None:
    role.add_to_policy(iam.PolicyStatement(actions=_NETWORK_INTERFACES, resources=["*"]))
    # The Lambda service needs these rights. The function's code, which alone carries this key, does not.
    from_code = {"Null": {"lambda:SourceFunctionArn": "false"}}
    role.add_to_policy(
        iam.PolicyStatement(effect=iam.Effect.DENY, actions=_NETWORK_INTERFACES, resources=["*"], conditions=from_code)
    )
    accept(role, "IAM5[Resource::*]", because="Lambda attaches to a VPC only with these rights on every resource.")
