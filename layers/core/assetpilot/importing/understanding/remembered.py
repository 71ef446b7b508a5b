"""The corrections that were given with a source's earlier files."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.plain_text import UNSTORABLE
from assetpilot.domain.sentences import option
from assetpilot.importing.headers.columns import field_of, spelling_key
from assetpilot.importing.headers.mapping import ColumnMap
from assetpilot.importing.options import ImportOptions, Kind
from assetpilot.store.inventory import source_values
from assetpilot.store.transaction import Row, Transaction

UNNAMED = "file"


def require_storable(options: ImportOptions) -> None:
    for name, pairs in (("map", options.mapping), ("map_value", options.value_mapping)):
        if any(UNSTORABLE.search(pair) for pair in pairs):
            raise AssetPilotError("invalid_input", option(name) + ": It has a NUL, or bytes that are not text.")


def hints(saved: Sequence[Row]) -> dict[str, str]:
    return {title: field for each in reversed(saved) for title, field in each["columns"].items()}


def completed(options: ImportOptions, saved: Sequence[Row], source: str, header: Sequence[str]) -> ImportOptions:
    """The options for one table, with what is remembered wherever they are silent."""
    keys = set(map(spelling_key, header))
    given = {
        title: field
        for title, field in ColumnMap(options).pairs().items()
        if title in header or spelling_key(title) in keys
    }
    own = [] if options.forget_mapping else [each for each in saved if each["source"] == source]

    def likeness(each: Row) -> float:
        return len(keys & set(each["headers"])) / len(keys | set(each["headers"]))

    # Files of no named source have nothing in common, so there only the same columns will do.
    alike = [each for each in own if likeness(each) >= (1 if source == UNNAMED else 0.5)]
    earlier = max((each for each in alike if options.kind in (None, each["kind"])), key=likeness, default=None)
    if earlier:
        taken = {field_of(field, earlier["kind"]) for field in given.values()} - {None}
        for title, field in earlier["columns"].items():
            is_open = (
                spelling_key(title) not in map(spelling_key, given) and field_of(field, earlier["kind"]) not in taken
            )
            given |= {title: field} if is_open and spelling_key(title) in keys else {}
    return replace(
        options,
        kind=options.kind or (earlier["kind"] if earlier else None),
        mapping=tuple(f"{title}={field}" for title, field in given.items()),
        value_mapping=(*(label for each in reversed(own) for label in each["labels"]), *options.value_mapping),
    )


def remember(
    tx: Transaction, given: ImportOptions, used: ImportOptions, source: str, header: Sequence[str], kind: Kind
) -> None:
    if given.forget_mapping:
        source_values.forget_mappings(tx, source)
    if given.mapping or given.value_mapping:
        keys = sorted(set(map(spelling_key, header)))
        layout = sha256(" ".join(keys).encode()).hexdigest()
        labels = list(dict.fromkeys(reversed(used.value_mapping)))[:1000][::-1]
        source_values.save_mapping(
            tx, source, layout, kind, headers=keys, columns=ColumnMap(used).pairs(), labels=labels
        )
