"""An ordinary request while many runs stream text, each to several readers."""

import asyncio
import multiprocessing
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from statistics import median
from urllib.parse import urlsplit

from benchmarks.measuring import Result, compare, seconds
from testkit.installation import installed
from testkit.serving import client_for, create_run, eventually, shown_text, stream
from testkit.stub_model import Gate, turn

RUNS, READERS = 50, 6
PIECES, PIECES_A_SECOND = 400, 20
REQUESTS, PAUSE_SECONDS = 100, 0.1
AT_MOST = 20


def run() -> Iterator[Result]:
    # Processes of their own, so that neither the readers nor the stub model hold up the client that is timed.
    with (
        installed(AGENT_DAILY_COST_USD="1000000") as (site, db),
        client_for(site.url) as http,
        ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool,
    ):
        gate, (opening, block, piece, *closing) = Gate(poll_seconds=1), turn("x")
        site.stub.respond = lambda request: [opening, gate, block, *[piece, 1 / PIECES_A_SECOND] * PIECES, *closing]
        idle = median(pool.submit(_list_times, site.url).result())
        runs = [create_run(http, "Go on") for _ in range(RUNS)]
        reading = pool.submit(_read_all, site.url, [each["stream_url"] for each in runs] * READERS)

        def all_are_reading() -> bool:
            with db.snapshot() as tx:
                opened = tx.value("SELECT sum(cardinality(hits)) FROM rate_windows WHERE subject LIKE 'stream opens%'")
            return bool(opened == RUNS * READERS)

        eventually(all_are_reading)
        gate.opened.set()
        crowded = max(pool.submit(_list_times, site.url).result())
        assert reading.result() == [PIECES] * (RUNS * READERS)
        assert shown_text(stream(http, runs[0])) == "x" * PIECES
    yield compare(
        f"Slowest list request while {RUNS} runs stream to {READERS} readers each, against the idle median",
        crowded,
        idle,
        AT_MOST,
    )


def _list_times(url: str) -> list[float]:
    with client_for(url) as http:
        times = []
        for _ in range(REQUESTS + 1):
            times.append(seconds(lambda: http.get("/api/assets").raise_for_status()))
            time.sleep(PAUSE_SECONDS)
    return times[1:]


def _read_all(url: str, paths: list[str]) -> list[int]:
    """How many pieces each reader got. Bare sockets leave the processor to the server."""
    server = urlsplit(url)

    async def read(path: str) -> int:
        reader, writer = await asyncio.open_connection(server.hostname, server.port)
        writer.write(f"GET {path} HTTP/1.1\r\nHost: {server.netloc}\r\nConnection: close\r\n\r\n".encode())
        lines = (await reader.read()).splitlines()
        writer.close()
        return sum(line.rpartition(b'"delta"')[2].count(b"x") for line in lines if b'"delta"' in line)

    async def read_all() -> list[int]:
        return list(await asyncio.gather(*map(read, paths)))

    return asyncio.run(read_all())
