"""What may be attached, under which name, and how a download names it."""

import re
import unicodedata
from datetime import datetime
from urllib.parse import quote

from pydantic import BaseModel, Field

from assetpilot.domain.bodies import MB
from assetpilot.domain.errors import AssetPilotError, invalid_fields

MAX_BYTES = 25 * MB
MAX_NAME_BYTES = 255
# These bind whoever adds files to their own records, and no operator.
FILES_A_RECORD, FILES_A_DAY, BYTES_A_DAY = 10, 20, 100 * MB
MEDIA_TYPE = "application/octet-stream"
"""Of every download, whatever the file is, so that no browser shows or runs it."""
STORED, STAGED = "files/", "incoming/"
"""Where a bucket has the files, and the uploads that have yet to be attached."""


class Attachment(BaseModel):
    id: int
    kind: str
    record_id: int
    record: str = Field(description="The name of its record.")
    name: str
    size: int = Field(description="In bytes.")
    shared: bool = Field(description="The employee whose record it is may download it.")
    added_by: str | None = Field(description="An employee is not told.")
    added_at: datetime
    sha256: str
    download: str = Field(description="The file's address on this server.")


def require_size(size: int) -> None:
    if size == 0:
        raise AssetPilotError("invalid_input", "The file is empty, so it was not attached.")
    if size > MAX_BYTES:
        raise AssetPilotError("too_large", f"The file has {size:,} bytes, and an attachment at most {MAX_BYTES:,}.")


def file_name(given: str) -> str:
    """The last part of a path, on one line, without the marks that turn text round to disguise its ending."""
    last = re.split(r"[/\\]", unicodedata.normalize("NFC", given))[-1]
    visible = "".join(each for each in " ".join(last.split()) if each.isprintable() or each in "\u200c\u200d")
    if not (name := visible.strip(" .")):
        raise invalid_fields([("name", "Give the file a name, such as invoice.pdf")])
    if len(name.encode()) > MAX_NAME_BYTES:
        raise invalid_fields([("name", f"A file's name has at most {MAX_NAME_BYTES} bytes")])
    return name


def disposition(name: str) -> str:
    """As RFC 6266 has it: the name in UTF-8, after a plain one for clients that cannot read that."""
    plain = re.sub(r"[^A-Za-z0-9 ._()+-]", "_", name)
    return f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
