"""Keeps a round's result true when a message fails: somebody who never got the question is not silent."""

from functools import partial
from uuid import UUID

from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.holding_notices import ASKED
from assetpilot.domain.jobs import QueuedJob
from assetpilot.inventory.writing import Write, apply
from assetpilot.jobs.attempt import Attempt, JobType, reopen
from assetpilot.operations.job_writes import ATTEMPTS, write_or_try_later
from assetpilot.store.inventory import confirmation_rounds as rounds
from assetpilot.store.jobs import queue
from assetpilot.store.transaction import Transaction

TYPE = "undelivered"
_CALLER = Caller(TYPE, "job runner", Role.OPERATOR, "schedule")


def job_type(clock: Clock) -> JobType:
    return JobType(partial(_record, clock), ATTEMPTS)


def after_failure(tx: Transaction, delivery: QueuedJob, error: AssetPilotError) -> None:
    _book(tx, delivery)


def retry(tx: Transaction, delivery: QueuedJob, caller: Caller) -> UUID:
    _book(tx, delivery)
    return reopen(tx, delivery, caller)


def _book(tx: Transaction, delivery: QueuedJob) -> None:
    """It is a job of its own, since a write may have to wait for an import and the end of a delivery must not."""
    if delivery.payload["type"] == ASKED:
        data = delivery.payload["data"]
        asked = {"round": data["round"], "person_id": data["person"]["id"]}
        queue.add(tx, TYPE, f"Note whether a holder was reached in {data['round']}", asked, lane=TYPE)


def _record(clock: Clock, attempt: Attempt) -> None:
    name, person_id = attempt.job.payload["round"], attempt.job.payload["person_id"]

    terms = Write(_CALLER, "ask_holders", clock.local_now())
    write_or_try_later(attempt, lambda tx: apply(tx, terms, lambda _: rounds.note_delivery(tx, name, person_id, ASKED)))
