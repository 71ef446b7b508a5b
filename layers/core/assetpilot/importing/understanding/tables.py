"""Which kind and which source each of a file's tables is of, and so how its cells are to be read."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.fields import DateOrder
from assetpilot.domain.kinds import TABLES
from assetpilot.domain.kinds.declaration import Kind
from assetpilot.domain.sentences import option, with_parts
from assetpilot.domain.where import field_key
from assetpilot.domain.written_dates import column_order
from assetpilot.importing.headers.columns import NATIVE, spelling_key
from assetpilot.importing.headers.mapping import ColumnMap
from assetpilot.importing.options import FILE_KINDS, HISTORY_KINDS, ImportOptions
from assetpilot.importing.reading.table import Part
from assetpilot.importing.report import Problems, quote, refusal
from assetpilot.importing.understanding import remembered
from assetpilot.importing.understanding.contents import Sample
from assetpilot.importing.understanding.enrolments import in_order
from assetpilot.importing.understanding.histories import FindAssets, plain_history
from assetpilot.importing.understanding.judging import Judgement, judge
from assetpilot.importing.understanding.kind_choice import choose_kind
from assetpilot.importing.understanding.leftovers import with_leftovers
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.importing.understanding.systems import API_LINKS, SourceSystem, marked, source_of
from assetpilot.importing.understanding.withholding import withhold_secrets
from assetpilot.store.database import Database
from assetpilot.store.inventory import loading
from assetpilot.store.searching.custom_fields import CustomField, custom_fields
from assetpilot.store.secrecy import secrecy_of
from assetpilot.store.transaction import Row

BATCH_ROWS, BATCH_CELLS = 15_000, 2_000_000
_MATCHED_BY = ("tag", "serial", "name", "category", "manufacturer", "model", "purchased_on", "location")
# Earlier releases stored these as custom fields, and no upgrade has moved them.
_LATELY_LISTED = {"custodian_employee_number", "disposed_on", "sale_price"}
_KIND_NAMES = {spelling_key(word): name for name, kind in FILE_KINDS.items() for word in (name, kind.noun)}


@dataclass(frozen=True)
class KnownTable:
    """A table without its secrets, and how it is to be read."""

    part: Part
    kind: Kind
    source: SourceSystem
    options: ImportOptions
    is_remembered: bool
    """The options have corrections from an earlier import."""
    today: date
    custom_fields: Mapping[str, CustomField] = field(default_factory=dict)
    """Those that the inventory has for the kind, by `field_key`."""

    @property
    def batch_size(self) -> int:
        """A long list goes in batches, to bound the memory."""
        if self.kind.is_sighted:
            return min(BATCH_ROWS, BATCH_CELLS // len(self.part.table.header) + 1)
        return len(self.part.table.rows) or 1

    @property
    def is_batched(self) -> bool:
        return len(self.part.table.rows) > self.batch_size

    def batches(self) -> list[Sequence[int]]:
        """The places of each batch's rows. A table without rows has one batch too."""
        table = self.part.table
        order: Sequence[int] = range(len(table.rows))
        if self.is_batched and self.source.enrols:
            sheets = (self.sheet(batch, Problems(), quiet=True) for batch in self._split(order))
            order = in_order(self.source, [day for sheet in sheets for day in sheet.dates("last_seen_on")])
            table.rows.settled["first"] = order[0]
        return self._split(order)

    def sheet(
        self, batch: Sequence[int], problems: Problems, left_out: Collection[int] = (), quiet: bool = False
    ) -> Sheet:
        sheet = Sheet(self.part.table, self.kind.name, self.options, problems, self.source, left_out, batch, quiet)
        if self.kind.is_sighted:
            for meaning, aliases in self.source.aliases.items():
                sheet.adopt(meaning, aliases)
            if self.source.aliases:
                sheet.ignore(API_LINKS)
        if not sheet.system:
            self._read_by_words(sheet)
        if self.kind.name in HISTORY_KINDS and not self.options.date_order:
            sheet.options = replace(self.options, date_order=self._shared_date_order(sheet))
        if not quiet:
            for name in sheet.unrecognised:
                if (custom := self.custom_fields.get(field_key(name))) and custom.declared == "date":
                    sheet.read_as_dates(name)
        return sheet

    def _shared_date_order(self, sheet: Sheet) -> DateOrder | None:
        """A history writes its starts and its ends alike, so a date in either column settles both."""
        places = [at for name, at in sheet.positions().items() if name.endswith(("_on", "_at"))]
        return column_order({cells[at] for cells in self.part.table.rows for at in places})

    def _read_by_words(self, sheet: Sheet) -> None:
        settled = self.part.table.rows.settled
        if "columns" not in settled:
            settled["columns"] = self._judged(sheet)
            is_assets = self.kind.is_sighted
            settled["leftovers"] = with_leftovers(settled["columns"], self.part.table.rows) if is_assets else []
        judged: Judgement = settled["columns"]
        # An earlier import may have stored the column as a custom field, which would otherwise go stale.
        understood = judged.by_words | (judged.read.keys() & _LATELY_LISTED)
        stored = [judged.read[name] for name in understood if self._is_stored(judged, name)]
        sheet.read_columns(judged.read, also_custom=stored + settled["leftovers"])
        sheet.proposed = {sheet.header[at]: name for at, name in judged.proposed.items()}

    def _judged(self, sheet: Sheet) -> Judgement:
        header, declared = sheet.header, sheet.positions()
        in_play = {*declared.values(), *sheet.unrecognised.values()}
        settled = {at for at, title in enumerate(header) if at not in in_play or sheet.is_mapped(title)}
        judged = judge(header, Sample(self.part.table.rows, self.today), self.kind.name, declared, settled)
        listed = judged.read.keys() - judged.by_words
        if self.kind.is_sighted and listed & {"name", "model"} and not listed & {"tag", "serial", "source_id"}:
            # Earlier imports have matched these rows by their descriptions, so a fuller one would make twins.
            for name in [name for name in _MATCHED_BY if name in judged.by_words and self._is_stored(judged, name)]:
                judged.by_words.remove(name)
                del judged.read[name]
        return judged

    def _is_stored(self, judged: Judgement, name: str) -> bool:
        return field_key(self.part.table.header[judged.read[name]]) in self.custom_fields

    def _split(self, order: Sequence[int]) -> list[Sequence[int]]:
        return [order[start : start + self.batch_size] for start in range(0, len(order) or 1, self.batch_size)]


def understand(
    db: Database, parts: Sequence[Part], options: ImportOptions, saved_mappings: Sequence[Row], today: date
) -> list[KnownTable]:
    """Each table comes after those that it may refer to."""

    def find_assets(tags: Iterable[str], serials: Iterable[str]) -> list[Row]:
        with db.snapshot() as tx:
            return loading.assets_identified_by(tx, tags, serials, ())

    tables = [identify(part, options, saved_mappings, len(parts) > 1, today, find_assets) for part in parts]
    tables.sort(key=lambda table: TABLES.index(table.kind.table))
    if options.mirror:
        _check_mirror(tables)
    with db.snapshot() as tx:
        secrecy = secrecy_of(tx)
        tables = [replace(table, custom_fields=custom_fields(tx, table.kind)) for table in tables]
    for table in tables:
        positions = ColumnMap(table.options).positions(table.part.table.header, table.kind.name)
        withhold_secrets(table.part, table.kind, {at: field for field, at in positions.items()}, secrecy)
    return tables


def identify(
    part: Part,
    options: ImportOptions,
    saved: Sequence[Row],
    is_one_of_several: bool,
    today: date,
    find_assets: FindAssets,
) -> KnownTable:
    table = part.table
    part.problems.sheet = part.name if is_one_of_several else None
    source = source_of(table.header, table.system, options.source)
    own = options if table.system else remembered.completed(options, saved, source.name, table.header)
    if not table.header:
        # An empty JSON list has no keys to tell its kind by.
        if (kind := table.kind or options.kind) is None:
            raise refusal("The file has no records.")
        table.header.extend(NATIVE[kind])
    is_remembered = bool((own.mapping or own.value_mapping) and not (options.mapping or options.value_mapping))
    name = table.kind or _kind(part, own, is_one_of_several, today, find_assets)
    return KnownTable(part, FILE_KINDS[name], source, own, is_remembered, today)


def _kind(part: Part, options: ImportOptions, is_one_of_several: bool, today: date, find_assets: FindAssets) -> str:
    header, row = ColumnMap(options).rename(part.table.header), part.table.header_row
    sample = Sample(part.table.rows, today)
    named = _KIND_NAMES.get(spelling_key(part.name or ""))
    likely = "assets" if marked(header) and "parent" not in header else named
    if likely and not options.kind and named in (None, *HISTORY_KINDS):
        # A system's reports of what has happened bear the same marks as its list of assets.
        likely = plain_history(header, sample, find_assets) or likely
    if likely and not options.kind:
        with suppress(AssetPilotError):
            return choose_kind(header, sample, row, likely, find_assets)
    try:
        return choose_kind(header, sample, row, options.kind, find_assets)
    except AssetPilotError as error:
        if not is_one_of_several:
            raise
        problem = error.details["errors"]["items"][0]
        cause = with_parts(problem["message"], problem.get("parts"))
        raise refusal(
            f"Sheet {quote(part.name or '')}: " + cause + " Name the sheet after its kind, or leave it out.", row
        ) from None


def _check_mirror(tables: Sequence[KnownTable]) -> None:
    # A catalog of services has their dependencies.
    mirrored = [
        (each.kind.name, each.source.name)
        for each in tables
        if each.kind.is_mirrored or each.source.name == "backstage"
    ]
    if not mirrored:
        raise AssetPilotError(
            "invalid_input", option("mirror") + " is for a file of assets, dependencies or licence seats."
        )
    if len(set(mirrored)) < len(mirrored):
        raise AssetPilotError(
            "invalid_input", option("mirror") + " takes one sheet of each kind, since each would drop the other's rows."
        )
