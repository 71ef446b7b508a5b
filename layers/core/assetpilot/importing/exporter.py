"""Records as a file. Unless fields or groups are asked for, it has the columns that an import reads."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from itertools import islice
from typing import IO, Any, NamedTuple, TypeVar

from assetpilot.domain.askers import current_asker
from assetpilot.domain.clock import Clock
from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.kinds import BY_NAME
from assetpilot.domain.questions import Format, Question, require_exportable
from assetpilot.importing.export_formats.groups import groups_as_table
from assetpilot.importing.provenance import Provenance, provenance_of
from assetpilot.importing.reading.cells import protect
from assetpilot.inventory.finding import Search
from assetpilot.store.database import Database
from assetpilot.store.inventory.stocktakes import label_mark
from assetpilot.store.searching.custom_fields import spellings_of_fields
from assetpilot.store.searching.file_columns import EXTRA, extra_keys, file_columns
from assetpilot.store.searching.selection import BATCH
from assetpilot.store.transaction import Row

MEDIA_TYPES = {
    "csv": "text/csv",
    "json": "application/json",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "labels": "text/html",
}
OLDEST_FIRST = ("id",)
# An import reads these in the columns that a search shows.
_IMPORTED_AS_LISTED = ("checkouts",)

Item = TypeVar("Item")


class _Listed(NamedTuple):
    types: dict[str, str]
    """Of each column but `extra`."""
    records: Iterable[Row]
    extra_keys: list[str]
    notes: Sequence[str] = ()

    @property
    def header(self) -> list[str]:
        return [*self.types, *(EXTRA_PREFIX + key for key in self.extra_keys)]

    def rows(self) -> Iterator[list[Any]]:
        for record in self.records:
            yield [*(record[name] for name in self.types), *(record["extra"].get(key) for key in self.extra_keys)]


def write_export(
    db: Database,
    clock: Clock,
    kind: str,
    question: Question,
    format: Format,
    base_url: str,
    file: IO[bytes],
    seconds: float | None = None,
    asker: str | None = None,
) -> int:
    """Returns how many records match. Labels link to pages under `base_url`. With an asker, it has its provenance."""
    with db.export_snapshot() as tx, tx.time_limit(seconds) if seconds else nullcontext():
        search = Search(tx, BY_NAME[kind], clock, question)
        require_exportable(kind, question, format, search.total, provenance=asker is not None)
        # The libraries of these two would slow every other start.
        if format == "labels":
            from assetpilot.importing.export_formats.labels import label_page

            assets = search.rows(["id", "tag", "name"], search.total, 0, question.sort)
            file.writelines(piece.encode() for piece in label_page(_while_wanted(assets), base_url, label_mark(tx)))
            return search.total
        listed = _listed(search, question)
        provenance = None if asker is None else provenance_of(tx, search, clock, asker, listed.notes)
        if format == "xlsx":
            from assetpilot.importing.export_formats.workbook import write_workbook

            about = provenance.lines() if provenance else []
            write_workbook(file, kind, listed.header, list(listed.types.values()), _while_wanted(listed.rows()), about)
        else:
            pieces = _as_csv(listed, provenance) if format == "csv" else _as_json(listed, provenance)
            file.writelines(piece.encode() for piece in pieces)
        return search.total


def _while_wanted(rows: Iterable[Item]) -> Iterator[Item]:
    """For the formats that take far longer to write than to read, and so would notice late that the read has ended."""
    asker = current_asker()
    for row in rows:
        asker.require_present()
        yield row


def _listed(search: Search, question: Question) -> _Listed:
    kind, columns = search.kind, search.columns
    if question.has_totals:
        groups = search.groups(None)
        return _Listed(*groups_as_table(groups), [], groups.notes)
    order = search.order(question.sort)
    if question.fields or question.currency or not kind.in_files or kind.name in _IMPORTED_AS_LISTED:
        shown = search.shown(question)
        if question.currency and not question.fields:
            shown = search.shown(replace(question, fields=(*shown, *kind.amounts)))
        names = [name for name in shown if name != "id" or not question.fields or {"id", "*"} & set(question.fields)]
        found = search.selection.every_row(search.listed(names), order)
        records = ({name: search.plain(value) for name, value in row.items()} for row in found)
        return _Listed({name: "text" if columns[name].is_custom else columns[name].type for name in names}, records, [])
    return _as_imported(search, OLDEST_FIRST if question == Question() else question.sort)


def _as_imported(search: Search, sort: Sequence[str]) -> _Listed:
    columns = search.columns
    fields = file_columns(columns)
    shown = {column.name: column for column in fields}
    if search.kind.has_extra:
        shown["extra"] = EXTRA

    spellings = spellings_of_fields(columns.tx, search.kind)

    def records() -> Iterator[Row]:
        for record in search.selection.every_row(shown, search.order(sort)):
            if search.kind.has_extra:
                record["extra"] = spellings.as_one(columns.shown_extra(record["extra"]))
            yield record

    keys = sorted({spellings.of(key) for key in extra_keys(columns)})
    return _Listed({column.name: column.type for column in fields}, records(), keys)


def _as_json(listed: _Listed, provenance: Provenance | None) -> Iterator[str]:
    yield '{"data":['
    for index, record in enumerate(listed.records):
        yield ("," if index else "") + json.dumps(record, separators=(",", ":"))
    yield '],"meta":' + json.dumps(asdict(provenance), separators=(",", ":")) + "}" if provenance else "]}"


def _as_csv(listed: _Listed, provenance: Provenance | None) -> Iterator[str]:
    if provenance:
        # In quotes, each line stays one cell whichever separator a reader assumes.
        yield "".join('"' + line.replace('"', '""') + '"\n' for line in provenance.lines()) + "\n"
    yield _lines([listed.header])
    rows = listed.rows()
    while batch := list(islice(rows, BATCH)):
        yield _lines(batch)


def _lines(rows: Iterable[Iterable[object]]) -> str:
    chunk = io.StringIO()
    csv.writer(chunk, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return chunk.getvalue()


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value)
    # The writer leaves a lone carriage return unquoted, where it would end the row.
    return protect(value.replace("\r\n", "\n").replace("\r", "\n"))
