"""The app's use of the state stack's buckets."""

from pathlib import Path

from aws_cdk import DefaultStackSynthesizer, Stack, Token
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_s3 as s3
from aws_cdk import aws_s3_deployment as deployment
from constructs import Construct

from assetpilot.infra.config import Config
from assetpilot.infra.findings import accept
from assetpilot.infra.functions import log_group
from assetpilot.infra.state_stack import SharedBucket


class Upload(Construct):
    """Copies a folder to a bucket, on every deploy."""

    def __init__(
        self, scope: Construct, id: str, config: Config, folder: Path, shared: SharedBucket, prune: bool = True
    ) -> None:
        super().__init__(scope, id)
        upload = deployment.BucketDeployment(
            self,
            "Files",
            sources=[deployment.Source.asset(str(folder))],
            destination_bucket=s3.Bucket.from_bucket_attributes(
                self, "Bucket", bucket_arn=shared.arn, bucket_name=shared.name
            ),
            prune=prune,
            log_group=log_group(self, "Logs", config),
        )
        actions = ("GetBucket", "GetObject", "List", "Abort", "DeleteObject")
        handler = upload.handler_role.node.scope
        assert handler
        accept(
            handler,
            "L1",
            "IAM4[Policy::arn:<AWS::Partition>:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole]",
            *(f"IAM5[Action::s3:{action}*]" for action in actions),
            f"IAM5[Resource::{_assets_bucket(Stack.of(self))}/*]",
            f"IAM5[Resource::{shared.export_name}/*]",
            because="This is the CDK's own uploader. It runs only during a deploy, and only on these buckets.",
        )


def allow_objects(function: lambda_.Function, shared: SharedBucket, *actions: str) -> None:
    _allow(function, shared, "s3:ListBucket", list(actions))


def allow_destroying(function: lambda_.Function, shared: SharedBucket) -> None:
    """In a bucket that keeps versions."""
    _allow(function, shared, "s3:ListBucketVersions", ["s3:DeleteObjectVersion"])


def _allow(function: lambda_.Function, shared: SharedBucket, listing: str, actions: list[str]) -> None:
    function.add_to_role_policy(iam.PolicyStatement(actions=[listing], resources=[shared.arn]))
    function.add_to_role_policy(iam.PolicyStatement(actions=actions, resources=[f"{shared.arn}/*"]))
    assert function.role
    accept(function.role, f"IAM5[Resource::{shared.export_name}/*]", because="The bucket holds only this kind of file.")


def _assets_bucket(stack: Stack) -> str:
    """As cdk-nag spells it."""
    qualifier = (
        stack.node.try_get_context("@aws-cdk/core:bootstrapQualifier") or DefaultStackSynthesizer.DEFAULT_QUALIFIER
    )
    account = "<AWS::AccountId>" if Token.is_unresolved(stack.account) else stack.account
    region = "<AWS::Region>" if Token.is_unresolved(stack.region) else stack.region
    return f"arn:<AWS::Partition>:s3:::cdk-{qualifier}-assets-{account}-{region}"
