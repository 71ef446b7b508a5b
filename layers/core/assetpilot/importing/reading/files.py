"""Tells a file's format from its content, since an upload or a pipe has no name, and reads it."""

import re
from typing import Any

from assetpilot.domain.sentences import option
from assetpilot.importing.headers.mapping import ColumnMap
from assetpilot.importing.options import ImportOptions
from assetpilot.importing.reading import rvtools
from assetpilot.importing.reading.api_records import saved_listing
from assetpilot.importing.reading.compose import is_compose, read_compose
from assetpilot.importing.reading.delimited import read_delimited
from assetpilot.importing.reading.graphml import read_graphml
from assetpilot.importing.reading.json_records import is_one_page, json_documents, table_of
from assetpilot.importing.reading.kubernetes import is_kubernetes, read_kubernetes
from assetpilot.importing.reading.listing import Listing, dig
from assetpilot.importing.reading.table import Part, Table
from assetpilot.importing.reading.terraform import is_terraform, read_terraform
from assetpilot.importing.reading.text import decode, encoding_of, tidy
from assetpilot.importing.report import Problems, refusal

_ZIP = b"PK\x03\x04"
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "This is an XLS workbook, or has a password. Save it as XLSX without one, or as CSV.",
    b"%PDF-": "This is a PDF. Export the list as CSV or XLSX instead.",
    b"\x1f\x8b": "This is a gzip archive. Unpack it first.",
    b"SQLite format": "This is a SQLite database. Export a table as CSV instead.",
}
# Comments, or the fence of text that was copied from a chat or a README.
_LEADING_REMARKS = re.compile(r"\A(?:\s*+(?:#|//|```).*+)++")
# A title such as "[Draft] Stock" is not JSON.
_JSON = re.compile(r"\s*(\{|\[\s*[\[{\]])")
_YAML_KEY = re.compile(r"""^ *+(?:- )?["']?apiVersion["']? *:|^["']?services["']? *:""", re.MULTILINE)
_YAML_START = re.compile(r"""\s*+(---|%YAML|["']?[\w-]+["']? *:\s)""")
_MARKUP = re.compile(r"\s*<(\?xml|!DOCTYPE|!--|html|(\w+:)?graphml)", re.IGNORECASE)
_SQL_DUMP = re.compile(r"\s*-- *(\n-- *)?(PostgreSQL|MySQL|MariaDB)[ \w]* dump")


def read_parts(data: bytes, options: ImportOptions, columns: ColumnMap) -> list[Part]:
    if other := next((message for start, message in _OTHER_FORMATS.items() if data.startswith(start)), None):
        raise refusal(other)
    problems = Problems(by_row=options.skip_invalid)
    if data.startswith(_ZIP):
        from assetpilot.importing.reading.workbook import read_sheets

        parts = read_sheets(data, columns, options)
    elif options.sheets:
        raise refusal(option("sheet") + " is for a workbook, and this file is text.")
    else:
        encoding = options.encoding or encoding_of(data)
        read = _read_text(tidy(decode(data, encoding)), options, columns, problems)
        parts = (
            _with(problems, read.parts(options.skip_invalid))
            if isinstance(read, Listing)
            else [Part(None, read._replace(encoding=encoding), problems)]
        )
    if not options.mapping and options.kind in (None, "assets") and all(rvtools.lists(p.table.header) for p in parts):
        listed = rvtools.read_rvtools([part.table for part in parts]).parts(options.skip_invalid)
        for part in parts:
            part.problems.raise_errors()
            _with(part.problems, listed)
        return listed
    columns.check([title for part in parts for title in part.table.header], parts[0].table.header_row)
    return parts


def _with(problems: Problems, parts: list[Part]) -> list[Part]:
    if not parts:
        raise refusal("The file has no records.")
    parts[0].problems.absorb(problems, "warning")
    return parts


def _read_text(text: str, options: ImportOptions, columns: ColumnMap, problems: Problems) -> Table | Listing:
    if not text or text.isspace():
        raise refusal("The file is empty.")
    # Line ends stay, so that lines keep their numbers.
    bare = _LEADING_REMARKS.sub(lambda found: "\n" * found[0].count("\n"), text, count=1)
    if text.lstrip().startswith("```"):
        bare = bare.rstrip().removesuffix("```")
    if _JSON.match(bare):
        numerals: set[str] = set()
        documents = list(json_documents(bare, numerals))
        values = [value for _, value in documents]
        if len(values) == 1 and is_one_page(values[0]):
            if options.mirror:
                raise refusal(
                    "This is one page of a longer list, so " + option("mirror") + " would take the rest for gone."
                )
            problems.add("warning", None, None, "This is one page of a longer list. Import the other pages too.")
        saved = saved_listing(values[0]) if len(values) == 1 and not options.mapping else None
        return _graph(values) or saved or table_of(documents, numerals, columns, problems)
    if _YAML_START.match(bare) and _YAML_KEY.search(bare):
        from assetpilot.importing.reading.backstage import catalog_of
        from assetpilot.importing.reading.yaml_documents import read_yaml

        documents = read_yaml(bare)
        if not (graph := _graph([value for _, value in documents])) and not any(
            dig(v, "apiVersion") for _, v in documents
        ):
            raise refusal("This YAML is not a Compose file, Kubernetes manifests or a Backstage catalog.")
        return graph or catalog_of(documents, problems)
    if _MARKUP.match(bare):
        if not re.search(r"<(\w+:)?graphml", bare[:10_000]):
            raise refusal("This is XML or a web page, and not GraphML. Export the list as CSV, XLSX or JSON.")
        return read_graphml(bare)
    if _SQL_DUMP.match(bare):
        raise refusal("This seems to be a dump of a whole database. Export one list as CSV instead.")
    return read_delimited(text, columns, problems)


def _graph(documents: list[Any]) -> Listing | None:
    if len(documents) == 1 and is_compose(documents[0]):
        return read_compose(documents[0])
    if len(documents) == 1 and is_terraform(documents[0]):
        return read_terraform(documents[0])
    return read_kubernetes(documents) if is_kubernetes(documents) else None
