"""One deployment serves all of these tests, each of which finds its database as the deploy left it."""

from contextlib import ExitStack

import httpx2
import pytest
from moto.core.config import default_user_config
from moto.stepfunctions.parser.asl.component.state.exec.state_task import lambda_eval_utils
from starlette.requests import Request
from starlette.responses import Response

from assetpilot.store.database import Database
from testkit.receivers import StubSlack
from testkit.serving import serving
from testkit.stub_model import StubModel
from tests.conftest import NOW
from tests.support.aws.account import Account
from tests.support.aws.aurora import Aurora
from tests.support.aws.cloud import ADMIN_TOKEN, SLACK_SECRET, Cloud, deliver_once
from tests.support.aws.functions import Function
from tests.support.aws.options import EVERYTHING
from tests.support.aws.templates import UNSTAGED, Templates
from tests.support.plugin import example_folder


@pytest.fixture(scope="session")
def deployed_stub():
    with StubModel() as model:
        yield model


@pytest.fixture(scope="session")
def deployed_slack():
    with StubSlack() as slack:
        yield slack


@pytest.fixture(scope="session")
def dev(tmp_path_factory, deployed_stub, deployed_slack, isolated_environment):
    settings = {"ANTHROPIC_BASE_URL": deployed_stub.url, "ASSETPILOT_NOW": NOW, "AGENT_RETRY_SECONDS": 0}
    settings["INVESTIGATION_LOG_GROUPS"] = "/demo/*,/exact"
    settings |= {name.upper(): deployed_slack.settings[name] for name in ("slack_api_url", "slack_roles")}
    settings |= {"slack_secret": SLACK_SECRET, "MAIL_FROM": "IT <it@example.test>", "alarm_prefix": "*"}
    settings["ASSETPILOT_PLUGINS"] = str(example_folder(tmp_path_factory.mktemp("plugins")))
    return Templates(tmp_path_factory.mktemp("dev"), {"seed_demo": "true", **settings})


@pytest.fixture(scope="session")
def full(tmp_path_factory):
    return Templates(tmp_path_factory.mktemp("full"), UNSTAGED | EVERYTHING)


@pytest.fixture(scope="session")
def deployment(dev, tmp_path_factory):
    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setitem(default_user_config, "stepfunctions", {"execute_state_machine": True})
        aurora = Aurora(tmp_path_factory.mktemp("aurora"))
        stack.callback(aurora.postgres.stop)
        cloud = Cloud(dev, stack.enter_context(Account(dev)), aurora, tmp_path_factory.mktemp("logs"))
        stack.callback(cloud.close)
        patch.setattr(lambda_eval_utils, "boto_client_for", lambda **_: cloud)
        assert cloud.deploy_event("Create")["Status"] == "SUCCESS", cloud.functions["migrate"].log.read_text()
        aurora.remember()
        yield cloud


@pytest.fixture
def cloud(deployment):
    deployment.aurora.reset()
    yield deployment
    deployment.deliver = deliver_once
    deployment.account.broken.clear()
    deployment.account.events.clear()
    denied, deployment.account.denied = deployment.account.denied, set()
    assert not denied, "A function made a call that its role does not allow"


@pytest.fixture
def stub(deployed_stub):
    deployed_stub.requests.clear()
    deployed_stub.headers.clear()
    return deployed_stub


@pytest.fixture
def api(cloud):
    return cloud.api()


@pytest.fixture
def gateway(cloud):
    """The deployment at a loopback address."""

    async def app(scope, receive, send):
        if scope["type"] == "http":
            incoming = Request(scope, receive)
            request = httpx2.Request(
                incoming.method, str(incoming.url), headers=incoming.headers.raw, content=await incoming.body()
            )
            answer = cloud.answer(request)
            await Response(answer.content, answer.status_code, media_type="application/json")(scope, receive, send)

    with serving(app) as client:
        yield {"ASSETPILOT_URL": str(client.base_url), "ASSETPILOT_TOKEN": ADMIN_TOKEN}


@pytest.fixture
def aurora_db(cloud):
    with Database.at(cloud.aurora.url) as db:
        yield db


@pytest.fixture
def cold(cloud, tmp_path):
    """Another instance of a function, with some of its environment changed."""
    made = []

    def start(name, **variables):
        made.append(Function(cloud.templates, name, cloud.functions[name].environment | variables, tmp_path))
        return made[-1]

    yield start
    for function in made:
        function.close()
