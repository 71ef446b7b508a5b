from contextlib import ExitStack

import pytest

from assetpilot.api.app import create_app
from testkit.receivers import Hook
from testkit.serving import serving
from tests.notifying.conftest import Office


@pytest.fixture
def agent(make_agent, empty, tmp_path):
    return make_agent(empty, assetpilot_home=tmp_path, agent_rate_limit=1000, agent_stream_rate_limit=1000)


@pytest.fixture
def client(agent):
    with serving(create_app(agent)) as client:
        yield client


@pytest.fixture
def office(make_agent, empty, tmp_path):
    return Office(lambda **settings: make_agent(empty, assetpilot_home=tmp_path, **settings))


@pytest.fixture
def hook(office):
    with ExitStack() as stack:
        receiver = stack.enter_context(Hook())
        office.channel("webhook", receiver.url, "*")
        yield receiver
