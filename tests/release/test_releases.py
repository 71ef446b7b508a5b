"""The two promises, against what `record.py` recorded of each release."""

import gzip
import json
import re
from hashlib import sha256
from importlib import import_module
from pathlib import Path

import pytest

from assetpilot.api.app import create_app
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate, migrations
from assetpilot.store.scratch import scratch_database
from checks import surface
from checks.references.markdown import DOCS
from testkit.serving import serving, stream
from testkit.stub_model import turn
from tests.support.sql import execute, rows, value


@pytest.fixture(scope="module", params=sorted(Path(__file__).parent.glob("*.json.gz")), ids=lambda path: path.name[:7])
def release(request):
    return json.loads(gzip.decompress(request.param.read_bytes()))


def lost(old, new):
    found = {}
    for name, items in old.items():
        now = set(new.get(name, ()))
        found[name] = (now - set(items) if name.endswith(surface.NEEDS) else set(items) - now) if name in new else "all"
    return {name: items for name, items in found.items() if items}


def test_every_route_flag_setting_and_tool_input_is_still_there(release):
    assert lost(release["outside"], surface.outside()) == {}


def test_a_loss_or_a_new_demand_would_be_noticed():
    old = {"a takes": ["x", "y"], "a needs": ["x"], "b takes": []}
    assert lost(old, {"a takes": ["x", "z"], "a needs": ["x", "z"]}) == {
        "a takes": {"y"},
        "a needs": {"z"},
        "b takes": "all",
    }


def still_callable(old, new):
    """Whether every call that fitted the old parameters fits the new ones."""
    if old is None or new is None:
        return old == new
    was_required = {name.strip("*") for name in old if not name.endswith("=")}
    is_required = {name.strip("*") for name in new if not name.endswith("=")}
    old_order, new_order = ([name.strip("=") for name in each if name[0] != "*"] for each in (old, new))
    all_kept = {name.strip("*=") for name in old} <= {name.strip("*=") for name in new}
    return all_kept and is_required <= was_required and new_order[: len(old_order)] == old_order


@pytest.mark.parametrize(
    ("new", "fits"),
    [
        (["a", "b=", "*c="], True),
        (["a=", "b=", "d=", "*e=", "*c="], True),
        (["a", "b", "*c="], False),
        (["a", "d=", "b=", "*c="], False),
        (["a", "*b=", "*c="], False),
        (["a", "b="], False),
        (["a", "b=", "*c=", "*d"], False),
        (None, False),
    ],
)
def test_a_changed_signature_would_be_noticed(new, fits):
    assert still_callable(["a", "b=", "*c="], new) is fits


@pytest.fixture(scope="module")
def python_names():
    return surface.python_names()


def test_every_public_python_name_is_still_there(release, python_names):
    assert [name for name in release["python"] if name not in python_names] == []
    assert [name for name, old in release["python"].items() if not still_callable(old, python_names[name])] == []


def test_the_public_names_are_marked_and_are_those_of_the_manual(python_names):
    public = {(module, name) for module, names in surface.PUBLIC_NAMES.items() for name in names}
    manual = "".join(page.read_text(encoding="utf-8") for page in DOCS.rglob("*.md") if page.name != "contributing.md")
    imports = re.findall(r"^from (assetpilot\S*) import (.+)", manual, re.MULTILINE)

    assert {module: import_module(module).__all__ for module in surface.PUBLIC_NAMES} == surface.PUBLIC_NAMES
    assert set() < {(module, name) for module, names in imports for name in names.split(", ")} <= public
    assert [name for _, name in public if not re.search(rf"\b{name}\b", manual)] == []
    assert {*(f"{module}:{name}" for module, name in public), *surface.PUBLIC_METHODS} <= python_names.keys()


def test_no_released_migration_has_changed(release):
    today = {each.name: sha256(each.sql.encode()).hexdigest() for each in migrations()}
    assert release["migrations"].items() <= today.items()


@pytest.fixture
def upgraded(release, server_url, monkeypatch):
    with scratch_database(server_url) as url, Database.at(url) as db:
        with monkeypatch.context() as patch:
            released = [each for each in migrations() if each.name in release["migrations"]]
            patch.setattr("assetpilot.store.migrate.migrations", lambda: released)
            migrate(db)
        execute(
            db, f"SET LOCAL session_replication_role = replica; DELETE FROM assetpilot_migrations; {release['data']}"
        )
        migrate(db)
        yield db


@pytest.fixture
def client(upgraded, make_agent):
    with serving(create_app(make_agent(upgraded, agent_approval_threshold=1))) as client:
        yield client


def as_far_as(old, new):
    """The new answer without the fields that have been added."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: as_far_as(old[name], new[name]) for name in new if name in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


def test_its_database_reads_the_same(release, client):
    for path, old in release["answers"].items():
        # That release gave the day of an import as the day on which an asset was seen.
        for sighting in old.get("sources", ()) if isinstance(old, dict) else ():
            sighting["last_seen_on"] = None
        if "version" in old:  # It only says whether a record has changed between two reads.
            del old["version"]
        assert as_far_as(old, client.get(f"/api/{path}").json()["data"]) == old, path
    assert (
        client.get("/api/me", headers={"Authorization": f"Bearer {release['token']}"}).json()["data"]["name"] == "olga"
    )


def test_its_changes_can_be_undone(release, client, upgraded):
    client.post(f"/api/changes/{release['edit']}/undo").raise_for_status()
    client.post(f"/api/agent/runs/{release['run']}/undo").raise_for_status()

    assert value(upgraded, "SELECT notes FROM assets WHERE tag = 'L-3'") is None
    assert value(upgraded, "SELECT status FROM assets WHERE tag = 'L-1'") == "checked_out"


def test_its_waiting_run_can_be_approved_and_goes_on(release, client, upgraded, stub):
    stub.respond = lambda request: turn("Done too.")
    path = f"/api/agent/runs/{release['waiting']}"
    client.post(f"{path}/approval", json={"approve": True}).raise_for_status()

    assert stream(client, {"stream_url": f"{path}/stream"})[-1].data["status"] == "succeeded"
    assert value(upgraded, "SELECT status FROM assets WHERE tag = 'L-2'") == "available"


def test_groups_that_only_case_told_apart_become_one(client, upgraded):
    groups = rows(upgraded, "SELECT target, group_name FROM dependencies WHERE group_name IS NOT NULL ORDER BY id")
    impact = client.post("/api/impact", json={"nodes": ["cache-1"]}).json()["data"]

    assert groups == [{"target": 5, "group_name": "Cache"}, {"target": 6, "group_name": "Cache"}]
    assert (impact["counts"]["services"], impact["counts"]["degraded"]) == (0, 1)
    assert len(client.get("/api/audit?operation=migration").json()["data"]) == 2
