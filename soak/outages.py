"""Killing the server and PostgreSQL while clients are at work."""

import random
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

from testkit.installation import Installation

OUTAGES = ("server killed", "PostgreSQL restarted", "server killed", "PostgreSQL crashed")


def cause_outages(
    site: Installation,
    busy: Callable[[], int],
    futures: Sequence[Future[Any]],
    outages: int,
    chance: random.Random,
    deadline: float,
    days_down: int = 0,
) -> Counter[str]:
    """They are spread over the work rather than over time. One that interrupts nothing does not count.

    A killed server wakes `days_down` later by its own clock.
    """
    counts: Counter[str] = Counter()
    for number in range(outages):
        due = len(futures) * (number + chance.uniform(0.3, 1)) / (outages + 1)
        while sum(future.done() for future in futures) < due and time.monotonic() < deadline:
            time.sleep(0.1)
        under_way = busy()
        if time.monotonic() > deadline:
            break
        outage = OUTAGES[number % len(OUTAGES)]
        if outage == "server killed":
            site.kill_server()
            site.skip_days(days_down)
            site.start_server()
        else:
            site.restart_postgres(crash=outage == "PostgreSQL crashed")
        counts.update({outage: int(under_way > 0), "work under way at an outage": under_way})
    return counts
