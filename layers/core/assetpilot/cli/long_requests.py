"""Asks for an undo, an export or an erasure. If the server makes a job of it, follows that to its end."""

import time
from typing import IO, Any
from uuid import uuid4

from assetpilot.cli.bucket import download_signed
from assetpilot.cli.common import err, one_line
from assetpilot.cli.connection import Connection
from assetpilot.domain.errors import AssetPilotError

POLL_SECONDS = 0.5

Json = dict[str, Any]


def post(server: Connection, path: str, **parts: Any) -> Json:
    """The answer's data, or its job's result, which is the same."""
    headers = {"Content-Type": "application/json"} | _preferring_a_job(server)
    response = server.send("POST", path, headers=headers, **parts)
    data: Json = server.answer_in(response)["data"]
    return _result_of(server, data) if response.status_code == 202 else data


def download(server: Connection, path: str, query: dict[str, str], media_type: str, file: IO[bytes]) -> None:
    job = server.download(path, query, media_type, file, _preferring_a_job(server))
    if job is None:
        return
    _result_of(server, job)
    if url := server.json("GET", f"api/jobs/{job['id']}/link")["data"]["url"]:
        download_signed(url, file, "Export again.")
    else:
        server.download(f"api/jobs/{job['id']}/file", {}, media_type, file)


def _preferring_a_job(server: Connection) -> dict[str, str]:
    """In this process, nothing would cut the request off. With the key, a request that is sent again gets one job."""
    return {"Prefer": "respond-async", "Idempotency-Key": str(uuid4())} if server.is_remote else {}


def _result_of(server: Connection, job: Json) -> Json:
    job_id = job["id"]
    err.print(f"{one_line(job['title'])} is taking a while, and goes on as job {job_id}. Waiting for it.")
    try:
        while not job["finished_at"]:
            time.sleep(POLL_SECONDS)
            job = server.json("GET", f"api/jobs/{job_id}")["data"]
    except KeyboardInterrupt:
        err.print(f"The job goes on. To stop it: assetpilot jobs cancel {job_id}", style="yellow")
        raise
    except AssetPilotError as lost:
        message = f"{lost.message} It is not known how job {job_id} ends. `assetpilot jobs list` will say."
        raise AssetPilotError(lost.code, message, job_id=job_id) from None
    if error := job["error"]:
        raise AssetPilotError(error["code"], error["message"], **error["details"])
    return dict(job["result"])
