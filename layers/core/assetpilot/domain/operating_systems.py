"""One spelling for what different systems say of a device's operating system and its encryption."""

import re
from typing import NamedTuple

_NAMES = {
    "macOS": r"(?:apple )?(?:mac ?os(?: ?x)?|os ?x|mac|macmdm)",
    # The APIs of Intune and Jamf do not tell iPadOS from iOS. IOS in capitals is Cisco's.
    "iOS": r"(?-i:(?!IOS))(?:apple )?(?:ios ?/ ?ipados|ios|ipados|iphone os)",
    # Intune adds how the device was enrolled.
    "Android": r"android(?: ?enterprise| ?for ?work| \([a-z -]+\))?",
    "ChromeOS": r"chrome ?os",
    "tvOS": r"tvos",
}
_NUMBER = r"[0-9]+(?:\.[0-9]+)*"
_APPLE_BUILD = r"[0-9]{2}[A-Z][0-9]+[a-z]?"
_RELEASES = "high sierra|sierra|mojave|catalina|big sur|monterey|ventura|sonoma|sequoia|tahoe"
_NAMED = {
    name: re.compile(rf"{pattern}( (?:{_RELEASES}))?(?: ({_NUMBER}(?: \({_APPLE_BUILD}\))?))?", re.IGNORECASE)
    for name, pattern in _NAMES.items()
}
_WITH_BUILD = re.compile(rf"({_NUMBER}) ?\(({_APPLE_BUILD})\)")
_NOTHING = re.compile(r"unknown|none|tbd|\?|0(\.0)+", re.IGNORECASE)

_ENCRYPTED = {"true", "yes", "y", "1", "on", "enabled", "encrypted", "fullyencrypted", "oui", "ja", "si", "sí"}
_ENCRYPTED |= {"bootencrypted", "allencrypted", "bootpartitionsencrypted", "allpartitionsencrypted"}
_UNENCRYPTED = {"false", "no", "n", "0", "off", "disabled", "notenabled", "notencrypted", "unencrypted", "non", "nein"}
_UNENCRYPTED |= {"decrypted", "fullydecrypted", "nopartitionsencrypted"}
_CHANGING = re.compile(r"crypting|inprogress|paused|pending|restartneeded|optimizing")
_UNTOLD = {"unknown", "notapplicable", "ineligible", "someencrypted", "somepartitionsencrypted", "tbd", "?"}


class OperatingSystem(NamedTuple):
    name: str | None
    version: str | None
    build: str | None = None


def operating_system(name: str | None, version: str | None) -> OperatingSystem:
    """A name that is not known here stays as it is written.

    So does `Windows 11`, since its version number starts with 10.0, and 11 could not be compared with that.
    """
    name, version = (None if text is None or _NOTHING.fullmatch(text) else text for text in (name, version))
    if name and not version and re.fullmatch(rf"[0-9]+\.{_NUMBER}", name):
        name, version = None, name
    if name:
        name, version = _respelled(name, version)
    if version and (parts := _WITH_BUILD.fullmatch(version)):
        return OperatingSystem(name, parts[1], parts[2])
    return OperatingSystem(name, version)


def _respelled(name: str, version: str | None) -> tuple[str, str | None]:
    for usual, pattern in _NAMED.items():
        if parts := pattern.fullmatch(name):
            release, number = parts.groups()
            contradicts = number and version and not re.match(rf"{re.escape(number)}(?![0-9])", version)
            if contradicts or (release and not (number or version)):
                return name, version
            return usual, version or number
    return name, version


def is_encrypted(state: str) -> bool | None:
    """None unless the state plainly says one or the other."""
    key = _state_key(state)
    if key in _ENCRYPTED:
        return True
    return False if key in _UNENCRYPTED else None


def is_changing(state: str) -> bool:
    """The disk is on its way into encryption or out of it."""
    return bool(_CHANGING.search(_state_key(state)))


def is_encryption_state(text: str) -> bool:
    return is_encrypted(text) is not None or is_changing(text) or _state_key(text) in _UNTOLD


def _state_key(state: str) -> str:
    return re.sub(r"[\s_-]+", "", state.lower())
