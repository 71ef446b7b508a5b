"""What a report says of how a file was read: its encoding, the defaults that stand in, and the columns to look at."""

from assetpilot.domain.sentences import advice, field_name, joined, option
from assetpilot.domain.wording import count
from assetpilot.importing.reading.text import LEGACY
from assetpilot.importing.report import some_of
from assetpilot.importing.understanding.judging import giving
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.importing.understanding.tables import KnownTable

_DEFAULTS = {
    "status": "No column gives a status, so {} available unless somebody holds them.",
    "custodian": "No column gives a holder, so {} held by nobody.",
    "name": "No column gives a name, so {} named by model or tag.",
}


def notes_on_reading(table: KnownTable, missing: list[str], proposed: dict[str, str], created: int) -> list[str]:
    notes = []
    encoding = table.part.table.encoding
    if encoding in LEGACY and not table.options.encoding:
        notes.append(f"The text is read as {LEGACY[encoding]}. See " + option("encoding") + ".")
    for field in dict.fromkeys([*_DEFAULTS, *proposed.values()]):
        told = []
        if field in missing and created:
            told.append(_DEFAULTS[field].format(count(created, "new asset is", "new assets are")))
        if titles := [title for title, meant in proposed.items() if meant == field][:5]:
            how = advice("map_column", field, column=titles[0])
            told.append("Not read, but like " + field_name(field) + f": {some_of(titles)}." + how)
        if told:
            notes.append(joined(" ", told))
    return notes


def defaulted(sheet: Sheet) -> list[str]:
    return [field for field in _DEFAULTS if sheet.kind == "assets" and not has_column(sheet, field)]


def has_column(sheet: Sheet, field: str) -> bool:
    return any(map(sheet.title, giving(field)))
