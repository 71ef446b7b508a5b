"""Runs the migrations as part of a deploy."""

from typing import cast

from aws_cdk import CfnResource, CustomResource
from constructs import Construct

from infra.config import Config
from infra.database import OWNER
from infra.functions import Functions
from infra.state_stack import StateStack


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
        schema = CustomResource(
            self,
            "Schema",
            service_token=self.function.function_arn,
            # A change to either runs the function again.
            properties={"Code": functions.code_version, "SeedDemo": config.seed_demo},
        )
        # If the function cannot even start, the deploy fails after this many seconds rather than an hour.
        cast(CfnResource, schema.node.default_child).add_property_override("ServiceTimeout", 960)
