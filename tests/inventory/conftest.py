import pytest

from assetpilot.api.app import create_app
from testkit.serving import serving


@pytest.fixture
def http(make_agent):
    with serving(create_app(make_agent())) as client:
        client.headers["If-Match"] = "*"
        yield client
