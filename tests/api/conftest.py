from contextlib import ExitStack

import pytest

from assetpilot.agent.service import Agent
from assetpilot.api.app import create_app
from assetpilot.settings import Settings
from assetpilot.store.database import Database
from assetpilot.store.scratch import scratch_database
from testkit.serving import serving


@pytest.fixture(scope="package")
def shared(server_url, demo_template):
    """One server without a model, for the tests that leave the inventory as it is."""
    settings = Settings(agent_rate_limit=1000, agent_stream_rate_limit=1000, agent_replay_speed=1000)
    with (
        scratch_database(server_url, demo_template) as url,
        Database.at(url) as db,
        Agent(db, settings) as agent,
        serving(create_app(agent)) as client,
    ):
        yield client


@pytest.fixture
def serve(make_agent):
    """A server on this test's own demo. Arguments are settings."""
    with ExitStack() as servers:
        yield lambda **settings: servers.enter_context(serving(create_app(make_agent(**settings))))
