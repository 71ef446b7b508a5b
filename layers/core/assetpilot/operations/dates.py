"""Makes dates take effect on their day: a job for each person whose kit or last day is due."""

from collections.abc import Callable
from datetime import datetime, time
from functools import partial
from itertools import groupby

from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.jobs import QueuedJob
from assetpilot.domain.notices import Notice
from assetpilot.inventory import rules
from assetpilot.inventory.writing import Write, apply, write
from assetpilot.jobs.attempt import Attempt, JobType
from assetpilot.operations.job_writes import ATTEMPTS, write_or_try_later
from assetpilot.store.database import Database
from assetpilot.store.inventory import loading, plans
from assetpilot.store.jobs import queue
from assetpilot.store.notifying.notices import tell_it
from assetpilot.store.transaction import Row, Transaction
from assetpilot.tools.contract import ToolContext
from assetpilot.tools.inputs.joining import equip_as_planned
from assetpilot.tools.inputs.leaving import is_due_to_leave, leave_as_planned

TYPE = "dates"
_UPGRADE = Caller("upgrade", "upgrade", Role.OPERATOR, "sql")


def job_type(clock: Clock) -> JobType:
    return JobType(partial(_act, clock), ATTEMPTS, stopped=partial(_announce_failure, clock))


def book_dates(db: Database, clock: Clock) -> None:
    with db.transaction() as tx:
        for person in plans.people_due(tx, clock.today()):
            # By this key, two workers book one job, and one that has failed for good is not booked again.
            key = f"{TYPE} of {person['id']} on {person['day']} at {person['version']}"
            title = f"What is due for {person['name']} on {person['day']}"
            queue.add(tx, TYPE, title, {"person_id": person["id"]}, key=key, lane=TYPE)
        early = plans.retired_too_soon(tx, clock.today())
    if early:
        # The upgrade goes by the database's day, which may be a later one than the inventory's.
        now = clock.local_now()
        write(db, Write(_UPGRADE, "migration", now), lambda tx, _: dict(rules.catch_up(tx, "people", early, now)))


def next_midnight_with_work(tx: Transaction, clock: Clock) -> datetime | None:
    day = plans.next_day(tx, clock.today())
    return datetime.combine(day, time(), clock.zone) if day else None


def _act(clock: Clock, attempt: Attempt) -> None:
    write_or_try_later(attempt, lambda tx: _carry_out(tx, clock, attempt.job.payload["person_id"]))


def _carry_out(tx: Transaction, clock: Clock, person_id: int) -> None:
    """Each step looks again once it holds its locks, so a repeat finds nothing to do."""
    person, today = loading.by_id(tx, "people", [person_id]).get(person_id), clock.today()
    if person and is_due_to_leave(person, today):
        handover = plans.handover_of(tx, person_id)
        asker = handover and plans.asker_of_plan(tx, handover["id"])
        asker = asker or plans.asker_of_leaving(tx, person_id, person["leaves_on"])
        _as_asked_by(asker, tx, clock, "offboard_person", partial(leave_as_planned, person_id=person_id))
        return
    due = [plan["id"] for plan in plans.waiting_for(tx, person_id) if plan["planned_on"] <= today]
    for asker, ids in groupby(due, partial(plans.asker_of_plan, tx)):
        equip = partial(equip_as_planned, person_id=person_id, plan_ids=list(ids))
        _as_asked_by(asker, tx, clock, "equip_person", equip)


def _as_asked_by(
    asker: Row | None, tx: Transaction, clock: Clock, operation: str, step: Callable[[ToolContext], None]
) -> None:
    """The id is not the asker's own, or "undo my last change" would take back what happened overnight."""
    caller = Caller(TYPE, asker["actor"] if asker else "job runner", Role.OPERATOR, "schedule")
    terms = Write(caller, operation, clock.local_now(), approved_by=asker["approved_by"] if asker else None)
    apply(tx, terms, lambda _: step(ToolContext(tx, caller, clock)))


def _announce_failure(clock: Clock, tx: Transaction, job: QueuedJob, error: AssetPilotError) -> None:
    if error.code != "cancelled":
        details = [str(error.message), f"Job {job.id} can be retried."]
        facts = {"person_id": job.payload["person_id"], "job_id": job.id}
        tell_it(tx, Notice("person.plan_failed", f"{job.title} was not done.", details, facts=facts), clock.now())
