"""Runs the migrations as part of a deploy."""

from aws_cdk import CustomResource
from constructs import Construct

from assetpilot.infra.config import Config
from assetpilot.infra.database import OWNER
from assetpilot.infra.functions import Functions, limit_wait
from assetpilot.infra.operator_access import OperatorAccess
from assetpilot.infra.state_stack import StateStack


class Migration(Construct):
    def __init__(self, scope: Construct, id: str, config: Config, state: StateStack, functions: Functions) -> None:
        super().__init__(scope, id)
        environment = {"ADMIN_TOKEN_SECRET": state.admin_token.secret_arn, "SEED_DEMO": str(int(config.seed_demo))}
        self.function = functions.make(
            "migrate", entry="migrate", database_user=OWNER, seconds=900, environment=environment
        )
        state.admin_token.grant_read(self.function)
        if state.database:
            state.database.owner_secret.grant_read(self.function)
            self.function.add_environment("DATABASE_SECRET", state.database.owner_secret.secret_arn)
        # A change to any of these runs the function again.
        properties = {"Code": functions.code_version, "SeedDemo": config.seed_demo}
        if state.database and config.database_access:
            secret = OperatorAccess(self, "Operator", state).secret
            secret.grant_read(self.function)
            self.function.add_environment("OPERATOR_SECRET", secret.secret_arn)
            properties["Operator"] = secret.secret_arn
        schema = CustomResource(
            self,
            "Schema",
            service_token=self.function.function_arn,
            properties=properties,
        )
        limit_wait(schema, 900)
