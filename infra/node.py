"""`python -m assetpilot.infra.node ARGUMENT...` runs the pinned CDK command."""

import os
import sys

from assetpilot.local.toolchain import use_supported_node

CDK_COMMAND = "aws-cdk@2.1149.0"


if __name__ == "__main__":
    use_supported_node()
    os.execvp("npx", ["npx", "--yes", CDK_COMMAND, *sys.argv[1:]])
