from assetpilot.aws.tool_function import tool_handler

handler = tool_handler()
