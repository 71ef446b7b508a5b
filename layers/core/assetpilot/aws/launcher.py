"""Starts the executions of runs and of investigations."""

import json
from contextlib import suppress
from uuid import UUID

from assetpilot.aws.clients import client, reaching
from assetpilot.domain.runs import Run
from assetpilot.settings import FromEnvironment


class StateMachine(FromEnvironment):
    state_machine_arn: str

    def execution_of(self, run_id: UUID) -> str:
        return f"{self.state_machine_arn.replace(':stateMachine:', ':execution:')}:{run_id}"

    def start(self, run: Run) -> None:
        _start(self.state_machine_arn, "run_id", run.id)

    def resume(self, task_token: str) -> None:
        steps = client("stepfunctions")
        # The wait has ended by itself, and the execution is looking at the run again.
        gone = (steps.exceptions.TaskTimedOut, steps.exceptions.TaskDoesNotExist, steps.exceptions.InvalidToken)
        with reaching("Step Functions"), suppress(*gone):
            steps.send_task_success(taskToken=task_token, output="{}")


class _Investigations(FromEnvironment):
    investigation_machine_arn: str


def launch_job(job_id: UUID) -> None:
    _start(_Investigations.from_environment().investigation_machine_arn, "job_id", job_id)


def _start(machine: str, field: str, id: UUID) -> None:
    """The execution is named after the id, so a second start finds it there."""
    steps = client("stepfunctions")
    with reaching("Step Functions"), suppress(steps.exceptions.ExecutionAlreadyExists):
        steps.start_execution(stateMachineArn=machine, name=str(id), input=json.dumps({field: str(id)}))
