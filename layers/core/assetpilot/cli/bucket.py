"""Requests to a deployment's buckets, by signed URLs. Each has a client of its own, since the token is not for them."""

from typing import IO

import httpx2

from assetpilot.domain.errors import AssetPilotError, Unavailable
from assetpilot.settings import is_safe_url

PATIENT = httpx2.Timeout(3600, connect=10)


def put_signed(url: str, data: bytes) -> None:
    if not is_safe_url(url):
        raise AssetPilotError("bad_answer", "The server gave an upload address that is not https.")
    try:
        status = httpx2.put(url, content=data, timeout=PATIENT, trust_env=url.startswith("https:")).status_code
    except httpx2.RequestError as error:
        raise Unavailable(f"The upload broke off ({type(error).__name__}). Nothing was changed.") from None
    if status != 200:
        raise Unavailable(f"The upload was answered with {status}. Nothing was changed.")


def download_signed(url: str, file: IO[bytes], advice: str) -> None:
    """`advice` says what to do if it fails."""
    if not is_safe_url(url):
        raise AssetPilotError("bad_answer", "The server gave a download address that is not https.")
    timeout = httpx2.Timeout(120, connect=10)
    try:
        with httpx2.stream("GET", url, timeout=timeout, trust_env=url.startswith("https:")) as response:
            if response.status_code != 200:
                raise Unavailable(f"The download was answered with {response.status_code}. {advice}")
            file.writelines(response.iter_bytes())
    except httpx2.RequestError as error:
        raise Unavailable(f"The download broke off ({type(error).__name__}). {advice}") from None
