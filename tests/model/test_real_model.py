"""The whole loop through llama.cpp and granite-4.0-350m, at temperature 0. `make test-model` runs these.

The model is tiny, so the requests use the words of the tools. They show that a real model's calls reach the database.
"""

import json
import os
import subprocess
import sys

import pytest

from assetpilot.agent.service import Agent
from assetpilot.local.llama import LlamaServer
from assetpilot.local.models import models_for
from assetpilot.local.postgres import EmbeddedPostgres
from assetpilot.settings import Settings
from assetpilot.store.database import Database
from testkit.serving import create_run, server_process, shown_text, stream
from tests.support.asking import ask, writes
from tests.support.sql import rows
from tests.support.tiny_model import tiny_model

ASSETS = """\
Asset Tag,Name,Category,Location,Status,Checked Out To: Email,Checked Out To: First Name,Checked Out To: Last Name
LT-4107,Travel laptop,Laptop,Bergen,Deployed,ingrid@example.com,Ingrid,Solbakken
LT-5230,Design laptop,Laptop,Lisbon,Deployed,tomas@example.com,Tomas,Ferreira
SV-9001,Mail server,Server,Bergen,In use,,,
"""
DEPENDENCIES = "source,target\nWebmail,SV-9001\n"


@pytest.fixture(scope="module")
def home(tmp_path_factory, server_url):
    """The tests' own PostgreSQL is started first, so that it is not in this home."""
    folder = tmp_path_factory.mktemp("laptop") / "home"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASSETPILOT_HOME", str(folder))
        patch.setenv("AGENT_MODEL", str(tiny_model()))
        patch.setenv("ASSETPILOT_NOW", "2026-11-05T10:00:00Z")  # The time is in the prompt, and sways the answer.
        patch.setenv("CXX", "no-compiler")  # Compiling llama.cpp takes longer than all of these tests.
        yield folder
    LlamaServer(folder).stop()
    EmbeddedPostgres(folder).stop()


def command(*arguments, **variables):
    done = subprocess.run(
        [sys.executable, "-m", "assetpilot", *map(str, arguments), "--json"],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def import_inventory(folder, **variables):
    for name, text in {"assets.csv": ASSETS, "dependencies.csv": DEPENDENCIES}.items():
        (folder / name).write_text(text)
        command("import", folder / name, "--create-missing", **variables)


def calls(run):
    return [(step["name"], step["input"], step["output"]["ok"]) for step in run["steps"] if step["kind"] == "tool"]


@pytest.fixture
def agent(home, empty_url, tmp_path):
    import_inventory(tmp_path, DATABASE_URL=empty_url)
    settings = Settings(agent_provider="local", agent_approval_threshold=5)
    with Database.at(empty_url) as db, Agent(db, settings, models=models_for(settings)) as made:
        yield made


def test_from_an_empty_home_it_names_the_holder_and_the_next_command_reuses_the_server(home, tmp_path):
    import_inventory(tmp_path)

    first = command("ask", "--local", "Who is the custodian of asset LT-4107?")
    server = command("model", "status")
    second = command("ask", "--local", "Who is the custodian of asset LT-5230?")

    assert calls(first) == [("get_asset", {"asset": "LT-4107"}, True)]
    assert "Ingrid Solbakken" in first["answer"]
    assert "Tomas Ferreira" in second["answer"]
    assert (second["mode"], second["model"], second["cost_usd"]) == ("live", tiny_model().name, 0)
    assert command("model", "status") == server
    opening = second["steps"][0]["usage"]
    assert opening["cache_read_input_tokens"] > 5 * opening["input_tokens"]


def test_a_check_in_reaches_the_database(agent):
    asked = ask(agent, "Asset LT-4107 has been returned. Take it back.")

    assert asked.ending == ("succeeded", None)
    assert writes(agent.db).count("checkin_asset") == 1
    held = rows(agent.db, "SELECT tag FROM assets WHERE custodian_id IS NOT NULL")
    assert held == [{"tag": "LT-5230"}]


def test_it_names_the_service_that_a_failure_takes_down(agent):
    run = ask(agent, "What is the impact if SV-9001 fails?").run.model_dump(mode="json")

    assert [(name, ok) for name, _, ok in calls(run)] == [("impact_analysis", True)]
    assert "Webmail" in run["answer"]


def test_the_server_streams_its_answer(agent, empty_url, tmp_path):
    with server_process(tmp_path / "log", "--local", DATABASE_URL=empty_url) as (_, client):
        events = stream(client, create_run(client, "Who is the custodian of asset LT-5230?"), timeout=900)

    assert "Tomas Ferreira" in shown_text(events)
    assert sum(event.name == "text" for event in events) > 1
    assert events[-1].data["status"] == "succeeded"


def test_a_prompt_that_cannot_fit_is_named_as_such(home, empty):
    settings = Settings(agent_provider="local", agent_context_tokens=4096)
    with Agent(empty, settings, models=models_for(settings)) as agent:
        asked = ask(agent, " ".join(str(number % 1000) for number in range(4000)))

    assert asked.ending == ("failed", "context_window")


def test_stopping_ends_the_process(home):
    command("model", "start")
    process = LlamaServer(home).running().process()

    assert command("model", "stop") == {"stopped": True}
    assert not process.is_running() or process.status() == "zombie"
    assert command("model", "status") == {"running": False}
