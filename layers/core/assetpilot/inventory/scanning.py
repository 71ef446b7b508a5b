"""Which asset each scanned code names."""

from collections.abc import Collection
from typing import NamedTuple

from assetpilot.domain.asset_labels import read_label, site_of
from assetpilot.store.inventory import stocktakes
from assetpilot.store.inventory.references import assets_scanned, current_ids
from assetpilot.store.transaction import Transaction


class Reading(NamedTuple):
    asset: int | None = None
    candidates: Collection[int] = ()
    """Where it is not sure to name one asset, those that it may name."""
    unknown_site: str | None = None
    """It is a label without a mark, and leads to an address that is not known to be this installation's."""
    is_foreign: bool = False
    """It is a label with another installation's mark."""


def read_codes(tx: Transaction, codes: Collection[str], own_address: str | None) -> dict[str, Reading]:
    """A code is a tag or a serial that an asset has or had, or a label. An id counts only on one of our labels."""
    readings = {
        code: Reading(ids[0]) if len(ids) == 1 else Reading(candidates=ids)
        for code, ids in assets_scanned(tx, codes).items()
    }
    labels = {code: label for code in codes if readings[code].asset is None and (label := read_label(code))}
    if not labels:
        return readings
    mark = stocktakes.label_mark(tx)
    sites = {site_of(address) for address in (own_address, *stocktakes.label_addresses(tx)) if address}
    heirs = current_ids(tx, "assets", [label.asset_id for label in labels.values()])
    for code, label in labels.items():
        asset = heirs.get(label.asset_id)
        if label.mark:
            readings[code] = Reading(asset) if label.mark == mark else Reading(is_foreign=True)
        elif label.site in sites:
            readings[code] = Reading(asset)
        else:
            readings[code] = Reading(candidates=[asset] if asset else [], unknown_site=label.site)
    return readings
