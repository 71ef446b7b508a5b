from assetpilot.aws.starting import starting

with starting():
    from assetpilot.aws.importer_function import importer_handler

    handler = importer_handler()
