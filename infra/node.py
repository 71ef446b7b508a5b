"""Node for the CDK. `python -m infra.node ARGUMENT...` runs the pinned CDK command."""

import os
import shutil
import subprocess
import sys

from assetpilot.local.toolchain import provide

NODE_VERSION = 22
CDK_COMMAND = "aws-cdk@2.1149.0"


def use_supported_node() -> None:
    """Put one on the path if the machine's is missing or too old. Call this before importing aws_cdk."""
    version = subprocess.check_output(["node", "--version"], text=True) if shutil.which("node") else "v0"
    if int(version.lstrip("v").partition(".")[0]) < NODE_VERSION:
        os.environ["PATH"] = f"{provide('nodejs', str(NODE_VERSION))}{os.pathsep}{os.environ['PATH']}"


if __name__ == "__main__":
    use_supported_node()
    os.execvp("npx", ["npx", "--yes", CDK_COMMAND, *sys.argv[1:]])
