"""Serves the table of operations over HTTP."""

from collections.abc import Callable
from inspect import Parameter, signature
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel

from assetpilot.api.body_limit import takes_body
from assetpilot.api.context import IdempotencyHeader, ModelKey, TheCaller, TheInstallation
from assetpilot.api.limits import RateSubjects, count_request
from assetpilot.operations.table import Operation, subjects

_GIVEN = {
    "installation": TheInstallation,
    "caller": TheCaller,
    "idempotency_key": IdempotencyHeader,
    "model_key": ModelKey,
}

router = APIRouter()


def _endpoint(operation: Operation) -> Callable[..., BaseModel]:
    own = signature(operation.function)

    @takes_body(operation.body, operation.admits)
    def endpoint(response: Response, subjects: list[str] | None = None, **arguments: Any) -> BaseModel:
        if operation.counted_as and subjects:
            installation = arguments["installation"]
            count_request(installation.db, operation.counted_as, subjects, installation.settings.agent_rate_limit)
            if arguments["idempotency_key"] and arguments["caller"].visitor:
                # Visitors share an id, so the same key would hand one of them another's run.
                arguments["idempotency_key"] = f"{subjects[-1]} {arguments['idempotency_key']}"
        answer = operation.function(**arguments)
        response.headers.update({name: value.format(**dict(answer)) for name, value in operation.headers.items()})
        return answer

    def for_http(parameter: Parameter) -> Parameter:
        annotation = _GIVEN.get(parameter.name, parameter.annotation)
        if operation.method == "GET" and parameter.name == "query":
            annotation = Annotated[annotation, Query()]
        return parameter.replace(annotation=annotation, kind=Parameter.KEYWORD_ONLY)

    added = {"response": Response} | ({"subjects": RateSubjects} if operation.counted_as else {})
    parameters = [Parameter(name, Parameter.KEYWORD_ONLY, annotation=each) for name, each in added.items()]
    vars(endpoint)["__signature__"] = own.replace(parameters=[*parameters, *map(for_http, own.parameters.values())])
    return endpoint


def _mount(operation: Operation, tag: str) -> None:
    async def admit(caller: TheCaller) -> None:
        if operation.admits:
            operation.admits(caller)

    router.add_api_route(
        operation.path,
        _endpoint(operation),
        methods=[operation.method],
        status_code=operation.status,
        name=operation.function.__name__,
        description=operation.function.__doc__,
        tags=[tag],
        dependencies=[Depends(admit)],
    )


for _subject in subjects():
    for _operation in _subject:
        _mount(_operation, _subject.tag)
