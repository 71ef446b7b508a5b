"""What a release stored opens whole, and reads the same."""

import json
import re
from collections import Counter
from hashlib import sha256

import pytest

from assetpilot.api.app import create_app
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate, migrations
from assetpilot.store.scratch import scratch_database
from testkit.serving import serving, stream
from testkit.stub_model import turn
from tests.release.questions import content_of
from tests.release.record import restore
from tests.support.sql import rows, value

# Neither means anything beyond the requests that follow it.
OPAQUE = ("version", "next_cursor")


def test_no_released_migration_has_changed(release):
    today = {each.name: sha256(each.sql.encode()).hexdigest() for each in migrations()}
    assert release["migrations"].items() <= today.items()


@pytest.fixture
def as_released(release, server_url, monkeypatch):
    with scratch_database(server_url) as url, Database.at(url) as db:
        with monkeypatch.context() as patch:
            released = [each for each in migrations() if each.name in release["migrations"]]
            patch.setattr("assetpilot.store.migrate.migrations", lambda: released)
            patch.setattr("assetpilot.store.secrecy.shapes_are_current", lambda tx: True)
            migrate(db)
        restore(db, release)
        yield db


@pytest.fixture
def upgraded(as_released):
    migrate(as_released)
    return as_released


@pytest.fixture
def client(upgraded, make_agent):
    """It has no worker, so nothing is sent to the addresses in the database."""
    with serving(create_app(make_agent(upgraded, agent_approval_threshold=1))) as client:
        yield client


def all_rows(db):
    tables = [each["tablename"] for each in rows(db, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")]
    return {table: [each["row"] for each in rows(db, f"SELECT to_jsonb(t) AS row FROM {table} t")] for table in tables}


def rows_lost(before, after):
    """How many rows of each table are gone or changed. A row may have gained columns."""
    lost = Counter()
    for table, old_rows in before.items():
        for old in old_rows:
            if not any(old.items() <= new.items() for new in after.get(table, ())):
                lost[table] += 1
    return lost


def test_a_lost_or_changed_row_would_be_noticed():
    before = {"a": [{"id": 1, "x": 1}, {"id": 2, "x": 1}], "b": [{"id": 1}], "c": [{"id": 1, "x": None}]}
    after = {"a": [{"id": 1, "x": 1, "y": 0}, {"id": 2, "x": 2}], "c": [{"id": 1}]}
    assert rows_lost(before, after) == {"a": 1, "b": 1, "c": 1}


@pytest.mark.parametrize("release", ["0.2.0"], indirect=True)
def test_the_recording_fills_every_table(as_released):
    empty = [table for table, found in all_rows(as_released).items() if not found]
    assert empty == ["open_streams"]  # It has a row only while somebody reads a stream.


def test_every_row_is_kept(release, as_released):
    before = all_rows(as_released)
    migrate(as_released)
    changed_on_purpose = {}
    if release["version"] == "0.1.0":
        before["budget_holds"] = before.pop("reservations")  # The table was renamed.
        changed_on_purpose = {"dependencies": 2}  # The last test of this file says how.

    assert rows_lost(before, all_rows(as_released)) == changed_on_purpose


def differences(old, new, place=""):
    """An object may have gained fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old:
            if name not in new:
                yield f"{place}.{name} is gone"
            elif name in OPAQUE:
                yield from differences(bool(old[name]), bool(new[name]), f"{place}.{name}")
            else:
                yield from differences(old[name], new[name], f"{place}.{name}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{place}[{index}]")
    elif old != new:
        yield f"{place} was {old!r:.300}, and is {new!r:.300}"


def test_a_different_answer_would_be_noticed():
    old = {"a": [{"b": 1, "version": "x"}], "c": None, "d": [1], "next_cursor": "x"}
    new = {"a": [{"b": 2, "version": "y", "added": 1}], "d": [1, 2], "next_cursor": None}
    places = [line.split()[0] for line in differences(old, new)]
    assert places == [".a[0].b", ".c", ".d", ".next_cursor"]


def answers_that_stand(release):
    """Without what the changelog says was changed on purpose."""
    total_first = r"There are \2 in all, and this page has only \1."
    answers = json.loads(re.sub(r"Shown: (\d+) of (\d+)\.", total_first, json.dumps(release["answers"])))
    if release["version"] != "0.1.0":
        return [with_monitoring_credited(asked) for asked in answers]
    standing = []
    for asked in answers:
        text = re.sub(r'"last_seen_on": "[^"]+"', '"last_seen_on": null', json.dumps(asked))
        is_about_merged_groups = re.search(r'"group": "(cache|CACHE)"', text) or "Shop" in json.dumps(asked["body"])
        if not is_about_merged_groups:
            standing.append(json.loads(text))
    return standing


def with_monitoring_credited(asked):
    """An alert resolved the first incident. Events of one moment are in the order of their texts."""
    asked = json.loads(json.dumps(asked).replace("local resolved it.", "Monitoring resolved it."))
    if asked["path"] == "/api/incidents/1/timeline":
        events = asked["answer"]["data"]["timeline"]["items"]
        events[6], events[7] = events[7], events[6]
    return asked


def with_conditions_applied(client, attention):
    """A client only passes these conditions on to a list, so what counts is which records they find."""
    entries = []
    for entry in attention["data"]:
        found = client.get(f"/api/{entry['kind']}", params={"where": json.dumps(entry["where"])}).json()["data"]
        assert len(found) == entry["total"]
        entries.append(entry | {"where": [record["id"] for record in found]})
    return attention | {"data": entries}


def test_its_database_reads_the_same(release, client):
    found, answers = [], answers_that_stand(release)
    for asked in answers:
        old, new = asked["answer"], content_of(client.request(asked["method"], asked["path"], json=asked["body"]))
        if asked["path"] == "/api/attention":
            # Checks have been added since.
            titles = {entry["title"] for entry in old["data"]}
            new["data"] = [entry for entry in new["data"] if entry["title"] in titles]
            old, new = with_conditions_applied(client, old), with_conditions_applied(client, new)
        found += [f"{asked['path']} {asked['body'] or ''}: {line}" for line in differences(old, new)]

    assert len(answers) > 50
    assert not found, "\n".join(found)


def test_its_token_is_still_accepted(release, client):
    me = client.get("/api/me", headers={"Authorization": f"Bearer {release['token']}"}).json()["data"]
    assert (me["name"], me["role"]) == ("olga", "operator")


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


@pytest.mark.parametrize("release", ["0.1.0"], indirect=True)
def test_groups_that_only_case_told_apart_become_one(client, upgraded):
    groups = rows(upgraded, "SELECT target, group_name FROM dependencies WHERE group_name IS NOT NULL ORDER BY id")
    impact = client.post("/api/impact", json={"nodes": ["cache-1"]}).json()["data"]

    assert groups == [{"target": 5, "group_name": "Cache"}, {"target": 6, "group_name": "Cache"}]
    assert (impact["counts"]["services"], impact["counts"]["degraded"]) == (0, 1)
    assert len(client.get("/api/audit?operation=migration").json()["data"]) == 2
