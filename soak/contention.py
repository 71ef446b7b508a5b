"""Writers who want the same few records, beside the worker and its deliveries, through outages and passing days."""

import time
from collections import Counter
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from random import Random
from typing import Any

import httpx2

from assetpilot.store.database import Database
from soak import exactly_once, invariants, remnants
from soak.checks import audit_against_tables
from soak.consequences import CHECKS, unmet_consequences
from soak.crowd import Crowd
from soak.moves import FURTHEST_DAY, SHARES
from soak.outages import OUTAGES, cause_outages
from soak.report import Report
from soak.trail import Step, entries, played
from soak.working_life import INCIDENT
from testkit.installation import Installation, installed
from testkit.random_writes import ASSETS, ESTATE, Json
from testkit.receivers import Hook
from testkit.serving import client_for
from testkit.snipe_it import StubSnipeIt
from testkit.stub_model import call, turn
from testkit.systems import SECRET

DRAIN_SECONDS = 120
SETTINGS = {
    "AGENT_LEASE_SECONDS": "3",
    "AGENT_APPROVAL_THRESHOLD": "0",
    "INVESTIGATION_MAX_MODEL_CALLS": "0",
    "ASSETPILOT_TIMEZONE": "UTC",
}
REQUIRED = (
    *dict.fromkeys(OUTAGES),
    "writes made",
    "writes refused",
    "undos made",
    "proposals approved",
    "proposals denied",
    "storms of alerts",
    "syncs made",
    "imports made",
    "merges made",
    "requests decided",
    "requests fulfilled",
    "things given on their day",
    "leavers retired on their day",
    "daily messages",
    "people erased",
)


def soak_contention(count: int, at_once: int, outages: int, seed: int, seconds: float) -> Report:
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
    with (
        installed(**SETTINGS) as (site, db),
        Hook() as hook,
        StubSnipeIt() as system,
        client_for("", limits=limits) as http,
    ):
        site.stub.respond, began = _noting, time.monotonic()
        deadline = began + seconds
        crowd, pool = Crowd(site, http, deadline), ThreadPoolExecutor(at_once)
        _set_up(crowd, hook, system)
        crowd.setting_up = len(crowd.confirmed)
        try:
            acts = [pool.submit(_act, crowd, seed, number) for number in range(count)]
            counts = cause_outages(
                site, lambda: sum(act.running() for act in acts), acts, outages, Random(seed), deadline, days_down=1
            )
            found = [f"A client failed: {error!r}" for act in acts if (error := act.exception())]
        finally:
            site.abandoned.set()
            pool.shutdown(cancel_futures=True)
        found += [*crowd.faults, *_catch_up(site, db, hook)]
        took = time.monotonic() - began
        with db.snapshot() as tx:
            steps = played(entries(tx))
            found += [*audit_against_tables(tx), *invariants.broken_rules(tx), *invariants.unapproved_writes(tx)]
            found += invariants.unconfirmed_writes(tx, crowd.confirmed)
            found += [*remnants.left_by_merges(tx), *remnants.left_by_erasures(tx, crowd.erased)]
        found += [*unmet_consequences(steps), *exactly_once.broken_imports(steps, crowd.imports)]
        found += [*exactly_once.misanswered_requests(steps), *exactly_once.mistimed_actions(steps)]
        found += exactly_once.miscounted_messages(steps, hook.deliveries, crowd.day())
        counts += Counter(crowd.happened) + _effects(steps, crowd.imports.values())
        counts["daily messages"] = exactly_once.daily_messages(hook.deliveries).total()
        found += (f"This never happened: {name}" for name in REQUIRED if not counts[name])
        found += (f"The server logged {crash}" for crash in site.crashes())
    figures: dict[str, object] = {"Acts": f"{count}, {at_once} at a time, in {took:.0f} s"}
    figures |= {name[0].upper() + name[1:]: counts[name] for name in (*REQUIRED, *sorted(counts))}
    figures |= {"Deliveries": len(hook.events), "Distinct events": len(dict(hook.deliveries))}
    return Report(figures | _consequences_seen(steps), found)


def _act(crowd: Crowd, seed: int, number: int) -> None:
    chance = Random(f"{seed} {number}")
    (move,) = chance.choices(list(SHARES), list(SHARES.values()))
    move(crowd, chance, str(number))


def _set_up(crowd: Crowd, hook: Hook, system: StubSnipeIt) -> None:
    def rename(path: str, query: object) -> None:
        system.assets = [{"id": 1, "asset_tag": ASSETS[-1], "name": f"Seen at {time.time()}"}]

    system.requests_a_minute = 1_000_000
    system.before_page = rename
    events = ["record.changed", "digest", "person.joined", "person.left", "checkout.overdue", "request.opened"]
    crowd.send(
        "/channels", {"name": "hook", "type": "webhook", "address": hook.url, "events": events}
    ).raise_for_status()
    estate = ESTATE | {
        "stock": [{"name": "Wire", "quantity": 100}],
        "category_types": [{"category": "Gadget", "held_as": "unknown"}],
        "incidents": [{"title": INCIDENT}],
        "schedules": [{"prompt": "Anything new?", "cron": "0 8 * * *", "channel": "hook"}],
    }
    for kind, records in estate.items():
        if not crowd.call("create_records", {"kind": kind, "records": records}, kind):
            raise RuntimeError(f"The soak's {kind} were refused")
    crowd.send(
        "/sources", {"name": "snipe", "type": "snipe-it", "url": system.url, "secret": SECRET}
    ).raise_for_status()


def _noting(request: Json) -> list[Any]:
    words = request["messages"][0]["content"][-1]["text"].split()
    if len(request["messages"]) > 1 or words[0] != "Note":
        return turn("That is all.")
    _, asset, note = words
    return turn(call("update_records", {"kind": "assets", "records": [asset], "values": {"notes": note}}))


def _catch_up(site: Installation, db: Database, hook: Hook) -> list[str]:
    """Skips past the last planned day, and gives what the worker has still not done when its time is up."""
    site.kill_server()
    site.skip_days(FURTHEST_DAY)
    site.start_server()
    deadline, today = time.monotonic() + DRAIN_SECONDS, site.now.date().isoformat()
    while True:
        with db.transaction() as tx:
            # The server's clock is frozen, so the wait before a second attempt would never end.
            tx.execute("UPDATE queue SET due_at = :now WHERE attempts > 0 AND due_at > :now", now=site.now)
        deliveries = hook.deliveries[:]
        daily = exactly_once.daily_messages(deliveries)
        with db.snapshot() as tx:
            found = [*exactly_once.still_due(tx, today), *invariants.unannounced(tx, deliveries)]
            found += tx.column(
                """SELECT format('the job "%s" is still %s', title, status) FROM queue
                   WHERE status = 'running' OR status = 'waiting' AND due_at <= :now""",
                now=site.now,
            )
        is_done = not found and all(daily[type, today] for type in exactly_once.DAILY_EVENTS)
        if is_done or time.monotonic() > deadline:
            return found
        time.sleep(1)


def _effects(steps: Sequence[Step], imports: Collection[str | None]) -> Counter[str]:
    """From the audit trail, and not from what clients were told."""
    counts = Counter[str]()
    for step in steps:
        if step.operation == "undo":
            continue
        if step.operation == "import":
            counts["imports made" if step.id in imports else "syncs made"] += 1
        statuses = [new.get("status") for _, new in step.changed("requests", "status")]
        counts["requests decided"] += statuses.count("approved") + statuses.count("denied")
        counts["requests fulfilled"] += statuses.count("fulfilled")
        counts["merges made"] += len(step.added("merges"))
        counts["things given on their day"] += len(exactly_once.given_on_their_day(step))
        counts["leavers retired on their day"] += len(exactly_once.left_on_their_day(step))
    counts["people erased"] = sum(each["name"].startswith("Erased") for each in steps[-1].after["people"].values())
    return counts


def _consequences_seen(steps: Sequence[Step]) -> dict[str, object]:
    """Those that never followed are named, since the run then says little of them."""
    followed = Counter(row["rule"] for step in steps for row in step.rows if row["rule"] in CHECKS)
    unseen = [name for name in CHECKS if name not in followed]
    return {
        "Changes judged": len(steps),
        "Records changed by a consequence": followed.total(),
        "Consequences that followed": f"{len(followed)} of {len(CHECKS)}",
        **dict.fromkeys((f"`{name}`" for name in unseen), "It never followed."),
    }
