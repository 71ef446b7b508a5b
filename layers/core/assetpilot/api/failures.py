"""The answer to a failure, and the status that goes with each error code."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Match
from starlette.types import Scope

from assetpilot.api.body_limit import RefusedBody
from assetpilot.domain.errors import AssetPilotError, ErrorBody, invalid_fields
from assetpilot.domain.validation import problems_of

UNAVAILABLE_RETRY_SECONDS = 5
_NOT_JSON = "The body is not valid JSON."

# Any other code is about what the request says: 422.
CODES_BY_STATUS = {
    400: ("INVALID_JSON", "bad_request"),
    401: ("unauthorized", "key_required"),
    403: ("forbidden", "guardrail_blocked"),
    404: ("not_found", "unknown_tool"),
    405: ("method_not_allowed",),
    408: ("request_timeout",),
    409: (
        *("conflict", "ambiguous", "already_checked_out", "not_checked_out", "not_available"),
        *("idempotency_conflict", "conversation_busy", "approval_required", "approval_expired"),
        *("not_awaiting_approval", "proposal_changed", "undo_conflict", "already_undone", "nothing_to_undo"),
        *("stale_edit", "in_use", "inventory_moved", "large_drop", "terms_not_shown"),
    ),
    413: ("too_large",),
    415: ("unsupported_media_type",),
    428: ("version_required",),
    429: ("rate_limited",),
    500: ("internal_error", "database_refused", "invalid_replay", "invalid_setting", "file_missing"),
    503: ("unavailable",),
    504: ("timeout",),
    507: ("unwritable",),
}
_STATUS = {code: status for status, codes in CODES_BY_STATUS.items() for code in codes}


class Failure(BaseModel):
    error: ErrorBody


def failure_response(body: dict[str, Any]) -> JSONResponse:
    """For any body that has an `error`."""
    error = body["error"]
    status = _STATUS.get(error["code"], 422)
    headers = {}
    if status in (429, 503):
        headers["Retry-After"] = str(error["details"].get("retry_after", UNAVAILABLE_RETRY_SECONDS))
    if error["code"] == "unauthorized":
        headers["WWW-Authenticate"] = "Bearer"
    return JSONResponse(body, status, headers)


def error_response(scope: Scope, error: AssetPilotError) -> JSONResponse:
    # A tool's caller reads `ok`, even if the request never reached the tool.
    envelope = {"ok": False} if scope["path"].startswith("/api/tools/") else {}
    return failure_response(envelope | {"error": error.body()})


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(AssetPilotError)
    async def ours(request: Request, error: AssetPilotError) -> JSONResponse:
        return error_response(request.scope, error)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        return error_response(request.scope, _from_validation(error))

    @app.exception_handler(HTTPException)
    async def from_the_framework(request: Request, error: HTTPException) -> JSONResponse:
        response = error_response(request.scope, _from_framework(error))
        if error.status_code == 405:
            response.headers["Allow"] = ", ".join(_methods_at(app, request.scope["path"]))
        return response

    @app.exception_handler(ClientDisconnect)
    async def abandoned(request: Request, error: ClientDisconnect) -> JSONResponse:
        return error_response(request.scope, AssetPilotError("bad_request", "The body broke off."))

    @app.exception_handler(Exception)
    async def unexpected(request: Request, error: Exception) -> JSONResponse:
        return error_response(request.scope, AssetPilotError("internal_error", "The server failed unexpectedly."))


def _from_validation(error: RequestValidationError) -> AssetPilotError:
    problems = error.errors()
    if problems[0]["type"] == "json_invalid":
        return AssetPilotError("INVALID_JSON", _NOT_JSON)
    if isinstance(error.body, bytes):
        message = "Send the body as JSON, with the header Content-Type: application/json."
        return AssetPilotError("invalid_input", message)
    # A path begins with the part of the request, such as its body.
    return invalid_fields(problems_of((each | {"loc": each["loc"][1:]} for each in problems), whole="body"))


def _from_framework(error: HTTPException) -> AssetPilotError:
    if isinstance(error, RefusedBody):
        return error.error
    # Bad UTF-8, endless nesting and endless numbers fail in the parser with these.
    if isinstance(error.__cause__, ValueError | RecursionError):
        return AssetPilotError("INVALID_JSON", _NOT_JSON)
    if error.status_code == 404:
        return AssetPilotError("not_found", "There is no such route. /openapi.json lists them.")
    code = "method_not_allowed" if error.status_code == 405 else "bad_request"
    return AssetPilotError(code, error.detail)


def _methods_at(app: FastAPI, path: str) -> list[str]:
    """The router names only those of the first route with this path."""
    return [
        method
        for method in ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
        if any(route.matches({"type": "http", "path": path, "method": method})[0] is Match.FULL for route in app.routes)
    ]
