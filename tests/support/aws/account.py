"""moto on loopback, behind a gate that holds each function to its synthesized role."""

import io
import json
import logging
import re
from urllib.parse import parse_qsl, unquote

import boto3
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response

from testkit.threaded import ServedInThread
from tests.support.aws.templates import ACCOUNT, REGION


class Account(ServedInThread):
    def __init__(self, templates):
        self._templates = templates
        self._moto = DomainDispatcherApplication(create_backend_app)
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._server = make_server("127.0.0.1", 0, self._gate, threaded=True)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.allowed, self.denied = set(), set()
        self.broken = set()
        """Actions that fail, as in an outage."""
        self.cloudformation_answers = []
        self.events = []
        """The asynchronous invocations that wait, each a function's own name and an event."""

    def client(self, service):
        return boto3.client(service, endpoint_url=self.url)

    def _gate(self, environ, start_response):
        request = Request(environ)
        if request.path == "/cloudformation-response":
            self.cloudformation_answers.append(json.loads(request.get_data()))
            return Response()(environ, start_response)
        caller, service = re.search(
            r"Credential=([^/]+)/\d+/[^/]+/([^/]+)/", request.headers.get("Authorization") or unquote(request.url)
        ).groups()
        if caller in self._templates.functions():
            action, resource = _operation(
                service, request, self._templates.resolve({"Ref": self._templates.id_of("Runs")})
            )
            allowed = self._templates.allows(self._templates.function(caller)["Role"], action, resource)
            (self.allowed if allowed else self.denied).add((caller, action))
            if not allowed or action in self.broken:
                return Response('{"__type": "AccessDeniedException"}', 403)(environ, start_response)
            if service == "lambda":
                self.events.append((resource.rpartition(":")[2], json.loads(request.get_data())))
                return Response(status=202)(environ, start_response)
        return self._moto(environ, start_response)


def _operation(service, request, machine):
    if service == "s3":
        verb = {"GET": "GetObject", "HEAD": "GetObject", "PUT": "PutObject", "DELETE": "DeleteObject"}[request.method]
        by_argument = {"list-type": "ListBucket", "versions": "ListBucketVersions", "versionId": f"{verb}Version"}
        action = next((action for name, action in by_argument.items() if name in request.args), verb)
        return f"s3:{action}", f"arn:aws:s3:::{request.path.strip('/')}"
    if service == "apigateway":
        return f"apigateway:{request.method}", f"arn:aws:apigateway:{REGION}::{request.path}"
    body = request.get_data()
    request.environ["wsgi.input"] = io.BytesIO(body)
    if service == "iam":
        form = dict(parse_qsl(body.decode()))
        return f"iam:{form['Action']}", f"arn:aws:iam::{ACCOUNT}:role/{form['RoleName']}"
    fields = json.loads(body)
    if service == "lambda":
        return "lambda:InvokeFunction", f"arn:aws:lambda:{REGION}:{ACCOUNT}:function:{request.path.split('/')[3]}"
    if service == "scheduler":
        name = f"{fields['GroupName']}/{request.path.rpartition('/')[2]}"
        return "scheduler:CreateSchedule", f"arn:aws:scheduler:{REGION}:{ACCOUNT}:schedule/{name}"
    if service == "ses":
        return "ses:SendEmail", "*"
    if "logGroupName" in fields:
        return "logs:FilterLogEvents", f"arn:aws:logs:{REGION}:{ACCOUNT}:log-group:{fields['logGroupName']}:*"
    if service == "secretsmanager" and not (name := fields.get("SecretId") or fields["Name"]).startswith("arn:"):
        fields["SecretId"] = f"arn:aws:secretsmanager:{REGION}:{ACCOUNT}:secret:{name}-AbCdEf"
    # A task token stands for the state machine that issued it.
    resource = fields.get("SecretId") or fields.get("stateMachineArn") or (machine if "taskToken" in fields else "*")
    return f"{service}:{request.headers['X-Amz-Target'].rpartition('.')[2]}", resource
