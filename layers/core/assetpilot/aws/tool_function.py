"""The tool function: one handler, deployed once for each tool."""

from typing import Any
from uuid import UUID

from assetpilot.agent.calls import run_call
from assetpilot.agent.handle import RunHandle
from assetpilot.aws.database import function_database
from assetpilot.aws.observability import Handler, Json, observe, task
from assetpilot.execution.executor import Executor
from assetpilot.execution.registry import BUILT_IN, load_registry
from assetpilot.settings import FromEnvironment, load_settings


class _Environment(FromEnvironment):
    tool_name: str


def tool_handler() -> Handler:
    settings = load_settings()
    # A write is previewed together with the other writes of its turn.
    name = _Environment.from_environment().tool_name
    registry = load_registry([name], on_demand=BUILT_IN) if name in BUILT_IN else None
    executor = Executor.of(function_database(settings), settings, registry)
    if name == "investigate":
        from assetpilot.aws.launcher import launch_job
        from assetpilot.aws.models import deployed_models
        from assetpilot.investigation.service import Investigations

        executor.investigator.awaited = Investigations(
            executor.db, settings, deployed_models(settings), launch_job
        ).awaited

    def call(event: Json, context: Any) -> Json:
        result = run_call(RunHandle(UUID(event["run_id"]), executor, settings), event["step"])
        return {"ok": result and result["ok"]}

    return task(observe(), call)
