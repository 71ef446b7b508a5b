"""IT asks people to confirm what they hold, and gets a result that an auditor can rely on."""

import csv
import io

import pytest

from assetpilot.api.app import create_app
from assetpilot.domain.questions import Question
from assetpilot.domain.where import clause
from assetpilot.importing.exporter import write_export
from assetpilot.operations.installation import Installation
from assetpilot.operations.worker import Worker
from assetpilot.tools import ask_holders
from testkit.serving import serving
from testkit.stub_model import call, turn
from tests.employees.holders import ADMIN, Company
from tests.privacy.looking import tables_with
from tests.support.asking import ask
from tests.support.employees import caller_for
from tests.support.sql import execute, rows, value
from tests.tools.calls import code_of

SALES = "Sales 2026-11-05"
TOMORROW = "2026-11-06T10:00:00Z"


@pytest.fixture
def company(empty):
    return Company.founded(empty)


@pytest.fixture
def asked(company):
    company.data("ask_holders", action="ask", department="Sales")
    return company


def results(report):
    return [report[name] for name in ("confirmed", "disputed", "silent", "unreached")]


def report(company):
    return company.data("ask_holders", action="report")


def exported(company, clock):
    file = io.BytesIO()
    write_export(company.db, clock, "confirmations", Question(where=(clause("round", "eq", SALES),)), "csv", "", file)
    return list(csv.DictReader(io.StringIO(file.getvalue().decode())))


def test_each_person_gets_one_message_and_the_unreached_are_reported_apart(company):
    started = company.data("ask_holders", action="ask", department="Sales")
    told = {notice["person"]["name"]: notice["assets"] for notice in company.notices("holding.asked")}

    assert told == {"Ann Lee": ["C1", "L1"], "Bob Roy": ["L2"]}
    assert (started["round"], results(started)) == (SALES, [0, 0, 3, 1])
    assert started["summary"].startswith("A message is on its way to 2 people.")
    assert started["unreached_people"]["items"] == [{"person": "Cy Young", "assets": 1, "why": "no_email"}]
    assert started["notes"][0] == "Asked: Sales. Left out: 1 asset installed."
    assert [each["tag"] for each in company.sees("Ann", "confirmations", "awaits_answer", "tag")] == ["C1", "L1"]
    mine = company.call("get_person", {}, caller_for(company.db, "Bob"))["data"]["related"]["to_confirm"]
    assert [each["tag"] for each in mine["items"]] == ["L2"]


def test_the_button_answers_for_what_its_message_listed(asked, clock):
    anns, _ = asked.notices("holding.asked")
    asked.lend("L5", "Ann")
    assert asked.press("Bob", anns)["code"] == "not_found"
    answer = asked.press("Ann", anns)

    assert answer["summary"] == "You have confirmed that you have Camera (C1) and MacBook (L1)."
    assert (asked.loan("L1")["confirmed_at"], asked.loan("L5")["confirmed_at"]) == (clock.now(), None)
    assert "change_id" not in Company(asked.db, TOMORROW).press("Ann", anns)
    assert results(report(asked)) == [2, 0, 1, 1]


def test_the_button_passes_over_what_is_disputed_or_has_come_back(asked):
    anns, _ = asked.notices("holding.asked")
    asked.says("Ann", "dispute", "C1", notes="Never had it")
    asked.data("checkin_asset", asset="L1")
    answer, now = asked.press("Ann", anns), report(asked)

    assert answer["assets"] == [] and "dispute of Camera (C1) stands" in answer["summary"]
    assert results(now) == [0, 1, 2, 1] and "1 unanswered asset is no longer with" in now["notes"][-1]
    assert [(each["person_name"], each["notes"]) for each in now["disputes"]["items"]] == [("Ann Lee", "Never had it")]


def test_a_long_list_is_cut_and_so_is_its_button(company):
    sql = "INSERT INTO assets (tag, name, status, custodian_id) SELECT 'X' || n, 'Cable', 'in_use', 4"
    execute(company.db, f"{sql} FROM generate_series(1, 29) n")
    company.data("ask_holders", action="ask", people=["Di"])
    (notice,) = company.notices("holding.asked")

    assert notice["buttons"][0]["label"] == "I have the 20 listed"
    assert company.press("Di", notice)["assets"] == notice["assets"]
    assert results(report(company)) == [20, 0, 10, 0]


def test_only_the_silent_are_reminded_and_once_a_day(asked):
    asked.says("Ann", "have", "L1")
    asked.says("Bob", "dispute", "L2")
    asked.data("update_records", kind="people", records=["Cy"], values={"email": "cy@example.com"})
    reminded = asked.data("ask_holders", action="remind")

    assert [notice["assets"] for notice in asked.notices("holding.asked")[2:]] == [["C1"], ["L3"]]
    assert results(reminded) == [1, 1, 2, 0]
    assert asked.error("ask_holders", action="remind")["code"] == "conflict"
    assert "to 2 people" in Company(asked.db, TOMORROW).data("ask_holders", action="remind")["summary"]


def test_without_a_channel_nobody_counts_as_silent_and_they_can_still_answer(empty):
    company = Company.founded(empty, with_channels=False)
    started = company.data("ask_holders", action="ask", everyone=True)
    company.says("Cy", "have", "L3")

    assert results(started) == [0, 0, 0, 5] and started["summary"].startswith("Nobody was told.")
    assert "No channel carries holding.asked" in started["notes"][-1]
    company.add_channels()
    assert results(company.data("ask_holders", action="remind")) == [1, 0, 4, 0]


def test_a_closed_rounds_export_stays_as_it_was(asked, clock):
    _, bobs = asked.notices("holding.asked")
    answered = asked.says("Ann", "have", "L1")
    asked.says("Ann", "dispute", "C1", notes="=Stolen")
    asked.data("ask_holders", action="close")
    first, later = exported(asked, clock), Company(asked.db, TOMORROW)

    assert later.press("Bob", bobs)["code"] == later.error("ask_holders", action="remind")["code"] == "conflict"
    assert "closed round" in later.error("undo_change", change=answered["change_id"])["message"]
    later.says("Ann", "have", "C1")
    later.says("Bob", "have", "L2")
    later.data("update_records", kind="assets", records=["L1"], values={"tag": "M1", "name": "Renamed"})
    later.data("merge_records", kind="assets", keep="M1", drop="C1")
    later.data("merge_records", kind="people", keep="Di", drop="Bob")
    later.data("remove_records", kind="assets", records=["L3"])
    assert exported(later, clock) == first
    assert [(row["person_name"], row["tag"], row["message"], row["answer"], row["notes"]) for row in first] == [
        ("Ann Lee", "C1", "sent", "dispute", "'=Stolen"),
        ("Ann Lee", "L1", "sent", "have", ""),
        ("Bob Roy", "L2", "sent", "no_answer", ""),
        ("Cy Young", "L3", "no_email", "no_answer", ""),
    ]


def test_an_erasure_takes_the_copied_names_and_leaves_the_answers(asked, make_agent):
    asked.says("Ann", "dispute", "L1", notes="Write to ann@example.com")
    asked.data("ask_holders", action="close")
    with serving(create_app(make_agent(asked.db))) as client:
        client.post("/api/erasures", json={"person": "Ann Lee"}).raise_for_status()

    assert not tables_with(asked.db, "Ann Lee", "ann@example.com")
    assert results(report(asked)) == [0, 1, 2, 1]


def test_an_answer_counts_in_every_open_round(asked):
    asked.data("ask_holders", action="ask", everyone=True, round="Audit")
    asked.says("Bob", "accept", "L2")

    assert asked.error("ask_holders", action="report")["details"]["candidates"] == [SALES, "Audit"]
    assert [asked.data("ask_holders", action="report", round=name)["confirmed"] for name in ("sales", "Audit")] == [
        1,
        1,
    ]


def test_different_people_can_be_asked_on_one_day_without_naming_the_rounds(company):
    names = [company.data("ask_holders", action="ask", people=[person])["round"] for person in ("Ann", "Bob")]

    assert names == ["Chosen people 2026-11-05", "Chosen people 2026-11-05 (2)"]
    assert company.error("ask_holders", action="ask", people=["Bob"])["code"] == "conflict"


def test_it_cannot_edit_an_answer(asked):
    for values in ({"answer": "have"}, {"notes": "Fine"}):
        assert (
            asked.error("update_records", kind="confirmations", records=["1"], values=values)["code"] == "invalid_input"
        )
    assert code_of(asked.call("ask_holders", {"action": "report"}, caller_for(asked.db, "Ann"))) == "forbidden"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({}, "give one of"),
        ({"department": "Legal", "everyone": True}, "give one of"),
        ({"department": "Sails"}, "The known ones are"),
        ({"department": "SALES"}, "open already"),
        ({"people": ["Di"]}, "Left out: 1 asset in maintenance."),
        ({"everyone": True}, "a round takes 3"),
    ],
)
def test_a_refused_round_sends_nothing(asked, monkeypatch, given, words):
    execute(asked.db, "UPDATE assets SET status = 'maintenance' WHERE tag = 'L4'")
    if given == {"everyone": True}:
        monkeypatch.setattr(ask_holders, "MAX_ASSETS", 3)
    assert words in asked.error("ask_holders", action="ask", **given)["message"]
    assert len(asked.notices("holding.asked")) == 2


def test_a_round_counts_as_one_record_towards_approval(make_agent, stub, demo):
    stub.turns(turn(call("ask_holders", {"action": "ask", "everyone": True})), turn("Asked."))
    run, _ = ask(make_agent())
    assert run.status == "succeeded" and value(demo, "SELECT count(*) FROM confirmations") > 5


def test_an_erasure_tells_a_persons_own_records_from_a_namesakes(company, make_agent):
    execute(company.db, "UPDATE people SET name = 'Ann Lee' WHERE name = 'Bob Roy'")
    execute(company.db, "UPDATE channels SET events = events || '{request.opened}'")
    company.data("ask_holders", action="ask", department="Sales")
    company.data("create_request", person="ann@example.com", type="equipment", item="Desk", reason="Ann Lee is tall")
    with serving(create_app(make_agent(company.db))) as client:
        client.post("/api/erasures", json={"person": "ann@example.com"}).raise_for_status()

    names = rows(company.db, "SELECT person_name FROM confirmations WHERE person_id < 3 ORDER BY person_id")
    assert [each["person_name"] for each in names] == ["Erased person 1", "Erased person 1", "Ann Lee"]
    sql = "SELECT count(*) FROM audit_log WHERE entity <> 'people' AND CAST(after AS text) LIKE '%Ann Lee%'"
    assert value(company.db, sql) == 1
    assert value(company.db, "SELECT reason FROM requests") == "Erased person 1 is tall"
    assert "Ann Lee" not in str(company.notices("request.opened"))


def test_somebody_whom_no_message_reached_is_not_silent(company, make_agent):
    sql = """INSERT INTO channels (name, type, address, events, created_by)
             VALUES ('mail', 'email', 'borrower', '{holding.asked}', 'test')"""
    execute(company.db, sql)
    company.data("ask_holders", action="ask", people=["Bob"])
    runner = Worker(Installation.around(make_agent(company.db))).runner
    by_slack, by_mail = (row["id"] for row in rows(company.db, "SELECT id FROM queue ORDER BY position"))

    def unreached_after(step, job_id):
        step(ADMIN, job_id)
        runner.run(value(company.db, "SELECT id FROM queue WHERE type = 'undelivered' AND finished_at IS NULL"))
        return [each["why"] for each in report(company)["unreached_people"]["items"]]

    assert unreached_after(runner.cancel, by_slack) == []
    assert unreached_after(runner.cancel, by_mail) == ["failed"]
    assert results(report(company)) == [0, 0, 0, 1]
    assert unreached_after(runner.retry, by_mail) == []
    assert unreached_after(runner.cancel, by_mail) == ["failed"]
    assert results(company.data("ask_holders", action="remind")) == [0, 0, 1, 0]


def test_a_report_says_that_a_leaver_can_no_longer_answer(asked):
    asked.data("offboard_person", person="Bob")
    assert "1 unanswered asset is with people who have left since" in report(asked)["notes"][-1]
