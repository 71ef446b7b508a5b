from assetpilot.aws.starting import starting

with starting():
    from assetpilot.aws.agent_function import agent_handler

    handler = agent_handler()
