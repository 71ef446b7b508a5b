"""Running the agent to its end, without HTTP."""

from typing import NamedTuple

from assetpilot.agent.requests import RunRequest
from assetpilot.domain.caller import local_caller
from assetpilot.domain.kinds import TABLES
from assetpilot.domain.runs import RunDetail
from testkit.serving import named
from testkit.stub_model import call
from tests.support.sql import rows

ME = local_caller("http")
LOAN = {"asset": "AP-00009", "person": "Shannon Kuhn", "due_on": "2026-11-19"}


class Asked(NamedTuple):
    run: RunDetail
    events: list

    def named(self, name):
        return named(self.events, name)

    @property
    def ending(self):
        return self.run.status, self.run.error and self.run.error.code


def start(agent, prompt="Hello", caller=ME, key=None, **fields):
    return agent.create(caller, RunRequest(prompt=prompt, **fields), key)


def follow(agent, run, caller=ME, key=None):
    events = list(agent.follow(caller, run.id, key, speed=1e6))
    assert [event.id for event in events] == list(range(1, len(events) + 1))
    assert events[-1].name in ("done", "approval_required") and "done" not in [event.name for event in events[:-1]]
    return Asked(agent.get(caller, run.id), events)


def ask(agent, prompt="Hello", caller=ME, key=None, **fields):
    return follow(agent, start(agent, prompt, caller, key, **fields), caller, key)


def writes(db):
    """The operations that changed the inventory since it was seeded."""
    sql = "SELECT operation FROM change_sets WHERE operation <> 'seed' ORDER BY position"
    return [row["operation"] for row in rows(db, sql)]


def inventory(db):
    return {table: rows(db, f"SELECT * FROM {table} ORDER BY id") for table in TABLES}


def available(db, number):
    sql = f"SELECT tag FROM assets WHERE status = 'available' AND category = 'Laptop' ORDER BY tag LIMIT {number}"
    return [row["tag"] for row in rows(db, sql)]


def lend(tag):
    return call("checkout_asset", LOAN | {"asset": tag})
