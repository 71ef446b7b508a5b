"""Reads JSON and JSON Lines. Each object is a row, numbered by its place in the list or by its line."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.secrets import without_named_secrets
from assetpilot.domain.sentences import option
from assetpilot.importing.headers.columns import IN_OLDER_EXPORTS, NATIVE, WITHOUT_EXTRA
from assetpilot.importing.headers.mapping import ColumnMap, unknown_names
from assetpilot.importing.options import MAX_NESTING
from assetpilot.importing.reading.cells import protect
from assetpilot.importing.reading.table import Table, build_from_records
from assetpilot.importing.reading.text import storable, tidy
from assetpilot.importing.report import Problems, quote, refusal, some_of

_SPACE = re.compile(r"\s*")
_TOO_DEEP = f"The JSON is nested more than {MAX_NESTING} levels deep."
# APIs give a related record as an object, which stands for its name.
_NAMING_KEYS = ("display_value", "name", "label")
_EXPORTED = {
    frozenset(keys if kind in WITHOUT_EXTRA else (*keys, "extra"))
    for kind, keys in (*NATIVE.items(), *IN_OLDER_EXPORTS.items())
}


def is_one_page(document: Any) -> bool:
    if not isinstance(document, dict):
        return False
    totals = [str(document.get(key)) for key in ("count", "total", "totalCount")]
    longest = max((len(each) for each in document.values() if isinstance(each, list)), default=None)
    has_more = longest is not None and any(
        len(total) < 12 and total.isdecimal() and int(total) > longest for total in totals
    )
    return has_more or any(
        isinstance(document.get(key), str) and document[key] for key in ("next", "previous", "@odata.nextLink")
    )


def table_of(documents: list[tuple[int, Any]], numerals: set[str], columns: ColumnMap, problems: Problems) -> Table:
    if len(documents) == 1 and isinstance(documents[0][1], dict):
        records = list(enumerate(_unwrap(documents[0][1], columns, problems), 1))
    elif all(isinstance(value, list) for _, value in documents):
        records = list(enumerate((record for _, value in documents for record in value), 1))
    elif len({line for line, _ in documents}) < len(documents):
        records = list(enumerate((value for _, value in documents), 1))
    else:
        records = documents
    first = records[0][1] if records else None
    if isinstance(first, dict) and {"model", "fields"} <= first.keys() and isinstance(first["fields"], dict):
        whose = (
            "NetBox's"
            if re.match(r"(dcim|ipam|circuits|extras|tenancy)\.", str(first["model"]))
            else "a Django application's"
        )
        advice = "Export its devices instead, or add it as a live source."
        raise refusal(f"This seems to be a dump of {whose} whole database, and not a list of records. {advice}")
    table = build_from_records(((number, _cells(record, number)) for number, record in records), problems)
    if table.rows and not columns.score(table.header):
        raise refusal(unknown_names(table.header))
    return table._replace(numerals=numerals)


def json_documents(text: str, numerals: set[str]) -> Iterator[tuple[int, Any]]:
    def numeral(digits: str) -> str:
        numerals.add(digits)
        return digits

    # Numbers stay as they are written, so that a long serial loses no digit.
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_float=numeral, parse_int=str, parse_constant=str)
    line, start, end = 1, 0, 0
    while (gap := _SPACE.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise refusal(f"The JSON is not valid at line {error.lineno}, column {error.colno}: {error.msg}.") from None
        except RecursionError:
            raise refusal(_TOO_DEEP) from None
        _check_depth(value)
        yield line, value


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise refusal(f"An object has the key {quote(key)} twice. Its first key is {quote(pairs[0][0])}.")
    return members


def _check_depth(value: Any) -> None:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_NESTING):
        members = (each.values() if isinstance(each, dict) else each for each in level)
        if not (level := [inner for each in members for inner in each if isinstance(inner, (dict, list))]):
            return
    raise refusal(_TOO_DEEP)


def _unwrap(document: dict[str, Any], columns: ColumnMap, problems: Problems) -> list[Any]:
    """The list in an answer such as `{"data": [...]}`, unless the object is a record itself."""
    lists = dict(_lists(document))
    ranks = {key: columns.preference(list(_cells(each[0], 1))) for key, each in lists.items() if each}
    best = max(ranks, key=ranks.__getitem__, default=None)
    own = columns.preference([key for key in document if key not in lists])
    if best is None or ranks[best] <= own:
        return [] if lists and not any(own) else [document]
    if others := [
        key for key in dict.fromkeys([*ranks, *document]) if key != best and (key in ranks or columns.score([key]))
    ]:
        note = f"Only {quote(best)} is read, and not {some_of(others)}. See " + option("kind") + "."
        problems.add("warning", None, None, note)
    return lists[best]


def _lists(document: dict[str, Any], path: str = "") -> Iterator[tuple[str, list[Any]]]:
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _lists(value, f"{path}{key}.")
        elif isinstance(value, list) and all(isinstance(each, dict) for each in value[:1]):
            yield path + key, value


def _cells(record: Any, number: int) -> dict[str, str]:
    if not isinstance(record, dict):
        raise refusal(f"A record is an object with a key for each column, not {quote(json.dumps(record))}.", number)
    # An export's values are exact: in one, "N/A" is somebody's text.
    as_cell = protect if _is_exported(frozenset(record)) else tidy
    cells = {key: as_cell(text) for key, text in _flattened(record, "")}
    storable("".join([*cells, *cells.values()]), number)
    return cells


@lru_cache(maxsize=64)
def _is_exported(keys: frozenset[str]) -> bool:
    """An export from before a kind gained a field has most of its keys, with `extra` among them."""
    if "extra" not in keys:
        return keys in _EXPORTED
    return any(keys <= exported and len(keys) > len(exported) / 2 for exported in _EXPORTED)


def _flattened(record: dict[str, Any], path: str) -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if not isinstance(value, dict):
            yield path + key, _text(value)
        elif f"{path}{key}." == EXTRA_PREFIX:
            yield from ((EXTRA_PREFIX + name, _text(each)) for name, each in value.items())
        else:
            if "value" in value:
                value = without_named_secrets(value)
            naming = next((name for name in _NAMING_KEYS if isinstance(value.get(name), str)), None)
            if naming:
                yield path + key, value[naming]
            yield from _flattened({name: each for name, each in value.items() if name != naming}, f"{path}{key}.")


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return ", ".join(value)
    # A list of objects becomes one cell, in which its keys would no longer say what is a secret.
    return "" if value is None else json.dumps(without_named_secrets(value), ensure_ascii=False)
