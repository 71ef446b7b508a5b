"""Who may use a route. This is checked before the request is validated, and before its body is read."""

from collections.abc import Callable
from typing import TypeVar

from fastapi import Request
from starlette.types import Scope

from assetpilot.domain.caller import Caller
from assetpilot.domain.errors import closed_to_employees

Endpoint = TypeVar("Endpoint")
Check = Callable[[Caller], None]


def admits(check: Check) -> Callable[[Endpoint], Endpoint]:
    """The check raises for a caller who may not use the route. Without one, only an operator may send a body."""

    def mark(endpoint: Endpoint) -> Endpoint:
        vars(endpoint)["admits"] = check
        return endpoint

    return mark


def serves_employees(endpoint: Endpoint) -> Endpoint:
    """Any other route refuses them. The database that this one is given has only their own records."""
    vars(endpoint)["serves_employees"] = True
    return endpoint


async def admit_employee(request: Request) -> None:
    _admit_employee(request.scope)


async def admit_caller(request: Request) -> None:
    if check := _check_of(request.scope):
        check(request.state.caller)


def admit_body(scope: Scope) -> None:
    caller: Caller = scope["state"]["caller"]
    if "route" in scope:  # MCP is no route of the framework's, and its tools judge their own callers.
        _admit_employee(scope)
    if check := _check_of(scope):
        check(caller)
    else:
        caller.require_operator("do this")


def _admit_employee(scope: Scope) -> None:
    caller: Caller | None = scope.get("state", {}).get("caller")
    if caller and caller.is_employee and not getattr(scope.get("endpoint"), "serves_employees", False):
        raise closed_to_employees()


def _check_of(scope: Scope) -> Check | None:
    return getattr(scope.get("endpoint"), "admits", None)
