"""What each run does, and a model that fails now and then while it does so."""

import random
import re
import threading
from collections import Counter
from typing import Any

from assetpilot.store.database import Database
from testkit.stub_model import CUT, Failure, Json, StubModel, call, thinking, turn

# A loan that is made and ended can be made again, so no constraint hides a turn that ran twice.
WRITES = ("checkout_asset", "checkin_asset", "schedule_maintenance")
MODEL_FAULTS = ("model 429", "model 500", "model stream cut")
FAULT_SHARE = 0.15
# Fewer than AGENT_MAX_ATTEMPTS, so that every run has to succeed.
MOST_FAULTS_IN_A_TURN = 2
PAUSE_SECONDS = 0.05


def tag_of(number: int) -> str:
    return f"SOAK-{number}"


def prompt_for(tag: str) -> str:
    return f"Lend {tag}, take it back and book its inspection"


def answer_for(tag: str) -> str:
    return f"{tag} went out and came back. Its inspection is booked."


def add_assets(db: Database, count: int) -> list[str]:
    """One for each run, so that every write can be traced to its run."""
    tags = [tag_of(number) for number in range(count)]
    with db.transaction() as tx:
        tx.execute("INSERT INTO assets (tag, name) SELECT t, t FROM unnest(CAST(:tags AS text[])) t", tags=tags)
    return tags


def turns_for(tag: str) -> list[list[Any]]:
    loan = call("checkout_asset", {"asset": tag, "person": "Shannon Kuhn", "due_on": "2026-11-19"})
    booking = call("schedule_maintenance", {"assets": [tag], "kind": "inspection", "due_on": "2026-11-20"})
    answer = answer_for(tag)
    return [
        turn(thinking("Lending it."), PAUSE_SECONDS, loan, call("checkin_asset", {"asset": tag})),
        turn(thinking("Booking it."), PAUSE_SECONDS, booking),
        turn(answer[:20], PAUSE_SECONDS, answer[20:]),
    ]


class FaultyModel:
    """Which attempts fail follows from the seed, whatever order they come in."""

    def __init__(self, stub: StubModel, seed: int) -> None:
        self.faults: Counter[str] = Counter()
        self._stub = stub
        self._seed = seed
        self._attempts: Counter[tuple[str, int]] = Counter()
        self._lock = threading.Lock()

    def __call__(self, request: Json) -> list[Any] | Failure:
        self._stub.requests.clear()  # Thousands of them would fill the memory.
        (tag,) = re.findall(r"SOAK-\d+", request["messages"][0]["content"][-1]["text"])
        place = sum(message["role"] == "assistant" for message in request["messages"])
        events = turns_for(tag)[place]
        with self._lock:
            self._attempts[tag, place] += 1
            attempt = self._attempts[tag, place]
            chance = random.Random(f"{self._seed} {tag} {place} {attempt}")
            if attempt > MOST_FAULTS_IN_A_TURN or chance.random() >= FAULT_SHARE:
                return events
            fault = chance.choice(MODEL_FAULTS)
            self.faults[fault] += 1
        if fault == "model 429":
            return Failure(429, "rate_limit_error", headers={"retry-after": "1"})
        if fault == "model 500":
            return Failure(500)
        # Before the stop reason at the latest, or the turn would be whole.
        return [*events[: chance.randrange(1, len(events) - 1)], CUT]
