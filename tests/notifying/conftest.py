import json

import pytest

from assetpilot.cli.backend import Backend
from assetpilot.cli.in_process import InProcess
from assetpilot.operations.installation import Installation
from assetpilot.operations.worker import Worker
from testkit.receivers import Hook, Mailbox, StubSlack
from tests.conftest import NOW
from tests.support.asking import ME
from tests.support.sql import execute

JSON = {"Content-Type": "application/json"}


@pytest.fixture
def hook():
    with Hook() as receiver:
        yield receiver


@pytest.fixture
def mailbox():
    with Mailbox() as receiver:
        yield receiver


@pytest.fixture
def slack():
    with StubSlack() as receiver:
        yield receiver


@pytest.fixture
def few_loans(demo):
    """Shannon's two loans are due on 10 November, and nobody else's has a date."""
    execute(demo, "UPDATE checkouts SET due_on = NULL")
    execute(
        demo,
        """WITH lent AS (UPDATE assets SET status = 'checked_out', custodian_id = p.id FROM people p
                         WHERE p.name = 'Shannon Kuhn' AND assets.id IN (
                             SELECT id FROM assets WHERE status = 'available' AND category = 'Laptop'
                                 AND id NOT IN (SELECT asset_id FROM reservations) ORDER BY id DESC LIMIT 2)
                         RETURNING assets.id, custodian_id)
           INSERT INTO checkouts (asset_id, person_id, out_at, due_on)
           SELECT id, custodian_id, '2026-11-01', '2026-11-10' FROM lent""",
    )


class Office:
    """An installation on the demo, at whatever time a test says."""

    def __init__(self, make_agent):
        self._make_agent, self.settings = make_agent, {}

    def at(self, now=NOW):
        return Installation.around(self._make_agent(assetpilot_now=now, **self.settings))

    def tick(self, now=NOW):
        worker = Worker(self.at(now))
        worker.tick()
        return dict(worker.runner.outcomes)

    def request(self, method, path, fields=None, caller=ME, now=NOW):
        return Backend(InProcess(self.at(now), caller)).request(method, path, fields or {})["data"]

    def patch(self, path, fields):
        return InProcess(self.at(), ME).json("PATCH", f"api{path}", content=json.dumps(fields), headers=JSON)["data"]

    def channel(self, type, address, *events, name="ops"):
        return self.request("POST", "/channels", {"name": name, "type": type, "address": address, "events": events})

    def jobs(self, **query):
        return self.request("GET", "/jobs", query)

    def call(self, tool, now=NOW, preview=False, **arguments):
        return self.at(now).executor.call(tool, arguments, ME, preview=preview)


@pytest.fixture
def office(make_agent):
    return Office(make_agent)
