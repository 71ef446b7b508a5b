"""A holder accepts what they were given, on terms that they were shown."""

import pytest

from assetpilot.api.app import create_app
from assetpilot.domain.caller import Role
from assetpilot.slack.markup import from_lines
from assetpilot.store.access import tokens
from testkit.serving import serving
from testkit.stub_model import call, results_in, turn
from tests.api.callers import bearer
from tests.employees.holders import ADMIN, Company
from tests.importing.files import export_csv, load
from tests.support.asking import ask
from tests.support.employees import caller_for
from tests.support.sql import execute, rows, value
from tests.tools.calls import code_of

CARE = "Keep it safe.\nReport a loss at once."


@pytest.fixture
def company(empty):
    return Company.founded(empty)


def test_the_holder_is_sent_the_terms_and_the_loan_keeps_their_text(company, clock):
    company.set_terms(CARE)
    company.lend("L5", "Ann")
    (notice,) = company.notices("holding.given")
    answer = company.press("Ann", notice)
    company.set_terms("Anything goes.")

    assert notice["person"]["email"] == "ann@example.com" and set(CARE.splitlines()) < set(notice["details"])
    assert answer["summary"] == "You have accepted Spare (L5) on its terms."
    assert (company.loan("L5")["accepted_at"], company.loan("L5")["accepted_terms"]) == (clock.now(), CARE)
    assert company.data("get_asset", asset="L5")["open_checkout"]["accepted_at"]


def test_without_terms_a_plain_accept_works_and_a_repeat_changes_nothing(company):
    assert "change_id" in company.says("Ann", "accept", "macbook")
    company.set_terms(CARE)
    again = Company(company.db, "2026-11-09T10:00:00Z").says("Ann", "accept", "L1")

    assert again == {"summary": "You accepted MacBook (L1) on 2026-11-05, and that stands.", "assets": ["L1"]}
    assert company.loan("L1")["accepted_terms"] is None


def test_terms_that_were_not_shown_are_not_accepted(company):
    company.lend("P1", "Ann")
    company.set_terms(CARE)
    company.lend("L5", "Ann")
    company.set_terms("You pay for any damage.")
    refusals = [company.press("Ann", notice) for notice in company.notices("holding.given")]

    assert [(each["code"], each["details"]["terms"]) for each in refusals] == [
        ("terms_not_shown", "You pay for any damage.")
    ] * 2
    assert value(company.db, "SELECT count(accepted_at) FROM checkouts") == 0
    company.says("Ann", "accept", "L5", terms_version=refusals[0]["details"]["terms_version"])
    assert company.loan("L5")["accepted_terms"] == "You pay for any damage."


def test_a_model_accepts_only_after_the_user_has_been_shown_the_terms(company, make_agent, stub):
    company.set_terms(CARE)
    version = company.says("Ann", "accept", "L1")["details"]["terms_version"]
    accepting = {"asset": "L1", "answer": "accept", "terms_version": version}
    stub.replies(
        turn(call("confirm_holding", accepting)),
        turn("The terms:\n> Keep it **safe**.\n> Report a loss at once.\nDo you agree?"),
    )
    agent, ann = make_agent(company.db), caller_for(company.db, "Ann")
    first, _ = ask(agent, "Yes, I accept the laptop", ann)

    assert "terms_not_shown" in str(results_in(stub.requests[-1]))
    assert company.loan("L1")["accepted_at"] is None
    stub.replies(turn(call("confirm_holding", accepting)), turn("Done."))
    ask(agent, "I agree", ann, conversation_id=str(first.conversation_id))
    assert company.loan("L1")["accepted_terms"] == CARE


def test_an_employee_lists_what_waits_with_the_terms_of_its_category(company, make_agent):
    company.set_terms(CARE)
    company.set_terms("No private calls.", "phones")
    company.set_terms("Not for Ann.", "Drone")
    company.lend("P1", "Ann")
    with company.db.transaction() as tx:
        token = tokens.create(tx, tokens.TokenRequest(name="ann", role="employee", person="Ann"), ADMIN).secret
    query = {"where": '[{"field": "awaits_acceptance", "value": true}]', "fields": "asset,terms,terms_version"}
    with serving(create_app(make_agent(company.db))) as client:
        waiting = client.get("/api/checkouts", params=query, headers=bearer(token)).json()["data"]
        terms = client.get("/api/terms", headers=bearer(token)).json()["data"]
        given = {"asset": "P1", "answer": "accept", "terms_version": waiting[1]["terms_version"]}
        assert client.post("/api/tools/confirm_holding", json=given, headers=bearer(token)).status_code == 200
        left = client.get("/api/checkouts", params=query, headers=bearer(token)).json()["data"]
        assert client.get("/api/confirmations", headers=bearer(token)).json()["data"] == []

    assert [(each["asset"], each["terms"]) for each in waiting] == [("L1", CARE), ("P1", "No private calls.")]
    assert [each["name"] for each in terms] == ["General", "phones"]
    assert [each["asset"] for each in left] == ["L1"]


@pytest.mark.parametrize("role", list(Role))
@pytest.mark.parametrize("answer", ["accept", "have", "dispute"])
def test_only_the_holder_answers_whatever_their_role(company, role, answer):
    others, unknown = (company.says("Bob", answer, tag, role) for tag in ("L1", "Z9"))

    assert others["code"] == "not_found" and others["message"].replace("L1", "Z9") == unknown["message"]
    assert company.says("Ann", answer, "L1", role)["assets"] == ["L1"]


def test_it_cannot_write_an_acceptance_by_a_tool_or_a_file(company):
    assert company.error("confirm_holding", asset="L1", answer="accept")["code"] == "forbidden"
    for field in ("accepted_at", "confirmed_at", "accepted_terms"):
        refusal = company.error("update_records", kind="checkouts", records=["1"], values={field: "2026-11-01T10:00"})
        assert refusal["code"] == "invalid_input"
    report = load(
        company.db, "asset,person,out_at,accepted_at\nL5,Ann Lee,2026-11-01,2026-11-02T10:00Z\n", kind="checkouts"
    )

    assert any("Only a holder" in each.message for each in report.warnings.items)
    assert company.loan("L5")["accepted_at"] is None and company.notices("holding.given") == []


def test_an_export_with_acceptances_is_imported_again_unchanged(company):
    company.says("Ann", "accept", "L1")
    report = load(company.db, export_csv(company.db, "checkouts"))
    assert (report.created, report.updated, report.unchanged) == (0, 0, 4)
    assert company.loan("L1")["accepted_at"]


def test_only_an_admin_sets_terms_and_their_length_is_limited(company):
    assert company.error("create_records", kind="terms", records=[{"name": "A", "text": "B"}])["code"] == "forbidden"
    assert "4,000 characters" in company.set_terms("x" * 4001)["error"]["message"]
    assert code_of(company.set_terms(" \n")) == "invalid_input"


def test_terms_for_a_misspelt_category_give_a_warning(company):
    assert company.set_terms(CARE, "Labtop")["data"]["warnings"] == ['No asset has the category "Labtop" yet.']


def test_slack_shows_long_terms_whole_or_has_no_accept_button(company):
    words = " ".join(f"w{number}" for number in range(1000))[:4000]
    company.set_terms(words)
    company.set_terms("<&> " * 1000, "Phone")
    company.lend("L5", "Ann")
    company.lend("P1", "Ann")
    whole, cut = company.notices("holding.given")
    shown = " ".join(block["text"]["text"] for block in from_lines(whole["summary"], whole["details"]).blocks)

    assert words.strip() in " ".join(shown.split())
    assert [[each["input"]["answer"] for each in notice["buttons"]] for notice in (whole, cut)] == [
        ["accept", "dispute"],
        ["dispute"],
    ]


def test_a_transfer_needs_its_own_acceptance(company):
    company.says("Ann", "accept", "L1")
    company.data("update_checkout", asset="L1", action="transfer", person="Bob")
    (notice,) = company.notices("holding.given")

    assert company.loan("L1")["accepted_at"] is None and company.press("Ann", notice)["code"] == "not_found"
    company.press("Bob", notice)
    assert value(company.db, "SELECT count(accepted_at) FROM checkouts WHERE asset_id = 1") == 2


def test_an_accepted_loan_is_not_undone_from_under_its_acceptance(company):
    lent = company.lend("L5", "Ann")
    company.says("Ann", "accept", "L5")
    refusal = company.error("undo_change", change=lent["change_id"])
    assert refusal["code"] == "undo_conflict" and "by Ann Lee" in refusal["message"]


def test_an_accepted_implied_loan_outlasts_a_corrected_category(company):
    execute(company.db, "UPDATE checkouts SET implied = true")
    assert company.sees("Ann", "checkouts", "awaits_acceptance", "asset") == []
    company.says("Ann", "accept", "L1")
    typed = {"kind": "category_types", "records": [{"category": "Laptop", "held_as": "installed"}]}
    company.call("create_records", typed, ADMIN)
    assert rows(company.db, "SELECT asset_id FROM checkouts") == [{"asset_id": 1}]


def test_what_is_held_without_a_loan_is_confirmed_and_not_accepted(company):
    assert company.says("Ann", "accept", "C1")["code"] == "not_checked_out"
    assert "change_id" in company.says("Ann", "have", "C1")
    assert "change_id" not in company.says("Ann", "have", "C1")
    assert "change_id" in Company(company.db, "2026-11-06T10:00:00Z").says("Ann", "have", "C1")


def test_a_dispute_reaches_it_once_and_changes_no_asset(company):
    before = rows(company.db, "SELECT * FROM assets ORDER BY id")
    first, again = (company.says("Ann", "dispute", "L1", notes="It never came") for _ in range(2))
    (notice,) = company.notices("holding.disputed")

    assert "IT is being told" in first["summary"] and "change_id" not in again
    assert (notice["summary"], notice["details"][0]) == ("Ann Lee disputes MacBook (L1).", "They say: It never came")
    assert company.disputes() == [("L1", "It never came")]
    assert company.sees("Ann", "checkouts", "awaits_acceptance", "asset") == []
    assert rows(company.db, "SELECT * FROM assets ORDER BY id") == before


def test_a_dispute_says_so_when_no_channel_tells_it(empty):
    assert "no message goes" in Company.founded(empty, with_channels=False).says("Ann", "dispute", "L1")["summary"]


@pytest.mark.parametrize(
    "ending",
    [
        lambda company: company.says("Ann", "accept", "L1"),
        lambda company: company.says("Ann", "have", "L1"),
        lambda company: company.data("update_checkout", asset="L1", action="lost"),
        lambda company: (company.data("checkin_asset", asset="L1"), company.lend("L1", "Ann")),
        lambda company: company.data(
            "update_records", kind="confirmations", records=["1"], values={"resolution": "In her drawer"}
        ),
    ],
    ids=["accepted", "confirmed", "lost", "lent again", "resolved"],
)
def test_a_dispute_ends_and_stays_on_record(company, ending):
    company.says("Ann", "dispute", "L1")
    ending(Company(company.db, "2026-11-05T11:00:00Z"))
    assert company.disputes() == []
    assert value(company.db, "SELECT answer FROM confirmations WHERE id = 1") == "dispute"
