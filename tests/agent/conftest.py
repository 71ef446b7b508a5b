import pytest

from tests.support.stub_openai import StubOpenAI


@pytest.fixture
def server():
    with StubOpenAI() as stub:
        yield stub
