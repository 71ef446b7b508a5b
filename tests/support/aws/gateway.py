"""What the synthesized REST API does with a request."""

import uuid
from base64 import b64decode, b64encode

import httpx2

from tests.support.aws.templates import ACCOUNT

HOST = "gateway.invalid"


def serving(templates, method, path):
    """The name of the function that gets this request. A fixed part of a path wins over a variable one."""
    resources = {
        id: templates.resolve(each["Properties"]) for id, each in templates.of_type("ApiGateway::Resource").items()
    }
    found = f"{templates.id_of('ApiGateway')}.RootResourceId"
    for part in filter(None, path.split("/")):
        below = {each["PathPart"]: id for id, each in resources.items() if each["ParentId"] == found}
        chosen = part if part in below else next((name for name in below if name.startswith("{")), None)
        assert chosen, f"The gateway has no resource for {path}"
        found = below[chosen]
        if chosen == "{proxy+}":
            break
    methods = (templates.resolve(each["Properties"]) for each in templates.of_type("ApiGateway::Method").values())
    targets = {each["HttpMethod"]: each["Integration"]["Uri"] for each in methods if each["ResourceId"] == found}
    target = targets.get(method) or targets["ANY"]
    (name,) = (
        name
        for name, id in templates.functions().items()
        if f"/{templates.resolve({'Fn::GetAtt': [id, 'Arn']})}/" in target
    )
    return name


def through_adapter(client, request):
    """The Lambda Web Adapter makes an HTTP request of the event again, with the headers that the gateway got."""
    url = client.base_url.copy_with(raw_path=request.url.raw_path)
    passed_on = httpx2.Request(request.method, url, headers=request.headers, content=request.read())
    answer = client.send(passed_on, stream=True)
    # It passes a compressed body on as it is.
    return httpx2.Response(answer.status_code, headers=answer.headers, content=b"".join(answer.iter_raw()))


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
            "domainName": HOST,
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
