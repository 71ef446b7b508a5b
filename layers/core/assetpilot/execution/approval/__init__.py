"""Holds back a model's write until a person has approved it.

`trial.py` is the mechanism: a write is really made, looked at, and rolled back unless it may be kept. `run_approval.py`
and `mcp_approval.py` say when a run's write and an MCP client's may be kept. `decisions.py` takes a person's answer.
"""
