"""Starts a run's execution."""

import json
from contextlib import suppress
from uuid import UUID

from pydantic_settings import BaseSettings

from assetpilot.aws.clients import client, reaching
from assetpilot.domain.runs import Run


class StateMachine(BaseSettings):
    state_machine_arn: str

    def execution_of(self, run_id: UUID) -> str:
        return f"{self.state_machine_arn.replace(':stateMachine:', ':execution:')}:{run_id}"

    def start(self, run: Run) -> None:
        """The execution has the run's name, so a second start finds it there."""
        steps = client("stepfunctions")
        with reaching("Step Functions"), suppress(steps.exceptions.ExecutionAlreadyExists):
            state = json.dumps({"run_id": str(run.id)})
            steps.start_execution(stateMachineArn=self.state_machine_arn, name=str(run.id), input=state)

    def resume(self, task_token: str) -> None:
        steps = client("stepfunctions")
        # The wait has ended by itself, and the execution is looking at the run again.
        gone = (steps.exceptions.TaskTimedOut, steps.exceptions.TaskDoesNotExist, steps.exceptions.InvalidToken)
        with reaching("Step Functions"), suppress(*gone):
            steps.send_task_success(taskToken=task_token, output="{}")
