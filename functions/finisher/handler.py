from assetpilot.aws.starting import starting

with starting():
    from assetpilot.aws.finisher_function import finisher_handler

    handler = finisher_handler()
