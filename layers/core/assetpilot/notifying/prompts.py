"""Scheduled prompts: the next time of each is booked as a job, which asks the agent and sends on its answer."""

from assetpilot.agent.background import until_at_rest
from assetpilot.agent.requests import RunRequest
from assetpilot.agent.service import Agent
from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.channels import ANSWER
from assetpilot.domain.clock import Clock
from assetpilot.domain.cron import fault_in, next_time
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.jobs.attempt import Attempt
from assetpilot.store.database import Database
from assetpilot.store.jobs import queue
from assetpilot.store.notifying import channels, schedules


def book_prompts(db: Database, clock: Clock) -> None:
    """Times that were missed while no worker ran are made up for by one run."""
    with db.transaction() as tx:
        schedules.drop_outdated_jobs(tx)
        for each in schedules.unplanned(tx):
            if fault_in(each["cron"], clock.now()):  # Only direct SQL can have stored a faulty cron.
                continue
            after = each["last_time"] or each["changed_at"] or clock.now()
            due_at, lane = next_time(each["cron"], after, clock.zone), f"schedule {each['id']}"
            queue.add(
                tx,
                schedules.PROMPT,
                f"Schedule {each['id']}: {printable(each['prompt'], 60)}",
                {"schedule_id": each["id"], "cron": each["cron"], "time": due_at.isoformat()},
                key=f"{lane} {each['cron']} {due_at}",
                lane=lane,
                due_at=due_at,
            )


def answer_prompt(agent: Agent, attempt: Attempt) -> None:
    job = attempt.job
    attempt.note(ran_at=agent.executor.clock.now().isoformat())
    with agent.db.snapshot() as tx:
        if (schedule := schedules.find(tx, job.payload["schedule_id"])) is None:
            raise AssetPilotError("cancelled", "Its schedule was removed.")
        channel = channels.named(tx, schedule["channel"])
    channel.require_on()
    if "prompt" not in job.state:
        attempt.note(prompt=schedule["prompt"])
    # A viewer is offered no tool that writes, and is refused any that it names.
    caller = Caller("schedule", f"schedule {schedule['id']}", Role.VIEWER, "schedule")
    data = {"schedule_id": schedule["id"], "prompt": job.state["prompt"], "run_id": None, "answer": None, "error": None}
    data["unsupported"] = []
    try:
        request, key = RunRequest(prompt=job.state["prompt"], mode="live"), f"{job.id} {job.state.get('round', 0)}"
        run = until_at_rest(agent, attempt, caller, agent.create(caller, request, idempotency_key=key).id)
        data["run_id"] = run.id
        if run.status != "succeeded":
            raise AssetPilotError(run.status, run.error.message if run.error else f"The run ended as {run.status}.")
        data |= {"answer": run.answer, "unsupported": run.unsupported}
    except AssetPilotError as error:
        if error.code == "unavailable":
            raise
        # Silence would read as "nothing to report".
        data["error"] = AssetPilotError(error.code, error.message).body()
    with attempt.transaction() as tx:
        channels.send(tx, channel, ANSWER, agent.executor.clock.now(), data)
        queue.note(tx, job.id, state={"round": job.state.get("round", 0) + 1})  # A retry then asks afresh.
        queue.end(tx, job.id, "failed" if data["error"] else "succeeded", error=data["error"])
