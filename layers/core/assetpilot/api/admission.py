"""Who may use a route. This is checked before the request is validated, and before its body is read."""

from collections.abc import Callable
from typing import TypeVar

from fastapi import Request
from starlette.types import Scope

from assetpilot.domain.caller import Caller

Endpoint = TypeVar("Endpoint")
Check = Callable[[Caller], None]


def admits(check: Check) -> Callable[[Endpoint], Endpoint]:
    """The check raises for a caller who may not use the route. Without one, only an operator may send a body."""

    def mark(endpoint: Endpoint) -> Endpoint:
        vars(endpoint)["admits"] = check
        return endpoint

    return mark


async def admit_caller(request: Request) -> None:
    if check := _check_of(request.scope):
        check(request.state.caller)


def admit_body(scope: Scope) -> None:
    caller: Caller = scope["state"]["caller"]
    if check := _check_of(scope):
        check(caller)
    else:
        caller.require_operator("do this")


def _check_of(scope: Scope) -> Check | None:
    return getattr(scope.get("endpoint"), "admits", None)
