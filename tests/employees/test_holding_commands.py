"""The terminal's commands for a round, and for a holder's own answers."""

import json
import re

import pytest
from typer.testing import CliRunner

from assetpilot.api.app import create_app
from assetpilot.cli.main import app
from assetpilot.store.access import tokens
from testkit.serving import serving
from tests.employees.holders import ADMIN, Company


@pytest.fixture
def company(empty):
    return Company.founded(empty)


@pytest.fixture
def run(company, make_agent):
    """Runs a command on a server, with the token of `it`, who is also Di, or of `ann`."""
    requests = [
        tokens.TokenRequest(name="it", role="operator", person="Di"),
        tokens.TokenRequest(name="ann", role="employee", person="Ann"),
    ]
    with company.db.transaction() as tx:
        secrets = {each.name: tokens.create(tx, each, ADMIN).secret for each in requests}
    with serving(create_app(make_agent(company.db))) as client:
        yield lambda who, *arguments: CliRunner().invoke(
            app, arguments, env={"ASSETPILOT_URL": str(client.base_url), "ASSETPILOT_TOKEN": secrets[who]}
        )


def test_a_round_from_the_question_to_the_report(run):
    assert "on its way to 2 people" in run("it", "confirmation", "ask", "--department", "Sales").stdout
    assert run("ann", "holding", "waiting").stdout.splitlines() == [
        "To accept: L1 MacBook",
        "To confirm: C1 Camera",
        "To confirm: L1 MacBook",
    ]
    assert run("it", "holding", "waiting").stdout == "To accept: L4 Surface\n"
    run("ann", "holding", "have", "L1")
    run("ann", "holding", "dispute", "C1", "--notes", "Never\nhad it")
    assert "on its way to 1 person" in run("it", "confirmation", "remind").stdout

    assert run("it", "confirmation", "close").stdout.splitlines()[2:8] == [
        "Disputes: 1",
        "  Ann Lee, C1: Never had it",
        "People who have not answered: 1",
        "  Bob Roy (1 asset)",
        "People who could not be reached: 1",
        "  Cy Young (1 asset), they have no email",
    ]
    assert json.loads(run("it", "confirmation", "report", "--json").stdout)["status"] == "closed"


def test_terms_are_shown_before_they_can_be_accepted(run, company):
    company.set_terms("Keep it safe.")
    shown = run("ann", "holding", "accept", "L1")

    assert (shown.exit_code, company.loan("L1")["accepted_at"]) == (1, None) and "Keep it safe." in shown.stderr
    version = re.search(r"--terms-version (\w+)", shown.stderr)[1]
    assert "on its terms" in run("ann", "holding", "accept", "L1", "--terms-version", version).stdout
    assert run("ann", "holding", "waiting").stdout == "Nothing waits for you.\n"
