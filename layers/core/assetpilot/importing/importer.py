"""An import from start to end: read the file, plan against the inventory, write if nothing is wrong."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from uuid import UUID

from assetpilot.domain.caller import Caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.kinds import TABLES
from assetpilot.importing.headers.columns import NATIVE, choose_kind, spelling_key
from assetpilot.importing.headers.mapping import ColumnMap
from assetpilot.importing.loader import MIRRORED, Loader, Reading, refuse_large_drop
from assetpilot.importing.options import FILE_KINDS, ImportOptions, Kind
from assetpilot.importing.plan import settle
from assetpilot.importing.reading.files import read_parts
from assetpilot.importing.reading.table import Part
from assetpilot.importing.report import ImportReport, check_file_size, quote, refusal
from assetpilot.importing.reporting.totals import combined
from assetpilot.importing.understanding import remembered
from assetpilot.importing.understanding.systems import marked, source_of
from assetpilot.importing.understanding.withholding import withhold_secrets
from assetpilot.importing.writing.digest import Digest
from assetpilot.inventory.writing import Json, Write, rehearse, write
from assetpilot.store.database import Database
from assetpilot.store.idempotency import Receipt
from assetpilot.store.inventory import source_values
from assetpilot.store.secrecy import secrecy_of
from assetpilot.store.transaction import Row, Transaction

_USUAL_THRESHOLDS = gc.get_threshold()
_KIND_NAMES = {spelling_key(word): name for name, kind in FILE_KINDS.items() for word in (name, kind.noun)}


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """Looking for cycles among a batch's rows, which have none, was a quarter of a large import."""
    gc.set_threshold(200_000, *_USUAL_THRESHOLDS[1:])
    try:
        yield
    finally:
        gc.set_threshold(*_USUAL_THRESHOLDS)


def import_data(
    db: Database,
    data: bytes,
    options: ImportOptions,
    caller: Caller,
    clock: Clock,
    progress: Callable[[str], None] = lambda stage: None,
    receipt: Receipt | None = None,
) -> ImportReport:
    """Load a file in one transaction, or raise `invalid_file` with its problems and change nothing.

    With a receipt, the report is stored in that transaction, and a repeat returns it and loads nothing.
    """
    caller.require_operator("import")
    check_file_size(data)
    progress("Reading")
    with db.snapshot() as tx:
        saved = source_values.mappings(tx)
    parts = read_parts(data, options, ColumnMap(options, remembered.hints(saved)))
    return import_parts(db, parts, options, caller, clock, progress, receipt, saved)


def import_parts(
    db: Database,
    parts: Sequence[Part],
    options: ImportOptions,
    caller: Caller,
    clock: Clock,
    progress: Callable[[str], None] = lambda stage: None,
    receipt: Receipt | None = None,
    saved_mappings: Sequence[Row] = (),
) -> ImportReport:
    """Load tables as one change. Each comes after those that it may refer to."""
    readings = sorted(
        _readings(parts, options, saved_mappings), key=lambda each: TABLES.index(FILE_KINDS[each.kind].table)
    )
    _check_mirror(readings, options)
    with db.snapshot() as tx:
        secrecy = secrecy_of(tx)
    for each in readings:
        positions = ColumnMap(each.options).positions(each.part.table.header, each.kind)
        withhold_secrets(each.part, FILE_KINDS[each.kind], {at: field for field, at in positions.items()}, secrecy)
    has_digest = options.dry_run or options.confirm or not any(each.is_batched for each in readings)

    def load(tx: Transaction, change_id: UUID) -> Json:
        loader = Loader(tx, clock, progress, change_id, Digest() if has_digest else None)
        with _collecting_rarely():
            reports = [loader.load(reading) for reading in readings]
        report = combined(reports).model_copy(update={"plan": loader.digest and str(loader.digest)})
        if options.dry_run:
            notes = [f"This would drop {each}, so it needs --confirm or --force." for each in loader.large_drops]
            (report.sheets[-1] if report.sheets else report).notes += notes
            return report.model_dump(mode="json")
        if options.confirm and options.confirm.strip() != report.plan:
            message = "Nothing was changed: the inventory or the file has moved since that dry run. Make a new one."
            raise AssetPilotError("inventory_moved", message)
        if loader.large_drops and not (options.force or options.confirm):
            raise refuse_large_drop(loader, report)
        progress("Finishing")
        settle(tx, loader.written)
        for each in (each for each in readings if not each.part.table.system):
            remembered.remember(tx, options, each.options, each.source.name, each.part.table.header, each.kind)
        return report.model_dump(mode="json")

    terms = Write(caller, "import", clock.local_now(), alone=True)
    return ImportReport.model_validate(
        rehearse(db, terms, load) if options.dry_run else write(db, terms, load, receipt)
    )


def _readings(parts: Sequence[Part], options: ImportOptions, saved: Sequence[Row]) -> list[Reading]:
    readings = []
    for part in parts:
        table = part.table
        part.problems.sheet = part.name if len(parts) > 1 else None
        source = source_of(table.header, table.system, options.source)
        own = options if table.system else remembered.completed(options, saved, source.name, table.header)
        if not table.header:
            # An empty JSON list has no keys to tell its kind by.
            if (kind := table.kind or options.kind) is None:
                raise refusal("The file has no records.")
            table.header.extend(NATIVE[kind])
        is_remembered = bool({*own.mapping, *own.value_mapping} and not (options.mapping or options.value_mapping))
        readings.append(Reading(part, table.kind or _kind(part, own, len(parts) > 1), source, own, is_remembered))
    return readings


def _kind(part: Part, options: ImportOptions, is_one_of_several: bool) -> Kind:
    header, row = ColumnMap(options).rename(part.table.header), part.table.header_row
    likely = "assets" if marked(header) and "parent" not in header else _KIND_NAMES.get(spelling_key(part.name or ""))
    if likely and not options.kind:
        with suppress(AssetPilotError):
            return choose_kind(header, row, likely)
    try:
        return choose_kind(header, row, options.kind)
    except AssetPilotError as error:
        if not is_one_of_several:
            raise
        cause = error.details["errors"]["items"][0]["message"]
        raise refusal(
            f"Sheet {quote(part.name or '')}: {cause} Name the sheet after its kind, or leave it out.", row
        ) from None


def _check_mirror(readings: Sequence[Reading], options: ImportOptions) -> None:
    mirrored = [
        (each.kind, each.source.name) for each in readings if each.kind in MIRRORED or each.source.name == "backstage"
    ]
    if options.mirror and not mirrored:
        raise AssetPilotError("invalid_input", "--mirror is for a file of assets, dependencies or licence seats.")
    if options.mirror and len(set(mirrored)) < len(mirrored):
        raise AssetPilotError(
            "invalid_input", "--mirror takes one sheet of each kind, since each would drop the other's rows."
        )
