"""Who may do what in the bucket of attachments."""

from aws_cdk import aws_lambda as lambda_

from assetpilot.infra.buckets import allow_destroying, allow_objects
from assetpilot.infra.state_stack import SharedBucket


def allow_attachments(
    bucket: SharedBucket, api: lambda_.Function, finisher: lambda_.Function, worker: lambda_.Function
) -> None:
    # A signed URL has the rights of its signer.
    allow_objects(api, bucket, "s3:GetObject", "s3:PutObject")
    # The first two erase, and the worker destroys what they could not. Only the API can read a file.
    for function in (api, finisher, worker):
        allow_destroying(function, bucket)
        function.add_environment("ATTACHMENT_BUCKET", bucket.name)
