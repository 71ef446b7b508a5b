"""All that holds data. Redeploying or destroying the app leaves it alone."""

import string
from typing import Any, NamedTuple, cast

from aws_cdk import CfnOutput, Duration, Stack
from aws_cdk import aws_iam as iam
from aws_cdk import aws_s3 as s3
from aws_cdk import aws_secretsmanager as secretsmanager
from constructs import Construct

from assetpilot.domain.attached_files import STAGED
from assetpilot.infra.config import Config
from assetpilot.infra.database import Database
from assetpilot.infra.encryption import key_for
from assetpilot.infra.findings import accept
from assetpilot.infra.network import Network
from assetpilot.infra.retention import backup_retention, data_removal
from assetpilot.infra.sign_in import Users

LETTERS_AND_DIGITS = secretsmanager.SecretStringGenerator(password_length=48, exclude_characters=string.punctuation)
# A page may only upload, and only with a URL that the API has signed.
_SIGNED_UPLOADS = s3.CorsRule(allowed_methods=[s3.HttpMethods.PUT], allowed_origins=["*"], allowed_headers=["*"])


class SharedBucket(NamedTuple):
    name: str
    arn: str
    export_name: str
    """Of the ARN. An exception to cdk-nag has to spell it out."""


class StateStack(Stack):
    def __init__(self, scope: Construct, id: str, config: Config, **options: Any) -> None:
        super().__init__(scope, id, termination_protection=config.prod, **options)
        self.config = config
        self.key = key_for(self, config)
        self.users = Users(self, "Users", config) if config.cognito else None
        self.network = None if config.local else Network(self, "Network", config)
        self.database = Database(self, "Database", config, self.network) if self.network else None

        # Logs arrive late, and would keep a trial's bucket from being deleted.
        self.access_logs = (
            None
            if config.trial
            else self._bucket(
                "AccessLogs",
                # CloudFront delivers its logs through an ACL.
                object_ownership=s3.ObjectOwnership.BUCKET_OWNER_PREFERRED,
                lifecycle_rules=[s3.LifecycleRule(expiration=Duration.days(90))],
            )
        )
        self.replays = self._shared_bucket("Replays")
        self.web = self._shared_bucket("Web", behind_cloudfront=True)
        self.uploads = self._shared_bucket(
            "Uploads",
            announce=True,
            encryption_key=self.key,
            bucket_key_enabled=True if self.key else None,
            cors=[_SIGNED_UPLOADS],
            lifecycle_rules=[s3.LifecycleRule(expiration=Duration.days(1))],
        )
        # It needs no CORS, since a browser follows a signed URL as a link.
        self.exports = self._shared_bucket(
            "Exports",
            encryption_key=self.key,
            bucket_key_enabled=True if self.key else None,
            lifecycle_rules=[s3.LifecycleRule(expiration=Duration.days(1))],
        )
        self.attachments = self._shared_bucket(
            "Attachments",
            encryption_key=self.key,
            bucket_key_enabled=True if self.key else None,
            cors=[_SIGNED_UPLOADS],
            # What is deleted or replaced by mistake can be had back for as long as the database can.
            versioned=True,
            lifecycle_rules=[
                s3.LifecycleRule(
                    noncurrent_version_expiration=backup_retention(config), expired_object_delete_marker=True
                ),
                s3.LifecycleRule(
                    prefix=STAGED, expiration=Duration.days(1), noncurrent_version_expiration=Duration.days(1)
                ),
            ],
        )

        self.admin_token = secretsmanager.Secret(
            self,
            "AdminToken",
            description="AssetPilot's first admin token",
            generate_secret_string=LETTERS_AND_DIGITS,
        )
        accept(self.admin_token, "SMG4", because="It serves to create named tokens, and can then be revoked.")
        # Made empty, whatever the provider, so that switching providers never deletes a key.
        key = secretsmanager.CfnSecret(self, "ModelKey", description="The Anthropic API key, as plain text")
        accept(key, "SMG4", because="Anthropic issues the key, so AWS cannot rotate it.")
        self.model_key = secretsmanager.Secret.from_secret_complete_arn(self, "ModelKeyReference", key.ref)

        # Always exported: CloudFormation refuses to drop an export while the app still imports it.
        self.export_value(key.ref)
        CfnOutput(self, "ModelKeySecret", value=key.ref)
        if self.network:
            CfnOutput(self, "FunctionsSecurityGroup", value=self.network.functions.security_group_id)

    def _shared_bucket(
        self, id: str, announce: bool = False, behind_cloudfront: bool = False, **options: Any
    ) -> SharedBucket:
        if self.access_logs:
            options |= {"server_access_logs_bucket": self.access_logs, "server_access_logs_prefix": f"{id}/"}
        bucket = self._bucket(id, **options)
        if not self.access_logs:
            accept(bucket, "S1", because="A trial keeps no access logs.")
        if behind_cloudfront:  # Naming the distribution would make this stack depend on the app.
            cloudfront = iam.ServicePrincipal("cloudfront.amazonaws.com")
            bucket.add_to_resource_policy(
                iam.PolicyStatement(
                    principals=[cloudfront],
                    actions=["s3:GetObject"],
                    resources=[bucket.arn_for_objects("*")],
                    conditions={"StringEquals": {"aws:SourceAccount": self.account}},
                )
            )
        if announce:  # The construct's own option would add a function to do this.
            setting = "NotificationConfiguration.EventBridgeConfiguration.EventBridgeEnabled"
            cast(s3.CfnBucket, bucket.node.default_child).add_property_override(setting, True)
        CfnOutput(self, f"{id}Bucket", value=bucket.bucket_name)
        export_name = f"{self.stack_name}-{id}"
        return SharedBucket(bucket.bucket_name, self.export_value(bucket.bucket_arn, name=export_name), export_name)

    def _bucket(self, id: str, **options: Any) -> s3.Bucket:
        return s3.Bucket(
            self,
            id,
            block_public_access=s3.BlockPublicAccess.BLOCK_ALL,
            encryption=s3.BucketEncryption.KMS if options.get("encryption_key") else s3.BucketEncryption.S3_MANAGED,
            enforce_ssl=True,
            removal_policy=data_removal(self.config),
            **options,
        )
