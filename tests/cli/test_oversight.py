"""Approving and undoing from the terminal, on the database and through a server."""

import json
import os
import pty
import re
import subprocess
import sys

import pytest

from assetpilot.api.app import create_app
from tests.support.asking import LOAN, inventory, writes
from tests.support.serving import PATIENCE, eventually, serving
from tests.support.sql import value

PROMPT = "Check in asset AP-00014"


@pytest.fixture(params=["local", "remote"])
def where(request, demo_url, make_agent):
    if request.param == "local":
        yield {"DATABASE_URL": demo_url, "AGENT_APPROVAL_THRESHOLD": "0"}
    else:
        with serving(create_app(make_agent(agent_approval_threshold=0))) as http:
            yield {"ASSETPILOT_URL": str(http.base_url)}


@pytest.mark.parametrize(("typed", "said", "written"), [("y", "is checked in", 1), ("n", "denied this change", 0)])
def test_ask_puts_the_question_at_a_terminal(where, demo, typed, said, written):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{typed}\n".encode())
    command = [sys.executable, "-m", "assetpilot", "ask", "--mock", PROMPT]
    done = subprocess.run(
        command, env=os.environ | where, stdin=terminal, capture_output=True, text=True, timeout=PATIENCE
    )
    os.close(keyboard), os.close(terminal)

    assert "AP-00014, asset: custodian Rafael Muñoz → none" in done.stderr
    assert (done.returncode, said in done.stdout, len(writes(demo))) == (0, True, written)


def test_piped_input_cannot_approve_and_the_commands_can_approve_and_undo(where, cli, demo):
    before = inventory(demo)
    asked = cli("ask", "--mock", PROMPT, stdin="y\n", **where)
    (proposal,) = json.loads(cli("approvals", "list", "--json", **where).stdout)

    assert (asked.returncode, f"approvals approve {proposal['id']}" in asked.stderr, writes(demo)) == (1, True, [])
    assert cli("approvals", "approve", proposal["id"], **where).stdout == "Approved.\n"
    eventually(lambda: value(demo, "SELECT status = 'succeeded' FROM runs"))
    undone = cli("undo", proposal["run_id"], **where)
    assert (re.match(r"Undone, by 2 changes:", undone.stdout) is not None, inventory(demo)) == (True, before)


def test_a_tool_call_is_previewed_made_and_undone_by_its_change_id(where, cli, demo):
    preview = json.loads(cli("tool", "checkout_asset", json.dumps(LOAN), "--preview", **where).stdout)
    assert (preview["total_changes"], writes(demo)) == (2, [])
    made = json.loads(cli("tool", "checkout_asset", json.dumps(LOAN), **where).stdout)

    assert cli("undo", made["data"]["change_id"], **where).returncode == 0
    assert (writes(demo), "is not an id" in cli("undo", "last", **where).stderr) == (["checkout_asset", "undo"], True)
