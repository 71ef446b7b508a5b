"""The state machine that drives a run, with its functions. Its state holds ids and tool names only."""

from typing import Any

from aws_cdk import Duration, Stack
from aws_cdk import aws_events as events
from aws_cdk import aws_events_targets as targets
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_lambda_destinations as destinations
from aws_cdk import aws_sqs as sqs
from aws_cdk import aws_stepfunctions as sfn
from constructs import Construct

from assetpilot.tools.configured import configured_registry
from assetpilot.tools.contract import Tool
from infra.config import Config
from infra.findings import accept
from infra.functions import Functions, log_group
from infra.model_access import allow_model
from infra.state_stack import StateStack

# Time to connect to a waking database, and to store the result.
TOOL_MARGIN_SECONDS = 20
# Time for a write to preview the rest of its turn.
PREVIEW_SECONDS = 120
# About a minute in all, which outlasts a database's resume or failover.
_RETRY = {
    "ErrorEquals": ["States.ALL"],
    "IntervalSeconds": 1,
    "BackoffRate": 2,
    "MaxDelaySeconds": 30,
    "MaxAttempts": 8,
    "JitterStrategy": "FULL",
}


class RunMachine(Construct):
    def __init__(self, scope: Construct, id: str, config: Config, state: StateStack, functions: Functions) -> None:
        super().__init__(scope, id)
        self._role = iam.Role(self, "Role", assumed_by=iam.ServicePrincipal("states.amazonaws.com"))
        self.agent = functions.make(
            "agent", entry="agent", database_user="assetpilot_agent", seconds=900, layers=["model"]
        )
        allow_model(self.agent, config, state)
        self.tools = {
            tool.name: functions.make(
                f"tool-{tool.name}",
                entry="tool",
                database_user=_database_user(tool),
                seconds=min(int(tool.timeout) + TOOL_MARGIN_SECONDS + PREVIEW_SECONDS * tool.writes, 900),
                environment={"TOOL_NAME": tool.name},
            )
            for tool in configured_registry(config.product_settings)
        }
        invoked = [function.function_arn for function in (self.agent, *self.tools.values())]
        self._role.add_to_policy(iam.PolicyStatement(actions=["lambda:InvokeFunction"], resources=invoked))
        self.machine = sfn.StateMachine(
            self,
            "Runs",
            comment='Start with {"prompt": "..."}. Add "role": "operator" to let the run write.',
            definition_body=sfn.DefinitionBody.from_chainable(self._definition()),
            timeout=Duration.days(10),
            role=self._role,
            logs=sfn.LogOptions(
                destination=log_group(self, "Logs", config), level=sfn.LogLevel.ALL, include_execution_data=False
            ),
        )
        accept(self._role, "IAM5[Resource::*]", because="Log delivery has no resource-level permissions.")
        accept(self.machine, "SF2", because="The execution history and the run's stored steps already time every step.")
        self.unheard = self._end_runs_of_stopped_executions()

    def _definition(self) -> sfn.IChainable:
        run, execution = {"run_id.$": "$.run_id"}, {"execution.$": "$$.Execution.Id"}
        opening = {"action": "open", "input.$": "$", "started.$": "$$.Execution.StartTime", **execution}
        open_run = self._task("Open run", self.agent, opening, "$")
        turn = self._task("Model turn", self.agent, {"action": "turn", **run}, "$.next")
        report = self._task("Report", self.agent, {"action": "report", **run}, "$")
        give_up = self._task("End run as failed", self.agent, {"action": "end", "status": "FAILED", **execution}, "$")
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
            "Retry": [{"ErrorEquals": ["AlreadyAnswered", "States.Timeout"], "MaxAttempts": 0}, _RETRY],
        }
        wait = sfn.CustomState(self, "Wait for approval", state_json=state)
        wait.add_catch(then, result_path="$.next").next(then)
        return wait

    def _calls(self) -> sfn.Map:
        call = {"run_id.$": "$.run_id", "step.$": "$.call.step"}
        which = sfn.Choice(self, "Which tool?")
        for name, function in self.tools.items():
            which.when(sfn.Condition.string_equals("$.call.tool", name), self._task(name, function, call, "$"))
        which.otherwise(self._task("Unknown tool", self.agent, {"action": "unknown_tool", **call}, "$"))
        calls = sfn.Map(
            self,
            "Each call, in order",
            items_path="$.next.calls",
            item_selector={"run_id.$": "$.run_id", "call.$": "$$.Map.Item.Value"},
            max_concurrency=1,
            result_path=sfn.JsonPath.DISCARD,
        )
        return calls.item_processor(which)

    def _task(
        self, name: str, function: lambda_.Function, payload: dict[str, Any], result_path: str
    ) -> sfn.CustomState:
        # LambdaInvoke would grant every version of the function as well.
        state = {"Type": "Task", "Resource": function.function_arn, "Parameters": payload, "ResultPath": result_path}
        return sfn.CustomState(self, name, state_json=state | {"Retry": [_RETRY]})

    def _end_runs_of_stopped_executions(self) -> sqs.Queue:
        """Catch sees neither a stop nor the execution's own timeout. Returns the queue of events that were lost."""
        unheard = sqs.Queue(self, "Unheard", enforce_ssl=True, retention_period=Duration.days(14))
        accept(unheard, "SQS3", because="This is the dead-letter queue.")
        self.agent.configure_async_invoke(on_failure=destinations.SqsDestination(unheard))
        # Not the whole event, which has the execution's input.
        ending = {
            "action": "end",
            "status": events.EventField.from_path("$.detail.status"),
            "execution": events.EventField.from_path("$.detail.executionArn"),
        }
        events.Rule(
            self,
            "Stopped",
            event_pattern=events.EventPattern(
                source=["aws.states"],
                detail_type=["Step Functions Execution Status Change"],
                detail={
                    "stateMachineArn": [self.machine.state_machine_arn],
                    "status": ["ABORTED", "TIMED_OUT", "FAILED"],
                },
            ),
            targets=[
                targets.LambdaFunction(
                    self.agent, event=events.RuleTargetInput.from_object(ending), dead_letter_queue=unheard
                )
            ],
        )
        return unheard


def _database_user(tool: Tool) -> str:
    return (
        "assetpilot_memory" if tool.scope == "memory" else "assetpilot_writer" if tool.writes else "assetpilot_reader"
    )
