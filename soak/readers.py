"""Spoilt files for every reader that we wrote. Each must be read or refused, within a cap on time and on memory."""

import multiprocessing
import re
import resource
import traceback
from collections import Counter
from datetime import UTC
from io import BytesIO
from random import Random
from zipfile import ZipFile

from assetpilot.domain.caller import local_caller
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing.importer import import_data
from assetpilot.importing.options import ImportOptions
from assetpilot.investigation.metrics.files import read_metrics
from assetpilot.local.scratch import scratch_server
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate
from assetpilot.store.scratch import scratch_database
from soak.report import Report
from soak.sample_files import METRICS, inventories

MOST_SECONDS, MOST_BYTES = 20, 2 << 30
_ODD = (
    *(b"", b"null", b"true", b"[]", b"{}", b"[[1]]", b'{"a": 1}', b'""', b"-1", b"0", b"1e999", b"NaN", b"9" * 5000),
    *(b"\x00", b"\xff", b"\\ud800", b"\n", b'"', b"&a [*a]", b"[" * 3000, b"x" * 100_000, b"0000-00-00", b"9999-12-31"),
    b"XFD1048576",
)
_PART = re.compile(rb""""[^"\n]*"|[\w.:/-]+""")
_BRACKETED = re.compile(rb"\{[^{}]*\}|\[[^\[\]]*\]")


def soak_readers(count: int, seed: int) -> Report:
    files, outcomes, report = inventories() | METRICS, Counter[str](), Report()
    processes = multiprocessing.get_context("spawn")
    with scratch_server() as server, scratch_database(server) as url:
        with Database.at(url) as db:
            migrate(db)
        pool = processes.Pool(1, _cap_memory)
        for number in range(-len(files), count):
            name = list(files)[number % len(files)]
            data = files[name] if number < 0 else spoilt(files[name], Random(f"{seed} {number}"))
            try:
                outcome = pool.apply_async(_read, (url, name, data)).get(MOST_SECONDS)
            except multiprocessing.TimeoutError:
                pool.terminate()
                outcome, pool = "hung, or killed its process", processes.Pool(1, _cap_memory)
            if number < 0:
                if outcome != "read":
                    report.violations.append(f"{name}, unspoilt: {outcome}")
            elif outcome in ("read", "refused"):
                outcomes[outcome] += 1
            else:
                report.violations.append(f"{name}: {outcome}")
        pool.terminate()
    report.figures = {"Formats": len(files), "Files": count, "Read": outcomes["read"], "Refused": outcomes["refused"]}
    return report


def spoilt(data: bytes, chance: Random) -> bytes:
    if data.startswith(b"PK") and chance.random() < 0.9:  # Or its checksums would refuse nearly all of them.
        with ZipFile(BytesIO(data)) as good, ZipFile(packed := BytesIO(), "w") as bad:
            victim = chance.choice(
                [name for name in good.namelist() if re.search("sheet1|shared|workbook|styles", name)]
            )
            for name in good.namelist():
                bad.writestr(name, spoilt(good.read(name), chance) if name == victim else good.read(name))
        return packed.getvalue()
    for _ in range(chance.choice((1, 1, 2, 4))):
        parts = [each.span() for each in chance.choice((_PART, _PART, _BRACKETED)).finditer(data)] or [(0, 0)]
        (start, end), (other, other_end) = chance.choice(parts), chance.choice(parts)
        new = chance.choices([chance.choice(_ODD), data[other:other_end], data[start:end] * 2], (6, 3, 1))[0]
        data = data[:start] + new + (data[end:] if chance.random() < 0.95 else b"")
    return data


def _cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))


def _read(url: str, name: str, data: bytes) -> str:
    try:
        if name in METRICS:
            read_metrics(data, name, UTC)
        else:
            with Database.at(url) as db:
                import_data(db, data, ImportOptions(dry_run=True, create_missing=True), local_caller("cli"), Clock())
    except AssetPilotError:
        return "refused"
    except BaseException as error:  # A panic in a library's Rust is no Exception.
        ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "assetpilot" in frame.filename][-1]
        return f"{type(error).__name__} in {ours.name}, line {ours.lineno}: {str(error)[:80]}"
    return "read"
