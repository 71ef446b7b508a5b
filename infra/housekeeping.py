"""A trial clears away what would outlive it. Every other stage makes sure that API Gateway can write its logs."""

from aws_cdk import CustomResource, RemovalPolicy, Stack
from aws_cdk import aws_apigateway as apigateway
from aws_cdk import aws_iam as iam
from constructs import Construct

from assetpilot.infra.buckets import allow_destroying, allow_objects
from assetpilot.infra.config import Config
from assetpilot.infra.findings import accept, spelt_arn
from assetpilot.infra.functions import Functions, allow, allow_some, limit_wait
from assetpilot.infra.state_stack import StateStack

_SECONDS = 300
_LOGGING_POLICY = "service-role/AmazonAPIGatewayPushToCloudWatchLogs"


class Housekeeping(Construct):
    def __init__(
        self,
        scope: Construct,
        id: str,
        config: Config,
        state: StateStack,
        functions: Functions,
        gateway: apigateway.RestApi,
    ) -> None:
        super().__init__(scope, id)
        self.function = functions.make("housekeeping", entry="housekeeping", database_user=None, seconds=_SECONDS)
        step = CustomResource(
            self,
            "Step",
            service_token=self.function.function_arn,
            properties=self._clearing(config, state) if config.trial else self._logging(gateway),
        )
        limit_wait(step, _SECONDS)
        gateway.deployment_stage.node.add_dependency(step)

    def _clearing(self, config: Config, state: StateStack) -> dict[str, object]:
        buckets = (state.replays, state.web, state.uploads, state.exports)
        for bucket in buckets:
            allow_objects(self.function, bucket, "s3:DeleteObject")
        allow_destroying(self.function, state.attachments)
        allow_some(
            self.function,
            "secretsmanager:DeleteSecret",
            f"secret:{config.source_secrets}*",
            "They are the trial's own.",
        )
        allow(self.function, "secretsmanager:ListSecrets", "*")
        assert self.function.role
        accept(self.function.role, "IAM5[Resource::*]", because="Listing secrets has no resource-level permissions.")
        return {
            "Buckets": [bucket.name for bucket in buckets],
            "VersionedBuckets": [state.attachments.name],
            "SecretPrefix": config.source_secrets,
        }

    def _logging(self, gateway: apigateway.RestApi) -> dict[str, object]:
        stack = Stack.of(self)
        role = iam.Role(
            gateway,
            "CloudWatchRole",
            assumed_by=iam.ServicePrincipal("apigateway.amazonaws.com"),
            managed_policies=[iam.ManagedPolicy.from_aws_managed_policy_name(_LOGGING_POLICY)],
        )
        role.apply_removal_policy(RemovalPolicy.RETAIN)  # Other APIs may have come to rely on it.
        shown = f"IAM4[Policy::arn:<AWS::Partition>:iam::aws:policy/{_LOGGING_POLICY}]"
        accept(role, shown, because="API Gateway requires this policy to write logs.")
        for verb in ("GET", "PATCH"):
            allow(self.function, f"apigateway:{verb}", f"arn:{stack.partition}:apigateway:{stack.region}::/account")
        allow(self.function, "iam:PassRole", role.role_arn)
        allow(self.function, "iam:GetRole", stack.format_arn(service="iam", region="", resource="role/*"))
        assert self.function.role
        shown = f"IAM5[Resource::{spelt_arn(stack, 'iam', 'role/*', region='')}]"
        accept(self.function.role, shown, because="It asks whether the role that is in place still exists.")
        return {"LoggingRole": role.role_arn}
