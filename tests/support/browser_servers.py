"""The real servers that the browser tests use. Prints their addresses, and stops them when its input closes."""

import json
import logging
import os
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from xlsxwriter import Workbook

from assetpilot.demo.seed import seed_demo
from assetpilot.domain.caller import local_caller
from assetpilot.domain.runs import SUBJECT_HEADING
from assetpilot.local.scratch import scratch_server
from assetpilot.settings import Settings
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate
from assetpilot.store.scratch import scratch_database
from testkit.receivers import Hook
from testkit.serving import server_process
from testkit.snipe_it import StubSnipeIt
from testkit.stub_model import Gate, StubModel, call, thinking, turn
from testkit.systems import SECRET
from tests.api.callers import make_token
from tests.conftest import NOW, OUR_VARIABLES, SERVER_KEY, database_name
from tests.support.asking import available, lend
from tests.support.bucket import server_with_bucket
from tests.support.clear_out import NOTE_THEM, clear_out
from tests.support.sign_on import CLIENT, sign_on_provider

HOSTILE = "**Bold** <img src=x onerror=alert(1)> ![chart](http://127.0.0.1:9/leak.png) [here](javascript:alert(1))"
NOTE_MANY = NOTE_THEM | {"where": [{"field": "tag", "op": "lt", "value": "AP-00400"}]}


def respond(stub, db, request):
    said = [
        block["text"] for m in request["messages"] if m["role"] == "user" for block in m["content"] if "text" in block
    ]
    has_results = request["messages"][-1]["content"][-1]["type"] == "tool_result"
    if said[-1].startswith('{"calls"'):
        # The prompt is a script: the calls to make, and then what to say.
        script = json.loads(said[-1])
        return turn(script["say"]) if has_results else turn(*(call(*each) for each in script["calls"]))
    if has_results:
        return turn(
            "That was denied." if "approval_denied" in json.dumps(request["messages"][-1]) else "They are lent."
        )
    replies = {
        "Lend six laptops": lambda: turn(thinking("Picking six."), *map(lend, available(db, 6))),
        "Lend one laptop": lambda: turn(*map(lend, available(db, 1))),
        "Lend seven laptops": lambda: turn(*map(lend, [*available(db, 6), "AP-00016"])),
        "Clear out": lambda: turn(call("update_records", NOTE_MANY), *clear_out()[1:]),
        "Say something hostile": lambda: turn(HOSTILE),
        "Make something up": lambda: turn("ZZ-901 is with John Smith."),
        "Whose key?": lambda: turn(f"The key ends in {stub.headers[-1]['authorization'][-4:]}."),
        "What did I ask first?": lambda: turn(f"You asked: {next(text for text in said if text in replies)}"),
        "Who is this?": lambda: turn(
            next((text for text in said[-3:] if text.startswith(SUBJECT_HEADING)), "Nobody is open.")
        ),
        "Take your time": lambda: turn("Thinking it over", Gate()),
        "Speak slowly": lambda: turn("One, ", 1.5, "two, ", 1.5, "three."),
    }
    return replies.get(said[-1], lambda: turn(f"You said: {said[-1]}"))()


@contextmanager
def templates(server_url):
    """The names of an empty database and of the demo's. Copying them is faster than migrating for each server."""
    with scratch_database(server_url) as empty_url:
        with Database.at(empty_url) as db:
            migrate(db)
        empty = database_name(empty_url)
        with scratch_database(server_url, empty) as demo_url:
            with Database.at(demo_url) as db:
                seed_demo(db, Settings().clock, local_caller("cli"))
            yield empty, database_name(demo_url)


def main():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    for name in [name for name in os.environ if name.startswith(OUR_VARIABLES)]:
        del os.environ[name]
    os.environ.update(ASSETPILOT_NOW=NOW, AGENT_RATE_LIMIT="1000", AGENT_STREAM_RATE_LIMIT="1000")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ["ASSETPILOT_HOME"] = str(folder)
        server_url = stack.enter_context(scratch_server(durable=False))
        stub = stack.enter_context(StubModel())
        empty, demo = stack.enter_context(templates(server_url))

        def serve(name, template, **variables):
            url = stack.enter_context(scratch_database(server_url, template))
            _, client = stack.enter_context(server_process(folder / name, DATABASE_URL=url, **variables))
            return str(client.base_url).rstrip("/"), url

        # Its streams close every second, so that every live run also tests resuming.
        model = {"ANTHROPIC_API_KEY": SERVER_KEY, "ANTHROPIC_BASE_URL": stub.url, "AGENT_STREAM_SECONDS": "1"}
        live, live_url = serve("live", demo, ASSETPILOT_REQUIRE_TOKEN="1", **model)
        db = stack.enter_context(Database.at(live_url))
        stub.respond = lambda request: respond(stub, db, request)
        told = {"DEMO": serve("demo", demo)[0], "EMPTY": serve("empty", empty)[0], "LIVE": live}
        for variable, name, role in (
            ("TOKEN", "ada", "operator"),
            ("ADMIN", "root", "admin"),
            ("VIEWER", "vi", "viewer"),
        ):
            told[variable] = make_token(db, name, role)
        told["ISSUER"] = stack.enter_context(sign_on_provider())
        oidc = {"ISSUER": told["ISSUER"], "CLIENT_ID": CLIENT, "ROLE_CLAIM": "groups", "ROLE_MAP": "helpdesk=operator"}
        sign_on = {f"OIDC_{name}": value for name, value in oidc.items()}
        told["SIGN_ON"], _ = serve("sign-on", empty, ASSETPILOT_REQUIRE_TOKEN="1", **sign_on)
        plain = stack.enter_context(Database.at(stack.enter_context(scratch_database(server_url, empty))))
        told["UPLOADING"], told["BUCKET"] = stack.enter_context(server_with_bucket(plain))
        system = stack.enter_context(StubSnipeIt())
        system.assets = [{"id": 1, "asset_tag": "SN-1", "type": "pending"}]
        told |= {"SOURCE": system.url, "SOURCE_SECRET": SECRET, "HOOK": stack.enter_context(Hook()).url}
        with Workbook(folder / "book.xlsx") as book:
            for name, rows in (("Devices", ["tag name", "W-1 One"]), ("Staff", ["name email", "Wen wen@example.com"])):
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row.split())
        print(json.dumps(told | {"WORKBOOK": str(folder / "book.xlsx")}), flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    main()
