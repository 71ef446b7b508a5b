"""Every route, by way of the synthesized gateway, on the layers and the role of the function that it leads to."""

import json
from fnmatch import fnmatchcase
from typing import get_args

import pytest

from assetpilot.domain.questions import Format
from checks.references.routes import openapi_document
from testkit.sample_requests import FILE, sound_body, sound_parameters
from testkit.stub_model import turn
from tests.support.aws.gateway import serving

pytestmark = pytest.mark.xdist_group("aws")

RAW = {"Content-Type": "application/octet-stream"}
COMPOSE = b"services:\n  probe-web:\n    depends_on: [probe-db]\n  probe-db:\n    image: postgres\n"


def sound_requests(api):
    for route, operations in openapi_document()["paths"].items():
        for method, operation in operations.items():
            given = sound_parameters(route, operation)
            path = route.format_map({name: value for (where, name), value in given.items() if where == "path"})
            query = {name: value for (where, name), value in given.items() if where == "query"}
            body = {}
            for media_type in operation.get("requestBody", {}).get("content", ()):
                is_json = media_type == "application/json"
                content = json.dumps(sound_body(operation["operationId"])) if is_json else FILE
                body = {"content": content, "headers": {"Content-Type": media_type}}
            yield api.build_request(method, path, params=query, **body)


def test_every_route_answers_on_the_function_that_serves_it(cloud, api, stub):
    stub.respond = lambda request: turn("Hello.")
    api.post("/api/channels", json=sound_body("add_channel")).raise_for_status()  # For the schedules.
    behaviours = cloud.templates.only("CloudFront::Distribution")["DistributionConfig"]["CacheBehaviors"]
    reached, faults = set(), []
    for request in sound_requests(api):
        assert any(fnmatchcase(request.url.path, each["PathPattern"]) for each in behaviours), request.url
        reached.add(serving(cloud.templates, request.method, request.url.path))
        answer = api.send(request)
        # A request that was refused for its form, or its caller, would show nothing of what lies behind the route.
        if answer.status_code >= 500 or answer.status_code in (400, 401, 403, 422):
            faults.append(f"{request.method} {request.url.path}: {answer.status_code} {answer.text[:150]}")
    for machine in (cloud.machine, cloud.investigations):
        for execution in cloud.steps.list_executions(stateMachineArn=machine)["executions"]:
            cloud.ended(execution["executionArn"])

    assert (faults, reached) == ([], {"api", "stream"})


def test_every_format_finds_its_library(api):
    exports = {
        each: api.get("/api/exports/assets", params={"format": each, "q": "DB-Server"}) for each in get_args(Format)
    }
    assert {each.status_code for each in exports.values()} == {200}

    for file in (COMPOSE, *(exports[each].content for each in ("csv", "json", "xlsx"))):
        for path in ("/api/imports/outline", "/api/imports?dry_run=true"):
            answer = api.post(path, content=file, headers=RAW)
            assert answer.status_code == 200, (path, file[:20], answer.text)


def test_labels_lead_to_the_public_address(api):
    from_cloudfront = {"X-Forwarded-Host": "assets.example.com"}
    labels = api.get("/api/exports/assets", params={"format": "labels", "q": "DB-Server"}, headers=from_cloudfront)

    assert "<title>https://assets.example.com/inventory/502?of=" in labels.text


@pytest.mark.parametrize("path", ["/api/calendar.ics", "/api/assets", "/mcp"])
def test_cloudfront_gives_the_challenge_that_the_gateway_has_renamed(cloud, path):
    behaviours = cloud.templates.only("CloudFront::Distribution")["DistributionConfig"]["CacheBehaviors"]
    chosen = next(each for each in behaviours if fnmatchcase(path, each["PathPattern"]))
    policy = cloud.templates.resources[chosen["ResponseHeadersPolicyId"]]["Properties"]["ResponseHeadersPolicyConfig"]
    (added,) = policy["CustomHeadersConfig"]["Items"]

    assert cloud.api(token=None).get(path).headers[added["Header"]] == added["Value"]
