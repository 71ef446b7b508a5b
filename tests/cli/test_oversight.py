"""Approving and undoing from the terminal, on the database and through a server."""

import json
import os
import pty
import re
import subprocess
import sys

import pytest

from assetpilot.api.app import create_app
from assetpilot.domain.caller import Caller, Role
from testkit.serving import PATIENCE, eventually, serving
from tests.support.asking import LOAN, inventory, writes
from tests.support.clear_out import CALLS, add_crates
from tests.support.sql import value

PROMPT = "Check in asset AP-00014"


@pytest.fixture(params=["local", "remote"])
def where(request, demo_url, make_agent):
    if request.param == "local":
        yield {"DATABASE_URL": demo_url, "AGENT_APPROVAL_THRESHOLD": "0"}
    else:
        with serving(create_app(make_agent(agent_approval_threshold=0))) as http:
            yield {"ASSETPILOT_URL": str(http.base_url)}


def at_terminal(where, typed, *arguments):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{typed}\n".encode())
    command = [sys.executable, "-m", "assetpilot", *arguments]
    done = subprocess.run(
        command, env=os.environ | where, stdin=terminal, capture_output=True, text=True, timeout=PATIENCE
    )
    os.close(keyboard), os.close(terminal)
    return done


@pytest.mark.parametrize(
    ("typed", "said", "written"), [("y", "is checked in", 1), ("n Not today", "Their reason: Not today", 0)]
)
def test_ask_puts_the_question_at_a_terminal(where, demo, typed, said, written):
    done = at_terminal(where, typed, "ask", "--mock", PROMPT)

    assert "AP-00014, asset: custodian Rafael Muñoz → none" in done.stderr
    assert (done.returncode, said in done.stdout, len(writes(demo))) == (0, True, written)


def test_harm_is_shown_before_it_is_approved_and_the_list_is_paged_and_searched(where, cli, demo, make_agent):
    add_crates(demo)
    executor, client = (
        make_agent(agent_approval_threshold=0).executor,
        Caller("token:1", "desktop", Role.OPERATOR, "mcp"),
    )
    proposal_id = [executor.call(*each, client) for each in CALLS][-1]["error"]["details"]["proposal_id"]
    last_page = cli("approvals", "changes", proposal_id, "--action", "update", "--page", "7", **where).stdout
    done = at_terminal(
        where, "l\nl\n/crate 299\nyes please\nno, Payroll runs today", "approvals", "approve", proposal_id
    )

    assert ("AA-00300" in last_page, last_page.endswith("301 to 301 of 301.\n")) == (True, True)
    for told in ("Retire 1 asset: DB-Server (AP-00502)", "This takes down", "51 to 100 of 302.", "AA-00299"):
        assert told in done.stderr
    assert re.search(r"Denied by .+: Payroll runs today", done.stdout) and "update_records" not in writes(demo)
    assert "Payroll runs today" in cli("approvals", "list", "--status", "denied", **where).stdout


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
    assert (preview["total_changes"], len(preview["summary"]), writes(demo)) == (2, 2, [])
    made = json.loads(cli("tool", "checkout_asset", json.dumps(LOAN), **where).stdout)

    assert cli("undo", made["data"]["change_id"], **where).returncode == 0
    assert (writes(demo), "is not an id" in cli("undo", "last", **where).stderr) == (["checkout_asset", "undo"], True)
