"""Which asset a row is about: by tag, else by serial, else by the source's own id, else by its values."""

import hashlib
import re
from collections import ChainMap, Counter
from collections.abc import Sequence

from assetpilot.domain.keys import fold, grouped, name_key
from assetpilot.domain.kinds.assets import has_generated_tag
from assetpilot.domain.serials import ROUNDED_BY_SPREADSHEET, identifies
from assetpilot.domain.wording import count
from assetpilot.importing.matching.provenance import Provenance
from assetpilot.importing.plan import ImportPlan
from assetpilot.importing.report import quote, some_of
from assetpilot.importing.understanding.enrolments import shared_serials
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.importing.understanding.systems import FILE, object_type
from assetpilot.store.inventory import loading, sightings
from assetpilot.store.transaction import Row

_ROUNDED = re.compile(ROUNDED_BY_SPREADSHEET, re.IGNORECASE)
_DESCRIBING = ("name", "category", "manufacturer", "model", "serial", "purchased_on", "location_id")


class AssetIndex:
    """The assets that a file's rows may be about, with those that earlier rows added."""

    def __init__(self, sheet: Sheet, plan: ImportPlan, rows: Sequence[Row]) -> None:
        source = sheet.source
        self._sheet = sheet
        self._source = source
        self._rows = rows
        self._plan = plan
        self._claims = ChainMap(plan.ledger("assets").claims, plan.earlier.places)
        self.source_ids = self._read_source_ids()
        self._serials = self._telling_serials()
        self._given_tags = {row["tag"] for row in rows}
        self.tags = self._complete_tags()
        by_id = sightings.assets_known_as(plan.tx, source.name, set(filter(None, self.source_ids)))
        self._hostnames = self._unique_hostnames()
        if self._hostnames:
            by_id += [each["id"] for each in loading.assets_called(plan.tx, self._hostnames)]
        self.existing = loading.assets_identified_by(plan.tx, self.tags, set(filter(None, self._serials)), by_id)
        self.provenance = Provenance(plan, source, self.existing, bool(sheet.title("last_seen_on")))
        self._by_tag = grouped(self.existing, lambda asset: fold(asset["tag"]))
        self._by_serial = grouped(self.existing, lambda asset: fold(asset["serial"]))
        self._by_source_id = grouped(self.existing, lambda asset: self._known_as(asset, "source_id"))
        self._by_name = grouped(self.existing if self._hostnames else (), lambda asset: fold(asset["name"]))
        padded = loading.tags_with_leading_zeros(plan.tx) if any(map(str.isdecimal, self.tags)) else []
        self._padded = {tag.lstrip("0"): tag for tag in padded if not self._is_given(tag)}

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
            return self._by_given_tag(index, same_serial, same_id) or self._by_hostname(index)
        if same_serial:
            return self._only(index, "serial", [each for each in same_serial if each in same_id] or same_serial)
        return same_id[0] if same_id else self._by_generated_tag(index) or self._by_hostname(index)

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
        if matches := exact or [asset for asset in similar if not self._is_given(asset["tag"])]:
            return self._only(index, "tag", matches)
        if similar:
            self._sheet.warn(index, "tag", f"Only case tells {quote(tag)} from {quote(similar[0]['tag'])}.")
        candidates = [each for each in same_serial if len(same_serial) == 1 and self._may_be_tagged(each, tag)]
        for asset in candidates + same_id:
            if not self._is_given(asset["tag"]) and asset["id"] not in self._claims:
                if not has_generated_tag(asset) and self._known_as(asset, "source_tag") != tag:
                    self._sheet.warn(index, "tag", f"{quote(tag)} is taken for {quote(asset['tag'])}, whose tag stays.")
                return asset
        if tag in self._padded:
            note = f"is added beside {quote(self._padded[tag])}. Did a spreadsheet drop its leading zeros?"
            self._sheet.warn(index, "tag", f"{quote(tag)} {note}")
        if same_serial:
            self._sheet.warn(index, "serial", f"{quote(same_serial[0]['tag'])} has the same serial.")
        return None

    def _is_given(self, tag: str) -> bool:
        return tag in self._given_tags or (self._plan.earlier.is_batched and self._sheet.in_whole_file("tag", tag))

    def _unique_hostnames(self) -> set[str]:
        names = Counter(fold(row["name"]) for row in self._rows if row["name"]) if self._source.has_hostnames else {}
        return {name for name, rows in names.items() if rows == 1}

    def _by_hostname(self, index: int) -> Row | None:
        """A name that one row and one asset have, where nothing says that they are two things."""
        row = self._rows[index]
        named = (
            self._by_name.get(fold(row["name"]), []) if self._hostnames and fold(row["name"]) in self._hostnames else []
        )
        if len(named) != 1 or (asset := named[0])["id"] in self._claims or asset["status"] in ("retired", "lost"):
            return None
        if (
            self.provenance.earlier(asset)
            or self._is_given(asset["tag"])
            or (self._serials[index] and identifies(asset["serial"]))
        ):
            return None
        self._sheet.warn(
            index, "name", f"{quote(row['name'])} is taken for {quote(asset['tag'])}, which has that name."
        )
        return asset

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
        if holders and self.source_ids[index] and self._is_another(index, holders[0]):
            self.tags[index] = _tag_from(f"{self.source_ids[index]} after {holders[0]['tag']}")
            return self._by_generated_tag(index)
        return holders[0] if holders else None

    def _with_source_id(self, index: int) -> list[Row]:
        source_id = self.source_ids[index]
        return (
            [each for each in self._by_source_id.get(source_id, ()) if not self._is_another(index, each)]
            if source_id
            else []
        )

    def _is_another(self, index: int, asset: Row) -> bool:
        """Two installations of one system both count from 1, and so do two types of object in one."""
        row, serial = self._rows[index], self._serials[index]
        if name_key(asset["name"]) == name_key(row["name"] or row["model"]):
            return False
        if serial and identifies(asset["serial"]):
            return fold(asset["serial"]) != serial
        # In a table made from a system's own records, each id includes the type, so the id alone decides.
        stated = [] if self._sheet.system else [field for field in ("model", "category") if row[field] and asset[field]]
        return len(stated) == 2 and all(name_key(row[field]) != name_key(asset[field]) for field in stated)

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
        type = object_type(self._sheet.header, self._source)
        ids = [None if not each or _ROUNDED.fullmatch(each) else fold(each) for each in ids]
        if self._sheet.system:
            return ids
        prefix = f"{type}:" if type else ""
        return [each and prefix + each.removesuffix(".0") for each in ids]

    def _telling_serials(self) -> list[str]:
        """Each row's serial in lower case, or nothing if it does not single out one device."""
        serials = [fold(row["serial"]) if identifies(row["serial"]) else "" for row in self._rows]
        if self._source.enrols:
            shared = shared_serials(self._sheet)
            for at in (at for at, serial in enumerate(serials) if serial in shared):
                self._sheet.warn(at, "serial", "Other devices have the same serial, so this one is matched by its id.")
            return ["" if serial in shared else serial for serial in serials]
        # The source may give several ids to one serial, as it does for the nodes of one chassis.
        untagged = [at for at, row in enumerate(self._rows) if self.source_ids[at] and serials[at] and not row["tag"]]
        records = Counter(serial for serial, _ in {(serials[at], self.source_ids[at]) for at in untagged})
        for at in untagged:
            if records[serials[at]] > 1:
                self._sheet.warn(at, "serial", "Another record has the same serial, so this one is matched by its id.")
                serials[at] = ""
        return serials

    def _complete_tags(self) -> list[str]:
        tags: list[str] = []
        seen, earlier = self._plan.descriptions, self._plan.earlier.descriptions
        unidentified: list[int] = []
        for index, (row, serial, source_id) in enumerate(zip(self._rows, self._serials, self.source_ids, strict=True)):
            if row["tag"] or serial or source_id:
                tags.append(row["tag"] or _tag_from(serial or f"{self._source.name} id {source_id}"))
                continue
            tag = _tag_from(repr([fold(str(row[field])) for field in _DESCRIBING]))
            seen[tag] += 1
            tags.append(tag if (number := seen[tag] + earlier[tag]) == 1 else f"{tag}-{number}")
            unidentified.append(index)
        if unidentified:
            note = "without a tag or a usable serial can be matched again only by an unchanged description"
            self._sheet.warn(unidentified[0], "tag", f"{count(len(unidentified), 'row')} {note}.")
        return tags


def _tag_from(text: str) -> str:
    return "AUTO-" + hashlib.sha256(text.encode()).hexdigest()[:12].upper()
