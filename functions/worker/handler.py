from assetpilot.aws.starting import starting

with starting():
    from assetpilot.aws.worker_function import worker_handler

    handler = worker_handler()
