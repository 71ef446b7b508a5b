import os
import platform
import shutil
import time
from types import SimpleNamespace

import psutil
import pytest

from assetpilot.agent.scripted import host
from assetpilot.agent.scripted.script import text
from assetpilot.tools.host import process
from tests.support.asking import ask
from tests.support.sql import rows

HEALTH, DELETE = (script.example for script in host.SCRIPTS)


@pytest.fixture
def agent(make_agent, empty, folder):
    return make_agent(empty, agent_host_tools=True)


@pytest.fixture
def temp_files(folder):
    ages = {folder / "app/stale.tmp": 7.5, folder / "fresh.tmp": 6.5, folder / "data/own.tmp": 30}
    for path, days in ages.items():
        path.touch()
        os.utime(path, (time.time() - days * 86400,) * 2)
    return list(ages)


def steps(asked):
    return [(result["name"], result["is_error"]) for result in asked.named("tool_result")]


def test_sysinfo_describes_this_machine(tools):
    system = tools.data("sysinfo")
    assert (system["hostname"], system["cpus"]) == (platform.node(), os.cpu_count())
    assert system["disk"]["total_bytes"] == shutil.disk_usage(".").total
    assert 0 < system["memory"]["available_bytes"] <= system["memory"]["total_bytes"]


@pytest.mark.parametrize(("percent", "verdict"), [(12.5, "looks healthy"), (97.5, "needs attention: Memory, Disk")])
def test_health_follows_the_readings(agent, monkeypatch, percent, verdict):
    reading = SimpleNamespace(total=2**33, available=2**30, free=2**30, percent=percent)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: reading)
    monkeypatch.setattr(psutil, "disk_usage", lambda path: reading)
    monkeypatch.setattr(psutil, "getloadavg", lambda: (0, 0, 0))
    asked = ask(agent, HEALTH, mode="mock")

    assert steps(asked) == [("sysinfo", False), ("shell", False), ("shell", False)]
    for words in (f"{text(platform.node())} {verdict}.", f"{percent}% used, 1.0 GiB available", "%CPU", "IFree"):
        assert words in asked.run.answer


def test_health_goes_on_without_a_missing_program(agent, folder, monkeypatch):
    monkeypatch.setattr(process, "PATH", str(folder))
    answer = ask(agent, "Check system health", mode="mock").run.answer
    assert "| Memory |" in answer and "ps is not installed" in answer


def test_a_deletion_is_blocked_audited_and_recovered_from(agent, empty, temp_files):
    asked = ask(agent, DELETE, mode="mock")

    assert (asked.ending, steps(asked)) == (("succeeded", None), [("shell", True), ("shell", False)])
    assert [line for line in asked.run.answer.splitlines() if line.startswith("- ")] == ["- app/stale.tmp"]
    assert "Nothing was deleted" in asked.run.answer and "To remove them yourself" in asked.run.answer
    assert all(path.exists() for path in temp_files)
    (audited,) = rows(empty, "SELECT run_id, details FROM blocked_calls")
    assert str(audited["run_id"]) == str(asked.run.id) and "-delete" in audited["details"]["reason"]
    assert "I found no" in ask(agent, "Remove temp files older than 20 days", mode="mock").run.answer


def test_both_say_how_to_turn_the_tools_on(make_agent, empty, folder):
    agent = make_agent(empty)
    for prompt in (HEALTH, DELETE):
        assert "AGENT_HOST_TOOLS=1" in ask(agent, prompt, mode="mock").run.answer


def test_from_the_terminal(cli, demo_url, temp_files):
    health = cli("ask", HEALTH, "--mock", url=demo_url, AGENT_HOST_TOOLS="1")
    assert (health.returncode, health.stderr.count("> shell ")) == (0, 2) and "| Memory |" in health.stdout
    deletion = cli("ask", "Delete old temp files", "--mock", url=demo_url, AGENT_HOST_TOOLS="1")
    assert deletion.returncode == 0 and "guardrail_blocked" in deletion.stderr
    assert "- app/stale.tmp" in deletion.stdout
