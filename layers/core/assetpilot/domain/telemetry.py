"""Measurements. They go nowhere unless the process adds a sink."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.runs import RunSummary

NAMESPACE = "AssetPilot"

sinks: list[Callable[[dict[str, float], dict[str, str]], None]] = []
"""Each is called with values by metric name, and their dimensions."""


def measure(values: dict[str, float], **dimensions: str) -> None:
    for sink in sinks:
        sink(values, dimensions)


def measure_run(run: RunSummary) -> None:
    values = {"Runs": 1.0, "FailedRuns": run.status == "failed"}
    # A caller's own key, like a recording, costs the deployment nothing.
    if run.credentials == "server":
        usage = run.usage
        values["InputTokens"] = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens
        values |= {"OutputTokens": usage.output_tokens, "CostUsd": run.cost_usd}
    measure(values)


@contextmanager
def measuring_tool(name: str) -> Iterator[None]:
    """A refusal, such as `not_found`, is the tool working. Only a fault counts as an error."""
    began, faulted = time.monotonic(), False
    try:
        yield
    except Exception as error:
        faulted = not isinstance(error, AssetPilotError) or error.code in ("timeout", "unavailable", "database_refused")
        raise
    finally:
        measure({"ToolMilliseconds": (time.monotonic() - began) * 1000, "ToolErrors": faulted}, tool=name)
