"""Which asset a row is about: by tag, else by serial, else by a tag made from the row's values."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence

from assetpilot.importing.plan import Plan, fold, grouped
from assetpilot.importing.report import counted, quote, some_of
from assetpilot.importing.sheet import Sheet
from assetpilot.store import loading
from assetpilot.store.transaction import Row

_GENERATED_TAG = re.compile(r"AUTO-[0-9A-F]{12}(-\d+)?")
_ROUNDED_BY_SPREADSHEET = re.compile(r"\d([.,]\d+)?E\+\d\d", re.IGNORECASE)
_PLACEHOLDER_SERIALS = {"", "0", "na", "none", "unknown", "default string", "to be filled by o.e.m."}
_DESCRIBING = ("name", "category", "manufacturer", "model", "serial", "purchased_on", "location_id")


class AssetIndex:
    """The assets that a file's rows may be about, with those that earlier rows added."""

    def __init__(self, sheet: Sheet, plan: Plan, rows: Sequence[Row]) -> None:
        self._sheet = sheet
        self._rows = rows
        self._serials = [_telling_serial(row["serial"]) for row in rows]
        self._given_tags = {row["tag"] for row in rows}
        self.tags = self._complete_tags()
        self.existing = loading.assets_identified_by(plan.tx, self.tags, set(filter(None, self._serials)))
        self._by_tag = grouped(self.existing, lambda asset: fold(asset["tag"]))
        self._by_serial = grouped(self.existing, lambda asset: fold(asset["serial"]))
        padded = loading.tags_with_leading_zeros(plan.tx) if any(map(str.isdecimal, self.tags)) else []
        self._padded = {tag.lstrip("0"): tag for tag in padded if tag not in self._given_tags}

    def find(self, index: int) -> Row | None:
        row, tag = self._rows[index], self.tags[index]
        for field in ("tag", "serial"):
            if row[field] and _ROUNDED_BY_SPREADSHEET.fullmatch(row[field]):
                note = "was probably rounded by a spreadsheet. Format the column as text."
                self._sheet.warn(index, field, f"{quote(row[field])} {note}")
        same_serial = self._by_serial.get(self._serials[index], []) if self._serials[index] else []
        if same_serial and not row["tag"]:
            return self._only(index, "serial", same_serial)
        similar = self._by_tag.get(fold(tag), [])
        exact = [asset for asset in similar if asset["tag"] == tag]
        # Tags that one file spells in two cases are two assets, as they may be in an export.
        if matches := exact or [asset for asset in similar if asset["tag"] not in self._given_tags]:
            return self._only(index, "tag", matches)
        if similar:
            self._sheet.warn(index, "tag", f"Only case tells {quote(tag)} from {quote(similar[0]['tag'])}.")
        if tag in self._padded:
            note = f"is added beside {quote(self._padded[tag])}. Did a spreadsheet drop its leading zeros?"
            self._sheet.warn(index, "tag", f"{quote(tag)} {note}")
        if len(same_serial) == 1 and self._awaits_tag(same_serial[0]):
            return same_serial[0]
        if same_serial:
            self._sheet.warn(index, "serial", f"{quote(same_serial[0]['tag'])} has the same serial.")
        return None

    def note(self, index: int, asset: Row) -> None:
        """Let later rows find an asset by the tag and serial that this row gave it."""
        for assets, key in ((self._by_tag, fold(asset["tag"])), (self._by_serial, self._serials[index])):
            # Two are enough to make a key ambiguous.
            if key and len(assets[key]) < 2 and not any(each is asset for each in assets[key]):
                assets[key].append(asset)

    def _awaits_tag(self, asset: Row) -> bool:
        return has_generated_tag(asset) and asset["tag"] not in self._given_tags

    def _only(self, index: int, field: str, matches: list[Row]) -> Row:
        if len(matches) > 1:
            tags = some_of([asset["tag"] for asset in matches])
            self._sheet.error(index, field, f"This could be any of {tags}. Give the exact tag.")
        return matches[0]

    def _complete_tags(self) -> list[str]:
        tags: list[str] = []
        seen: Counter[str] = Counter()
        unidentified: list[int] = []
        for index, (row, serial) in enumerate(zip(self._rows, self._serials, strict=True)):
            if row["tag"] or serial:
                tags.append(row["tag"] or _tag_from(serial))
                continue
            tag = _tag_from(repr([fold(str(row[field])) for field in _DESCRIBING]))
            seen[tag] += 1
            tags.append(tag if seen[tag] == 1 else f"{tag}-{seen[tag]}")
            unidentified.append(index)
        if unidentified:
            note = "without a tag or a usable serial can be matched again only by an unchanged description"
            self._sheet.warn(unidentified[0], "tag", f"{counted(len(unidentified), 'row')} {note}.")
        return tags


def has_generated_tag(asset: Row) -> bool:
    return bool(_GENERATED_TAG.fullmatch(asset["tag"]))


def _tag_from(text: str) -> str:
    return "AUTO-" + hashlib.sha256(text.encode()).hexdigest()[:12].upper()


def _telling_serial(serial: str | None) -> str:
    """The serial in lower case, or nothing if many devices could have it."""
    key = fold(serial)
    return "" if key in _PLACEHOLDER_SERIALS or _ROUNDED_BY_SPREADSHEET.fullmatch(key) else key
