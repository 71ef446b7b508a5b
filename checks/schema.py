"""The schema that the migrations leave, as PostgreSQL dumps it, with each table's parts gathered beneath it."""

import re
import subprocess
from collections import defaultdict
from pathlib import Path

import assetpilot.store
from assetpilot.local.toolchain import provide
from assetpilot.store.access import own_views

FILE = Path(assetpilot.store.__file__).with_name("schema.sql")
_HEADING = """\
-- The schema as the migrations leave it. It is for reading: a database is made by the migrations.
-- Change it with a new file in migrations/, and then run `make generated`.
"""
_ENTRY = re.compile(r"^--\n-- Name: (.*?); Type: (.*?);.*\n--\n", re.MULTILINE)
_TABLE_NAMED = re.compile(r"\b(?:TABLE|ON) (?:ONLY )?(\w+)")
_TABLE_PARTS = {"TABLE", "CONSTRAINT", "CHECK CONSTRAINT", "FK CONSTRAINT", "INDEX", "TRIGGER"}
_IDENTITY = re.compile(r"ALTER TABLE (\w+) ALTER COLUMN .* AS IDENTITY")
_IDENTITY_DEFAULTS = re.compile(
    r" \(\s+SEQUENCE NAME \w+\s+START WITH 1\s+INCREMENT BY 1\s+NO MINVALUE\s+NO MAXVALUE\s+CACHE 1\s+\)"
)


def schema_of(url: str) -> str:
    options = [
        "--schema-only",
        "--no-owner",
        "--no-comments",
        "--encoding=UTF8",
        f"--exclude-schema={own_views.SCHEMA}",
    ]
    dump = subprocess.check_output([provide("postgresql", "17") / "pg_dump", *options, url], encoding="utf-8")
    entries = _ENTRY.split(dump.partition("--\n-- PostgreSQL database dump complete")[0])[1:]
    tables: dict[str, list[str]] = defaultdict(list)
    others = []
    for sort, entry in zip(entries[1::3], entries[2::3], strict=True):
        statement = _tidied(entry)
        is_part = sort in _TABLE_PARTS or _IDENTITY.match(statement)
        if is_part and (table := _TABLE_NAMED.search(statement)):
            tables[table[1]].append(statement)
        else:
            others.append(statement)
    sections = [f"-- {table}\n" + "\n".join(statements) for table, statements in sorted(tables.items())]
    return "\n\n".join([_HEADING.rstrip(), *sections, "-- Types, functions and the rest", *others]) + "\n"


def _tidied(entry: str) -> str:
    """Without what would be the same for every table."""
    text = re.sub(r"^SET default_\w+ = .*", "", entry, flags=re.MULTILINE).strip()
    text = re.sub(r"\bpublic\.| USING btree", "", text)
    text = re.sub(r"^ALTER TABLE ONLY (\w+)\n\s+", r"ALTER TABLE \1 ", text)
    return _IDENTITY_DEFAULTS.sub("", text)
