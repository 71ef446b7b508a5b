"""Importing assets, against a bare COPY of the same rows and against a file ten times the size."""

import csv
import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import xlsxwriter

from assetpilot.domain.caller import local_caller
from assetpilot.domain.clock import Clock
from assetpilot.importing.importer import import_data
from assetpilot.importing.options import ImportOptions
from assetpilot.local.scratch import scratch_server
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate
from assetpilot.store.scratch import scratch_database
from assetpilot.store.transaction import Transaction
from benchmarks.measuring import Result, compare, peak_megabytes, seconds

ASSETS = 100_000
ROUNDS = 3
HEADER = (
    *("tag", "name", "category", "status", "serial", "manufacturer", "model", "location", "custodian"),
    *("purchased_on", "purchase_cost", "warranty_until", "Cost Centre"),
)
MODELS = (
    ("Laptop", "Apple", "MacBook Pro 14"),
    ("Laptop", "Lenovo", "ThinkPad T14"),
    ("Monitor", "Dell", "U2723QE"),
    ("Phone", "Google", "Pixel 8"),
    ("Server", "HPE", "ProLiant DL380"),
    ("Switch", "Cisco", "Catalyst 9300"),
    ("Tablet", "Apple", "iPad Air"),
)
STATUSES = ("checked_out",) * 3 + ("in_use",) * 3 + ("available",) * 2 + ("maintenance", "retired")


def run() -> Iterator[Result]:
    with scratch_server() as server, TemporaryDirectory() as folder:
        small = write_file(Path(folder), ASSETS)
        workbook = as_workbook(small)
        rounds = [(*measure(server, small)[:2], measure(server, workbook, with_copy=False)[0]) for _ in range(ROUNDS)]
        imported, copied, from_workbook = map(median, zip(*rounds, strict=True))
        yield compare(f"Import {ASSETS:,} assets, against a bare COPY", imported, copied, 3)
        yield compare(f"Import {ASSETS:,} assets from XLSX, against CSV", from_workbook, imported, 2)
        for assets, most in ((3 * ASSETS, 400), (10 * ASSETS, 1000)):
            large, _, megabytes = measure(server, write_file(Path(folder), assets), with_copy=False)
            yield Result(f"Import {assets:,} assets, memory", "peak resident size", megabytes, most, unit=" MB")
        yield compare(f"Import {10 * ASSETS:,} assets, against {ASSETS:,}", large, imported, 12)


def as_workbook(path: Path) -> Path:
    """With shared texts, and with dates and amounts as numbers, as a spreadsheet saves it."""
    with (
        path.open(newline="") as file,
        xlsxwriter.Workbook(path.with_suffix(".xlsx"), {"default_date_format": "yyyy-mm-dd"}) as book,
    ):
        sheet, rows = book.add_worksheet(), csv.reader(file)
        sheet.write_row(0, 0, next(rows))
        for number, (*labels, bought, cost, ends, centre) in enumerate(rows, 1):
            sheet.write_row(
                number, 0, (*labels, date.fromisoformat(bought), float(cost), date.fromisoformat(ends), centre)
            )
    return path.with_suffix(".xlsx")


def write_file(folder: Path, assets: int) -> Path:
    """Three in ten are checked out, to one person for every ten assets."""
    path = folder / f"{assets}.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(HEADER)
        for n in range(assets):
            category, maker, model = MODELS[n % len(MODELS)]
            status, person = STATUSES[n % len(STATUSES)], n // 10
            holder = f"Person {person} <p{person}@example.com>" if status == "checked_out" else ""
            bought = date(2020, 1, 1) + timedelta(n * 7 % 2000)
            labels = (f"AP-{n:07}", f"{category.lower()}-{n}", category, status, f"{n * 2654435761 % 16**10:010X}")
            money = (bought, f"{200 + n * 37 % 300000 / 100:.2f}", bought + timedelta(1095), f"CC-{n % 40}")
            writer.writerow((*labels, maker, model, f"Site {n % 53}", holder, *money))
    return path


def measure(server: str, file: Path, with_copy: bool = True) -> tuple[float, float, float]:
    """The seconds of an import into an empty database and of the COPY, and the import's megabytes."""
    with scratch_database(server) as url, Database.at(url) as db:
        migrate(db)
        # A process of its own, so that the peak is the import's alone.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            imported, megabytes = process.submit(_import, url, file).result()
        return imported, _copy_again(db) if with_copy else 0, megabytes


def _import(url: str, file: Path) -> tuple[float, float]:
    with Database.at(url) as db:
        took = seconds(lambda: import_data(db, file.read_bytes(), ImportOptions(), local_caller("cli"), Clock()))
    return took, peak_megabytes()


def _copy_again(db: Database) -> float:
    """Into a table with the same columns, checks and indexes, but no foreign keys and no audit trail."""
    with db.transaction() as tx:
        tx.execute("CREATE TABLE bare (LIKE assets INCLUDING ALL)")
        assert _indexes(tx, "bare") == _indexes(tx, "assets")
        # A row as text is a line of CSV in parentheses.
        chunks = tx.column("""SELECT string_agg(substr(line, 2, length(line) - 2) || chr(10), '' ORDER BY id)
                              FROM (SELECT id, CAST(a AS text) AS line FROM assets a) lines
                              GROUP BY id / 2000 ORDER BY id / 2000""")
    with db.autocommit() as tx:
        return seconds(lambda: tx.copy_in("COPY bare FROM STDIN (FORMAT csv)", chunks))


def _indexes(tx: Transaction, table: str) -> list[str]:
    """Their definitions, without the names."""
    sql = "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' AND tablename = :table"
    definitions = tx.column(sql, table=table)
    return sorted(re.sub(r"INDEX .*? USING", "", each, count=1) for each in definitions)
