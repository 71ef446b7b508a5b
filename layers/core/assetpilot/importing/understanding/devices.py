"""The operating system, its version and the encryption of each asset in a list. No value of theirs is an error."""

import re
from collections.abc import Sequence
from typing import Any

from assetpilot.domain.fields import EXTRA_PREFIX, MAX_TEXT
from assetpilot.domain.kinds.assets import KIND
from assetpilot.domain.operating_systems import is_changing, is_encrypted, is_encryption_state, operating_system
from assetpilot.domain.sentences import advice
from assetpilot.importing.headers.columns import spelling_key
from assetpilot.importing.report import quote, some_of
from assetpilot.importing.understanding.sheet import Sheet

_FIELDS = ("os", "os_version", "encrypted")
# These say more than yes or no, so they stay custom fields too.
_ENCRYPTION_COLUMNS = (
    "FileVault 2 Partition Encryption State",
    "FileVault 2 Status",
    "FileVault Status",
    "FileVault 2 Enabled",
    "FileVault Enabled",
    "FileVault",
    "BitLocker Status",
    "BitLocker",
    "Encryption Status",
    "Disk Encryption",
    "Encryption",
    "Is Encrypted",
)
_JAMF_COMPUTERS = {"computername", "jsscomputerid", "jamfprocomputerid"}
_LIKE_MACOS = re.compile(r"10\.[1-9]|1[1-9]\b|[2-9][0-9]\b")


def adopt_device_columns(sheet: Sheet) -> None:
    """Snipe-IT has these as custom fields, and so have the exports of earlier releases."""
    for field in _FIELDS:
        if not sheet.title(field):
            sheet.adopt(field, (EXTRA_PREFIX + title for title in (field, *KIND[field].headers)))
    if sheet.source.system == "jamf":
        for field, title in (("os", "OS Type"), ("os_version", "iOS Version")):
            if not sheet.title(field):
                sheet.adopt(field, [title])


def read_devices(sheet: Sheet, extras: list[dict[str, str]]) -> dict[str, Sequence[Any]]:
    """A column for each of the fields that the file gives. What does not fit a field is added to `extras`."""
    columns: dict[str, Sequence[Any]] = {}
    if sheet.title("os") or sheet.title("os_version"):
        columns["os"], columns["os_version"] = _systems(sheet, extras)
    if sheet.title("encrypted"):
        columns["encrypted"] = _stated_encryption(sheet, extras)
    elif names := _encryption_columns(sheet):
        columns["encrypted"] = [_encryption_in(extra, names) for extra in extras]
    return columns


def _systems(sheet: Sheet, extras: list[dict[str, str]]) -> tuple[list[str | None], list[str | None]]:
    names, versions = (_short_texts(sheet, field, extras) for field in ("os", "os_version"))
    if {field.name for field in KIND.public_fields} <= set(sheet.header):
        return names, versions  # An export of the inventory has them as they are stored.
    pairs = list(zip(names, versions, strict=True))
    read = {pair: operating_system(*pair) for pair in set(pairs)}
    if implied := _implied_system(sheet):
        for pair, system in read.items():
            if not system.name and system.version and (implied != "macOS" or _LIKE_MACOS.match(system.version)):
                read[pair] = system._replace(name=implied)
    systems = [read[pair] for pair in pairs]
    for extra, system in zip(extras, systems, strict=True):
        if system.build:
            extra.setdefault("OS Build", system.build)
    return [system.name for system in systems], [system.version for system in systems]


def _implied_system(sheet: Sheet) -> str | None:
    """Jamf's exports may have a version and no name."""
    if sheet.source.system != "jamf":
        return None
    if spelling_key(sheet.title("os_version") or "") == "iosversion":
        return "iOS"
    return None if _JAMF_COMPUTERS.isdisjoint(map(spelling_key, sheet.header)) else "macOS"


def _short_texts(sheet: Sheet, field: str, extras: list[dict[str, str]]) -> list[str | None]:
    texts = sheet.prose(field)
    if unfit := {text for text in set(texts) if text and (len(text) > MAX_TEXT or "\n" in text)}:
        _keep_as_custom(sheet, field, unfit, extras)
        sheet.warn_of_column(field, "Values that are too long for this field are kept in a custom field.")
        return [None if text in unfit else text for text in texts]
    return texts


def _stated_encryption(sheet: Sheet, extras: list[dict[str, str]]) -> list[bool | None]:
    texts = sheet.prose("encrypted")
    read: dict[str | None, bool | None] = {text: is_encrypted(text) for text in set(texts) if text}
    if odd := {text for text in read if text and not is_encryption_state(text)}:
        _keep_as_custom(sheet, "encrypted", odd, extras)
        values = some_of([quote(text) for text in sorted(odd)])
        note = f"Neither yes nor no, and so kept only in a custom field: {values}."
        sheet.warn_of_column("encrypted", note + advice("map_value", "encrypted"))
    return list(map(read.get, texts))


def _keep_as_custom(sheet: Sheet, field: str, kept: set[str], extras: list[dict[str, str]]) -> None:
    name = (sheet.title(field) or field).removeprefix(EXTRA_PREFIX)
    for extra, text in zip(extras, sheet.prose(field), strict=True):
        if text in kept:
            extra.setdefault(name, text)


def _encryption_columns(sheet: Sheet) -> list[str]:
    # Anywhere but in Jamf, data protection is more likely a matter of law.
    titles = (*_ENCRYPTION_COLUMNS, "Data Protection") if sheet.source.system == "jamf" else _ENCRYPTION_COLUMNS
    present = {spelling_key(name): name for name in sheet.unrecognised if not sheet.is_mapped(name)}
    return [present[key] for key in map(spelling_key, titles) if key in present]


def _encryption_in(extra: dict[str, str], names: list[str]) -> bool | None:
    """A list of Macs and PCs may say No under BitLocker for each Mac, so columns that disagree settle nothing."""
    states = [extra[name] for name in names if name in extra]
    answers = {is_encrypted(state) for state in states} - {None}
    return answers.pop() if len(answers) == 1 and not any(map(is_changing, states)) else None
