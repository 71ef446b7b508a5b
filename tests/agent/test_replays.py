"""The recordings, and the scripted model that makes them."""

import json
import shutil

import pytest

from assetpilot.agent.replay.catalog import Catalog, replay_directory
from assetpilot.agent.replay_builder import PROMPTS
from assetpilot.agent.scripted.inventory import SCRIPTS
from assetpilot.domain.errors import AssetPilotError
from testkit.serving import shown_text
from tests.support.asking import ME, ask, follow, start, writes
from tests.support.sql import execute


@pytest.fixture
def keyless(make_agent):
    return make_agent(anthropic_api_key=None)


def test_the_stored_replays_are_current(cli, server_url):
    result = cli("replays", "verify", url=server_url)
    assert (result.returncode, result.stdout) == (0, "All 8 replays are current.\n"), result.stderr


def test_verify_names_stale_missing_and_stray_files(cli, server_url, tmp_path):
    folder = shutil.copytree(replay_directory(), tmp_path / "replays")
    (folder / "check-in.json").write_text((folder / "check-in.json").read_text().replace("Rafael", "Rachel"))
    (folder / "check-out.json").rename(folder / "stray.json")
    result = cli("replays", "verify", "--dir", folder, "--json", url=server_url)

    assert result.returncode == 1
    assert json.loads(result.stdout)["error"]["details"]["stale"] == ["check-in.json", "check-out.json", "stray.json"]


def test_every_replay_plays_as_recorded_and_changes_nothing(keyless, demo):
    assert [replay.slug for replay in keyless.catalog.replays] == list(PROMPTS)
    for replay in keyless.catalog.replays:
        run, events = ask(keyless, replay.prompt)
        assert [event[:2] for event in events[:-1]] == [(event.name, event.data) for event in replay.events]
        assert (run.mode, run.recorded, events[-1].data["recorded"]) == ("replay", "synthetic", "synthetic")
        assert (run.status, run.steps, run.cost_usd) == ("succeeded", replay.steps, 0)
        assert shown_text(events) == run.answer
    assert writes(demo) == []


def test_the_conflict_replay_fails_and_then_searches(keyless):
    results = ask(keyless, "Check out AP-00016 to Marguerite Little").named("tool_result")
    assert [(each["name"], each["is_error"]) for each in results] == [
        ("checkout_asset", True),
        ("search_assets", False),
    ]


def test_matching_ignores_case_and_punctuation_but_not_the_record():
    catalog = Catalog()
    assert catalog.find("  what BREAKS if db server goes down!! ").slug == "db-server-impact"
    assert catalog.find("Check in asset AP-00015") is None
    assert all(catalog.find(alias).slug == slug for slug, prompts in PROMPTS.items() for alias in prompts)


def test_a_replay_is_chosen_by_itself_only_on_the_demo_with_no_model(keyless, make_agent, demo):
    assert start(make_agent(), "Summarize the fleet").mode == "live"
    assert start(keyless, "Summarize the fleet").mode == "replay"
    execute(demo, "INSERT INTO services (name) VALUES ('Ours')")
    with pytest.raises(AssetPilotError) as refused:
        start(keyless, "Summarize the fleet")

    assert (refused.value.code, len(refused.value.details["replays"])) == ("no_model", 8)
    assert start(keyless, "Summarize the fleet", mode="replay").mode == "replay"


def test_an_interrupted_replay_goes_on_where_it_was(keyless):
    run = start(keyless, "Summarize the fleet")
    reader = iter(keyless.follow(ME, run.id, speed=4))
    next(reader)
    reader.close()

    assert len(follow(keyless, run).events) == len(keyless.catalog.find("fleet-summary").events) + 1


def test_the_scripted_model_acts_on_the_live_inventory(keyless, demo):
    lent, _ = ask(keyless, "check out AP-00009 to Peter Kuhn for 3 days", mode="mock")
    returned, _ = ask(keyless, "Check in AP-00009.", mode="mock", conversation_id=str(lent.conversation_id))

    assert (lent.mode, lent.model, lent.cost_usd) == ("mock", "scripted", 0)
    assert "due back on 2026-11-08" in lent.answer
    assert "Peter Kuhn returned it on time" in returned.answer
    assert writes(demo) == ["checkout_asset", "checkin_asset"]


def test_the_scripted_model_owns_up_to_errors_and_unknown_prompts(keyless):
    assert "Near matches: DB-Server" in ask(keyless, "What breaks if DB-Serve dies?", mode="mock").run.answer
    unknown = ask(keyless, "Write me a poem", mode="mock").run.answer
    assert all(script.example in unknown for script in SCRIPTS)
