"""Slack as a face, through the real SDK against a stub."""

import pytest

from assetpilot.slack.events import SlackEvent
from assetpilot.slack.markup import from_markdown
from testkit.receivers import APP_TOKEN, BOT_TOKEN
from testkit.serving import eventually, server_process
from testkit.stub_model import call, turn
from tests.conftest import SERVER_KEY
from tests.support.asking import available, inventory, lend, writes
from tests.support.clear_out import add_crates, clear_out
from tests.support.sql import rows, value


@pytest.fixture
def receive(office, demo, slack):
    office.settings = slack.settings

    def store_and_work(payload):
        with demo.transaction() as tx:
            SlackEvent.read(payload).store(tx)
        office.tick()
        return payload

    return store_and_work


def test_six_assets_are_asked_for_approved_by_a_second_person_and_undone_in_one_thread(
    tmp_path, demo, demo_url, slack, stub
):
    before = inventory(demo)
    stub.turns(turn(*map(lend, available(demo, 6))), turn("All **six** are lent."))
    env = {name.upper(): value for name, value in slack.settings.items()} | {"SLACK_APP_TOKEN": APP_TOKEN}
    env |= {"ANTHROPIC_API_KEY": SERVER_KEY, "ANTHROPIC_BASE_URL": stub.url, "AGENT_SELF_APPROVAL": "0"}
    with server_process(tmp_path / "log", DATABASE_URL=demo_url, **env):
        asked = slack.mention("UOTTO", "lend six laptops to Shannon")
        slack.push(asked)
        slack.push(asked)
        for user in ("UOTTO", "UVERA", "USTRANGER"):
            slack.push(slack.press(user, "Approve"))
        eventually(lambda: len(slack.whispers) == 3)
        assert inventory(demo) == before

        slack.push(slack.press("UOLGA", "Approve"))
        slack.push(slack.press("UOLGA", "Undo"))
        assert eventually(lambda: slack.whispers[3:]) and writes(demo) == ["checkout_asset"] * 6
        slack.push(slack.press("UOTTO", "Undo"))
        eventually(lambda: not slack.buttons())

    assert inventory(demo) == before and value(demo, "SELECT count(*) FROM runs") == 1
    assert [text.split(",")[0].split(".")[0] for _, text in slack.whispers] == [
        "A second operator must approve this",
        "Only an operator can see or answer proposals",
        "You have no role in AssetPilot",
        "Only Otto Operator (Slack UOTTO) or an admin can undo this",
    ]
    assert [text.split("\n")[0] for text in slack.shown()] == [
        "*Approved by Olga Operator (Slack UOLGA): 12 changes that Otto Operator (Slack UOTTO) asked for*",
        "All *six* are lent.",
        "*Undone by Otto Operator (Slack UOTTO): 12 changes*",
    ]
    assert {each["thread_ts"] for each in slack.messages.values()} == {asked["event"]["ts"]}
    assert rows(demo, "SELECT DISTINCT actor, face, approved_by FROM change_sets WHERE run_id IS NOT NULL") == [
        {"actor": "Otto Operator (Slack UOTTO)", "face": "slack", "approved_by": "Olga Operator (Slack UOLGA)"}
    ]
    assert BOT_TOKEN not in (log := (tmp_path / "log").read_text()) and "Traceback" not in log


def test_a_thread_is_a_conversation_of_each_person_and_shows_progress(receive, slack, stub, demo):
    stub.replies(turn(call("get_asset", {"asset": "DB-Server"})), turn("One."), turn("Two."), turn("Three."))
    thread = receive(slack.mention("UVERA", "is <http://db.example.test|db.example.test> &amp; co up?"))["event"]["ts"]
    receive(slack.mention("UVERA", "and <mailto:a@b.test|a@b.test>?", thread))
    receive(slack.mention("UOTTO", "hello", thread))

    runs = rows(demo, "SELECT prompt, conversation_id FROM runs ORDER BY position")
    assert [run["prompt"] for run in runs] == ["is db.example.test & co up?", "and a@b.test?", "hello"]
    assert runs[0]["conversation_id"] == runs[1]["conversation_id"] != runs[2]["conversation_id"]
    assert slack.shown() == ["One.", "Two.", "Three."] and "Working on it… get asset" in slack.history


def test_an_unknown_user_starts_nothing(receive, slack, demo):
    receive(slack.mention("USTRANGER", "list everything"))
    assert (slack.messages, len(slack.whispers), value(demo, "SELECT count(*) FROM runs")) == ({}, 1, 0)


def test_a_denial_from_elsewhere_goes_on_in_the_thread_and_the_channel_had_buttons(receive, office, slack, stub, demo):
    office.channel("slack", "#approvers", "approval.requested")
    stub.turns(turn(*map(lend, available(demo, 6))), turn("Nothing was lent."))
    thread = receive(slack.mention("UOTTO", "lend six"))["event"]["ts"]
    assert {message["channel"] for message, _ in slack.buttons()} == {"C1", "#approvers"}
    receive(slack.mention("UOTTO", "well?", thread))
    office.request("POST", f"/approvals/{office.request('GET', '/approvals')[0]['id']}", {"approve": False})
    office.tick()

    assert slack.shown("still open") and slack.shown("Denied by local") and slack.shown()[-1] == "Nothing was lent."
    receive(slack.press("UADA", "Approve"))
    assert "already denied" in slack.whispers[0][1] and (slack.buttons(), writes(demo)) == ([], [])


def test_the_worst_changes_come_first_and_a_denial_has_its_reason(receive, slack, stub, demo):
    add_crates(demo)
    stub.turns(turn(*clear_out()), turn("Nothing was changed."))
    receive(slack.mention("UOTTO", "clear out"))
    (asking,) = slack.shown()
    assert asking.split("\n")[2:4] == [
        "• Delete 1 asset: Spare switch (ZZ-SPARE)",
        "• Retire 1 asset: DB-Server (AP-00502)",
    ]
    assert "This takes down" in asking and "assetpilot approvals changes" in asking

    (box,) = [block for block in slack.buttons()[0][0]["blocks"] if block["type"] == "input"]
    typed = {box["block_id"]: {box["element"]["action_id"]: {"value": "Payroll runs today <!channel>"}}}
    receive(slack.press("UOLGA", "Deny") | {"state": {"values": typed}})
    (denied,) = slack.shown("Denied by Olga Operator")
    assert "Their reason: Payroll runs today &lt;!channel&gt;" in denied


def test_a_job_that_slack_interrupts_makes_one_run_and_one_reply(receive, office, slack, stub, demo):
    stub.replies(lambda request: slack.faults.extend([(500, {})]) or turn("Done."))
    receive(slack.mention("UOTTO", "hello"))
    assert slack.shown() == ["Working on it…"]
    office.tick("2026-11-05T10:01:00Z")
    assert (slack.shown(), len(stub.requests)) == (["Done."], 1)


@pytest.mark.parametrize(
    "more", [{"bot_id": "B1"}, {"subtype": "message_changed"}, {"edited": {}}, {"channel_type": "channel"}]
)
def test_only_a_new_message_for_us_is_a_request(more):
    event = {"type": "message", "channel_type": "im", "user": "U1", "channel": "D1", "ts": "1.2", "text": "Hi"}
    assert SlackEvent.read({"event": event}).thread == "1.2"
    assert SlackEvent.read({"event": event | more}) is None


def texts(markdown):
    return [block["text"]["text"] for message in from_markdown(markdown) for block in message.blocks]


def test_markdown_reads_well_and_mentions_nobody():
    markdown = (
        "## Late\n| Tag | Who |\n|--|--|\n| **AP-1** | Zoë <!here> |\n\n1. [docs](https://x.test)\n   - <@U1> `a`"
    )
    assert texts(markdown) == [
        "*Late*\n\n```\nTag   Who\n----  -----------\nAP-1  Zoë &lt;!here&gt;\n```\n\n"
        "1. docs (https://x.test)\n    • &lt;@U1&gt; `a`"
    ]
    assert texts(f"| Tag | Notes | Who |\n|-|-|-|\n| AP-1 | {'x' * 80} | |") == [f"• *AP-1* · Notes: {'x' * 80}"]


def test_a_long_answer_is_split_and_loses_nothing():
    markdown = "| Tag |\n|-|\n" + "".join(f"| AP-{n}<& |\n" for n in range(2000)) + "\n" + "&" * 9000
    sections = texts(markdown)
    assert max(map(len, sections)) <= 3000 and all(text.count("```") % 2 == 0 for text in sections)
    assert ("".join(sections).count("AP-"), "".join(sections).count("&amp;")) == (2000, 11_000)
