"""Undoing one change, without a route."""

from assetpilot.inventory.undo import undo_changes


def undo_change(agent, caller, change_id):
    return undo_changes(agent.db, [change_id], caller, agent.executor.clock)
