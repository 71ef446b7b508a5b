from assetpilot.aws.starting import starting

with starting():
    from assetpilot.aws.tool_function import tool_handler

    handler = tool_handler()
