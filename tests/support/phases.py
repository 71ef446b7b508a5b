"""Being the harness of investigation-phase/1.0.0."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

from testkit.serving import eventually

FRAME = {"phase": "FRAME", "operation": "frame", "input": {"leads": ["Payroll"]}}


def invocation(**fields):
    return {
        "protocol_version": "investigation-phase/1.0.0",
        "invocation_id": str(uuid4()),
        **FRAME,
        "limits": {"money_microdollars": 500_000},
        "deadline": (datetime.now(UTC) + timedelta(minutes=5)).isoformat(),
        "source": {"log_groups": []},
        "result_stream": "assetpilot:results",
    } | fields


def result_of(client, request):
    accepted = client.post("/invocations", json=request)
    assert accepted.status_code == 200, accepted.text
    path = f"/invocations/{request['invocation_id']}"
    return eventually(lambda: (answer := client.get(path)).status_code == 200 and answer.json())
