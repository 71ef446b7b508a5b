"""All that holds no data. It only wires the constructs together."""

import subprocess
import sys
from typing import Any

from aws_cdk import CfnOutput, Stack
from constructs import Construct

from infra.buckets import Upload, allow_objects
from infra.bundling import ROOT
from infra.config import Config
from infra.edge import Edge
from infra.functions import Functions
from infra.http_api import HttpApi
from infra.importer import Importer
from infra.investigation_machine import InvestigationMachine
from infra.migration import Migration
from infra.model_access import tell_of_model
from infra.monitoring import Monitoring
from infra.run_machine import RunMachine
from infra.state_stack import StateStack


class AppStack(Stack):
    def __init__(self, scope: Construct, id: str, config: Config, state: StateStack, **options: Any) -> None:
        super().__init__(scope, id, **options)
        functions = Functions(self, "Functions", config, state)
        migration = Migration(self, "Migration", config, state, functions)
        runs = RunMachine(self, "Runs", config, state, functions)
        investigations = InvestigationMachine(self, "Investigations", config, state, functions)
        api = HttpApi(self, "Api", config, functions)

        # The emulator cannot run the CDK's uploader, so the smoke test uploads the files itself.
        uploads = [] if config.local else [Upload(self, "Replays", config, ROOT / "replays", state.replays)]
        for function in (api.buffered, api.streaming):
            allow_objects(function, state.replays, "s3:GetObject")
            function.add_environment("REPLAY_BUCKET", state.replays.name)
            function.node.add_dependency(*uploads)
        Importer(self, "Importer", functions, state.uploads)
        allow_objects(api.buffered, state.uploads, "s3:PutObject")
        api.buffered.add_environment("UPLOAD_BUCKET", state.uploads.name)
        tell_of_model(api.buffered, config, state)
        runs.machine.grant_start_execution(api.buffered)
        runs.machine.grant_task_response(api.buffered)
        api.buffered.add_environment("STATE_MACHINE_ARN", runs.machine.state_machine_arn)
        investigations.machine.grant_start_execution(api.buffered)
        api.buffered.add_environment("INVESTIGATION_MACHINE_ARN", investigations.machine.state_machine_arn)
        for function in functions.made.values():
            if function is not migration.function:
                function.node.add_dependency(migration)

        url = api.gateway.url if config.local else Edge(self, "Edge", api.gateway, state).url
        if not config.local:
            subprocess.run([sys.executable, ROOT / "web" / "build.py"], check=True)
            # Old files stay, for the pages that are still open.
            Upload(self, "Web", config, ROOT / "web" / "dist", state.web, prune=False)
        monitoring = Monitoring(self, "Monitoring", config, api, runs, investigations, state.database)
        outputs = {
            "ApiUrl": url,
            "McpUrl": f"{url}mcp" if config.local else f"{url}/mcp",
            "StateMachineArn": runs.machine.state_machine_arn,
            "AdminTokenSecret": state.admin_token.secret_arn,
            "MigrateFunction": migration.function.function_name,
            "AlarmTopic": monitoring.topic.topic_arn,
        }
        for name, value in outputs.items():
            CfnOutput(self, name, value=value)
