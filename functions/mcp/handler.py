from assetpilot.aws.http_functions import mcp_handler

handler = mcp_handler()
