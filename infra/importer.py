"""The function that loads a large file once it has been uploaded."""

from aws_cdk import aws_events as events
from aws_cdk import aws_events_targets as targets
from constructs import Construct

from assetpilot.infra.buckets import allow_objects
from assetpilot.infra.functions import Functions
from assetpilot.infra.state_stack import SharedBucket


class Importer(Construct):
    def __init__(self, scope: Construct, id: str, functions: Functions, uploads: SharedBucket) -> None:
        super().__init__(scope, id)
        function = functions.make(
            "importer",
            entry="importer",
            database_user="assetpilot_importer",
            seconds=900,
            # The most that a new account may give a function.
            memory=3008,
            layers=["files"],
            environment={"UPLOAD_BUCKET": uploads.name, "DB_CONNECT_SECONDS": "60"},
        )
        allow_objects(function, uploads, "s3:GetObject", "s3:DeleteObject")
        arrival = events.EventPattern(
            source=["aws.s3"], detail_type=["Object Created"], detail={"bucket": {"name": [uploads.name]}}
        )
        events.Rule(self, "Arrived", event_pattern=arrival, targets=[targets.LambdaFunction(function)])
