from assetpilot.aws.starting import starting

with starting():
    from assetpilot.aws.http_functions import mcp_handler

    handler = mcp_handler()
