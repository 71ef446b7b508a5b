"""A deployment without an account: the synthesized state machine under moto, its tasks routed to the real handlers."""

import io
import json
import re
import uuid
from base64 import b64decode, b64encode
from functools import cached_property

import httpx2
from moto.secretsmanager.models import secretsmanager_backends

from assetpilot.infra.bundling import ROOT
from testkit.receivers import BOT_TOKEN
from testkit.serving import eventually
from tests.support.aws.aurora import PASSWORD
from tests.support.aws.functions import Function, FunctionError
from tests.support.aws.templates import ACCOUNT, REGION

ADMIN_TOKEN = "AdminToken0123456789AdminToken0123456789AdminTok"
SIGNING_SECRET = "slack-signing-0123456789"
SLACK_SECRET = f"arn:aws:secretsmanager:{REGION}:{ACCOUNT}:secret:slack-AbCdEf"
MODEL_KEY = "sk-ant-deployment-0123456789"


def deliver_once(function, event):
    return function.invoke(event)


class Cloud:
    def __init__(self, templates, account, aurora, folder):
        self.templates, self.account, self.aurora = templates, account, aurora
        self.steps, self.secrets = account.client("stepfunctions"), account.client("secretsmanager")
        self.deliver = deliver_once
        """How a task reaches its function. Tests put faults here."""
        self._make_stand_ins()
        stand_ins = {"AWS_ENDPOINT_URL": account.url, "DB_PORT": str(aurora.port), "DB_CA_BUNDLE": str(aurora.roots)}
        self.functions = {name: Function(templates, name, stand_ins, folder) for name in templates.functions()}

    def close(self):
        for function in self.functions.values():
            function.close()

    def api(self, token=ADMIN_TOKEN, function=None):
        """A client whose requests reach the API function as API Gateway's events."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        transport = httpx2.MockTransport(lambda request: through_gateway(function or self.functions["api"], request))
        return httpx2.Client(base_url="https://gateway.invalid", headers=headers, transport=transport)

    @cached_property
    def streams(self):
        client = self.functions["stream"].serve()
        client.headers["Authorization"] = f"Bearer {ADMIN_TOKEN}"
        return client

    def deploy_event(self, kind, function=None, **properties):
        event = {"RequestType": kind, "StackId": "stack", "RequestId": "request", "LogicalResourceId": "Schema"}
        event |= {"ResponseURL": f"{self.account.url}/cloudformation-response", "ResourceProperties": properties}
        (function or self.functions["migrate"]).invoke(event)
        return self.account.cloudformation_answers.pop()

    def start_in_console(self, state):
        started = self.steps.start_execution(
            stateMachineArn=self.machine, name=str(uuid.uuid4()), input=json.dumps(state)
        )
        return started["executionArn"]

    def ended(self, execution):
        def described():
            found = self.steps.describe_execution(executionArn=execution)
            return found if found["status"] != "RUNNING" else None

        return eventually(described)

    def history(self, execution):
        return self.steps.get_execution_history(executionArn=execution)["events"]

    def rule(self, name):
        return self.templates.named(name)

    def deliver_events(self):
        """What Lambda does with asynchronous invocations. Returns how many there were."""
        by_name = {each.properties.get("FunctionName"): each for each in self.functions.values()}
        delivered = 0
        while self.account.events:
            name, event = self.account.events.pop(0)
            by_name[name].invoke(event)
            delivered += 1
        return delivered

    def announce_end(self, execution, status, rule_name="RunsStopped"):
        """What EventBridge does with the synthesized rule."""
        rule = self.rule(rule_name)
        machine, _, name = execution.replace(":execution:", ":stateMachine:").rpartition(":")
        detail = {
            "executionArn": execution,
            "name": name,
            "stateMachineArn": machine,
            "status": status,
            "input": "user text",
        }
        assert all(detail[name] in wanted for name, wanted in rule["EventPattern"]["detail"].items())
        (target,) = rule["Targets"]
        paths, template = target["InputTransformer"]["InputPathsMap"], target["InputTransformer"]["InputTemplate"]
        event = re.sub(r"<(.+?)>", lambda name: json.dumps(detail[paths[name[1]].removeprefix("$.detail.")]), template)
        return self.functions[target["Arn"].rpartition(":")[2]].invoke(json.loads(event))

    def invoke(self, FunctionName, Payload, **_):
        """The Lambda client that moto's Step Functions is given."""
        assert any(self.templates.allows(role, "lambda:InvokeFunction", FunctionName) for role in self._machine_roles)
        function, failed = self.functions[FunctionName.rpartition(":")[2]], {}
        try:
            answer = self.deliver(function, json.loads(Payload))
        except FunctionError as error:
            answer, failed = error.args[0], {"FunctionError": "Unhandled"}
        return {"StatusCode": 200, "Payload": io.BytesIO(json.dumps(answer).encode())} | failed

    def _make_stand_ins(self):
        templates, physical = self.templates, self.templates.physical
        physical[templates.id_of("DatabaseCluster"), "Endpoint.Address"] = "localhost"
        for name, id in templates.functions().items():
            physical[id, "Arn"] = f"arn:aws:lambda:{REGION}:{ACCOUNT}:function:{name}"

        values = {
            "AdminToken": ADMIN_TOKEN,
            "ModelKey": MODEL_KEY,
            "DatabaseClusterSecretAttachment": json.dumps({"password": PASSWORD}),
        }
        for name, value in values.items():
            physical[templates.id_of(name), "Ref"] = self.secrets.create_secret(Name=name, SecretString=value)["ARN"]

        slack = json.dumps({"bot_token": BOT_TOKEN, "signing_secret": SIGNING_SECRET})
        self.secrets.create_secret(Name="slack", SecretString=slack)
        # The template names it in full, and moto would choose another suffix.
        secretsmanager_backends[ACCOUNT][REGION].secrets["slack"].arn = SLACK_SECRET
        self.account.client("scheduler").create_schedule_group(Name=templates.only("Scheduler::ScheduleGroup")["Name"])

        s3 = self.account.client("s3")
        for id in templates.of_type("S3::Bucket"):
            s3.create_bucket(Bucket=id.lower())
            physical |= {(id, "Ref"): id.lower(), (id, "Arn"): f"arn:aws:s3:::{id.lower()}"}
        self.replay_bucket = templates.id_of("Replays").lower()
        for path in (ROOT / "replays").iterdir():
            s3.put_object(Bucket=self.replay_bucket, Key=path.name, Body=path.read_bytes())

        self._machine_roles = []
        self.machine, self.investigations = map(self._make_machine, ("Runs", "InvestigationsMachine"))

    def _make_machine(self, name):
        machine = self.templates.named(name)
        self._machine_roles.append(machine["RoleArn"])
        arn = self.templates.physical[self.templates.id_of(name), "Ref"] = self.steps.create_state_machine(
            name=name, definition=machine["DefinitionString"], roleArn=f"arn:aws:iam::{ACCOUNT}:role/{name}"
        )["stateMachineArn"]
        return arn


def through_gateway(function, request):
    """A REST API's proxy event, and its answer."""
    binary = request.headers.get("content-type") == "application/octet-stream"
    body = b64encode(request.read()).decode() if binary else request.read().decode()
    query, headers = request.url.params, {"X-Forwarded-Proto": "https", "X-Forwarded-Port": "443", **request.headers}
    event = {
        "resource": "/{proxy+}",
        "path": request.url.raw_path.decode().partition("?")[0],
        "httpMethod": request.method,
        "headers": headers,
        "multiValueHeaders": {name: [value] for name, value in headers.items()},
        "queryStringParameters": dict(query) or None,
        "multiValueQueryStringParameters": {name: query.get_list(name) for name in query} or None,
        "pathParameters": {"proxy": request.url.path[1:]},
        "stageVariables": None,
        "requestContext": {
            "accountId": ACCOUNT,
            "domainName": "gateway.invalid",
            "stage": "live",
            "path": f"/live{request.url.path}",
            "requestId": str(uuid.uuid4()),
            "identity": {"sourceIp": "192.0.2.1"},
        },
        "body": body or None,
        "isBase64Encoded": binary,
    }
    answer = function.invoke(event)
    content = b64decode(answer["body"]) if answer["isBase64Encoded"] else answer["body"].encode()
    return httpx2.Response(answer["statusCode"], headers=answer["headers"], content=content)
