"""A Lambda runtime in miniature, on the layers' Python: imports the handler, then answers an event per line."""

import json
import os
import sys
import time
import uuid
from types import SimpleNamespace

if __name__ == "__main__":
    from handler import handler

    answers = os.fdopen(int(sys.argv[1]), "w", buffering=1)
    for line in sys.stdin:
        event, seconds = json.loads(line)
        end = time.time() + seconds
        context = SimpleNamespace(
            aws_request_id=str(uuid.uuid4()), get_remaining_time_in_millis=lambda end=end: (end - time.time()) * 1000
        )
        try:
            answer = {"result": handler(event, context)}
        except Exception as error:
            answer = {"error": {"errorType": type(error).__name__, "errorMessage": str(error)}}
        sys.stdout.flush()
        print(json.dumps(answer), file=answers)
