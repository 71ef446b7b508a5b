"""A record's text cannot drive whatever shows it."""

import io
import re

import pytest

from assetpilot.cli.common import out
from assetpilot.cli.tables import draw_table
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.questions import Question
from assetpilot.importing.calendar import calendar_feed
from assetpilot.importing.exporter import write_export
from assetpilot.notifying.addresses import mailbox as address_of
from tests.support.sql import execute

NAME = "Nas\x1b[2J\x07\x7f\x9b\u202ety\rone\nForged line"
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")


def assert_plain(text):
    assert "Nas[2Jty" in text and not CONTROLS.search(text.replace("\r\n", "\n"))


@pytest.fixture
def nasty(demo):
    execute(demo, "UPDATE assets SET name = :name WHERE id IN (SELECT asset_id FROM maintenance_tasks)", name=NAME)
    execute(demo, "UPDATE maintenance_tasks SET notes = :name", name=NAME)
    execute(
        demo, "INSERT INTO freezes (name, starts_on, ends_on) VALUES (:name, '2026-12-24', '2026-12-26')", name=NAME
    )
    return demo


def test_a_calendar_and_labels(nasty, clock):
    with nasty.snapshot() as tx:
        assert_plain(calendar_feed(tx, clock).decode())
    labels = io.BytesIO()
    write_export(nasty, clock, "assets", Question(query="Forged"), "labels", "http://127.0.0.1", labels)
    assert_plain(labels.getvalue().decode())


def test_mail_and_slack(nasty, office, mailbox, slack):
    office.settings = {"smtp_url": mailbox.url, "mail_from": "pilot@example.com", **slack.settings}
    office.channel("email", "it@example.com", "maintenance.due")
    office.channel("slack", "C0123456789", "maintenance.due", name="chat")
    assert office.tick() == {"succeeded": 2}
    ((_, mail),) = mailbox.mails
    assert_plain(mail.get_content())
    assert "\nForged" not in mail.get_content()
    assert "Nas[2Jty" in str(slack.messages) and "\\x1b" not in str(slack.messages)


def test_an_address():
    with pytest.raises(AssetPilotError, match="not an email address"):
        address_of("a\x1b[2J@example.com")


def test_whatever_a_command_prints():
    for show in (lambda: out.print(NAME), lambda: draw_table(["name"], [[NAME]], [False])):
        with out.capture() as printed:
            show()
        assert_plain(printed.get())
