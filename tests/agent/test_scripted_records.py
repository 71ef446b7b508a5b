import re
from datetime import datetime

import pytest

from assetpilot.agent.scripted import records
from assetpilot.agent.scripted.model import SCRIPTS
from assetpilot.execution.approval.decisions import Answer
from assetpilot.store.audit.trail import declare_change_set
from tests.support.asking import ME, ask, follow, writes
from tests.support.sql import rows


@pytest.fixture
def answer(make_agent):
    agent = make_agent()

    def answered(prompt):
        run, _ = ask(agent, prompt, mode="mock")
        assert run.status == "succeeded"
        return run.answer

    return answered


def test_each_example_reaches_its_own_script():
    for each in records.SCRIPTS:
        assert next(s for s in SCRIPTS if s.pattern.fullmatch(each.example.rstrip("?."))) is each


def test_the_refresh(answer, demo):
    (due,) = rows(
        demo,
        """SELECT count(*), sum(purchase_cost) FROM assets
           WHERE warranty_until BETWEEN '2027-01-01' AND '2027-03-31' AND status NOT IN ('retired', 'lost')""",
    )
    said = answer(records.refresh.example)
    assert f"the {due['count']} assets" in said and f"**{due['sum']:,.2f}**" in said
    assert "| Department | Model | Assets | Cost |" in said


def test_holdings_and_holders(answer):
    assert "| Payroll | critical |" in answer(records.holdings.example)
    assert answer(records.holder.example).endswith("had Laptop-014 (AP-00014) on 2026-03-03.")
    assert "was with **Rafael Muñoz**" in answer("Who had AP-00014 on 3 November?")


def test_last_night(answer, demo):
    with demo.transaction() as tx:
        declare_change_set(tx, ME, "import", datetime.fromisoformat("2026-11-04T23:00Z"))
        tx.execute("UPDATE assets SET status = 'maintenance' WHERE name = 'DB-Server'")
    said = answer(records.upstream.example)
    assert "**1 change**" in said and "DB-Server (AP-00502): status changed from in use to maintenance." in said


def test_overdue_maintenance_is_closed_and_moved(answer, demo):
    said = answer(f"{records.overdue_maintenance.example} {records.update_tasks.example}.")
    assert "| UPS-DC1-A | battery replacement | 2026-10-24 | 12 |" in said
    assert "is now done.** The next is booked for 2027-11-02." in said and "is now due on 2026-11-20" in said
    assert writes(demo) == ["update_maintenance"] * 2
    assert "The asset's status is maintenance." in answer("Start the firmware update of Firewall-01")


def test_offboarding_waits_for_approval_and_tells_what_moved(make_agent):
    agent = make_agent()
    asked = ask(agent, "Offboard Grace Adeyemi and hand over to Kwame Mensah", mode="mock")
    assert asked.run.status == "awaiting_approval"
    (proposal,) = agent.decisions.list_proposals(ME, "pending", 1).items
    agent.decisions.answer(ME, proposal.id, Answer(approve=True))

    assert re.search(r"Services handed to Kwame Mensah \(\d\): Payroll", follow(agent, asked.run).run.answer)


def test_a_later_day_is_planned_and_not_acted_on(make_agent, demo):
    agent = make_agent(agent_approval_threshold=100)
    assert "Held until 2026-12-03" in ask(agent, records.set_up.example, mode="mock").run.answer
    asked = ask(agent, records.offboard.example, mode="mock")
    (proposal,) = agent.decisions.list_proposals(ME, "pending", 1).items
    assert proposal.summary[0].heading == "Set the last day of 1 person"
    agent.decisions.answer(ME, proposal.id, Answer(approve=True))
    assert "Grace Adeyemi leaves on 2026-11-06" in follow(agent, asked.run).run.answer
