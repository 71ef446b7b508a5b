"""The agent function: every state of the state machine that is not a tool.

Its answers become execution history, so they hold ids and tool names. Only a run started in the console gets its
answer as well.
"""

import math
import threading
from dataclasses import replace
from typing import Any, Literal
from uuid import NAMESPACE_URL, UUID, uuid5

from pydantic import BaseModel, ConfigDict

from assetpilot.agent.calls import run_call
from assetpilot.agent.ending import end_run, unexpected_failure
from assetpilot.agent.replay.catalog import Catalog
from assetpilot.agent.requests import Prompt, RunRequest, new_run
from assetpilot.agent.service import Agent
from assetpilot.agent.turns import take_turn
from assetpilot.aws.database import function_database
from assetpilot.aws.models import deployed_models
from assetpilot.aws.observability import AlreadyAnswered, Handler, Json, observe, task
from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import AssetPilotError, Unavailable, validated
from assetpilot.domain.fields import Text
from assetpilot.domain.runs import Run
from assetpilot.settings import load_settings
from assetpilot.store.audit import proposals
from assetpilot.store.runs import run_rows
from assetpilot.store.runs.run_views import run_detail

CONSOLE = "console"
UNKNOWN_TOOL = "(unknown)"
WRAP_UP_SECONDS = 10
# A wait for approval ends this often and begins again, in case its wake-up was lost.
LONGEST_WAIT_SECONDS = 3600
# A state holds 256 KiB, and JSON can spend twelve bytes on a character.
MAX_ANSWER = 20_000
MAX_FLAGS, MAX_FLAG = 100, 80


class ConsoleStart(BaseModel):
    model_config = ConfigDict(extra="forbid")

    prompt: Prompt
    role: Literal["viewer", "operator"] = "viewer"
    mode: Literal["live", "mock"] = "live"
    conversation_id: Text | None = None


class States:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    def open(self, event: Json, context: Any) -> Json:
        start, execution = event["input"], event["execution"]
        try:
            if isinstance(start, dict) and "run_id" in start:
                return {"run_id": str(self._own_run(start["run_id"], execution).id)}
            run_id = uuid5(NAMESPACE_URL, f"{execution} {event['started']}")
            self._create(validated(ConsoleStart, start), run_id, execution)
            return {"run_id": str(run_id)}
        except Unavailable:
            raise
        except AssetPilotError as error:
            return _failed(error.code, error.message)

    def turn(self, event: Json, context: Any) -> Json:
        handle = self._agent.handle(UUID(event["run_id"]))
        with self._agent.db.snapshot() as tx:
            run = run_rows.get(tx, handle.run_id)
        # Better to let go, and be called again, than to be killed with the spend unrecorded.
        deadline = threading.Timer(context.get_remaining_time_in_millis() / 1000 - WRAP_UP_SECONDS, handle.stop.set)
        deadline.start()
        try:
            due = take_turn(handle, self._agent.server_model(run))
        finally:
            deadline.cancel()
        known = self._agent.executor.registry
        calls = [{"step": step.number, "tool": step.name if step.name in known else UNKNOWN_TOOL} for step in due.calls]
        return {
            "action": due.action,
            "calls": calls,
            "wait_seconds": min(math.ceil(due.wait_seconds), LONGEST_WAIT_SECONDS),
        }

    def await_approval(self, event: Json, context: Any) -> Json:
        """Under the run's lock, so that an answer either finds the token or is found here."""
        with self._agent.handle(UUID(event["run_id"])).locked() as (tx, run):
            if run.status != "awaiting_approval":
                raise AlreadyAnswered
            proposal = proposals.of_run(tx, run.id, self._agent.executor.clock.now())[0]
            proposals.keep_task_token(tx, proposal.id, event["token"])
        return {}

    def unknown_tool(self, event: Json, context: Any) -> Json:
        run_call(self._agent.handle(UUID(event["run_id"])), event["step"])
        return {"ok": False}

    def report(self, event: Json, context: Any) -> Json:
        with self._agent.db.snapshot() as tx:
            run, detail = run_rows.get(tx, UUID(event["run_id"])), run_detail(tx, UUID(event["run_id"]))
        output: Json = {"run_id": str(run.id), "status": run.status}
        in_console = run.caller.face == CONSOLE
        if detail.error:
            message = detail.error.message if in_console else f"Run {run.id} has the message."
            output["error"] = {"code": detail.error.code, "message": message}
        if in_console:
            answer = detail.answer or ""
            output |= detail.model_dump(mode="json", include={"conversation_id", "mode", "model", "cost_usd"})
            output["answer"] = answer[:MAX_ANSWER] + ("… (the run has the rest)" if answer[MAX_ANSWER:] else "")
            output["unsupported"] = [cited[:MAX_FLAG] for cited in detail.unsupported[:MAX_FLAGS]]
        return output

    def end(self, event: Json, context: Any) -> Json:
        """After a fault that outlasted its retries; and, through EventBridge, after a stop or a timeout."""
        error = unexpected_failure()
        if event["status"] == "TIMED_OUT":
            error = AssetPilotError("timeout", "The run's execution ran out of time.")
        with self._agent.db.snapshot() as tx:
            run = run_rows.driven_by(tx, event["execution"])
        if run and event["status"] == "ABORTED":
            end_run(self._agent.handle(run.id), "cancelled")
        elif run:
            end_run(self._agent.handle(run.id), "failed", error)
        return _failed(error.code, error.message)

    def _own_run(self, run_id: object, execution: str) -> Run:
        with self._agent.db.snapshot() as tx:
            run = run_rows.driven_by(tx, execution)
        if run is None or str(run.id) != run_id:
            raise AssetPilotError("not_found", 'No run belongs to this execution. Start one with {"prompt": "..."}.')
        return run

    def _create(self, start: ConsoleStart, run_id: UUID, execution: str) -> None:
        agent = self._agent
        caller = Caller(CONSOLE, "Step Functions console", Role(start.role), CONSOLE)
        request = RunRequest(**start.model_dump(exclude={"role"}))
        with agent.db.transaction() as tx:
            if run_rows.find(tx, run_id) is None:
                run = new_run(tx, request, caller, None, agent.models, agent.catalog, agent.executor.clock)
                run_rows.insert(tx, replace(run, id=run_id, execution=execution))


def agent_handler() -> Handler:
    settings = load_settings()
    agent = Agent(function_database(settings), settings, models=deployed_models(settings), catalog=Catalog(list))
    states = States(agent)
    actions = {
        each.__name__: each
        for each in (states.open, states.turn, states.await_approval, states.unknown_tool, states.report, states.end)
    }
    return task(observe(), lambda event, context: actions[event["action"]](event, context))


def _failed(code: str, message: str) -> Json:
    return {"status": "failed", "error": {"code": code, "message": message}}
