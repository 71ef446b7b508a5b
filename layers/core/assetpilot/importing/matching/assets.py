"""Which asset a row is about: by tag, else by serial, else by the source's own id, else by its values."""

import hashlib
import re
from collections import ChainMap, Counter
from collections.abc import Sequence
from itertools import chain

from assetpilot.domain.aliases import NAME
from assetpilot.domain.identity.assets import differing, once_tagged
from assetpilot.domain.identity.naming import KeyIndex, Spelling
from assetpilot.domain.keys import fold, grouped, name_key
from assetpilot.domain.kinds import keys_of
from assetpilot.domain.kinds.assets import KIND, has_generated_tag
from assetpilot.domain.records import GONE
from assetpilot.domain.serials import ROUNDED_BY_SPREADSHEET, identifies
from assetpilot.domain.wording import count
from assetpilot.importing.matching.provenance import Provenance
from assetpilot.importing.plan import ImportPlan
from assetpilot.importing.report import quote, some_of
from assetpilot.importing.understanding.enrolments import shared_serials
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.importing.understanding.systems import FILE, bears_marks, object_type
from assetpilot.store.inventory import aliases, loading, sightings
from assetpilot.store.transaction import Row

_ROUNDED = re.compile(ROUNDED_BY_SPREADSHEET, re.IGNORECASE)
_DESCRIBING = ("name", "category", "manufacturer", "model", "serial", "purchased_on")


class AssetIndex:
    """The assets that a file's rows may be about, with those that earlier rows added."""

    def __init__(self, sheet: Sheet, plan: ImportPlan, rows: Sequence[Row]) -> None:
        source = sheet.source
        self._sheet = sheet
        self._source = source
        self._rows = rows
        self._plan = plan
        self._ledger = plan.ledger("assets")
        self._claims = ChainMap(self._ledger.claims, plan.earlier.places)
        self.source_ids = self._read_source_ids()
        self._serials = self._telling_serials()
        self._given_tags = {row["tag"] for row in rows}
        self.tags = self._complete_tags()
        self._types_by_guess = bool(source.types) and not sheet.system and not bears_marks(sheet.header, source)
        source_ids = set(filter(None, self.source_ids))
        if self._types_by_guess:
            source_ids |= set(map(_without_type, source_ids))
        by_id = sightings.assets_known_as(plan.tx, source.name, source_ids)
        self._hostnames = self._unique_hostnames()
        if self._hostnames:
            by_id += aliases.index_for(plan.tx, "assets", self._hostnames, [NAME]).by_id
        serials = set(filter(None, self._serials))
        # A former hostname matches no row, since it is the one key that is handed to a successor as a matter of course.
        former = [each for each in aliases.spelt(plan.tx, "assets", chain(self.tags, serials)) if each.field != NAME]
        by_id += [alias.record_id for alias in former]
        self.existing = loading.assets_identified_by(plan.tx, self.tags, serials, by_id)
        self.provenance = Provenance(plan, source, self.existing, bool(sheet.title("last_seen_on")))
        self._assets = KeyIndex(keys_of(KIND), self.existing, former)
        with_ids = self.existing if source_ids else ()
        self._by_source_id = grouped(with_ids, lambda asset: self._known_as(asset, "source_id"))
        padded = loading.tags_with_leading_zeros(plan.tx) if any(map(str.isdecimal, self.tags)) else []
        self._padded = {tag.lstrip("0"): tag for tag in padded if not self._is_given(tag)}
        self._by_alias = self._match_aliases({fold(alias.value) for alias in former}) if former else {}
        for alias in aliases.spelt(plan.tx, "assets", filter(None, (rows[at][NAME] for at in self._by_alias))):
            if alias.field == NAME and alias.record_id in self._assets.by_id:
                self._assets.add_alias(alias)
        self._twins = {index for index in range(len(rows)) if former and self._has_key_of_twin(index)}

    def find(self, index: int) -> Row | None:
        """Where a former key finds the asset, its former keys are taken out of the row, so that none is set back."""
        row = self._rows[index]
        for field in ("tag", "serial"):
            if row[field] and "+" in row[field] and _ROUNDED.fullmatch(row[field]):
                note = "was probably rounded by a spreadsheet. Format the column as text."
                self._sheet.warn(index, field, f"{quote(row[field])} {note}")
        if index not in self._by_alias:
            return self._by_current_keys(index)
        field = "tag" if row["tag"] or not self._serials[index] else "serial"
        asset = self._only(index, field, self._by_alias[index])
        if field == "serial":
            note = f"was the serial of {quote(asset['tag'])}, and is taken for it."
            self._sheet.warn(index, field, f"{quote(row[field])} {note}")
        for key in self._assets.keys:
            if self._assets.has_had(asset, key, row[key]):
                row[key] = None
        return asset

    def stored(self, index: int) -> Row | None:
        """The one asset that the row's keys point to, before any row has been matched. It reports nothing."""
        found = (
            self._by_alias.get(index)
            or self._assets.having("tag", self._rows[index]["tag"], Spelling.EXACT)
            or self._assets.having("tag", self._rows[index]["tag"])
            or self._with_source_id(index)
            or self._first_with(self._serials[index])
            or self._assets.having("tag", self.tags[index])
        )
        return found[0] if len(found) == 1 else None

    def is_of_twin(self, index: int) -> bool:
        """The row goes by a key of an asset that was merged away. It can be asked before `find`, or after."""
        return index in self._twins

    def note(self, index: int, asset: Row) -> None:
        """Let later rows find an asset by the tag and serial that this row gave it."""
        if asset["id"] in self._ledger.created or asset["id"] in self._ledger.updated:
            self._assets.add(asset)

    def _by_current_keys(self, index: int) -> Row | None:
        if self._rows[index]["tag"]:
            return self._by_given_tag(index) or self._by_hostname(index)
        serial, same_id = self._serials[index], self._with_source_id(index)
        if same_serial := self._assets.having("serial", serial):
            asset = self._only(index, "serial", [each for each in same_serial if each in same_id] or same_serial)
            if same_id and asset not in same_id:
                note = f"The serial is that of {quote(asset['tag'])}, which is taken. The source's id was "
                self._sheet.warn(index, "serial", f"{note}that of {quote(same_id[0]['tag'])}. Are they one asset?")
            return asset
        if same_id:
            return self._only(index, "source_id", same_id)
        return self._by_generated_tag(index) or self._by_hostname(index)

    def _match_aliases(self, former: set[str]) -> dict[int, list[Row]]:
        """For each row that goes by a former tag or serial, the assets that it may be about."""
        found: dict[int, list[Row]] = {}
        listed_serials = set(self._serials)
        for index, (tag, serial) in enumerate(zip(self.tags, self._serials, strict=True)):
            if fold(tag) not in former and serial not in former:
                continue
            matches = self._by_former_tag(index) if self._rows[index]["tag"] or not serial else []
            if matches := matches or self._by_former_serial(index, listed_serials):
                found[index] = matches
        return found

    def _by_former_tag(self, index: int) -> list[Row]:
        tag, same_id = self.tags[index], self._with_source_id(index)
        if same_id and not self._rows[index]["tag"]:
            return []
        found = once_tagged(self._assets, tag, self._serials[index], {asset["id"] for asset in same_id})
        return [each.record for each in found if len(each.keys) > 1 or not self._has_passed_on(index, each.record)]

    def _has_passed_on(self, index: int, asset: Row) -> bool:
        """With nothing but a former tag for it, the row is another thing if its source lists the asset separately."""
        if self._assets.was_of_twin(asset, "tag", self.tags[index]):
            return False
        return self._is_given(asset["tag"]) or self._has_other_id(index, asset)

    def _by_former_serial(self, index: int, listed_serials: set[str]) -> list[Row]:
        """A serial that was a typo may be another device's true one, so it counts only from a source that gave it."""
        row, serial, same_id = self._rows[index], self._serials[index], self._with_source_id(index)
        if row["tag"] and self._assets.having("tag", row["tag"]):
            return []
        once_had = [each for each in self._assets.having_had("serial", serial) if fold(each["serial"]) != serial]
        if same_id:
            # The id alone finds it, unless another asset has the serial by now.
            return [each for each in once_had if each in same_id] if self._assets.having("serial", serial) else []
        if self._assets.having("serial", serial):
            return []
        found = []
        for asset in once_had:
            if self._assets.was_of_twin(asset, "serial", serial):
                is_meant = not row["tag"] or self._was_listed_as(asset, row["tag"])
            else:
                is_listed_too = fold(asset["serial"]) in listed_serials or self._has_other_id(index, asset)
                is_meant = self._was_listed_as(asset, row["tag"]) and not (is_listed_too or differing(row, asset))
            if is_meant:
                found.append(asset)
        return found

    def _was_listed_as(self, asset: Row, tag: str | None) -> bool:
        sighting = self.provenance.earlier(asset)
        return sighting is not None and fold(sighting["source_tag"]) == fold(tag)

    def _has_other_id(self, index: int, asset: Row) -> bool:
        known_as = self._known_as(asset, "source_id")
        return bool(known_as and self.source_ids[index]) and known_as != self.source_ids[index]

    def _has_key_of_twin(self, index: int) -> bool:
        row, serial = self._rows[index], self._serials[index]
        matches = self._by_alias.get(index, [])
        if not (matches or row["tag"] or self._with_source_id(index)):
            # The kept asset may have taken the other's serial.
            matches = self._assets.having("serial", serial)
        keys = {"tag": self.tags[index], "serial": serial}
        if row["tag"] and len(matches) == 1 and self._assets.has_had(matches[0], "tag", row["tag"]):
            del keys["serial"]
        return len(matches) == 1 and any(self._assets.was_of_twin(matches[0], *each) for each in keys.items())

    def _by_given_tag(self, index: int) -> Row | None:
        tag, serial = self.tags[index], self._serials[index]
        if similar := self._assets.having("tag", tag):
            exact = [asset for asset in similar if asset["tag"] == tag]
            # Tags that one file spells in two cases are two assets, as they may be in an export.
            if matches := exact or [asset for asset in similar if not self._is_given(asset["tag"])]:
                asset = self._only(index, "tag", matches)
                if serial and fold(asset["serial"]) != serial:
                    if asset["status"] in GONE and self._is_successor(index, asset):
                        self._report_reused_tag(index, asset)
                    elif others := self._first_with(serial):
                        self._report_other_serial(index, asset, others[0])
                return asset
            self._sheet.warn(index, "tag", f"Only case tells {quote(tag)} from {quote(similar[0]['tag'])}.")
        same_serial = self._first_with(serial)
        if (same_serial or self.source_ids[index]) and (retagged := self._under_another_tag(index, same_serial)):
            return retagged
        if tag in self._padded:
            note = f"is added beside {quote(self._padded[tag])}. Did a spreadsheet drop its leading zeros?"
            self._sheet.warn(index, "tag", f"{quote(tag)} {note}")
        if same_serial:
            self._sheet.warn(index, "serial", f"{quote(same_serial[0]['tag'])} has the same serial.")
        return None

    def _under_another_tag(self, index: int, same_serial: list[Row]) -> Row | None:
        tag = self.tags[index]
        by_serial = [each for each in same_serial if len(same_serial) == 1 and self._may_be_tagged(each, tag)]
        for found in (by_serial, self._with_source_id(index)):
            if free := [each for each in found if not self._is_given(each["tag"]) and each["id"] not in self._claims]:
                asset = self._only(index, "source_id", free)
                if not has_generated_tag(asset) and self._known_as(asset, "source_tag") != tag:
                    self._sheet.warn(index, "tag", f"{quote(tag)} is taken for {quote(asset['tag'])}, whose tag stays.")
                return asset
        return None

    def _first_with(self, serial: str) -> list[Row]:
        """Two are enough to make it ambiguous, and a whole fleet may have been given the same."""
        return self._assets.having("serial", serial, limit=2)

    def _is_successor(self, index: int, asset: Row) -> bool:
        """The row has another serial than an asset that is gone, and nothing says that it is the same device."""
        row, serial = self._rows[index], self._serials[index]
        if asset["id"] in self._ledger.created or self._assets.has_had(asset, "serial", serial):
            return False
        last_said = self._plan.memory.last_said("assets", asset, "serial", asset["serial"])
        if fold(last_said) == serial or asset in self._with_source_id(index):
            return False
        return identifies(asset["serial"]) or (self._source.is_register and "category" in differing(row, asset))

    def _report_reused_tag(self, index: int, asset: Row) -> None:
        self._sheet.error(
            index,
            "tag",
            f"{quote(asset['tag'])} is {asset['status']}, and its serial is not {quote(self._rows[index]['serial'])}. "
            "If its label is on another device now, give the old asset another tag first. Otherwise edit its serial.",
        )

    def _report_other_serial(self, index: int, asset: Row, other: Row) -> None:
        """The tag is one asset's, and the serial another's."""
        if self._assets.has_had(asset, "serial", self._serials[index]):
            self._rows[index]["serial"] = None
        elif self._is_given(other["tag"]):
            return  # The file lists both, as it does to correct two serials that were swapped.
        elif asset in self._with_source_id(index) or not identifies(asset["serial"]):
            self._sheet.warn(index, "serial", f"{quote(other['tag'])} has the same serial. Are they one asset?")
        else:
            self._sheet.error(
                index,
                "serial",
                f"The tag is that of {quote(asset['tag'])}, whose serial is {quote(asset['serial'])}, and the serial "
                f"is that of {quote(other['tag'])}. Correct the row or the record, or merge the two.",
            )

    def _is_given(self, tag: str) -> bool:
        return tag in self._given_tags or (self._plan.earlier.is_batched and self._sheet.in_whole_file("tag", tag))

    def _unique_hostnames(self) -> set[str]:
        names = Counter(fold(row["name"]) for row in self._rows if row["name"]) if self._source.has_hostnames else {}
        return {name for name, rows in names.items() if rows == 1}

    def _by_hostname(self, index: int) -> Row | None:
        """A name that one row and one asset have, where nothing says that they are two things."""
        row = self._rows[index]
        if not self._hostnames or fold(row["name"]) not in self._hostnames:
            return None
        named = self._assets.having(NAME, row["name"])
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
        holders = self._assets.having("tag", self.tags[index])
        if holders and self._serials[index]:
            # The tag was made from a serial that its asset no longer has.
            self.tags[index] = _tag_from(f"{self._serials[index]} after {holders[0]['tag']} {holders[0]['serial']}")
            return self._by_generated_tag(index)
        if holders and self.source_ids[index] and self._is_another(index, holders[0]):
            self.tags[index] = _tag_from(f"{self.source_ids[index]} after {holders[0]['tag']}")
            return self._by_generated_tag(index)
        return holders[0] if holders else None

    def _with_source_id(self, index: int) -> list[Row]:
        source_id, name = self.source_ids[index], self._rows[index]["name"]
        if not source_id:
            return []
        found = [each for each in self._by_source_id.get(source_id, ()) if not self._is_another(index, each)]
        if len(found) == 1 or not (found or self._types_by_guess):
            return found
        # An earlier import may have stored the id without its type, where only the name can tell whose it is.
        untyped = found or self._by_source_id.get(_without_type(source_id), [])
        return [each for each in untyped if name and name_key(each["name"]) == name_key(name)] or found

    def _is_another(self, index: int, asset: Row) -> bool:
        """Two installations of one system both count from 1, and so do two types of object in one."""
        row, serial = self._rows[index], self._serials[index]
        if name_key(asset["name"]) == name_key(row["name"] or row["model"]):
            return False
        if serial and identifies(asset["serial"]):
            return fold(asset["serial"]) != serial and not self._assets.has_had(asset, "serial", serial)
        # In a table made from a system's own records, each id includes the type, so the id alone decides.
        if self._sheet.system:
            return False
        if self._types_by_guess and ":" not in (self.source_ids[index] or ""):
            # The columns do not say what type of object this is, so the rest of the row must agree.
            return any(name_key(row[field]) != name_key(asset[field]) for field in ("model", "category"))
        return len(differing(row, asset)) == 2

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
        # A description has the id of the location that the row names, even if that has since been merged away.
        merged = [alias for alias in aliases.of_table(self._plan.tx, "locations") if alias.is_of_twin]
        first_places = {(alias.record_id, fold(alias.value)): alias.first_record for alias in merged}
        places = self._sheet.prose("location") if merged else [None] * len(self._rows)
        for index, (row, serial, source_id) in enumerate(zip(self._rows, self._serials, self.source_ids, strict=True)):
            if row["tag"] or serial or source_id:
                tags.append(row["tag"] or _tag_from(serial or f"{self._source.name} id {source_id}"))
                continue
            place = first_places.get((row["location_id"], fold(places[index])), row["location_id"])
            tag = _tag_from(repr([*(fold(str(row[field])) for field in _DESCRIBING), fold(str(place))]))
            seen[tag] += 1
            tags.append(tag if (number := seen[tag] + earlier[tag]) == 1 else f"{tag}-{number}")
            unidentified.append(index)
        if unidentified:
            note = "without a tag or a usable serial can be matched again only by an unchanged description"
            self._sheet.warn(unidentified[0], "tag", f"{count(len(unidentified), 'row')} {note}.")
        return tags


def _tag_from(text: str) -> str:
    return "AUTO-" + hashlib.sha256(text.encode()).hexdigest()[:12].upper()


def _without_type(source_id: str) -> str:
    return source_id.rpartition(":")[2]
