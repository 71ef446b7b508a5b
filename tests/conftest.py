"""Every test runs on a real PostgreSQL that this session started, in a database of its own."""

import gc
import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from assetpilot.agent.service import Agent
from assetpilot.domain.caller import local_caller
from assetpilot.local.postgres import EmbeddedPostgres
from assetpilot.settings import Settings
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate
from assetpilot.store.scratch import scratch_database, stop_syncing
from testkit.stub_model import StubModel

NOW = "2026-11-05T10:00:00Z"
SERVER_KEY = "sk-ant-server-0123456789"
OUR_VARIABLES = (
    "ASSETPILOT_",
    "AGENT_",
    "ANTHROPIC_",
    "OPENAI_",
    "DATABASE_",
    "MCP_",
    "CORS_",
    "AWS_",
    "OIDC_",
    "INVESTIGATION_",
    "INCIDENT_",
    "PROMETHEUS_",
    "LOKI_",
    "JAEGER_",
    "TEMPO_",
    "CODE_WORKER_",
    "LANGSMITH_",
    "LANGCHAIN_",
    "REDIS_",
    "EVAL_",
    "REMINDER_",
    "MAIL_",
    "SMTP_",
    "SLACK_",
)

# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Looking for cycles among the many objects of the SDKs and their schemas was a fifth of the tests' time.
gc.set_threshold(100_000, 20, 20)

hypothesis_settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    """No test can reach the developer's data, model or AWS account."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(OUR_VARIABLES) or name.lower().endswith("_proxy"):
                patch.delenv(name)
        # Hundreds of commands start, and each would compile the package again.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.setenv("ASSETPILOT_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("ASSETPILOT_NOW", NOW)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_ACCESS_KEY_ID", "testing")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "testing")
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        patch.setenv("AWS_CONFIG_FILE", os.devnull)
        yield


@pytest.fixture(scope="session")
def clock(isolated_environment):
    return Settings().clock


@pytest.fixture(scope="session")
def server_url(isolated_environment):
    postgres = EmbeddedPostgres(Settings().assetpilot_home)
    url = postgres.start()
    stop_syncing(url)
    yield url
    postgres.stop()


def database_name(url):
    return url.partition("?")[0].rpartition("/")[2]


@pytest.fixture(scope="session")
def empty_template(server_url):
    with scratch_database(server_url) as url:
        with Database.at(url) as db:
            migrate(db)
        yield database_name(url)


@pytest.fixture(scope="session")
def demo_template(server_url, empty_template, clock):
    from assetpilot.demo.seed import seed_demo

    with scratch_database(server_url, empty_template) as url:
        with Database.at(url) as db:
            seed_demo(db, clock, local_caller("cli"))
        yield database_name(url)


@pytest.fixture
def empty_url(server_url, empty_template):
    with scratch_database(server_url, empty_template) as url:
        yield url


@pytest.fixture
def demo_url(server_url, demo_template):
    with scratch_database(server_url, demo_template) as url:
        yield url


@pytest.fixture
def empty(empty_url):
    with Database.at(empty_url) as db:
        yield db


@pytest.fixture
def demo(demo_url):
    with Database.at(demo_url) as db:
        yield db


@pytest.fixture
def cli():
    """Runs the real command in a process of its own, on the database at `url`."""

    def run(*arguments, url=None, stdin=None, **variables):
        env = os.environ | variables | ({"DATABASE_URL": url} if url else {})
        command = [sys.executable, "-m", "assetpilot", *map(str, arguments)]
        result = subprocess.run(command, env=env, input=stdin, capture_output=True, text=True, timeout=120)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run


@pytest.fixture
def stub():
    with StubModel() as model:
        yield model


@pytest.fixture
def make_agent(demo, stub):
    """An agent on the demo, whose model is the stub. Arguments are settings."""
    defaults = {"anthropic_api_key": SERVER_KEY, "anthropic_base_url": stub.url, "agent_retry_seconds": 0}
    with ExitStack() as agents:
        yield lambda db=demo, **settings: agents.enter_context(Agent(db, Settings(**defaults | settings)))


@pytest.fixture
def anyio_backend():
    return "asyncio"
