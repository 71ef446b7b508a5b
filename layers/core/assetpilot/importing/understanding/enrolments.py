"""A device manager lists a device again each time that it is wiped and enrolled."""

from collections.abc import Sequence
from datetime import date

from assetpilot.domain.keys import fold, grouped, name_key
from assetpilot.domain.serials import identifies
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.importing.understanding.systems import SourceSystem

MOST_ENROLMENTS = 3


def in_order(source: SourceSystem, check_ins: list[date | None]) -> Sequence[int]:
    """Of a device's enrolments, the one that checked in last comes first, and so counts."""
    indexes = range(len(check_ins))
    return sorted(indexes, key=lambda index: check_ins[index] or date.min, reverse=True) if source.enrols else indexes


def superseded(sheet: Sheet, order: Sequence[int]) -> list[int]:
    """The rows of a device's earlier enrolments."""
    tags, serials = sheet.prose("tag"), sheet.prose("serial")
    latest: dict[tuple[str | None, str], int] = {}
    shared = shared_serials(sheet)
    return [
        at
        for at in order
        if identifies(serials[at])
        and fold(serials[at]) not in shared
        and latest.setdefault((tags[at], fold(serials[at])), at) != at
    ]


def shared_serials(sheet: Sheet) -> set[str]:
    """Those that cannot be one device's that was enrolled again: they come with several models, or with many names."""
    rows = (
        {"serial": fold(serial), "name": fold(name), "model": name_key(model)}
        for serial, name, model in zip(*map(sheet.prose, ("serial", "name", "model")), strict=True)
        if serial
    )
    return {
        serial
        for serial, alike in grouped(rows, lambda row: row["serial"]).items()
        if len({row["name"] for row in alike}) > MOST_ENROLMENTS or len({row["model"] for row in alike} - {""}) > 1
    }
