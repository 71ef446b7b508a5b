from contextlib import ExitStack
from uuid import uuid4

import pytest

from assetpilot.agent.budget_holds import Account
from assetpilot.agent.guard import Guard
from assetpilot.api.app import create_app
from assetpilot.domain.spending import Allowance
from assetpilot.investigation import cloudwatch
from assetpilot.settings import Settings
from assetpilot.store.jobs import budgets
from testkit.serving import serving
from tests.support.logs import NOW, Logs, stage_outage


@pytest.fixture
def logs(monkeypatch):
    with Logs() as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        cloudwatch.client.cache_clear()
        yield server
    cloudwatch.client.cache_clear()


@pytest.fixture
def outage(logs, demo):
    stage_outage(logs.client, demo)


@pytest.fixture
def make_guard(demo):
    def make(*limits, billed_on=None, deadline=None, **settings):
        with demo.transaction() as tx:
            budgets.open_budget(tx, budget_id := uuid4(), Allowance(*limits, deadline=deadline))
        return Guard(demo, Account(budget_id, Settings(agent_retry_seconds=0, **settings), billed_on))

    return make


@pytest.fixture
def serve(make_agent):
    """A server on the demo that may read the demo's logs. It has no model unless it is given a key."""
    defaults = {"anthropic_api_key": None, "assetpilot_now": NOW, "investigation_log_groups": "/demo/*"}
    with ExitStack() as servers:
        yield lambda **settings: servers.enter_context(serving(create_app(make_agent(**defaults | settings))))
