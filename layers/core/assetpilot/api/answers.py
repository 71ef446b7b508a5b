"""The shapes of every answer, and the status that goes with each error code."""

from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from assetpilot.domain.errors import AssetPilotError, ErrorBody, invalid_fields
from assetpilot.domain.records import Bounded

T = TypeVar("T")
UNAVAILABLE_RETRY_SECONDS = 5

# Any other code is about what the request says: 422.
_CODES_BY_STATUS = {
    400: ("INVALID_JSON", "bad_request"),
    401: ("unauthorized", "key_required"),
    403: ("forbidden", "guardrail_blocked"),
    404: ("not_found", "unknown_tool"),
    405: ("method_not_allowed",),
    409: (
        *("conflict", "ambiguous", "already_checked_out", "not_checked_out", "not_available"),
        *("idempotency_conflict", "conversation_busy"),
    ),
    413: ("too_large",),
    429: ("rate_limited",),
    500: ("internal_error", "database_refused", "invalid_replay", "invalid_setting"),
    503: ("unavailable",),
    504: ("timeout",),
}
_STATUS = {code: status for status, codes in _CODES_BY_STATUS.items() for code in codes}


class Data(BaseModel, Generic[T]):
    data: T


class Meta(BaseModel):
    page: int
    per_page: int
    total: int


class Listing(BaseModel, Generic[T]):
    data: list[T]
    meta: Meta


class Failure(BaseModel):
    error: ErrorBody


class _Paging:
    def __init__(
        self, page: Annotated[int, Query(ge=1, le=10**7)] = 1, per_page: Annotated[int, Query(ge=1, le=100)] = 25
    ) -> None:
        self.page = page
        self.limit = per_page
        self.offset = (page - 1) * per_page

    def of(self, found: Bounded[T]) -> Listing[T]:
        return Listing(data=found.items, meta=Meta(page=self.page, per_page=self.limit, total=found.total))


Paging = Annotated[_Paging, Depends()]


def whole_list(items: list[T]) -> Listing[T]:
    return Listing(data=items, meta=Meta(page=1, per_page=len(items), total=len(items)))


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


def error_response(error: AssetPilotError) -> JSONResponse:
    return failure_response({"error": error.body()})


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(AssetPilotError)
    async def ours(_: Request, error: AssetPilotError) -> JSONResponse:
        return error_response(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        problems = error.errors()
        if problems[0]["type"] == "json_invalid":
            return error_response(AssetPilotError("INVALID_JSON", "The body is not valid JSON."))
        if isinstance(error.body, bytes):
            message = "Send the body as JSON, with the header Content-Type: application/json."
            return error_response(AssetPilotError("invalid_input", message))
        named = [(".".join(map(str, problem["loc"][1:] or problem["loc"])), problem["msg"]) for problem in problems]
        return error_response(invalid_fields(named))

    @app.exception_handler(HTTPException)
    async def from_the_router(_: Request, error: HTTPException) -> JSONResponse:
        code = {404: "not_found", 405: "method_not_allowed", 413: "too_large"}.get(error.status_code, "bad_request")
        return JSONResponse({"error": AssetPilotError(code, error.detail).body()}, error.status_code, error.headers)

    @app.exception_handler(Exception)
    async def unexpected(_: Request, error: Exception) -> JSONResponse:
        return error_response(AssetPilotError("internal_error", "The server failed unexpectedly."))
