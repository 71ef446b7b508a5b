import os

import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.tools.host import jail
from assetpilot.tools.host.limits import MAX_OUTPUT_BYTES
from tests.host.conftest import CLOSED

ESCAPES = ("../outside/inner.txt", "../work-other/inner.txt", "out/inner.txt", "loop/../out/inner.txt", "../absent")


def test_list_stat_and_read(tools):
    listed = tools.data("file_inspector")
    kinds = {entry["name"]: entry["kind"] for entry in listed["entries"]}
    assert [kinds[name] for name in ("app", "notes.txt", "out", "pipe")] == ["directory", "file", "link", "special"]
    assert tools.data("file_inspector", path="to-notes")["content"] == "one word\ntwo\nthree\n"
    assert tools.data("file_inspector", path=".gitignore")["content"] == "dist\n"
    described = tools.data("file_inspector", path="notes.txt", action="stat")
    assert (described["size_bytes"], described["content"]) == (19, None)
    assert tools.error("file_inspector", path="absent")["code"] == "not_found"
    assert tools.error("file_inspector", path="app", action="read")["code"] == "invalid_input"
    assert tools.error("file_inspector", path="x" * 300)["code"] == "invalid_input"


def test_both_tools_refuse_the_same_files(tools, folder):
    absolute = str(folder.parent / "outside/inner.txt")
    for path in (*CLOSED, *ESCAPES, absolute, "to-env", "hard.txt", "innocent.txt", "pipe", "app/../.env"):
        assert tools.error("file_inspector", path=path, action="read")["code"] == "guardrail_blocked", path
        for program in ("cat notes.txt", "head", "tail -n 1", "wc", "grep word", "grep -e word --"):
            assert tools.error("shell", command=f"{program} {path}")["code"] == "guardrail_blocked", (program, path)


def test_both_tools_refuse_the_same_folders(tools):
    for path in ("..", "out", ".ssh", "secrets", "data"):
        assert tools.error("file_inspector", path=path)["code"] == "guardrail_blocked", path
        for program in ("ls", "du", "df", "find", "grep -r word"):
            assert tools.error("shell", command=f"{program} {path}")["code"] == "guardrail_blocked", (program, path)


def test_a_closed_working_directory_stays_closed(tools, folder, monkeypatch):
    for name in (".ssh", "data"):
        monkeypatch.chdir(folder / name)
        assert tools.error("file_inspector")["code"] == "guardrail_blocked"
        assert tools.error("shell", command="ls")["code"] == "guardrail_blocked"


def test_system_folders_are_closed_within_the_jail(folder, monkeypatch):
    monkeypatch.setattr(jail, "_SYSTEM_FOLDERS", (str(folder / "app"),))
    with pytest.raises(AssetPilotError, match="system's own state"):
        jail.Jail.here().admit("app/log.txt")


def test_a_fifo_is_described_and_not_opened(tools):
    assert tools.data("file_inspector", path="pipe")["kind"] == "special"


def test_results_are_bounded_and_inert(tools, folder):
    (folder / "long.txt").write_text('"' * 100_000)
    (folder / "binary").write_bytes(b"\0\1\2")
    (folder / "odd.txt").write_bytes(b"\x1b[2J\xff sk-ant-0123456789abcdef")
    (folder / "many").mkdir()
    for number in range(250):
        (folder / "many" / os.fsdecode(b"\xff%d" % number)).touch()

    long, many = (tools.data("file_inspector", path=path) for path in ("long.txt", "many"))
    assert (len(long["content"]), long["truncated"]) == (MAX_OUTPUT_BYTES, True)
    assert (len(many["entries"]), many["total_entries"], many["truncated"]) == (200, 250, True)
    assert tools.data("file_inspector", path="binary")["content"] is None
    assert tools.data("file_inspector", path="odd.txt")["content"] == "\ufffd[2J\ufffd [redacted]"
