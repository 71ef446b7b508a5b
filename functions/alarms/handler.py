from assetpilot.aws.starting import starting

with starting():
    from assetpilot.aws.alarms_function import alarms_handler

    handler = alarms_handler()
