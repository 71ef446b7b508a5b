"""Lists of licences and of their seats. Snipe-IT's may name a seat's holder beside the licence, or only count them."""

import re
import unicodedata
from collections import Counter

from assetpilot.domain.keys import grouped, name_key
from assetpilot.domain.kinds import BY_NAME
from assetpilot.importing.matching.people import Directory
from assetpilot.importing.matching.registers import Register
from assetpilot.importing.plan import ImportPlan, Ledger
from assetpilot.importing.planning.declared import Columns, plan_declared, read_field
from assetpilot.importing.planning.mirroring import Entry, Listed
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.mentions import mentions_in
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import loading
from assetpilot.store.transaction import Row

_SEAT = BY_NAME["licence_seats"]
_TELLING = ("order_number", "expires_on", "seats")
_USED = (
    *("Seats Used", "Used Seats", "Seats In Use", "Seats Assigned", "Assigned Seats", "Used", "Consumed Units"),
    *("Licenses Used", "Licences Used", "Assigned Licenses", "Assigned Licences"),
)
_COUNT = re.compile(r"-?\d{1,9}(?=([.,]00?)?$)")


def plan_licences(sheet: Sheet, plan: ImportPlan) -> Ledger:
    sheet.adopt("seats_free", ("Licenses Available", "Seats Free", "Avail", "Available", "Remaining"))
    sheet.adopt("seats_used", _USED)
    # In an export that has no holders, Email is the address that the licence is registered to.
    if sheet.has_any(("Username", "Full Name")):
        for field, title in (("holder", "Full Name"), ("holder_email", "Email"), ("holder_username", "Username")):
            sheet.adopt(field, (title,))
    sheet.require("name")
    columns = {field.column: read_field(field, sheet, plan) for field in BY_NAME["licences"].public_fields}
    rows = {index: {column: cells[index] for column, cells in columns.items()} for index in range(len(sheet))}
    used, free = sheet.whole_numbers("seats_used", 0, 999_999_999), _seats_free(sheet)
    holders = Directory(plan).resolve(sheet, "holder", mentions_in(sheet, "holder"))
    licences, seats = Register(plan, "licences"), Register(plan, "licence_seats")
    _tell_apart(sheet, licences, {index: row for index, row in rows.items() if row["name"]})
    listed: dict[int, Row] = {}
    for index, row in rows.items():
        if not sheet.is_faulty(index):
            licence = listed[index] = licences.find_or_add(row.pop("name"))
            if licences.ledger.claim(licence, index) is None:
                licences.ledger.merge(licence, row | {"extra": sheet.extra(index)})
            if licence["seats"] is None:
                sheet.error(index, "seats", "A new licence needs a value for seats.")
            if holders[index]:
                seats.find_or_add(licence["id"], holders[index], None)
    _name_holders(plan, {licence["id"]: licence for licence in listed.values()}, seats.ledger)
    taken = Counter(seat["licence_id"] for seat in seats.records())
    for index, licence in listed.items():
        # What is free was counted from the file's own total, which the inventory may not have taken.
        total = licence["seats"] if rows[index]["seats"] is None else rows[index]["seats"]
        in_use, left = used[index], free[index]
        if in_use is None and left is not None and total is not None:
            in_use = total - left
        is_news = licence["id"] in licences.ledger.created or not plan.memory.arrival.is_repeat
        if in_use is not None and is_news:
            licences.ledger.assign(licence, {"unlisted_seats": max(in_use - taken[licence["id"]], 0)})
    return licences.ledger


def _seats_free(sheet: Sheet) -> list[int | None]:
    """Below zero where more seats are in use than were bought. A word, such as "Unlimited", gives no count."""
    counts: list[int | None] = []
    for index, text in enumerate(sheet.text("seats_free")):
        figures = unicodedata.normalize("NFKC", text or "").replace("\u2212", "-")
        found = _COUNT.match(figures)
        if text and not found and any(map(str.isdigit, figures)):
            sheet.error(index, "seats_free", f"{quote(text)} is not a whole number.")
        counts.append(int(found[0]) if found else None)
    return counts


def plan_seats(sheet: Sheet, plan: ImportPlan) -> Ledger:
    listings: list[Listed] = []

    def removed_here(columns: Columns, register: Register) -> set[int]:
        seats = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
        known = {index: seat for index, seat in enumerate(seats) if seat["licence_id"]}
        listings.append(listing := Listed(plan, "licence_seats", map(_entry_of, known.values()), _entry_of))
        absent = (index for index, seat in known.items() if not register.find(*map(seat.get, _SEAT.identity)))
        return {index for index in absent if listing.stays_removed(_entry_of(seats[index]))}

    ledger = plan_declared(_SEAT, sheet, plan, removed_here)
    listings[0].drop_gone(loading.everything(plan.tx, "licence_seats"))
    licences = loading.by_id(plan.tx, "licences", (seat["licence_id"] for seat in ledger.created.values()))
    _name_holders(plan, licences, ledger)
    return ledger


def _entry_of(seat: Row) -> Entry:
    return seat["licence_id"], f"{seat['person_id']} {seat['asset_id']}"


def _tell_apart(sheet: Sheet, licences: Register, rows: dict[int, Row]) -> None:
    """Two purchases of one product may share a name. The one that is known under it keeps it, or else the first."""
    for indexes in grouped(
        ({"index": index} | row for index, row in rows.items()), lambda row: name_key(row["name"])
    ).values():
        purchases = grouped(indexes, lambda row: tuple(row[column] for column in _TELLING))
        known = licences.find(indexes[0]["name"]) or {}
        ordered = sorted(
            purchases, key=lambda key: [known.get(column) != value for column, value in zip(_TELLING, key, strict=True)]
        )
        for key in ordered[1:]:
            at = next(
                (at for at in range(3) if key[at] is not None and [other[at] for other in ordered].count(key[at]) == 1),
                None,
            )
            suffix = key[at] if at is not None else ", ".join(str(value) for value in key if value is not None)
            for row in purchases[key]:
                rows[row["index"]]["name"] = name = f"{row['name'][:400]} ({str(suffix)[:90]})"
                sheet.warn(
                    row["index"], "name", f"Another purchase has this name, so this one is called {quote(name)}."
                )


def _name_holders(plan: ImportPlan, licences: dict[int, Row], seats: Ledger) -> None:
    """A new seat is one of the unlisted ones, while there are any."""
    new = Counter(seat["licence_id"] for seat in seats.created.values())
    for licence_id, number in new.items():
        unlisted = max(licences[licence_id]["unlisted_seats"] - number, 0)
        plan.ledger("licences").assign(licences[licence_id], {"unlisted_seats": unlisted})
