"""Sends a file to be imported: in the request, or for a large one by way of the deployment's bucket."""

import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from assetpilot.cli.bucket import PATIENT, put_signed
from assetpilot.cli.connection import Connection
from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing.options import QUERY_NAMES, ImportOptions
from assetpilot.importing.report import check_file_size

# A larger one may outlast a deployment's 29 seconds, the more so if it is a compressed workbook.
DIRECT_BYTES = 250_000
POLL_SECONDS = 1

Json = dict[str, Any]


def send_file(server: Connection, data: bytes, options: ImportOptions, progress: Callable[[str], None]) -> Json:
    check_file_size(data)
    given = asdict(options)
    given |= {name: given.pop(option) for name, option in QUERY_NAMES.items()}
    query: dict[str, Any] = {
        name: [_sendable(each) for each in value] if name in QUERY_NAMES else _sendable(value)
        for name, value in given.items()
        if value
    }
    if server.is_remote:
        progress("Uploading")
    if server.is_remote and len(data) > DIRECT_BYTES:
        try:
            upload = server.json("POST", "api/uploads", params=query | {"size": len(data)})["data"]
        except AssetPilotError as error:
            if error.code != "no_uploads":
                raise
        else:
            put_signed(upload["upload_url"], data)
            return _await_report(server, upload["id"], progress)
    answer = server.json(
        "POST",
        "api/imports",
        content=data,
        params=query,
        headers={"Content-Type": "application/octet-stream"},
        timeout=PATIENT,
        extensions={"state": {"progress": progress}},
    )
    return dict(answer["data"])


def _sendable(value: object) -> str:
    return str(value).encode(errors="replace").decode()


def _await_report(server: Connection, job_id: str, progress: Callable[[str], None]) -> Json:
    while (job := server.json("GET", f"api/imports/{job_id}")["data"])["status"] not in ("succeeded", "failed"):
        progress(job["progress"] or "Waiting for the importer")
        time.sleep(POLL_SECONDS)
    if error := job["error"]:
        raise AssetPilotError(error["code"], error["message"], **error["details"])
    return dict(job["report"])
