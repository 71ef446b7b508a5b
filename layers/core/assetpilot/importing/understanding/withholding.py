"""Takes the secrets out of a table before anything else reads it, so that no plan, report or message can hold one."""

from collections import defaultdict

from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.secrecy import HOW_TO_CLEAR, Secrecy
from assetpilot.domain.secrets import REDACTED, redact, secrets_in
from assetpilot.importing.reading.cells import value_of
from assetpilot.importing.reading.table import Part, Table

# A column such as "Device Key" may be what tells the records apart, if someone has mapped it so.
_IDENTIFYING = ("tag", "name", "source_id")


def withhold_secrets(part: Part, kind: Kind, fields: dict[int, str], secrecy: Secrecy) -> None:
    """`fields` has the columns that are read as the kind's own fields. The others are custom."""
    table = part.table
    keys = [title.removeprefix(EXTRA_PREFIX) for title in table.header]
    for at, key in enumerate(keys):
        if secrecy.is_secret(kind, key) and fields.get(at) not in _IDENTIFYING:
            _leave_out(part, at, "It holds secrets")
    cleared = {at for at, key in enumerate(keys) if at not in fields and secrecy.is_cleared(kind, key)}
    for at, places in _cells_with_secrets(table, cleared).items():
        if at not in fields and _is_mostly_secret(table, at, places):
            _leave_out(part, at, "Its values look like secrets")
        else:
            _redact_cells(part, at, places)
    for cells in table.unfit.values():
        _redact_unfit_row(cells, table)


def withhold_for_any_kind(part: Part, secrecy: Secrecy) -> None:
    """For a table whose kind is not known yet."""
    for at, title in enumerate(part.table.header):
        if any(secrecy.is_secret(BY_NAME[kind], title.removeprefix(EXTRA_PREFIX)) for kind in secrecy.declared):
            part.table.rows.withheld.append(at)
    withhold_secrets(part, BY_NAME["assets"], {}, secrecy)


def _leave_out(part: Part, at: int, why: str) -> None:
    part.table.rows.withheld.append(at)
    message = f"{why}, which every viewer could read, so it is not imported. {HOW_TO_CLEAR}"
    part.problems.add("warning", part.table.header_row, part.table.header[at], message)


def _cells_with_secrets(table: Table, cleared: set[int]) -> dict[int, list[int]]:
    """For each column, the places of those rows."""
    found = defaultdict(list)
    for place, cells in enumerate(table.rows):
        whole = "\n".join(cells)
        if REDACTED in whole or secrets_in(whole):
            for at, cell in enumerate(cells):
                if at not in cleared and (cell == REDACTED or secrets_in(cell)):
                    found[at].append(place)
    return found


def _is_mostly_secret(table: Table, at: int, places: list[int]) -> bool:
    secrets = sum(_is_only_a_secret(table.rows[place][at]) for place in places)
    return secrets * 2 > sum(value_of(cells[at]) is not None for cells in table.rows)


def _is_only_a_secret(cell: str) -> bool:
    return redact(cell).removeprefix("'") == REDACTED


def _redact_cells(part: Part, at: int, places: list[int]) -> None:
    table = part.table
    for place in places:
        cells = table.rows[place]
        if cells[at] != REDACTED:  # An export has this word in place of a stored secret.
            note = "The cell holds what looks like a secret, and that is left out."
            part.problems.add("warning", table.numbers[place], table.header[at], note)
        # As a serial, the word that stands for a secret would match every other such row.
        cells[at] = "" if _is_only_a_secret(cells[at]) else redact(cells[at])
        table.rows.replace(place, cells)


def _redact_unfit_row(cells: list[str], table: Table) -> None:
    """It goes into the file of rejected rows. With too many cells, a secret may have moved to the right."""
    surplus = max(len(cells) - len(table.header), 0)
    doubtful = {at + shift for at in table.rows.withheld for shift in range(surplus + 1)}
    cells[:] = [REDACTED if cell and at in doubtful else redact(cell) for at, cell in enumerate(cells)]
