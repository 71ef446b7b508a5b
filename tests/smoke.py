"""`make smoke`: `cdk deploy` to ministack on loopback, then a run that writes and an employee's journey.

Given an earlier commit, it deploys that one first, and so tries an upgrade.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import boto3
import httpx2

from assetpilot.infra.bundling import ROOT
from assetpilot.local.scratch import scratch_server
from assetpilot.store.database import Database
from testkit.receivers import BOT_TOKEN, StubSlack
from testkit.serving import client_for, create_run, eventually
from testkit.stub_model import StubModel, call, results_in, turn
from tests.conftest import OUR_VARIABLES
from tests.support.employee_journey import SIGNING_SECRET, Journey
from tests.support.sql import rows

KEY = "sk-ant-smoke-0123456789"


def confine_to(endpoint):
    """From here on, no AWS client or command of this process can reach anything else."""
    for name in list(os.environ):
        if name.startswith((*OUR_VARIABLES, "CDK_")):
            del os.environ[name]
    os.environ.update(
        AWS_ENDPOINT_URL=endpoint,
        AWS_ACCESS_KEY_ID="testing",
        AWS_SECRET_ACCESS_KEY="testing",
        AWS_REGION="us-east-1",
        AWS_DEFAULT_REGION="us-east-1",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        AWS_EC2_METADATA_DISABLED="true",
        CDK_DISABLE_CLI_TELEMETRY="true",
        CDK_DISABLE_VERSION_CHECK="true",
        CDK_S3_FORCE_PATH_STYLE="true",
    )


@contextmanager
def ministack(program, folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    endpoint = f"http://127.0.0.1:{port}"
    confine_to(endpoint)
    # Left to itself it binds every interface and looks for Docker.
    confined = {
        "GATEWAY_PORT": str(port),
        "BIND_HOST": "127.0.0.1",
        "MINISTACK_HOST": "127.0.0.1",
        "IOT_MTLS_ENABLED": "0",
        "SFTP_ENABLED": "0",
        "DOCKER_HOST": "unix:///nonexistent",
        "TMPDIR": str(folder),
    }
    with (ROOT / ".build" / "ministack.log").open("w") as log:
        process = subprocess.Popen(
            [program], env=os.environ | confined, cwd=folder, stdout=log, stderr=log, start_new_session=True
        )
    try:
        with client_for(endpoint) as client:

            def ready():
                with suppress(httpx2.ConnectError):
                    return client.get("/_ministack/health").is_success

            eventually(ready)
        yield endpoint
    finally:
        # Its workers would outlive it.
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def doctor(*arguments, **variables):
    """The checks that failed."""
    command = [sys.executable, "-m", "assetpilot", "doctor", "--json", *arguments]
    found = json.loads(subprocess.run(command, cwd=ROOT, env=os.environ | variables, stdout=subprocess.PIPE).stdout)
    print(*(f"doctor: {each['status']:9}{each['check']:13}{each['detail']}" for each in found), sep="\n")
    return [each["check"] for each in found if each["status"] == "failed"]


def earlier_checkout(commit, folder):
    checkout = folder / "earlier"
    subprocess.run(["git", "clone", "--quiet", ROOT, checkout], check=True)
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=checkout, check=True)
    subprocess.run(["make", "dev"], cwd=checkout, check=True)
    return checkout


def deploy(checkout, folder, context):
    python = checkout / ".venv" / "bin" / "python"
    options = ["--no-notices", "--output", folder / f"{checkout.name}.out", *context]
    for command in (
        ["bootstrap"],
        ["deploy", "--all", "--require-approval=never", "--outputs-file", folder / "outputs.json"],
    ):
        subprocess.run([python, "-m", "assetpilot.infra.node", *command, *options], cwd=checkout, check=True)
    return {
        key: value
        for stack in json.loads((folder / "outputs.json").read_text()).values()
        for key, value in stack.items()
    }


def slack_options(slack):
    secret = json.dumps({"bot_token": BOT_TOKEN, "signing_secret": SIGNING_SECRET})
    arn = boto3.client("secretsmanager").create_secret(Name="slack", SecretString=secret)["ARN"]
    context = {"slack_secret": arn, "SLACK_ROLES": "*=employee", "SLACK_API_URL": slack.settings["slack_api_url"]}
    return [f"--context={key}={value}" for key, value in context.items()]


def lend_the_first(request):
    due_on = (datetime.now(UTC) + timedelta(days=14)).date().isoformat()
    asset = results_in(request)[0]["data"]["assets"][0]["tag"]
    return turn(call("checkout_asset", {"asset": asset, "person": "Shannon Kuhn", "due_on": due_on}))


def main(program, earlier_commit=None):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        database_url = stack.enter_context(scratch_server())
        stub = stack.enter_context(StubModel())
        endpoint = stack.enter_context(ministack(program, folder))
        context = {"stage": "local", "seed_demo": "true", "database_url": database_url, "ANTHROPIC_BASE_URL": stub.url}
        options = [f"--context={key}={value}" for key, value in context.items()]
        assert doctor(*options) == ["bootstrap"]
        earlier_outputs = {}
        if earlier_commit:
            earlier_outputs = deploy(earlier_checkout(earlier_commit, folder), folder, options)
        slack = stack.enter_context(StubSlack())
        options += slack_options(slack)
        outputs = deploy(ROOT, folder, options)
        # They name the buckets, the secrets, the API and the state machine, so none of those was replaced.
        assert earlier_outputs.items() <= outputs.items()
        assert doctor(*options) == []

        for path in (ROOT / "replays").iterdir():
            boto3.client("s3").put_object(Bucket=outputs["ReplaysBucket"], Key=path.name, Body=path.read_bytes())
        secrets = boto3.client("secretsmanager")
        secrets.put_secret_value(SecretId=outputs["ModelKeySecret"], SecretString=KEY)
        token = secrets.get_secret_value(SecretId=outputs["AdminTokenSecret"])["SecretString"]
        gateway = httpx2.URL(outputs["ApiUrl"])
        url = f"{endpoint}/_aws/execute-api/{gateway.host.partition('.')[0]}{gateway.path}"
        api = stack.enter_context(client_for(url))
        assert api.get("/api/assets").status_code == 401
        api.headers["Authorization"] = f"Bearer {token}"

        search = call("search_assets", {"query": "MacBook Pro", "status": "available"})
        stub.turns(turn(search), lend_the_first, turn("It is hers for two weeks."))
        run = create_run(api, "Lend Shannon Kuhn a MacBook Pro")
        steps = boto3.client("stepfunctions")
        eventually(lambda: steps.describe_execution(executionArn=run["execution"])["status"] != "RUNNING")
        run = api.get(f"/api/agent/runs/{run['id']}").json()["data"]
        db = stack.enter_context(Database.at(database_url))
        by_callers = "SELECT actor, operation, execution FROM change_sets WHERE operation NOT IN ('seed', 'migration')"
        written = rows(db, by_callers)

        assert (run["status"], len(run["steps"])) == ("succeeded", 5), run
        assert written == [{"actor": "admin", "operation": "checkout_asset", "execution": run["execution"]}]
        assert stub.headers[0]["authorization"] == f"Bearer {KEY}"
        assert api.get("/api/agent/replays").json()["meta"]["total"] == 8
        accept = {"Accept": "application/json, text/event-stream"}
        listed = api.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"}, headers=accept)
        assert listed.json()["result"]["tools"][0]["name"] == "search_assets", listed.text
        stub.turns(turn(call("find_records", {"kind": "assets", "limit": 1})), turn("There are many."))
        # The emulator cannot stream a response.
        assert doctor("--skip=stream", ASSETPILOT_URL=url, ASSETPILOT_TOKEN=token) == []
        Journey(api, slack, stub).go()
        print(f"Passed on the emulator, with the stub model: {', '.join(step['name'] for step in run['steps'])}")
        print("And with the stub of Slack: a first day, a request, a file, a confirmation and a last day.")


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped then too.
    main(Path(sys.argv[1]).absolute(), *sys.argv[2:])
