"""Devices as the APIs of Snipe-IT, Intune and Jamf give them, whether in a sync or saved to a file."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from assetpilot.domain.operating_systems import is_changing, is_encrypted
from assetpilot.domain.wording import count
from assetpilot.importing.reading.listing import Listing, Node, dig, items, members
from assetpilot.importing.reading.snipe_assets import add_snipe_assets
from assetpilot.importing.reading.snipe_display import decoded

INTUNE_FIELDS = (
    *("id", "deviceName", "serialNumber", "manufacturer", "model", "userPrincipalName", "userDisplayName"),
    *("emailAddress", "lastSyncDateTime", "operatingSystem", "osVersion", "complianceState", "managedDeviceOwnerType"),
    "isEncrypted",
)


_INTUNE_EXTRAS = {
    "Compliance": "complianceState",
    "Ownership": "managedDeviceOwnerType",
    "Enrolled By": "userPrincipalName",
}


def add_intune_devices(listing: Listing, devices: Sequence[Any]) -> None:
    """A device's own fields describe whoever enrolled it. Its primary user is in `users`, which is read apart."""
    enrollers = {str(each.get("userPrincipalName")).lower(): each for each in devices if each.get("emailAddress")}
    unknown = 0
    for device in devices:
        user = members(next(iter(items(device.get("users"))), None))
        upn = user.get("userPrincipalName")
        # A primary user may come without an email, which a device that they enrolled has.
        enrolled = enrollers.get(str(upn).lower(), {}) if upn else {}
        asset = listing.asset(
            device["id"],
            {name: device.get(key) for name, key in _INTUNE_EXTRAS.items()},
            name=device.get("deviceName"),
            serial=device.get("serialNumber"),
            manufacturer=device.get("manufacturer"),
            model=device.get("model"),
            custodian=user.get("displayName") or enrolled.get("userDisplayName"),
            custodian_email=user.get("mail") or enrolled.get("emailAddress"),
            custodian_upn=upn,
            last_seen_on=device.get("lastSyncDateTime"),
            os=device.get("operatingSystem"),
            os_version=device.get("osVersion"),
            encrypted=device.get("isEncrypted") if _has_reported(device) else None,
        )
        if not upn and device.get("users") != []:
            listing.holder_is_unknown(asset)
            unknown += 1
    if unknown:
        listing.notes.append(
            f"The primary user of {count(unknown, 'device')} is not given, so who has them stays as it is here. "
            "Whoever enrolled a device is not taken for its custodian."
        )


def _has_reported(device: Any) -> bool:
    """Graph has no blank for a date or a flag. It gives the year 1 and false."""
    return not str(device.get("lastSyncDateTime")).startswith("0001-")


def add_jamf_device(listing: Listing, device: Any, names: Mapping[tuple[str, str], str] | None = None) -> Node:
    """A computer or a mobile device. `names` has those of the buildings and departments, by their ids."""
    general, hardware, user, bought = (
        members(device.get(section)) for section in ("general", "hardware", "userAndLocation", "purchasing")
    )
    contacts = (
        "lastContactTime",
        "lastContact",
        "lastContactDate",
        "lastCheckIn",
        "reportDate",
        "lastInventoryUpdateDate",
    )

    def named(what: str) -> Any:
        return user.get(what) or (names or {}).get((what, str(user.get(f"{what}Id"))))

    asset = listing.asset(
        f"mobile:{device['mobileDeviceId']}" if "mobileDeviceId" in device else device["id"],
        tag=general.get("assetTag"),
        name=general.get("name") or general.get("displayName"),
        serial=hardware.get("serialNumber"),
        manufacturer=hardware.get("make"),
        model=hardware.get("model"),
        location=named("building"),
        custodian=user.get("realname") or user.get("realName"),
        custodian_email=user.get("email") or user.get("emailAddress"),
        custodian_username=user.get("username"),
        custodian_department=named("department"),
        warranty_until=bought.get("warrantyDate") or bought.get("warrantyExpiresDate"),
        last_seen_on=max((str(general[key]) for key in contacts if general.get(key)), default=None),
        os=dig(device, "operatingSystem", "name") or device.get("deviceType"),
        os_version=dig(device, "operatingSystem", "version") or general.get("osVersion"),
        encrypted=_jamf_encryption(device),
    )
    if device.get("userAndLocation") is None:
        listing.holder_is_unknown(asset)
    return asset


def _jamf_encryption(device: Any) -> bool | None:
    """Of a Mac's boot partition, or a mobile device's data protection. FileVault is enabled before it has finished."""
    if "mobileDeviceId" in device:
        return is_encrypted(str(dig(device, "security", "dataProtected")))
    boot = dig(device, "diskEncryption", "bootPartitionEncryptionDetails", "partitionFileVault2State")
    if is_changing(str(boot)) or is_encrypted(str(boot)) is not None:
        return is_encrypted(str(boot))
    status = dig(device, "operatingSystem", "fileVault2Status")
    return is_encrypted(str(status or boot or dig(device, "diskEncryption", "fileVault2Enabled")))


def _add_saved_snipe(listing: Listing, assets: Sequence[Any]) -> None:
    add_snipe_assets(listing, [decoded(each) for each in assets])


def _add_saved_jamf(listing: Listing, devices: Sequence[Any]) -> None:
    for device in devices:
        add_jamf_device(listing, device)


_SAVED: tuple[tuple[str, str, set[str], Callable[[Listing, Sequence[Any]], None]], ...] = (
    ("snipe-it", "rows", {"id", "asset_tag", "status_label"}, _add_saved_snipe),
    ("intune", "value", {"id", "deviceName", "lastSyncDateTime"}, add_intune_devices),
    ("jamf", "results", {"id", "general", "hardware"}, _add_saved_jamf),
    ("jamf", "results", {"mobileDeviceId", "general", "hardware"}, _add_saved_jamf),
)


def saved_listing(document: Any) -> Listing | None:
    """If the document is an answer of one of these APIs, or the list from one."""
    for system, key, marks, add in _SAVED:
        records = dig(document, key) or document
        if (
            isinstance(records, list)
            and records
            and all(isinstance(each, dict) and marks <= each.keys() for each in records)
        ):
            listing = Listing(system, ())
            add(listing, records)
            return listing
    return None
