"""Snipe-IT: its people, assets, licences and seats. Product keys are never read."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from assetpilot.domain.keys import grouped, name_key
from assetpilot.importing.live.api import Api, Forbidden, Missing
from assetpilot.importing.reading.listing import Listing, dig, items
from assetpilot.importing.reading.snipe_assets import add_snipe_assets
from assetpilot.importing.reading.snipe_display import decoded
from assetpilot.importing.record_past import plain
from assetpilot.store.transaction import Row

PAGE = 500
# What tells two purchases of one product apart, the most telling first.
_TELLING = ("order_number", "purchased_on", "expires_on", "seats")

Records = dict[int, Any]


def read_snipe_it(api: Api, token: str, stored_licences: Iterable[Row]) -> Listing:
    api.use_token(f"Bearer {token}")
    listing = Listing("snipe-it", ("assets", "licence_seats"))
    users = _every(api, "users")
    _add_people(listing, users)
    # By default these lists leave out archived assets, and licences that have ended, which would then look gone.
    assets = _every(api, "hardware") | _every(api, "hardware", status="Archived", status_type="Archived")
    _add_assets(api, listing, assets, users)
    # The ended ones are read twice, so that a licence that expires or is renewed meanwhile is on one of the lists.
    licences = _every(api, "licenses", status="inactive") | _every(api, "licenses")
    licences |= _every(api, "licenses", status="inactive")
    fields = {id: _licence_fields(licences[id]) for id in sorted(licences)}
    names = _licence_names(fields, stored_licences)
    for id, licence in sorted(licences.items()):
        extra = {"Termination Date": dig(licence, "termination_date", "date")}
        listing.add("licences", id, fields[id] | {"name": names[id]}, extra)
        if licence.get("free_seats_count") != licence.get("seats"):
            seats = _every(api, f"licenses/{id}/seats", status="assigned")
            _add_seats(listing, names[id], seats.values(), users, assets)
    return listing


def _every(api: Api, path: str, **query: Any) -> Records:
    rows = api.by_offset(f"api/v1/{path}", "rows", "total", PAGE, sort="id", order="asc", **query)
    return {row["id"]: decoded(row) for row in rows}


def _add_people(listing: Listing, users: Records) -> None:
    # Snipe-IT lets people share an email or an employee number, and here each identifies a person.
    emails = Counter(str(user.get("email")).lower() for user in users.values())
    numbers = Counter(str(user.get("employee_num")).lower() for user in users.values())
    for id, user in users.items():
        if emails[str(user.get("email")).lower()] > 1:
            user["email"] = None
        fields = {name: user.get(name) for name in ("name", "username", "department", "email")}
        fields["manager"] = dig(users.get(dig(user, "manager", "id")), "username")
        extra, number = {"Job Title": user.get("jobtitle")}, user.get("employee_num")
        is_shared = numbers[str(number).lower()] > 1
        fields["employee_number"], extra["Employee Number"] = (None, number) if is_shared else (number, None)
        listing.add("people", id, fields, extra)


def _add_assets(api: Api, listing: Listing, assets: Records, users: Records) -> None:
    for holder in (asset.get("assigned_to") for asset in assets.values()):
        if dig(holder, "type") == "user":
            holder["email"] = dig(users.get(holder["id"]), "email")
        elif dig(holder, "type") == "asset" and (parent := assets.get(holder["id"])):
            holder["name"] = parent.get("asset_tag")
    has_custom_fields = any(asset.get("custom_fields") for asset in assets.values())
    add_snipe_assets(listing, list(assets.values()), _encrypted_fields(api, listing) if has_custom_fields else None)


def _encrypted_fields(api: Api, listing: Listing) -> set[str] | None:
    """A token that may decrypt a field gets its values in plain text. Only the list of fields says which those are."""
    try:
        fields = [decoded(each) for each in items(dig(api.get("api/v1/fields"), "rows"))]
    except (Missing, Forbidden):
        fields = []
    if any(dig(each, "field_encrypted") is not None for each in fields):
        return {str(each["name"]) for each in fields if dig(each, "field_encrypted")}
    listing.notes.append(
        "Snipe-IT does not say which custom fields are encrypted, so secrets are known only by their names and "
        "shapes. Use a token that may not view encrypted fields."
    )
    return None


def _licence_fields(licence: Any) -> Row:
    return {key: licence.get(key) for key in ("name", "seats", "supplier", "order_number", "notes")} | {
        "cost": licence.get("purchase_cost"),
        "expires_on": dig(licence, "expiration_date", "date"),
        "purchased_on": dig(licence, "purchase_date", "date"),
    }


def _licence_names(licences: Mapping[int, Row], stored_licences: Iterable[Row]) -> dict[int, str]:
    """Here a name identifies a licence, so of several with one name, all but one get their id in brackets.

    Each keeps the name that it is stored under, or else it would overwrite a namesake when one comes or goes.
    """
    stored = {name_key(each["name"]): each for each in stored_licences}
    names = {id: f"{licence['name']} ({id})" for id, licence in licences.items()}
    unnumbered = (licence | {"id": id} for id, licence in licences.items() if name_key(names[id]) not in stored)
    for key, namesakes in grouped(unnumbered, lambda licence: name_key(licence["name"])).items():
        known = stored.get(key, {})
        first = min(namesakes, key=lambda licence: _differences(licence, known)) if known else namesakes[0]
        names[first["id"]] = first["name"]
    return names


def _differences(licence: Row, stored: Row) -> list[bool]:
    return [plain(licence[column]) != plain(stored[column]) for column in _TELLING]


def _add_seats(listing: Listing, licence: str, seats: Iterable[Any], users: Records, assets: Collection[int]) -> None:
    for seat in seats:
        # The seat of an asset also names that asset's user.
        asset = dig(seat, "assigned_asset", "id")
        person = None if asset else dig(users.get(dig(seat, "assigned_user", "id")), "username")
        if asset in assets or person:
            fields = {"licence": licence, "asset": asset, "person": person}
            listing.add("licence_seats", (licence, asset, person), fields)
        elif asset or seat.get("assigned_user"):
            listing.notes.append(f"A seat of {licence} is held by a user or an asset that Snipe-IT does not list.")
