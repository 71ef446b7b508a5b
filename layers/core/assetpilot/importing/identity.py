"""Which asset a row is about: by tag, else by serial, else by the source's own id, else by its values."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence

from assetpilot.domain.serials import ROUNDED_BY_SPREADSHEET, identifies
from assetpilot.domain.wording import count
from assetpilot.importing.plan import Plan, fold, grouped, name_key
from assetpilot.importing.provenance import Provenance
from assetpilot.importing.report import quote, some_of
from assetpilot.importing.sheet import Sheet
from assetpilot.importing.sources import FILE, Source
from assetpilot.store import loading, sightings
from assetpilot.store.transaction import Row

_GENERATED_TAG = re.compile(r"AUTO-[0-9A-F]{12}(-\d+)?")
_ROUNDED = re.compile(ROUNDED_BY_SPREADSHEET, re.IGNORECASE)
_DESCRIBING = ("name", "category", "manufacturer", "model", "serial", "purchased_on", "location_id")


class AssetIndex:
    """The assets that a file's rows may be about, with those that earlier rows added."""

    def __init__(self, sheet: Sheet, plan: Plan, source: Source, rows: Sequence[Row]) -> None:
        self._sheet = sheet
        self._source = source
        self._rows = rows
        self._claims = plan.ledger("assets").claims
        self.source_ids = self._read_source_ids()
        self._serials = self._telling_serials()
        self._given_tags = {row["tag"] for row in rows}
        self.tags = self._complete_tags()
        by_id = sightings.assets_known_as(plan.tx, source.name, set(filter(None, self.source_ids)))
        self.existing = loading.assets_identified_by(plan.tx, self.tags, set(filter(None, self._serials)), by_id)
        self.provenance = Provenance(plan, source, self.existing, bool(sheet.title("last_seen_on")))
        self._by_tag = grouped(self.existing, lambda asset: fold(asset["tag"]))
        self._by_serial = grouped(self.existing, lambda asset: fold(asset["serial"]))
        self._by_source_id = grouped(self.existing, lambda asset: self._known_as(asset, "source_id"))
        padded = loading.tags_with_leading_zeros(plan.tx) if any(map(str.isdecimal, self.tags)) else []
        self._padded = {tag.lstrip("0"): tag for tag in padded if tag not in self._given_tags}

    def find(self, index: int) -> Row | None:
        row, serial = self._rows[index], self._serials[index]
        for field in ("tag", "serial"):
            if row[field] and _ROUNDED.fullmatch(row[field]):
                note = "was probably rounded by a spreadsheet. Format the column as text."
                self._sheet.warn(index, field, f"{quote(row[field])} {note}")
        # An earlier row may have given one of them another serial.
        same_serial = [each for each in self._by_serial.get(serial, ()) if serial and fold(each["serial"]) == serial]
        same_id = self._with_source_id(index)
        if row["tag"]:
            return self._by_given_tag(index, same_serial, same_id)
        if same_serial:
            return self._only(index, "serial", [each for each in same_serial if each in same_id] or same_serial)
        return same_id[0] if same_id else self._by_generated_tag(index)

    def note(self, index: int, asset: Row) -> None:
        """Let later rows find an asset by the tag and serial that this row gave it."""
        for assets, key in ((self._by_tag, fold(asset["tag"])), (self._by_serial, self._serials[index])):
            # Two are enough to make a key ambiguous.
            if key and len(assets[key]) < 2 and not any(each is asset for each in assets[key]):
                assets[key].append(asset)

    def _by_given_tag(self, index: int, same_serial: list[Row], same_id: list[Row]) -> Row | None:
        tag = self.tags[index]
        similar = self._by_tag.get(fold(tag), [])
        exact = [asset for asset in similar if asset["tag"] == tag]
        # Tags that one file spells in two cases are two assets, as they may be in an export.
        if matches := exact or [asset for asset in similar if asset["tag"] not in self._given_tags]:
            return self._only(index, "tag", matches)
        if similar:
            self._sheet.warn(index, "tag", f"Only case tells {quote(tag)} from {quote(similar[0]['tag'])}.")
        candidates = [each for each in same_serial if len(same_serial) == 1 and self._may_be_tagged(each, tag)]
        for asset in candidates + same_id:
            if asset["tag"] not in self._given_tags and asset["id"] not in self._claims:
                if not has_generated_tag(asset) and self._known_as(asset, "source_tag") != tag:
                    self._sheet.warn(index, "tag", f"{quote(tag)} is taken for {quote(asset['tag'])}, whose tag stays.")
                return asset
        if tag in self._padded:
            note = f"is added beside {quote(self._padded[tag])}. Did a spreadsheet drop its leading zeros?"
            self._sheet.warn(index, "tag", f"{quote(tag)} {note}")
        if same_serial:
            self._sheet.warn(index, "serial", f"{quote(same_serial[0]['tag'])} has the same serial.")
        return None

    def _may_be_tagged(self, asset: Row, tag: str) -> bool:
        """Two systems may tag one asset differently. Two tags in one system are two assets."""
        if has_generated_tag(asset):
            return True
        if own_tag := self._known_as(asset, "source_tag"):
            return fold(own_tag) == fold(tag)
        return self._source.name != FILE.name or self.provenance.is_listed_elsewhere(asset)

    def _by_generated_tag(self, index: int) -> Row | None:
        holders = self._by_tag.get(fold(self.tags[index]))
        if holders and self._serials[index]:
            # The tag was made from a serial that its asset no longer has.
            self.tags[index] = _tag_from(f"{self._serials[index]} after {holders[0]['tag']} {holders[0]['serial']}")
            return self._by_generated_tag(index)
        return holders[0] if holders else None

    def _with_source_id(self, index: int) -> list[Row]:
        row, serial, source_id = self._rows[index], self._serials[index], self.source_ids[index]

        def is_another(asset: Row) -> bool:
            # Two installations of one system both count from 1.
            differs = bool(serial) and identifies(asset["serial"]) and fold(asset["serial"]) != serial
            return differs and name_key(asset["name"]) != name_key(row["name"] or row["model"])

        return [each for each in self._by_source_id.get(source_id, ()) if not is_another(each)] if source_id else []

    def _known_as(self, asset: Row, key: str) -> str | None:
        sighting = self.provenance.earlier(asset)
        return sighting[key] if sighting else None

    def _only(self, index: int, field: str, matches: list[Row]) -> Row:
        if len(matches) > 1:
            tags = some_of([asset["tag"] for asset in matches])
            self._sheet.error(index, field, f"This could be any of {tags}. Give the exact tag.")
        return matches[0]

    def _read_source_ids(self) -> list[str | None]:
        # A spreadsheet may write 17 as 17.0, and a GUID in either case.
        ids = self._sheet.text("source_id")
        return [None if not each or _ROUNDED.fullmatch(each) else fold(each).removesuffix(".0") for each in ids]

    def _telling_serials(self) -> list[str]:
        """Each row's serial in lower case, or nothing if it does not single out one device."""
        serials = [fold(row["serial"]) if identifies(row["serial"]) else "" for row in self._rows]
        if self._source.enrols:
            return serials
        # Records that the source itself tells apart, such as the nodes of one chassis.
        untagged = [at for at, row in enumerate(self._rows) if self.source_ids[at] and serials[at] and not row["tag"]]
        records = Counter(serial for serial, _ in {(serials[at], self.source_ids[at]) for at in untagged})
        for at in untagged:
            if records[serials[at]] > 1:
                self._sheet.warn(at, "serial", "Another record has the same serial, so this one is matched by its id.")
                serials[at] = ""
        return serials

    def _complete_tags(self) -> list[str]:
        tags: list[str] = []
        seen: Counter[str] = Counter()
        unidentified: list[int] = []
        for index, (row, serial, source_id) in enumerate(zip(self._rows, self._serials, self.source_ids, strict=True)):
            if row["tag"] or serial or source_id:
                tags.append(row["tag"] or _tag_from(serial or f"{self._source.name} id {source_id}"))
                continue
            tag = _tag_from(repr([fold(str(row[field])) for field in _DESCRIBING]))
            seen[tag] += 1
            tags.append(tag if seen[tag] == 1 else f"{tag}-{seen[tag]}")
            unidentified.append(index)
        if unidentified:
            note = "without a tag or a usable serial can be matched again only by an unchanged description"
            self._sheet.warn(unidentified[0], "tag", f"{count(len(unidentified), 'row')} {note}.")
        return tags


def has_generated_tag(asset: Row) -> bool:
    return bool(_GENERATED_TAG.fullmatch(asset["tag"]))


def _tag_from(text: str) -> str:
    return "AUTO-" + hashlib.sha256(text.encode()).hexdigest()[:12].upper()
