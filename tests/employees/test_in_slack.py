"""Employees in Slack, through the real SDK against a stub."""

import pytest

from assetpilot.slack.events import SlackEvent
from assetpilot.slack.messages import about_notice
from testkit.receivers import StubSlack
from testkit.stub_model import call, results_in, turn
from tests.notifying.conftest import Office
from tests.support.sql import rows, value

NADIA, MANAGER, HENRIK = "UNADIA", "UMARGUERITE", "UHENRIK"
TERMS = "Return it <when> you leave."


@pytest.fixture
def slack():
    with StubSlack() as stub:
        stub.people |= {NADIA: "Nadia", MANAGER: "Marguerite", HENRIK: "Henrik"}
        names = {NADIA: "nadia.karim", MANAGER: "marguerite.little", HENRIK: "henrik.dahl"}
        stub.emails = {user: f"{name}@example.com" for user, name in names.items()}
        stub.settings["slack_roles"] += ",*=employee"
        yield stub


@pytest.fixture
def office(make_agent, slack):
    office = Office(make_agent)
    office.settings = slack.settings
    return office


@pytest.fixture
def receive(office, demo):
    def store_and_work(payload):
        with demo.transaction() as tx:
            SlackEvent.read(payload).store(tx)
        office.tick()

    return store_and_work


def sent_to(slack, channel):
    return [each["shown"] for each in slack.messages.values() if each["channel"] == channel]


def buttons(slack):
    return [(message["channel"], button["text"]["text"]) for message, button in slack.buttons()]


def test_a_request_goes_through_approval_and_fulfilment_to_acceptance(receive, office, slack, stub, demo):
    office.channel("slack", "borrower", "request.*", "holding.*", name="staff")
    office.channel("slack", "#it", "request.*", name="it")
    office.request("POST", "/terms", {"name": "General", "text": TERMS})
    office.request("POST", "/assets", {"tag": "PEN-1", "name": "Cintiq", "category": "Pen display"})
    wish = call("create_request", {"type": "equipment", "item": "pen display", "reason": "<!channel> To draw"})
    stub.turns(turn(wish), lambda request: turn(results_in(request)[0]["data"]["summary"]))

    receive(slack.mention(NADIA, "I need a pen display"))
    assert "waits for Marguerite Little" in sent_to(slack, "C1")[0]
    assert "&lt;!channel&gt; To draw" in sent_to(slack, MANAGER)[0]
    assert buttons(slack) == [(MANAGER, "Approve"), (MANAGER, "Deny")]

    for impostor in (NADIA, HENRIK, "UVERA"):
        receive(slack.press(impostor, "Approve"))
    assert len(slack.whispers) == 3 and value(demo, "SELECT status FROM requests") == "open"

    approval = slack.press(MANAGER, "Approve")
    receive(approval | {"state": {"values": {"reason": {"reason": {"value": "Go ahead"}}}}})
    assert "To draw" in sent_to(slack, MANAGER)[0] and "It waits for IT" in sent_to(slack, MANAGER)[0]
    assert "Go ahead" in sent_to(slack, NADIA)[-1] and buttons(slack) == [("#it", "Fulfil")]

    receive(slack.press(MANAGER, "Fulfil"))
    receive(slack.press("UOTTO", "Fulfil"))
    assert len(slack.whispers) == 4 and "PEN-1" in sent_to(slack, MANAGER)[-1]
    assert "Return it &lt;when&gt; you leave." in "".join(sent_to(slack, NADIA))

    receive(slack.press("UOTTO", "Accept"))
    receive(slack.press(NADIA, "Accept"))
    assert len(slack.whispers) == 5 and buttons(slack) == []
    assert rows(demo, "SELECT accepted_terms FROM checkouts WHERE accepted_at IS NOT NULL") == [
        {"accepted_terms": TERMS}
    ]
    assert rows(demo, "SELECT actor, operation FROM change_sets WHERE face = 'slack' ORDER BY position") == [
        {"actor": f"Nadia (Slack {NADIA})", "operation": "create_request"},
        {"actor": f"Marguerite (Slack {MANAGER})", "operation": "answer_request"},
        {"actor": "Otto Operator (Slack UOTTO)", "operation": "answer_request"},
        {"actor": f"Nadia (Slack {NADIA})", "operation": "confirm_holding"},
    ]


def test_only_a_confirmed_email_of_this_workspace_makes_an_employee(receive, slack, demo):
    slack.unconfirmed.add(NADIA)
    slack.emails["UOUTSIDER"] = slack.emails[HENRIK]
    slack.outsiders |= {"UOUTSIDER", MANAGER}
    for user in (NADIA, "UOUTSIDER", MANAGER, "UNOEMAIL"):
        receive(slack.mention(user, "What do I have?"))

    assert ["no present employee" in text for _, text in slack.whispers] == [True] * 4
    assert (slack.messages, value(demo, "SELECT count(*) FROM runs")) == ({}, 0)


def test_words_that_are_cut_short_get_no_button():
    accept = {"label": "Accept", "tool": "confirm_holding", "input": {}, "typed_into": None, "style": None}
    whole, cut = (about_notice("Terms", ["x" * length], [accept]).blocks for length in (399, 400))
    assert (whole[-1]["type"], cut[-1]["type"]) == ("actions", "section")
