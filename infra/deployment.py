"""The two stacks of a deployment."""

import os

from aws_cdk import App, Environment, Validations
from cdk_nag import AwsSolutionsChecks

from assetpilot.domain.errors import AssetPilotError
from infra.app_stack import AppStack
from infra.config import read_config
from infra.state_stack import StateStack


def synthesize() -> None:
    app = App()
    config = read_config(app.node.get_all_context())
    # Only looking up a VPC needs an account. Without that, the templates fit any.
    env = _current_account() if config.vpc_id else None
    state = StateStack(app, f"{config.prefix}-State", config, env=env)
    AppStack(app, f"{config.prefix}-App", config, state, env=env)
    Validations.of(app).add_plugins(AwsSolutionsChecks(app))
    app.synth()


def _current_account() -> Environment:
    if "CDK_DEFAULT_ACCOUNT" not in os.environ:
        raise AssetPilotError("invalid_input", "vpc_id needs AWS credentials, to look the VPC up.")
    return Environment(account=os.environ["CDK_DEFAULT_ACCOUNT"], region=os.environ.get("CDK_DEFAULT_REGION"))
