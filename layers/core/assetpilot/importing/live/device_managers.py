"""Intune and Jamf Pro."""

from typing import Any

from assetpilot.importing.live.api import Api, Missing
from assetpilot.importing.reading.api_records import INTUNE_FIELDS, add_intune_device, add_jamf_device
from assetpilot.importing.reading.listing import Listing

GRAPH_URL = "https://graph.microsoft.com"
JAMF_PAGE = 200
_SECTIONS = ["GENERAL", "HARDWARE", "USER_AND_LOCATION", "PURCHASING"]


def read_intune(api: Api, secret: str, url: str, settings: dict[str, Any]) -> Listing:
    token_url = settings.get("token_url") or f"https://login.microsoftonline.com/{settings['tenant']}/oauth2/v2.0/token"
    api.use_client_credentials(
        token_url, client_id=settings["client_id"], client_secret=secret, scope=f"{url}/.default"
    )
    listing = Listing("intune", ("assets",))
    for device in api.by_link("v1.0/deviceManagement/managedDevices", **{"$select": ",".join(INTUNE_FIELDS)}):
        add_intune_device(listing, device)
    return listing


def read_jamf(api: Api, secret: str, settings: dict[str, Any]) -> Listing:
    api.use_client_credentials("api/oauth/token", client_id=settings["client_id"], client_secret=secret)
    names = {
        (what, str(each["id"])): each["name"]
        for what in ("building", "department")
        for each in api.by_page(f"api/v1/{what}s", JAMF_PAGE, sort="id:asc")
    }
    query = {"section": [*_SECTIONS, "OPERATING_SYSTEM"], "sort": "id:asc"}
    try:
        computers = api.by_page("api/v4/computers-inventory", JAMF_PAGE, **query)
    except Missing:  # An older server has only the first version of this route.
        computers = api.by_page("api/v1/computers-inventory", JAMF_PAGE, **query)
    mobiles = api.by_page("api/v2/mobile-devices/detail", JAMF_PAGE, section=_SECTIONS, sort="mobileDeviceId:asc")
    listing = Listing("jamf", ("assets",))
    for device in (*computers, *mobiles):
        add_jamf_device(listing, device, names)
    return listing
