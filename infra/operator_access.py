"""Lets people read the private database through the RDS Data API, with no host to keep."""

import json

from aws_cdk import CfnOutput, Stack
from aws_cdk import aws_iam as iam
from aws_cdk import aws_secretsmanager as secretsmanager
from constructs import Construct

from assetpilot.infra.encryption import use_of_key
from assetpilot.infra.findings import accept
from assetpilot.infra.state_stack import StateStack
from assetpilot.store.access.grants import OPERATOR


class OperatorAccess(Construct):
    def __init__(self, scope: Construct, id: str, state: StateStack) -> None:
        super().__init__(scope, id)
        assert state.database
        self.secret = secretsmanager.Secret(
            self,
            "Secret",
            description="The database user that only reads",
            generate_secret_string=secretsmanager.SecretStringGenerator(
                secret_string_template=json.dumps({"username": OPERATOR}),
                generate_string_key="password",
                exclude_punctuation=True,
            ),
        )
        accept(self.secret, "SMG4", because="From outside the VPC it is of use only with the IAM right to query.")
        cluster = state.database.cluster.cluster_arn
        statements = [
            iam.PolicyStatement(actions=["rds-data:ExecuteStatement"], resources=[cluster]),
            iam.PolicyStatement(actions=["secretsmanager:GetSecretValue"], resources=[self.secret.secret_arn]),
        ]
        if state.key:
            statements.append(use_of_key(self, state.key))
        policy = iam.ManagedPolicy(self, "Policy", statements=statements)
        outputs = {
            "Cluster": cluster,
            "OperatorSecret": self.secret.secret_arn,
            "OperatorPolicy": policy.managed_policy_arn,
        }
        for name, value in outputs.items():
            CfnOutput(Stack.of(self), name, value=value)
