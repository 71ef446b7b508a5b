"""The chat, typed into a pseudo-terminal."""

import fcntl
import json
import os
import pty
import re
import select
import subprocess
import sys
import termios
from contextlib import contextmanager, suppress

import pytest

from assetpilot.api.app import create_app
from testkit.serving import PATIENCE, serving
from testkit.stub_model import Gate, turn
from tests.conftest import SERVER_KEY
from tests.support.asking import inventory
from tests.support.sql import rows


class Terminal:
    def __init__(self, keyboard):
        self._keyboard, self._unread = keyboard, ""

    def type(self, keys, until="you>"):
        """Returns what was shown up to the awaited text."""
        os.write(self._keyboard, keys.encode())
        return self.read(until)

    def enter(self, line, until):
        shown = self.type(f"{line}\r", until)
        return shown + self.read("you>")

    def read(self, until):
        while until not in self._unread:
            assert select.select([self._keyboard], [], [], PATIENCE)[0], self._unread
            self._unread = re.sub(
                r"\x1b\[[0-9;?]*[a-zA-Z]", "", self._unread + os.read(self._keyboard, 65536).decode(errors="replace")
            )
        shown, _, self._unread = self._unread.partition(until)
        return shown + until


@contextmanager
def chatting(tmp_path, *options, **variables):
    keyboard, screen = pty.openpty()
    env = os.environ | {
        "TERM": "xterm",
        "COLUMNS": "120",
        "PROMPT_TOOLKIT_NO_CPR": "1",
        "ASSETPILOT_HOME": str(tmp_path),
    }
    process = subprocess.Popen(
        [sys.executable, "-m", "assetpilot", "chat", *options],
        env=env | variables,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        **dict.fromkeys(("stdin", "stdout", "stderr"), screen),
    )
    try:
        terminal = Terminal(keyboard)
        terminal.read("you>")
        yield terminal
        os.write(keyboard, b"\x04")
        assert process.wait(PATIENCE) == 0
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        os.close(keyboard), os.close(screen)


@pytest.fixture(params=["local", "remote"])
def where(request, demo_url, make_agent, stub):
    if request.param == "local":
        model = {"ANTHROPIC_API_KEY": SERVER_KEY, "ANTHROPIC_BASE_URL": stub.url}
        yield {"DATABASE_URL": demo_url, "AGENT_APPROVAL_THRESHOLD": "0", **model}
    else:
        with serving(create_app(make_agent(agent_approval_threshold=0))) as http:
            yield {"ASSETPILOT_URL": str(http.base_url)}


def test_a_session_with_an_approval_an_undo_and_memory(where, tmp_path, demo, cli):
    before = inventory(demo)
    with chatting(tmp_path, "--mock", **where) as terminal:
        assert "Scripted model" in terminal.type("Check in asset AP-00014\r", until="to search [n]")
        answered = terminal.enter("y", "succeeded")
        assert ("is checked in" in answered, "**" in answered, inventory(demo) != before) == (True, False, True)
        terminal.enter("/undo", "Undone, by 2 changes")
        terminal.enter("Remember that my desk is 4B", "succeeded")
        assert "episode" in terminal.enter("/memory", "fact     my desk is 4B")
        terminal.enter("/forget my desk", "Forgot 1.")
        terminal.enter("/tools", "offboard_person")
        terminal.enter("/help", "Start a new conversation")
        terminal.enter("/nope", "There is no command")
        terminal.enter("/new", "A new conversation")
        assert "What breaks if DB-Server" in terminal.enter("Sing sk-ant-0123456789abcdef", "succeeded")
    runs = json.loads(cli("runs", "list", "--json", **where).stdout)

    assert inventory(demo) == before
    assert (len(runs), len({run["conversation_id"] for run in runs})) == (3, 2)
    assert '> checkin_asset {"asset": "AP-00014"}' in cli("runs", "show", runs[-1]["id"], **where).stdout
    assert "+Sing [redacted]" in (tmp_path / "chat-history").read_text()


def test_ctrl_c_cancels_the_run_and_the_chat_goes_on(where, tmp_path, stub, demo):
    stub.replies(turn("Let me think", Gate()), turn("Here again."))
    with chatting(tmp_path, **where) as terminal:
        terminal.type("Slowly\r", until="Let me think")
        assert "Cancelled" in terminal.type("\x03")
        terminal.enter("\x1b[A", "Here again.")

    assert rows(demo, "SELECT prompt, status FROM runs ORDER BY position") == [
        {"prompt": "Slowly", "status": "cancelled"},
        {"prompt": "Slowly", "status": "succeeded"},
    ]
