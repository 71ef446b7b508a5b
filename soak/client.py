"""A client that sees one run through, as docs/reference/api.md advises, and drops its stream now and then."""

import random
import time
from collections import Counter
from dataclasses import dataclass, field

import httpx2

from assetpilot.domain.runs import Event
from testkit.installation import Installation
from testkit.serving import events_in
from testkit.workload import prompt_for

CALLER_KEY = "sk-ant-caller-0123456789"
OWN_KEY_SHARE = 0.2
DROP_CHANCE = 0.05
RETRY_SECONDS = 0.5


@dataclass
class Seen:
    """What the client of one run got."""

    tag: str
    run_id: str | None = None
    events: list[Event] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    refusals: list[str] = field(default_factory=list)

    @property
    def done(self) -> bool:
        return bool(self.events) and self.events[-1].name == "done"


def see_through(site: Installation, http: httpx2.Client, tag: str, seed: int, deadline: float) -> Seen:
    seen, chance = Seen(tag), random.Random(f"{seed} {tag}")
    headers = {"x-anthropic-key": CALLER_KEY} if chance.random() < OWN_KEY_SHARE else {}
    seen.counts["runs on a caller's key"] += bool(headers)

    def going() -> bool:
        return not (seen.done or seen.refusals or site.abandoned.is_set()) and time.monotonic() < deadline

    while going():
        if not site.up.wait(RETRY_SECONDS):
            continue
        runs = f"{site.url}/api/agent/runs"
        try:
            if seen.run_id is None:
                created = http.post(runs, json={"prompt": prompt_for(tag)}, headers=headers | {"Idempotency-Key": tag})
                seen.run_id = created.raise_for_status().json()["data"]["id"]
            resume = {"Last-Event-ID": str(seen.events[-1].id)} if seen.events else {}
            with http.stream("GET", f"{runs}/{seen.run_id}/stream", headers=headers | resume) as response:
                response.raise_for_status()
                seen.counts["streams resumed"] += bool(resume)
                _read(response, seen, chance)
        except httpx2.HTTPStatusError as error:
            if (status := error.response.status_code) != 503:
                seen.refusals.append(f"{error.request.method} was answered with {status}")
            seen.counts["requests answered with 503"] += status == 503
            time.sleep(RETRY_SECONDS)
        except httpx2.TransportError:
            seen.counts["connections lost"] += 1
            time.sleep(RETRY_SECONDS)
    return seen


def _read(response: httpx2.Response, seen: Seen, chance: random.Random) -> None:
    for event in events_in(response):
        seen.events.append(event)
        if not seen.done and chance.random() < DROP_CHANCE:
            seen.counts["streams dropped"] += 1
            return
