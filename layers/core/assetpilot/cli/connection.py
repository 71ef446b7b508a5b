"""Requests to a server: the token, the retries, and its errors as ours."""

import time
from typing import Any

import httpx2
from pydantic import SecretStr

from assetpilot import __version__
from assetpilot.cli.common import err
from assetpilot.domain.errors import AssetPilotError, Unavailable
from assetpilot.domain.retry_after import seconds_asked
from assetpilot.jobs.retrying import retry

# A database that has been paused for a day takes half a minute or more to wake.
PATIENCE_SECONDS = 120
RETRIES = 3
FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 5


class _PassingFault(AssetPilotError):
    """A failure after which the request may safely be sent again."""

    def __init__(self, error: AssetPilotError, seconds_asked: float | None = None) -> None:
        super().__init__(error.code, error.message, **error.details)
        self.seconds_asked = seconds_asked

    def pause(self, failures: int) -> float:
        if self.seconds_asked is not None:
            return max(self.seconds_asked, FIRST_PAUSE_SECONDS)
        return min(FIRST_PAUSE_SECONDS * 2.0 ** (failures - 1), LONGEST_PAUSE_SECONDS)


class Connection:
    def __init__(self, url: str, token: SecretStr | None) -> None:
        self._url = url
        headers = {"User-Agent": f"assetpilot/{__version__}"}
        if token:
            headers["Authorization"] = f"Bearer {token.get_secret_value()}"
        self._client = httpx2.Client(
            base_url=url,
            headers=headers,
            timeout=httpx2.Timeout(120, connect=10),
            follow_redirects=False,
            # Plain http goes only to loopback, and HTTP_PROXY would carry the token off the machine.
            trust_env=url.lower().startswith("https:"),
        )

    def close(self) -> None:
        self._client.close()

    def json(self, method: str, path: str, *, repeatable: bool = True, **parts: Any) -> dict[str, Any]:
        body = _body(self.send(method, path, repeatable=repeatable, **parts))
        if isinstance(body, dict) and "data" in body:
            return body
        raise self.stranger()

    def send(
        self, method: str, path: str, *, repeatable: bool = True, stream: bool = False, **parts: Any
    ) -> httpx2.Response:
        """A successful response. A stream belongs to a run that is under way, so it is tried for longer."""
        request = self._client.build_request(method, path, **parts)
        has_told = False

        def wait(seconds: float, fault: _PassingFault) -> None:
            nonlocal has_told
            if fault.seconds_asked is not None and not has_told:
                err.print("The server is not ready. Waiting for it.", style="yellow")
                has_told = True
            time.sleep(seconds)

        return retry(
            lambda: self._send_once(request, repeatable, stream),
            on=_PassingFault,
            when=lambda fault, failures: stream or fault.seconds_asked is not None or failures <= RETRIES,
            pause=_PassingFault.pause,
            sleep=wait,
            within_seconds=PATIENCE_SECONDS,
        )

    def _send_once(self, request: httpx2.Request, repeatable: bool, stream: bool) -> httpx2.Response:
        try:
            response = self._client.send(request, stream=stream)
            if response.is_success:
                return response
            response.read()
        except httpx2.RequestError as error:
            no_answer = Unavailable(f"No answer from {self._url}: {error}")
            if repeatable or isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
                raise _PassingFault(no_answer) from None
            raise no_answer from None
        failure, status, asked = self._failure(response), response.status_code, seconds_asked(response.headers)
        if asked is not None and (status == 503 or (status == 429 and stream)):
            raise _PassingFault(failure, asked)
        if repeatable and failure.code == "unavailable":
            raise _PassingFault(failure)
        raise failure

    def stranger(self) -> AssetPilotError:
        return AssetPilotError("bad_answer", f"{self._url} does not answer as AssetPilot does. Check ASSETPILOT_URL.")

    def _failure(self, response: httpx2.Response) -> AssetPilotError:
        status = response.status_code
        if 300 <= status < 400:
            message = f"{self._url} redirects, and the token is not sent on. Set ASSETPILOT_URL to the final address."
            return AssetPilotError("redirected", message)
        match _body(response):
            case {"error": {"code": str(code), "message": str(message), "details": dict(details)}}:
                advice = " Set ASSETPILOT_TOKEN to a valid one." if code == "unauthorized" else ""
                return AssetPilotError(code, message + advice, **details)
        if status in (429, 502, 503, 504):
            return Unavailable(f"A gateway in front of {self._url} answered {status}.")
        return AssetPilotError("bad_answer", f"{self._url} answered {status}. Check ASSETPILOT_URL.")


def _body(response: httpx2.Response) -> object:
    try:
        return response.json()
    except ValueError:
        return None
