from assetpilot.aws.starting import starting

with starting():
    from assetpilot.aws.migrate_function import migrate_handler

    handler = migrate_handler()
