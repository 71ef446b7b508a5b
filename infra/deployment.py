"""The two stacks of a deployment: as a construct for another CDK app, and as the checkout's own app."""

import os

from aws_cdk import App, Environment, Tags, Validations
from aws_cdk import aws_iam as iam
from cdk_nag import AwsSolutionsChecks
from constructs import Construct

from assetpilot.domain.errors import AssetPilotError
from assetpilot.infra.app_stack import AppStack
from assetpilot.infra.config import Config, read_config
from assetpilot.infra.encryption import encrypt_all
from assetpilot.infra.state_stack import StateStack

__all__ = ["AssetPilot", "Config"]

# The templates depend on these, so they do not follow the surrounding app's.
_FEATURE_FLAGS = {
    "@aws-cdk/core:defaultCrossStackReferences": "strong",
    "@aws-cdk/core:enablePartitionLiterals": False,
    "@aws-cdk/aws-apigateway:usagePlanKeyOrderInsensitiveId": True,
    "@aws-cdk/aws-ec2:restrictDefaultSecurityGroup": False,
    "@aws-cdk/aws-iam:minimizePolicies": True,
    "@aws-cdk/aws-lambda:recognizeLayerVersion": True,
    "@aws-cdk/aws-rds:auroraClusterChangeScopeOfInstanceParameterGroupWithEachParameters": True,
    "@aws-cdk/aws-rds:databaseProxyUniqueResourceName": True,
    "@aws-cdk/aws-rds:preventRenderingDeprecatedCredentials": True,
    "@aws-cdk/aws-s3:serverAccessLogsUseBucketPolicy": True,
}


class AssetPilot(Construct):
    """Put it in an `App` or a `Stage`. `env` is needed with `vpc_id`."""

    def __init__(
        self, scope: Construct, id: str, config: Config | None = None, *, env: Environment | None = None
    ) -> None:
        super().__init__(scope, id)
        for flag, value in _FEATURE_FLAGS.items():
            self.node.set_context(flag, value)
        self.state_stack, self.app_stack = _add_stacks(self, config or Config(), env)


def synthesize() -> None:
    app = App(context=_FEATURE_FLAGS)
    config = read_config(app.node.get_all_context())
    # Not within the construct: a longer path would rename the resources of a deployment that exists.
    # Only looking up a VPC needs an account. Without that, the templates fit any.
    _add_stacks(app, config, _current_account() if config.vpc_id else None)
    Validations.of(app).add_plugins(AwsSolutionsChecks(app))
    app.synth()


def _add_stacks(scope: Construct, config: Config, env: Environment | None) -> tuple[StateStack, AppStack]:
    state = StateStack(scope, config.state_stack, config, stack_name=config.state_stack, env=env)
    app = AppStack(scope, config.app_stack, config, state, stack_name=config.app_stack, env=env)
    for stack in (state, app):
        if state.key:
            encrypt_all(stack, state.key)
        for key, value in config.tags.items():
            Tags.of(stack).add(key, value, exclude_resource_types=["AWS::RDS::DBProxyTargetGroup"])
        if boundary := config.permissions_boundary:
            policies = iam.ManagedPolicy
            named = (
                policies.from_managed_policy_arn if boundary.startswith("arn:") else policies.from_managed_policy_name
            )
            iam.PermissionsBoundary.of(stack).apply(named(stack, "Boundary", boundary))
    return state, app


def _current_account() -> Environment:
    if "CDK_DEFAULT_ACCOUNT" not in os.environ:
        raise AssetPilotError("invalid_input", "vpc_id needs AWS credentials, to look the VPC up.")
    return Environment(account=os.environ["CDK_DEFAULT_ACCOUNT"], region=os.environ.get("CDK_DEFAULT_REGION"))
