"""Following a run from within a job."""

from collections.abc import Callable
from uuid import UUID

from assetpilot.agent.ending import finish
from assetpilot.agent.service import Agent
from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.jobs import QueuedJob
from assetpilot.domain.runs import Event, RunDetail
from assetpilot.jobs.attempt import Attempt
from assetpilot.store.runs import run_rows
from assetpilot.store.transaction import Transaction

LONGEST_PAUSE_SECONDS = 0.25


def until_at_rest(
    agent: Agent,
    attempt: Attempt,
    owner: Caller,
    run_id: UUID,
    told: Callable[[list[Event]], None] = lambda events: None,
) -> RunDetail:
    """Until the run has ended or waits for approval. The job keeps the run's id, so that a cancel can end both."""
    attempt.note(f"Run {run_id}", run_id=str(run_id))
    follower = agent.follow(owner, run_id)
    with follower.attached(lambda: None):
        while not follower.ended:
            told(follower.poll())
            attempt.stop.wait(0 if follower.ended else min(follower.pause, LONGEST_PAUSE_SECONDS))
            attempt.note()
    return agent.get(owner, run_id)


def cancel_its_run(tx: Transaction, job: QueuedJob, error: AssetPilotError) -> None:
    if error.code == "cancelled" and "run_id" in job.state:
        finish(tx, run_rows.lock(tx, UUID(job.state["run_id"])), "cancelled")
