import pytest

from tests.conftest import SERVER_KEY


@pytest.fixture
def on_stub(stub, demo_url):
    """The variables of a command whose model is the stub."""
    return {"DATABASE_URL": demo_url, "ANTHROPIC_API_KEY": SERVER_KEY, "ANTHROPIC_BASE_URL": stub.url}
