"""All that holds no data. It only wires the constructs together."""

from typing import Any

from aws_cdk import CfnOutput, Stack
from constructs import Construct

from assetpilot.infra.alarm_intake import AlarmIntake
from assetpilot.infra.attachments import allow_attachments
from assetpilot.infra.buckets import Upload, allow_objects
from assetpilot.infra.bundling import REPLAYS, built_web
from assetpilot.infra.config import Config
from assetpilot.infra.edge import Edge
from assetpilot.infra.finisher import Finisher
from assetpilot.infra.firewall import Firewall
from assetpilot.infra.functions import Functions
from assetpilot.infra.housekeeping import Housekeeping
from assetpilot.infra.http_api import HttpApi
from assetpilot.infra.importer import Importer
from assetpilot.infra.investigation_machine import InvestigationMachine
from assetpilot.infra.keeping_active import KeepingActive
from assetpilot.infra.migration import Migration
from assetpilot.infra.model_access import tell_of_model
from assetpilot.infra.monitoring import Monitoring
from assetpilot.infra.run_machine import RunMachine
from assetpilot.infra.sign_in import Clients
from assetpilot.infra.state_stack import StateStack
from assetpilot.infra.tool_functions import ToolFunctions
from assetpilot.infra.worker import Worker


class AppStack(Stack):
    def __init__(self, scope: Construct, id: str, config: Config, state: StateStack, **options: Any) -> None:
        super().__init__(scope, id, **options)
        functions = Functions(self, "Functions", config, state)
        migration = Migration(self, "Migration", config, state, functions)
        tools = ToolFunctions(self, "Tools", config, functions)
        runs = RunMachine(self, "Runs", config, state, functions, tools)
        investigations = InvestigationMachine(self, "Investigations", config, state, functions)
        api = HttpApi(self, "Api", config, functions)

        # The emulator cannot run the CDK's uploader, so the smoke test uploads the files itself.
        uploads = [] if config.local else [Upload(self, "Replays", config, REPLAYS, state.replays)]
        Importer(self, "Importer", functions, state.uploads)
        alarms = AlarmIntake(self, "AlarmIntake", functions, config.alarm_prefix) if config.alarm_prefix else None
        Finisher(self, "Finisher", config, functions, api, state.exports)
        worker = Worker(self, "Worker", config, functions, api.gateway).function
        allow_attachments(state.attachments, api.buffered, functions.made["finisher"], worker)
        for function in (api.buffered, api.streaming, worker):
            allow_objects(function, state.replays, "s3:GetObject")
            function.add_environment("REPLAY_BUCKET", state.replays.name)
            function.node.add_dependency(*uploads)
        allow_objects(api.buffered, state.uploads, "s3:PutObject")
        api.buffered.add_environment("UPLOAD_BUCKET", state.uploads.name)
        for function in (api.buffered, worker):
            runs.machine.grant_start_execution(function)
            runs.machine.grant_task_response(function)
            function.add_environment("STATE_MACHINE_ARN", runs.machine.state_machine_arn)
        investigating = [tools.by_tool["investigate"]] if "investigate" in tools.by_tool else []
        for function in (api.buffered, api.mcp, worker, *investigating):
            tell_of_model(function, config, state)
        for function in (api.buffered, api.streaming, api.mcp, worker, *investigating):
            investigations.machine.grant_start_execution(function)
            function.add_environment("INVESTIGATION_MACHINE_ARN", investigations.machine.state_machine_arn)
        for function in functions.made.values():
            if function is not migration.function:
                function.node.add_dependency(migration)

        if state.key:
            api.buffered.add_environment("SOURCE_SECRET_KEY", state.key.key_arn)

        url, keeping_active = api.gateway.url, None
        if not config.local:
            url = Edge(self, "Edge", api.gateway, state).url
            # Old files stay, for the pages that are still open.
            Upload(self, "Web", config, built_web(), state.web, prune=False)
            keeping_active = KeepingActive(self, "KeepingActive", config, functions, tools).machine
            Housekeeping(self, "Housekeeping", config, state, functions, api.gateway)
        if config.waf:
            Firewall(self, "Firewall", config, api.gateway)
        if state.users:
            for name, value in Clients(self, "Clients", config, state.users, url).settings.items():
                for function in (api.buffered, api.streaming, api.mcp):
                    function.add_environment(name, value)
        monitoring = Monitoring(self, "Monitoring", config, api, runs, tools, investigations, state.database, worker)
        monitoring.watch(functions, keeping_active, alarms)
        self.url, self.alarm_topic = url, monitoring.topic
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
