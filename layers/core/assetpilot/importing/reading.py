"""Tells a file's format from its content, since an upload or a pipe has no name, and reads it."""

import re

from assetpilot.importing.delimited import read_delimited
from assetpilot.importing.json_records import read_json
from assetpilot.importing.mapping import ColumnMap
from assetpilot.importing.options import ImportOptions
from assetpilot.importing.report import Problems, refusal
from assetpilot.importing.table import Table
from assetpilot.importing.text import decode, tidy

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# Comments, or the fence of text that was copied from a chat or a README.
_LEADING_REMARKS = re.compile(r"\A(?:\s*+(?:#|//|```).*+)++")
# A title such as "[Draft] Stock" is not JSON.
_JSON = re.compile(r"\s*(\{|\[\s*[\[{\]])")
_YAML_KEY = re.compile(r"""^ *["']?apiVersion["']? *:""", re.MULTILINE)
_YAML_START = re.compile(r"""\s*+(---|%YAML|["']?[\w-]+["']? *:\s)""")


def read_table(data: bytes, options: ImportOptions, problems: Problems) -> Table:
    columns = ColumnMap(options)
    table = _read(data, options.encoding, columns, problems)
    columns.check(table.header, table.header_row)
    return table


def _read(data: bytes, encoding: str | None, columns: ColumnMap, problems: Problems) -> Table:
    if data.startswith(_OLD_OFFICE):
        raise refusal("This is an XLS workbook, or has a password. Save it as XLSX without one, or as CSV.")
    if data.startswith(_ZIP):
        from assetpilot.importing.workbook import read_workbook

        return read_workbook(data, columns, problems)
    text = tidy(decode(data, encoding, problems))
    if not text or text.isspace():
        raise refusal("The file is empty.")
    # Line ends stay, so that lines keep their numbers.
    bare = _LEADING_REMARKS.sub(lambda found: "\n" * found[0].count("\n"), text, count=1)
    if text.lstrip().startswith("```"):
        bare = bare.rstrip().removesuffix("```")
    if _JSON.match(bare):
        return read_json(bare, columns, problems)
    if _YAML_START.match(bare) and _YAML_KEY.search(bare):
        from assetpilot.importing.backstage import read_backstage

        return read_backstage(bare, problems)
    return read_delimited(text, columns, problems)
