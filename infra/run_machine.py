"""The state machine that drives a run, with its functions. Its state holds ids and tool names only."""

from aws_cdk import Duration, Stack
from aws_cdk import aws_events as events
from aws_cdk import aws_stepfunctions as sfn
from constructs import Construct

from assetpilot.execution.configured_tools import configured_registry
from assetpilot.infra.config import Config
from assetpilot.infra.functions import Functions
from assetpilot.infra.model_access import allow_model
from assetpilot.infra.state_stack import StateStack
from assetpilot.infra.states import NOT_READY, RETRY, state_machine, task, tell_of_stops
from assetpilot.tools.contract import Tool

# Time to connect to a waking database, and to store the result.
TOOL_MARGIN_SECONDS = 20
# Time for a write to preview the rest of its turn.
PREVIEW_SECONDS = 120


class RunMachine(Construct):
    def __init__(self, scope: Construct, id: str, config: Config, state: StateStack, functions: Functions) -> None:
        super().__init__(scope, id)
        self.agent = functions.make(
            "agent", entry="agent", database_user="assetpilot_agent", seconds=900, layers=["model"]
        )
        allow_model(self.agent, config, state)
        self.tools = {
            tool.name: functions.make(
                f"tool-{tool.name}",
                entry="tool",
                database_user=_database_user(tool),
                seconds=_timeout_seconds(tool),
                environment={"TOOL_NAME": tool.name},
            )
            for tool in configured_registry(config.product_settings)
        }
        comment = 'Start with {"prompt": "..."}. Add "role": "operator" to let the run write.'
        invoked = [self.agent, *self.tools.values()]
        self.machine = state_machine(self, "Runs", config, self._definition(), invoked, comment, Duration.days(10))
        ending = {
            "action": "end",
            "status": events.EventField.from_path("$.detail.status"),
            "execution": events.EventField.from_path("$.detail.executionArn"),
        }
        self.unheard = tell_of_stops(self, self.machine, self.agent, ending)

    def _definition(self) -> sfn.IChainable:
        run, execution = {"run_id.$": "$.run_id"}, {"execution.$": "$$.Execution.Id"}
        opening = {"action": "open", "input.$": "$", "started.$": "$$.Execution.StartTime", **execution}
        open_run = task(self, "Open run", self.agent, opening, "$")
        turn = task(self, "Model turn", self.agent, {"action": "turn", **run}, "$.next")
        report = task(self, "Report", self.agent, {"action": "report", **run}, "$")
        give_up = task(self, "End run as failed", self.agent, {"action": "end", "status": "FAILED", **execution}, "$")
        failed = sfn.Fail(self, "Failed", error_path="$.error.code", cause_path="$.error.message")
        calls = self._calls()
        wait = sfn.Wait(self, "Back off", time=sfn.WaitTime.seconds_path("$.next.wait_seconds"))
        for state in (open_run, turn, calls, report):
            state.add_catch(give_up)
        give_up.next(failed)

        outcome = sfn.Choice(self, "Did it fail?").when(sfn.Condition.string_equals("$.status", "failed"), failed)
        outcome.otherwise(sfn.Succeed(self, "Ended"))
        choice = sfn.Choice(self, "What next?")
        choice.when(sfn.Condition.string_equals("$.next.action", "calls"), calls.next(turn))
        choice.when(sfn.Condition.string_equals("$.next.action", "turn"), wait.next(turn))
        choice.when(sfn.Condition.string_equals("$.next.action", "approval"), self._approval(turn))
        turn.next(choice.otherwise(report.next(outcome)))
        accepted = sfn.Choice(self, "Accepted?").when(sfn.Condition.is_present("$.run_id"), turn)
        return open_run.next(accepted.otherwise(failed))

    def _approval(self, then: sfn.IChainable) -> sfn.State:
        """However the wait ends, the next step reads what was decided from the database."""
        payload = {"action": "await_approval", "run_id.$": "$.run_id", "token.$": "$$.Task.Token"}
        state = {
            "Type": "Task",
            "Resource": f"arn:{Stack.of(self).partition}:states:::lambda:invoke.waitForTaskToken",
            "Parameters": {"FunctionName": self.agent.function_arn, "Payload": payload},
            "TimeoutSecondsPath": "$.next.wait_seconds",
            "ResultPath": "$.next",
            "Retry": [{"ErrorEquals": ["AlreadyAnswered", "States.Timeout"], "MaxAttempts": 0}, NOT_READY, RETRY],
        }
        wait = sfn.CustomState(self, "Wait for approval", state_json=state)
        wait.add_catch(then, result_path="$.next").next(then)
        return wait

    def _calls(self) -> sfn.Map:
        call = {"run_id.$": "$.run_id", "step.$": "$.call.step"}
        which = sfn.Choice(self, "Which tool?")
        for name, function in self.tools.items():
            which.when(sfn.Condition.string_equals("$.call.tool", name), task(self, name, function, call, "$"))
        which.otherwise(task(self, "Unknown tool", self.agent, {"action": "unknown_tool", **call}, "$"))
        calls = sfn.Map(
            self,
            "Each call, in order",
            items_path="$.next.calls",
            item_selector={"run_id.$": "$.run_id", "call.$": "$$.Map.Item.Value"},
            max_concurrency=1,
            result_path=sfn.JsonPath.DISCARD,
        )
        return calls.item_processor(which)


def _timeout_seconds(tool: Tool) -> int:
    seconds = int(tool.timeout) + TOOL_MARGIN_SECONDS
    if tool.writes:
        seconds += PREVIEW_SECONDS
    return min(seconds, 900)  # Lambda allows no more.


def _database_user(tool: Tool) -> str:
    if tool.investigates:
        return "assetpilot_investigating_reader"
    return (
        "assetpilot_memory" if tool.scope == "memory" else "assetpilot_writer" if tool.writes else "assetpilot_reader"
    )
