"""A row of the audit trail, in a few words."""

from typing import Any

Record = dict[str, Any]
# Values with few possibilities. Free text stays out, being long and written by anyone.
_SPELT_OUT = ("status", "criticality", "due_on")


def summarise(entity: str, before: Record | None, after: Record | None, target: str | None) -> str:
    """`target` names the far end of a dependency."""
    record = after or before or {}
    subject = ""
    if entity == "dependencies":
        subject = f"dependency on {target or 'a deleted record'}"
    elif entity == "maintenance_tasks":
        subject = record["kind"].replace("_", " ") + " task"
    if after is None:
        return f"{subject} removed".strip()
    if before is None:
        return f"{subject} booked for {after['due_on']}" if "due_on" in after else f"{subject} added".strip()
    changed = sorted(name for name in after if before.get(name) != after[name])
    parts = [f"{name} {before[name]} to {after[name]}" for name in changed if name in _SPELT_OUT]
    if others := [name.removesuffix("_id") for name in changed if name not in _SPELT_OUT]:
        parts.append(f"{', '.join(others)} changed")
    return (f"{subject}: " if subject else "") + "; ".join(parts)
