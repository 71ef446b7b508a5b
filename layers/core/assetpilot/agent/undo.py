"""Undoing a run."""

from uuid import UUID

from assetpilot.agent.service import Agent
from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.writes import Undone
from assetpilot.inventory.undo import undo_changes
from assetpilot.store.audit.undo import change_sets_of_run


def undo_run(agent: Agent, caller: Caller, run_id: UUID) -> Undone:
    return undo_changes(agent.db, changes_to_undo(agent, caller, run_id), caller, agent.executor.clock)


def changes_to_undo(agent: Agent, caller: Caller, run_id: UUID) -> list[UUID]:
    caller.require_operator("undo")
    if agent.get(caller, run_id).finished_at is None:
        raise AssetPilotError("conflict", "This run has not ended. Cancel it first.")
    with agent.db.snapshot() as tx:
        if not (change_sets := change_sets_of_run(tx, run_id)):
            raise AssetPilotError("nothing_to_undo", "This run changed nothing.")
    return change_sets
