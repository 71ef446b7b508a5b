"""A channel hears of each new match of a check once."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.notifying.matches import announce_matches
from assetpilot.notifying.wording import notice
from assetpilot.store.jobs import queue
from tests.importing.files import load
from tests.notifying.conftest import Office
from tests.support.sql import execute, value

UNENCRYPTED = [{"field": "encrypted", "value": False}]


@pytest.fixture
def office(make_agent, empty):
    execute(
        empty, "INSERT INTO assets (tag, name, encrypted) SELECT 'L' || n, 'L' || n, n > 2 FROM generate_series(1, 4) n"
    )
    office = Office(lambda **settings: make_agent(empty, **settings))
    office.call("create_records", kind="checks", records=[{"name": "Open", "of_kind": "assets", "where": UNENCRYPTED}])
    return office


@pytest.fixture
def news(empty, clock):
    """What the outbox has gained, once the checks have run."""

    def take():
        announce_matches(empty, clock)
        sent = value(empty, "SELECT json_agg(payload ORDER BY position) FROM queue") or []
        execute(empty, "DELETE FROM queue")
        return [(each["type"], [item["name"] for item in each["data"].get("items", [])]) for each in sent]

    return take


def listen(office, *checks, type="slack", address="#it", name="ops"):
    body = {"name": name, "type": type, "address": address, "events": ["check.*"], "checks": checks}
    return office.request("POST", "/channels", body)


def edit(office, **values):
    assert office.call("update_records", kind="checks", records=["Open"], values=values)["ok"]


def encrypt(db, tag, flag):
    execute(db, "UPDATE assets SET encrypted = :flag WHERE tag = :tag", flag=flag, tag=tag)


def test_each_match_is_news_once_and_again_when_it_comes_back(office, empty, news):
    listen(office)
    assert news() == [("check.matched", ["L1", "L2"])]
    encrypt(empty, "L3", False)
    encrypt(empty, "L1", True)
    assert (news(), news()) == ([("check.matched", ["L3"])], [])
    encrypt(empty, "L1", False)
    assert news() == [("check.matched", ["L1"])]

    edit(office, enabled=False)
    encrypt(empty, "L4", False)
    assert news() == []
    edit(office, enabled=True, where=[{"field": "tag", "op": "contains", "value": "L"}], sort="-tag")
    assert news() == [("check.matched", ["L4"])]


def test_records_of_another_kind_are_news_though_their_ids_are_the_same(office, empty, news):
    execute(empty, "INSERT INTO people (name) VALUES ('Ann')")
    listen(office)
    news()
    edit(office, of_kind="people", where=[])
    assert news() == [("check.matched", ["Ann"])]


def test_a_broken_check_is_announced_once_and_forgets_nothing(office, empty, news):
    listen(office)
    news()
    sql = "UPDATE checks SET conditions = :conditions WHERE name = 'Open'"
    execute(empty, sql, conditions=json.dumps([{"field": "gone", "value": 1}]))
    assert news() == [("check.broken", [])]
    encrypt(empty, "L3", False)
    assert news() == []
    edit(office, where=UNENCRYPTED)
    assert news() == [("check.matched", ["L3"])]


def test_a_channel_hears_only_of_the_checks_that_it_named_even_once_renamed(office, empty, news):
    with pytest.raises(AssetPilotError, match='Near ones: "Lost assets"'):
        listen(office, "Lost asets")
    assert listen(office, "lost assets")["checks"] == ["Lost assets"]
    execute(empty, "UPDATE checks SET name = 'Missing' WHERE name = 'Lost assets'")
    execute(empty, "UPDATE assets SET status = 'lost' WHERE tag = 'L4'")
    assert news() == [("check.matched", ["L4"])]
    assert office.request("GET", "/channels")[0]["checks"] == ["Missing"]


def test_a_new_day_and_an_import_that_changes_no_record_are_noticed(office, empty, news, clock):
    load(empty, "tag,model\nL1,X1\n", source="register")
    listen(office, "Discrepancies with sources")
    assert news() == []
    load(empty, "tag,model\nL1,X2\n", source="other")
    assert news() == [("check.matched", ["L1: model"])]

    execute(empty, "UPDATE assets SET warranty_until = '2027-02-04' WHERE tag = 'L2'")
    listen(office, "Warranties that end within 90 days", name="buyers")
    assert news() == []
    assert announce_matches(empty, office.at("2026-11-06T00:00:00Z").clock)
    assert news() == [("check.matched", ["L2"])]


def test_two_workers_send_one_bounded_message_in_each_format(office, empty, hook, slack, mailbox):
    office.settings = slack.settings | {"smtp_url": mailbox.url, "mail_from": "it@example.test"}
    execute(empty, "INSERT INTO assets (tag, name, encrypted) SELECT n, n, false FROM generate_series(1000, 1999) n")
    execute(empty, "UPDATE assets SET tag = '0', name = '<!channel> *now*' WHERE tag = 'L1'")
    listen(office, type="webhook", address=hook.url, name="hook")
    listen(office, type="email", address="it@example.test", name="mail")
    listen(office)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: office.tick(), range(2)))
    office.tick("2026-11-06T10:00:00Z")

    (event,), (posted,), ((_, mail),) = hook.events, slack.shown(), mailbox.mails
    data = event["data"]
    assert (data["check"]["name"], data["total"], data["matches"], len(data["items"])) == ("Open", 1002, 1002, 50)
    assert data["items"][0] == {"id": 1, "name": "<!channel> *now* (0)"}
    assert "and 952 more" in posted and "<!channel>" not in posted
    assert mail["Subject"] == "Open: 1,002 new matches"


def test_a_change_starts_the_worker_only_if_a_channel_listens(office, empty):
    def wakes():
        with empty.transaction() as tx:
            tx.execute("UPDATE assets SET encrypted = NOT encrypted")
            return queue.has_new_work(tx)

    assert not wakes()
    listen(office)
    assert wakes()


def test_the_digest_reads_the_checks(office, empty, hook):
    execute(empty, "INSERT INTO stock (name, quantity, reorder_at) VALUES ('Toner', 0, 1)")
    execute(empty, """UPDATE checks SET conditions = '[{"field": "gone", "value": 1}]' WHERE name = 'Lost assets'""")
    office.channel("webhook", hook.url, "digest")
    office.tick()

    data = hook.events[0]["data"]
    assert data["attention"]["stock.low"] == 1
    first, second, third, *_ = lines = notice("digest", data).lines
    assert (first, second) == ("• Stock that is low: 1.", "• Open: 2.")
    assert third.startswith('• Lost assets is broken: assets have no field "gone"')
    assert "Silent devices" in lines[-1] and not any("stock item is low" in line for line in lines)
    del data["checks"]
    assert notice("digest", data).lines[0] == "• 1 stock item is low."


def test_the_terminal_keeps_checks_and_exits_with_their_state(cli, empty, empty_url):
    execute(empty, "INSERT INTO assets (tag, name) VALUES ('L1', 'L1')")
    added = cli("check", "add", "No serial", "assets", "--where", "serial=", url=empty_url)
    assert "It matches 1 asset now." in added.stdout
    failing = cli("check", "run", "--json", url=empty_url)
    assert (failing.returncode, json.loads(failing.stdout)[0]["name"]) == (3, "No serial")
    execute(empty, """UPDATE checks SET conditions = '[{"field": "gone", "value": 1}]' WHERE name = 'No serial'""")
    assert [cli("check", "run", *names, url=empty_url).returncode for names in ([], ["lost assets"])] == [4, 0]
