from assetpilot.aws.starting import starting

with starting():
    from assetpilot.aws.investigator_function import investigator_handler

    handler = investigator_handler()
