"""What the QR code of an asset's label holds: the address of the asset's page, and the mark of its installation."""

import re
from typing import NamedTuple

_LABEL = re.compile(r"(https?://\S+)/inventory/([0-9]{1,9})/?(?:\?of=([0-9a-f]+))?", re.IGNORECASE)


class Label(NamedTuple):
    site: str
    asset_id: int
    mark: str | None
    """Earlier releases printed none."""


def label_address(base_url: str, asset_id: int, mark: str) -> str:
    return f"{base_url.rstrip('/')}/inventory/{asset_id}?of={mark}"


def read_label(code: str) -> Label | None:
    parts = _LABEL.fullmatch(code)
    return Label(site_of(parts[1]), int(parts[2]), parts[3] and parts[3].lower()) if parts else None


def site_of(base_url: str) -> str:
    """The same for every way of writing one address."""
    site = re.sub(r"^https?://", "", base_url.strip().lower()).rstrip("/")
    site = re.sub(r":(80|443)(?=/|$)", "", site)
    return re.sub(r"^localhost(?=[:/]|$)", "127.0.0.1", site)
