from assetpilot.aws.http_functions import api_handler

handler = api_handler()
