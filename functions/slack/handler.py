from assetpilot.aws.starting import starting

with starting():
    from assetpilot.aws.slack_function import slack_handler

    handler = slack_handler()
