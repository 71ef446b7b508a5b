from assetpilot.aws.starting import starting

with starting():
    from assetpilot.aws.housekeeping_function import housekeeping_handler

    handler = housekeeping_handler()
