"""How the functions reach the deployment's model."""

from aws_cdk import Stack
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_

from assetpilot.infra.config import Config
from assetpilot.infra.findings import accept
from assetpilot.infra.functions import allow
from assetpilot.infra.state_stack import StateStack
from assetpilot.llm.providers import bedrock_id


def tell_of_model(function: lambda_.Function, config: Config, state: StateStack) -> None:
    """The function learns whether there is a model, but cannot use it."""
    if config.provider == "bedrock":
        function.add_environment("AGENT_PROVIDER", "bedrock")
    elif config.provider == "anthropic":
        function.add_environment("MODEL_KEY_SECRET", state.model_key.secret_arn)
        allow(function, "secretsmanager:DescribeSecret", state.model_key.secret_arn)


def allow_model(function: lambda_.Function, config: Config, state: StateStack) -> None:
    tell_of_model(function, config, state)
    if config.provider == "anthropic":
        allow(function, "secretsmanager:GetSecretValue", state.model_key.secret_arn)
    elif config.provider == "bedrock":
        stack, model = Stack.of(function), bedrock_id(config.product_settings.agent_model)
        profile = f"arn:{stack.partition}:bedrock:{stack.region}:{stack.account}:inference-profile/{model}"
        foundation = f"bedrock:*::foundation-model/{model[model.find('anthropic.') :]}"
        allow(function, "bedrock:InvokeModelWithResponseStream", profile, f"arn:{stack.partition}:{foundation}")
        # Bedrock subscribes the account to a model at its first use, with the caller's rights.
        function.add_to_role_policy(
            iam.PolicyStatement(
                actions=["aws-marketplace:ViewSubscriptions", "aws-marketplace:Subscribe"],
                resources=["*"],
                conditions={"StringEquals": {"aws:CalledViaLast": "bedrock.amazonaws.com"}},
            )
        )
        assert function.role
        reason = "An inference profile sends requests to this one model in any of its regions."
        accept(function.role, f"IAM5[Resource::arn:<AWS::Partition>:{foundation}]", because=reason)
