"""Many writing runs at once, while the server, the database, the streams and the model fail."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2

from assetpilot.store.database import Database
from soak.checks import violations
from soak.client import see_through
from soak.outages import OUTAGES, cause_outages
from soak.report import Report
from testkit.installation import installed
from testkit.serving import client_for
from testkit.workload import MODEL_FAULTS, FaultyModel, add_assets

REQUIRED = (*dict.fromkeys(OUTAGES), *MODEL_FAULTS, "streams dropped", "streams resumed")
RUNS_PER_DOLLAR = 50


def soak_runs(count: int, at_once: int, outages: int, seed: int, seconds: float) -> Report:
    # Waits are shortened. The attempts and the pool are as shipped, and so is the day's cap unless it would run out.
    waits = {"AGENT_LEASE_SECONDS": "3", "AGENT_RETRY_SECONDS": "0.1", "AGENT_STREAM_SECONDS": "30"}
    with installed(**waits, AGENT_DAILY_COST_USD=str(max(50, count // RUNS_PER_DOLLAR))) as (site, db):
        site.stub.respond = model = FaultyModel(site.stub, seed)
        tags, began = add_assets(db, count), time.monotonic()
        deadline = began + seconds
        # A connection each, so that dropping a stream really closes it.
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
        with client_for("", limits=limits) as http:
            pool = ThreadPoolExecutor(at_once)
            try:
                futures = [pool.submit(see_through, site, http, tag, seed, deadline) for tag in tags]
                counts = cause_outages(site, lambda: _running(db), futures, outages, random.Random(seed), deadline)
                clients = [future.result() for future in futures]
            finally:
                site.abandoned.set()
                pool.shutdown(cancel_futures=True)
        took = time.monotonic() - began
        counts = sum((seen.counts for seen in clients), counts + model.faults)
        with db.snapshot() as tx:
            totals = tx.one(
                """SELECT (SELECT count(*) FROM runs WHERE status = 'succeeded') AS "Runs succeeded",
                          (SELECT count(*) FROM change_sets WHERE run_id IS NOT NULL) AS "Writes",
                          (SELECT count(*) FROM audit_log) AS "Audit rows" """
            )
        figures = {"Runs": f"{count}, {at_once} at a time, in {took:.0f} s", **totals}
        figures["Events received"] = sum(len(seen.events) for seen in clients)
        figures |= {name[0].upper() + name[1:]: counts[name] for name in (*REQUIRED, *sorted(counts))}
        return Report(
            figures,
            [
                *(f"This never happened: {name}" for name in REQUIRED if not counts[name]),
                *(f"The server logged {crash}" for crash in site.crashes()),
                *violations(db, clients),
            ],
        )


def _running(db: Database) -> int:
    with db.snapshot() as tx:
        return int(tx.value("SELECT count(*) FROM runs WHERE status = 'running'"))
