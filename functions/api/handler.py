from assetpilot.aws.starting import starting

with starting():
    from assetpilot.aws.http_functions import api_handler

    handler = api_handler()
