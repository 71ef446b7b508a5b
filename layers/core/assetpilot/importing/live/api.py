"""Reads one system's API: its token, its rate limits and its pages."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import httpx2

from assetpilot import __version__
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.retry_after import seconds_asked
from assetpilot.importing.options import MAX_ROWS

ATTEMPTS, FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 6, 1.0, 300
MAX_ANSWER_BYTES = 100_000_000
RENEW_EARLY_SECONDS = 30

Pause = Callable[[float, str], None]
"""Waits that long, and says what is going on. It raises if the sync has been cancelled."""


class Missing(AssetPilotError):
    """The system has no such address."""


class Forbidden(AssetPilotError):
    """The secret may not read this."""


def failure(message: str) -> AssetPilotError:
    return AssetPilotError("sync_failed", message)


class Api:
    def __init__(self, url: str, pause: Pause) -> None:
        self._base, self._pause = httpx2.URL(url.rstrip("/") + "/"), pause
        self._client = httpx2.Client(
            headers={"Accept": "application/json", "User-Agent": f"assetpilot/{__version__}"},
            timeout=httpx2.Timeout(120, connect=10),
            follow_redirects=False,
            # A proxy would see a token that is sent without TLS.
            trust_env=self._base.scheme == "https",
        )
        self._authorization, self._expires = "", float("inf")
        self._grant: tuple[httpx2.URL, dict[str, str]] | None = None

    def close(self) -> None:
        self._client.close()

    def use_token(self, authorization: str) -> None:
        self._authorization = authorization

    def use_client_credentials(self, token_url: str, **form: str) -> None:
        self._grant, self._expires = (self._base.join(token_url), {"grant_type": "client_credentials", **form}), 0

    def get(self, path: str, **query: Any) -> Any:
        url = self._base.join(path).copy_merge_params(query) if query else self._base.join(path)
        if (url.scheme, url.netloc) != (self._base.scheme, self._base.netloc):
            raise failure(f"The next page is on another host, {printable(url.host)}, which is not sent the token.")
        for is_renewed in (False, True):
            if self._grant and (is_renewed or time.monotonic() > self._expires):
                self._renew(*self._grant)
            status, answer = self._send("GET", url, headers={"Authorization": self._authorization})
            if status != 401 or not self._grant:
                break
        if status == 404:
            raise Missing("sync_failed", f"{url.path} was not found. Check the source's URL.")
        return _accepted(status, answer, url)

    def by_offset(self, path: str, records: str, total: str, size: int, **query: Any) -> list[Any]:
        return self._whole(path, records, total, lambda read, page: {"limit": size, "offset": read, **query})

    def by_page(self, path: str, size: int, **query: Any) -> list[Any]:
        return self._whole(path, "results", "totalCount", lambda read, page: {"page": page, "page-size": size, **query})

    def by_link(self, path: str, **query: Any) -> Iterator[Any]:
        answer, read = self.get(path, **query), 0
        seen: set[str] = set()
        while True:
            yield from (found := _records(answer, "value", path))
            self._pause(0, f"Reading {path}: {(read := read + len(found)):,}")
            if not (link := answer.get("@odata.nextLink")):
                return
            if link in seen or max(read, len(seen)) > MAX_ROWS:
                raise failure(f"The pages of {path} do not end.")
            seen.add(link)
            answer = self.get(link)

    def _whole(self, path: str, records: str, total: str, query: Callable[[int, int], Mapping[str, Any]]) -> list[Any]:
        """Pages shift when a record is deleted, and another is then skipped. So a list that moved is read again."""
        for _ in range(3):
            found: dict[object, Any] = {}
            totals: set[int] = set()
            read = page = 0
            while not totals or read < max(totals):
                answer = self.get(path, **query(read, page))
                rows = _records(answer, records, path)
                if not isinstance(answer.get(total), int) or answer[total] > MAX_ROWS:
                    raise failure(f"{path} does not say how many records it has, or has over {MAX_ROWS:,}.")
                totals.add(answer[total])
                found |= {row.get("id", row.get("mobileDeviceId")): row for row in rows}
                read, page = read + len(rows), page + 1
                self._pause(0, f"Reading {path}: {read:,} of {answer[total]:,}")
                if not rows:
                    break
            if totals == {len(found)}:
                return list(found.values())
        raise failure(f"The listing of {path} is partial: it gave {len(found):,} of {max(totals):,} records.")

    def _renew(self, url: httpx2.URL, form: dict[str, str]) -> None:
        granted = _accepted(*self._send("POST", url, data=form), url)
        if not isinstance(granted, dict) or not granted.get("access_token"):
            raise failure(f"{url.host} gave no token.")
        self._authorization = f"Bearer {granted['access_token']}"
        self._expires = time.monotonic() + float(granted.get("expires_in", 60)) - RENEW_EARLY_SECONDS

    def _send(self, method: str, url: httpx2.URL, **parts: Any) -> tuple[int, bytes]:
        for attempt in range(ATTEMPTS):
            asked = 0.0
            try:
                with self._client.stream(method, url, **parts) as response:
                    if response.status_code != 429 and response.status_code < 500:
                        return response.status_code, _body(response)
                cause, asked = (
                    f"answered {response.status_code}",
                    seconds_asked(response.headers.get("retry-after", "")),
                )
            except httpx2.HTTPError as error:  # Its message may quote a header.
                cause = f"could not be reached ({type(error).__name__})"
            # A system that is not there at all is given up on sooner than one that is busy.
            if asked > LONGEST_PAUSE_SECONDS or attempt + 1 >= (ATTEMPTS if cause.startswith("answered") else 3):
                break
            self._pause(asked or FIRST_PAUSE_SECONDS * 2**attempt, f"Waiting, since {url.host} {cause}")
        raise failure(f"{url.host} {cause} at {url.path}.")


def _body(response: httpx2.Response) -> bytes:
    body = bytearray()
    for piece in response.iter_bytes():
        body += piece
        if len(body) > MAX_ANSWER_BYTES:
            raise failure(f"An answer is over {MAX_ANSWER_BYTES // 10**6} MB.")
    return bytes(body)


def _accepted(status: int, body: bytes, url: httpx2.URL) -> Any:
    """No error quotes the body, which may repeat a secret."""
    if 300 <= status < 400:
        raise failure(f"{url.host} redirects {url.path}, and the token is not sent on. Give the final URL.")
    if status >= 400:
        advice = " Check the secret, and that it may read this." if status in (400, 401, 403) else ""
        message = f"{url.host} answered {status} at {url.path}.{advice}"
        raise Forbidden("sync_failed", message) if status == 403 else failure(message)
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise failure(f"{url.host} did not answer with JSON at {url.path}. Check the source's URL.") from None


def _records(answer: Any, key: str, path: str) -> list[Any]:
    found = answer.get(key) if isinstance(answer, dict) else None
    if not isinstance(found, list) or not all(isinstance(each, dict) for each in found):
        raise failure(f"{path} did not give a list. Check that the secret may read it.")
    return found
