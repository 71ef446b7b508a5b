from assetpilot.aws.agent_function import agent_handler

handler = agent_handler()
