"""Which asset is meant by a tag and a serial, where a tag may have been reused and a serial may have been a typo."""

from collections.abc import Collection

from assetpilot.domain.identity.evidence import Evidence, gather, strongest
from assetpilot.domain.identity.naming import KeyIndex
from assetpilot.domain.keys import Row, name_key
from assetpilot.domain.serials import identifies

SOURCE_ID = "source_id"


def once_tagged(assets: KeyIndex, tag: str, serial: str, with_source_id: Collection[int]) -> list[Evidence]:
    """The assets that had the tag, if the row says more for them than for any other. Several are ambiguous.

    `serial` is empty unless it singles out a device. `with_source_id` are the ids of those that the row's id names.
    """
    candidates = [
        each.with_current(SOURCE_ID) if each.record["id"] in with_source_id else each
        for each in gather(assets, {"tag": tag, "serial": serial})
        # A label is put on another device more often than a device gets another serial.
        if not ("tag" in each.former and has_other_serial(each, serial))
    ]
    best = strongest(candidates)
    if any("tag" in each.current for each in best):
        return []
    return [each for each in best if "tag" in each.former]


def has_other_serial(found: Evidence, serial: str) -> bool:
    return bool(serial) and "serial" not in found.keys and identifies(found.record["serial"])


def differing(row: Row, asset: Row) -> list[str]:
    """What both say of the sort of thing that it is, and say differently."""
    stated = [field for field in ("model", "category") if row[field] and asset[field]]
    return [field for field in stated if name_key(row[field]) != name_key(asset[field])]
