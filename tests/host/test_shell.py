import os
import subprocess
import sys
import time

import psutil
import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.tools.host import invocations, limits
from assetpilot.tools.host.command import parse
from assetpilot.tools.host.process import run
from testkit.serving import eventually


def output(tools, command):
    ran = tools.data("shell", command=command)
    assert (ran["exit_code"], ran["truncated"]) == (0, False), ran
    return ran["output"]


def test_allowed_commands(tools, folder):
    for command, expected in {
        "cat to-notes": "one word\ntwo\nthree\n",
        "head -1 notes.txt": "one word\n",
        "tail -n1 notes.txt": "three\n",
        "wc -l notes.txt": "3 ./notes.txt\n",
        "grep -in 'T[w]O' notes.txt": "2:two\n",
        "find . -maxdepth 1 -name 'n*.txt'": "./notes.txt\n",
        "find -maxdepth 1 -name log.txt": "",
        "pwd": f"{folder}\n",
        "uname -s": f"{os.uname().sysname}\n",
    }.items():
        assert output(tools, command) == expected, command
    assert "log.txt" in output(tools, "ls -lah app")
    assert tools.data("shell", command="grep -r absent")["exit_code"] == 1


@pytest.mark.parametrize(
    "command",
    [
        *("rm notes.txt", "sh -c ls", "env", "./ls", "/bin/ls", "A=1 ls", "''"),
        *("ls; ls", "ls | wc", "ls && ls", "ls > a", "cat < a", "ls `pwd`", "ls $HOME", "ls\nls", "ls *", "ls ~"),
        *("find . -delete", "find . -exec ls", "find . -fprint a", "find -L .", "find . -newer a", "find -name"),
        *("grep -f a b", "grep -R a", "grep -if a b", "grep --file=a b", "grep -d recurse a", "wc --files0-from=a"),
        *("tail -f a", "tail -n 1f a", "ls -R", "ls -lL", "du -a", "du -d 2", "du -L", "date -s 1", "date 0101"),
        *("hostname a", "ps aux", "ps e", "ps -ef", "ps -o args", "ps -eo pid,environ", "ps --sort=cmd", "free -s 1"),
    ],
)
def test_refused_before_anything_runs(command):
    with pytest.raises(AssetPilotError) as refusal:
        parse(command)
    assert refusal.value.code == "guardrail_blocked"


def test_mistakes_are_not_violations(tools):
    for command in ("cat", "grep", "grep a", "cat 'a", "cat app", " "):
        assert tools.error("shell", command=command)["code"] == "invalid_input", command


def test_recursive_programs_skip_what_is_closed(tools, monkeypatch):
    monkeypatch.setattr(invocations, "BATCH", 1)
    assert output(tools, "grep -r word") == "./app/log.txt:last word\n./notes.txt:one word\n"
    assert output(tools, "find app") == "./app\n./app/log.txt\n"
    assert output(tools, "find . -name inner.txt") == ""
    assert output(tools, "du").split()[1:] == ["."]


def test_a_files_name_is_never_a_flag(tools, folder):
    (folder / "-delete").write_text("kept\n")
    assert output(tools, "find . -name '*delete'") == "./-delete\n"
    assert output(tools, "cat -- -delete") == "kept\n"


def test_ps_shows_no_command_line_or_environment(tools):
    waiting = [sys.executable, "-c", "import sys; sys.stdin.read()", "CANARY"]
    with subprocess.Popen(waiting, stdin=subprocess.PIPE, env={"SECRET": "CANARY"}) as child:
        listed = output(tools, f"ps -p {child.pid}")
    assert listed.splitlines()[1].split()[0] == str(child.pid) and "CANARY" not in listed


def test_nothing_comes_from_the_servers_environment(tools, folder, monkeypatch):
    (folder / "cat").write_text("#!/bin/sh\necho planted\n")
    (folder / "cat").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    assert output(tools, "cat app/log.txt") == "last word\n"
    assert run("env", [], folder, 1000, limits.Deadline()) == (0, b"PATH=/usr/bin:/bin\nLC_ALL=C.UTF-8\n")


def test_output_is_bounded(tools, folder):
    (folder / "long.txt").write_bytes(b"\0" * 1_000_000)
    ran = tools.data("shell", command="cat long.txt")
    assert ran == {"exit_code": None, "output": "\ufffd" * limits.MAX_OUTPUT_BYTES, "truncated": True}


@pytest.mark.parametrize("start", ["", "exec >&- 2>&-;"])
def test_the_timeout_kills_the_process_group(folder, monkeypatch, start):
    def ended(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    monkeypatch.setattr(limits, "TIMEOUT", 0.5)
    began = time.monotonic()
    with pytest.raises(AssetPilotError) as stopped:
        run("sh", ["-c", f"{start} sleep 60 & echo $! > child; wait"], folder, 1000, limits.Deadline())
    assert stopped.value.code == "timeout" and time.monotonic() - began < 10
    assert eventually(lambda: ended(int((folder / "child").read_text())))


def test_the_timeout_covers_the_walk(tools, monkeypatch):
    monkeypatch.setattr(limits, "TIMEOUT", 0)
    assert tools.error("shell", command="grep -r word")["code"] == "timeout"
