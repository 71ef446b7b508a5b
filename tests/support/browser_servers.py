"""The real servers that the browser tests use. Prints their addresses, and stops them when its input closes."""

import json
import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from assetpilot.domain.caller import Role, local_caller
from assetpilot.local.scratch import scratch_server
from assetpilot.store import tokens
from assetpilot.store.database import Database
from assetpilot.store.scratch import scratch_database
from tests.conftest import NOW, OUR_VARIABLES, SERVER_KEY
from tests.support.asking import available, lend
from tests.support.serving import server_process
from tests.support.stub_model import Gate, StubModel, thinking, turn

HOSTILE = "**Bold** <img src=x onerror=alert(1)> ![chart](http://127.0.0.1:9/leak.png) [here](javascript:alert(1))"


def respond(stub, db, request):
    said = [
        block["text"] for m in request["messages"] if m["role"] == "user" for block in m["content"] if "text" in block
    ]
    if request["messages"][-1]["content"][-1]["type"] == "tool_result":
        return turn(
            "That was denied." if "approval_denied" in json.dumps(request["messages"][-1]) else "They are lent."
        )
    replies = {
        "Lend six laptops": lambda: turn(thinking("Picking six."), *map(lend, available(db, 6))),
        "Say something hostile": lambda: turn(HOSTILE),
        "Whose key?": lambda: turn(f"The key ends in {stub.headers[-1]['authorization'][-4:]}."),
        "What did I ask first?": lambda: turn(f"You asked: {next(text for text in said if text in replies)}"),
        "Take your time": lambda: turn("Thinking it over", Gate()),
        "Speak slowly": lambda: turn("One, ", 1.5, "two, ", 1.5, "three."),
    }
    return replies[said[-1]]()


def main():
    for name in [name for name in os.environ if name.startswith(OUR_VARIABLES)]:
        del os.environ[name]
    os.environ.update(ASSETPILOT_NOW=NOW, AGENT_RATE_LIMIT="1000", AGENT_STREAM_RATE_LIMIT="1000")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server_url = stack.enter_context(scratch_server())
        stub = stack.enter_context(StubModel())

        def serve(name, *arguments, **variables):
            url = stack.enter_context(scratch_database(server_url))
            _, client = stack.enter_context(server_process(folder / name, *arguments, DATABASE_URL=url, **variables))
            return str(client.base_url).rstrip("/"), url

        # Its streams close every second, so that every live run also tests resuming.
        model = {"ANTHROPIC_API_KEY": SERVER_KEY, "ANTHROPIC_BASE_URL": stub.url, "AGENT_STREAM_SECONDS": "1"}
        live, live_url = serve("live", "--demo", ASSETPILOT_REQUIRE_TOKEN="1", **model)
        db = stack.enter_context(Database.at(live_url))
        stub.respond = lambda request: respond(stub, db, request)
        with db.transaction() as tx:
            token = tokens.create(tx, tokens.TokenRequest(name="ada", role=Role.OPERATOR), local_caller("cli"))
        print(
            json.dumps(
                {"DEMO": serve("demo", "--demo")[0], "EMPTY": serve("empty")[0], "LIVE": live, "TOKEN": token.secret}
            ),
            flush=True,
        )
        sys.stdin.read()


if __name__ == "__main__":
    main()
