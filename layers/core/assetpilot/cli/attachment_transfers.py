"""Sends and fetches the file of an attachment, by way of the bucket where a deployment has one."""

from hashlib import sha256
from io import BytesIO
from typing import Any

from assetpilot.cli.bucket import PATIENT, download_signed, put_signed
from assetpilot.cli.connection import Connection
from assetpilot.domain.attached_files import MEDIA_TYPE
from assetpilot.domain.bodies import MB
from assetpilot.domain.errors import AssetPilotError

DIRECT_BYTES = 3 * MB

Json = dict[str, Any]


def send(server: Connection, place: Json, content: bytes) -> Json:
    if server.is_remote and len(content) > DIRECT_BYTES:
        try:
            upload = server.json("POST", "api/attachments/uploads", params=place | {"size": len(content)})["data"]
        except AssetPilotError as error:
            if error.code != "no_uploads":
                raise
        else:
            put_signed(upload["upload_url"], content)
            return dict(server.json("POST", f"api/attachments/uploads/{upload['id']}", params=place)["data"])
    headers = {"Content-Type": MEDIA_TYPE}
    answer = server.json("POST", "api/attachments", params=place, content=content, headers=headers, timeout=PATIENT)
    return dict(answer["data"])


def fetch(server: Connection, attachment: Json) -> bytes:
    path, file = f"api/attachments/{attachment['id']}", BytesIO()
    if url := server.json("GET", f"{path}/link")["data"]["url"]:
        download_signed(url, file, "Try again.")
    else:
        server.download(f"{path}/file", {}, MEDIA_TYPE, file)
    if sha256(content := file.getvalue()).hexdigest() != attachment["sha256"]:
        raise AssetPilotError("file_missing", "What arrived is not the file that was attached, so it was not saved.")
    return content
