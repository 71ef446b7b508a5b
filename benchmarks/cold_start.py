"""A tool function's cold import, from the built layers, against the libraries that any such function needs."""

import os
import platform
import subprocess
from collections.abc import Iterator
from functools import partial

from assetpilot.execution.registry import BUILT_IN
from assetpilot.infra.bundling import ROOT, build_layer, python
from benchmarks.measuring import Result, compare, medians

BARE = """
import pg8000.native, botocore.session
from pydantic import BaseModel
from aws_lambda_powertools import Logger
Logger()
botocore.session.get_session().create_client("rds")
"""
# The handler signs a token at its first connection, so that is counted here too.
OURS = """
import handler
from assetpilot.aws.clients import database_token
database_token("unused", 5432, "unused")
"""


def run() -> Iterator[Result]:
    layers = [str(build_layer(name, platform.machine()) / "python") for name in ("base", "core")]
    environment = {
        "PYTHONPATH": os.pathsep.join([str(ROOT / "functions" / "tool"), *layers]),
        "PYTHONDONTWRITEBYTECODE": "1",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        **dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "DB_HOST", "DB_NAME", "DB_USER"), "unused"),
    }

    def cold(code: str, tool: str = "") -> float:
        timed = f"import time; began = time.perf_counter()\n{code}\nprint(time.perf_counter() - began)"
        return float(subprocess.check_output([python(), "-S", "-c", timed], env=environment | {"TOOL_NAME": tool}))

    bare, *tools = medians(9, partial(cold, BARE), *(partial(cold, OURS, tool) for tool in BUILT_IN))
    slowest, name = max(zip(tools, BUILT_IN, strict=True))
    yield compare(f"Cold import of the slowest tool function (`{name}`), against bare imports", slowest, bare, 1.25)
