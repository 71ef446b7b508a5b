from assetpilot.aws.starting import starting

with starting():
    from assetpilot.aws.http_functions import stream_app

    app = stream_app()
