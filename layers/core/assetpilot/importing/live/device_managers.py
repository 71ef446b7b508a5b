"""Intune and Jamf Pro."""

from typing import Any
from urllib.parse import quote

from assetpilot.importing.live.api import Api, Missing
from assetpilot.importing.reading.api_records import INTUNE_FIELDS, add_intune_devices, add_jamf_device
from assetpilot.importing.reading.listing import Listing, dig

GRAPH_URL = "https://graph.microsoft.com"
JAMF_PAGE = 200
_SECTIONS = ["GENERAL", "HARDWARE", "USER_AND_LOCATION", "PURCHASING"]


def read_intune(api: Api, secret: str, url: str, settings: dict[str, Any]) -> Listing:
    token_url = settings.get("token_url") or f"https://login.microsoftonline.com/{settings['tenant']}/oauth2/v2.0/token"
    api.use_client_credentials(
        token_url, client_id=settings["client_id"], client_secret=secret, scope=f"{url}/.default"
    )
    listing = Listing("intune", ("assets",))
    devices = list(api.by_link("v1.0/deviceManagement/managedDevices", **{"$select": ",".join(INTUNE_FIELDS)}))
    # No list has the primary users, so each device is asked for its own.
    paths = [f"/deviceManagement/managedDevices/{quote(device['id'], safe='')}/users" for device in devices]
    answers = api.in_batches("v1.0/$batch", paths, "Reading primary users")
    for device, path in zip(devices, paths, strict=True):
        device["users"] = dig(answers.get(path), "value")
    add_intune_devices(listing, devices)
    return listing


def read_jamf(api: Api, secret: str, settings: dict[str, Any]) -> Listing:
    api.use_client_credentials("api/oauth/token", client_id=settings["client_id"], client_secret=secret)
    names = {
        (what, str(each["id"])): each["name"]
        for what in ("building", "department")
        for each in api.by_page(f"api/v1/{what}s", JAMF_PAGE, sort="id:asc")
    }
    query = {"section": [*_SECTIONS, "OPERATING_SYSTEM", "DISK_ENCRYPTION"], "sort": "id:asc"}
    try:
        computers = api.by_page("api/v4/computers-inventory", JAMF_PAGE, **query)
    except Missing:  # An older server has only the first version of this route.
        computers = api.by_page("api/v1/computers-inventory", JAMF_PAGE, **query)
    # Unless it is lenient, one bad record fails its whole page. Only this route has the choice.
    query = {"section": [*_SECTIONS, "SECURITY"], "sort": "mobileDeviceId:asc", "exception-handling": "LENIENT"}
    mobiles = api.by_page("api/v2/mobile-devices/detail", JAMF_PAGE, **query)
    listing = Listing("jamf", ("assets",))
    for device in computers:
        add_jamf_device(listing, device, names)
    for device in mobiles:
        asset = add_jamf_device(listing, device, names)
        # A section that Jamf could not read is null. Without its tag or serial, a device might be added twice.
        if device.get("general") is None or device.get("hardware") is None:
            why = f"Jamf could not read mobile device {device['mobileDeviceId']}. Its server's log has the cause."
            listing.reject(asset, why)
    return listing
