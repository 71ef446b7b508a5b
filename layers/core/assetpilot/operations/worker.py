"""The worker: every type of job, and the things that add jobs as time passes."""

import logging
import time
from collections.abc import Callable
from datetime import datetime
from functools import partial
from math import inf

from assetpilot.agent.background import cancel_its_run
from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing.live.schedule import announce_failure, book_syncs
from assetpilot.incidents.investigating import TYPE as INCIDENT
from assetpilot.incidents.investigating import investigate_when_quiet
from assetpilot.inventory.attaching.file_store import destroy_unwanted
from assetpilot.investigation.service import TYPE as INVESTIGATION
from assetpilot.jobs.attempt import Attempt, JobType
from assetpilot.jobs.runner import Runner
from assetpilot.jobs.uploads import UPLOAD
from assetpilot.notifying.matches import announce_matches
from assetpilot.notifying.reminders import remind
from assetpilot.operations import dates, undelivered
from assetpilot.operations.installation import Installation
from assetpilot.operations.long_requests.job_types import job_types
from assetpilot.slack.events import TYPE as SLACK
from assetpilot.store import pruning
from assetpilot.store.jobs import import_jobs, queue
from assetpilot.store.jobs.sources import SYNC
from assetpilot.store.notifying.channels import DELIVERY
from assetpilot.store.notifying.schedules import PROMPT
from assetpilot.store.transaction import Row

POLL_SECONDS = 0.25
# With the runner's backoff, these attempts take about 27 hours.
DELIVERY_ATTEMPTS = 9
PRUNING_SECONDS = 10

log = logging.getLogger(__name__)


class Worker:
    """The handlers are imported at first use, since a process that only lists jobs lacks their libraries."""

    def __init__(self, installation: Installation) -> None:
        self._parts, self._db = installation, installation.db
        types = {
            import_jobs.TYPE: UPLOAD,
            INVESTIGATION: installation.investigations.job_type,
            INCIDENT: JobType(partial(investigate_when_quiet, installation.settings, installation.investigations), 5),
            DELIVERY: JobType(
                self._deliver, DELIVERY_ATTEMPTS, stopped=undelivered.after_failure, again=undelivered.retry
            ),
            undelivered.TYPE: undelivered.job_type(installation.clock),
            PROMPT: JobType(self._answer_prompt, stopped=cancel_its_run),
            SYNC: JobType(self._sync, stopped=partial(announce_failure, installation.clock)),
            SLACK: JobType(self._act_in_slack, 4, stopped=cancel_its_run),
            dates.TYPE: dates.job_type(installation.clock),
            **job_types(installation.clock, lambda: installation.export_files, installation.attached_files),
        }
        self.runner = Runner(self._db, installation.clock, types, installation.settings.agent_lease_seconds)

    def tick(self, seconds: float = inf, *, outwait_leases: bool = True) -> None:
        """Do all that is due. Another worker's job is waited for just long enough to see if that worker lives."""
        deadline = time.monotonic() + seconds

        def in_time() -> bool:
            return time.monotonic() < deadline

        self.runner.start_due(0)  # Someone may be waiting in Slack.
        self.remind()
        self._drain(in_time)
        with self._db.snapshot() as tx:
            leased = queue.leased_seconds(tx) if outwait_leases else None
        if leased is not None:  # At zero, a lease has ended since the last claim, and its job is still to do.
            time.sleep(leased + POLL_SECONDS)
            self._drain(in_time)
        # This follows the jobs, since a sync or an import among them may have made matches.
        if in_time() and self.announce_matches():
            self._drain(in_time)
        if in_time():
            self.prune()

    def book(self) -> None:
        from assetpilot.notifying.prompts import book_prompts

        self.runner.end_overdue()
        book_prompts(self._db, self._parts.clock)
        book_syncs(self._db, self._parts.clock)
        dates.book_dates(self._db, self._parts.clock)

    def remind(self) -> None:
        remind(self._db, self._parts.settings)

    def announce_matches(self) -> bool:
        return announce_matches(self._db, self._parts.clock)

    def prune(self) -> None:
        try:
            pruning.prune(self._db, self._parts.clock.today(), PRUNING_SECONDS)
            destroy_unwanted(self._db, self._parts.attached_files, PRUNING_SECONDS)
        except AssetPilotError as error:  # In AWS the worker has yet to book its next start.
            log.warning("Could not prune: %s", error.message)

    def next_due(self) -> datetime | None:
        with self._db.snapshot() as tx:
            midnight = dates.next_midnight_with_work(tx, self._parts.clock)
        dates.book_dates(self._db, self._parts.clock)  # A day may have begun since the last booking.
        with self._db.snapshot() as tx:
            return min(filter(None, (queue.next_due(tx), midnight)), default=None)

    def _drain(self, in_time: Callable[[], bool]) -> None:
        self.book()
        while in_time() and self.runner.start_due(POLL_SECONDS):
            pass
        self.book()

    def _deliver(self, attempt: Attempt) -> None:
        from assetpilot.notifying.delivery import deliver

        deliver(self._parts.settings, attempt)

    def _sync(self, attempt: Attempt) -> Row:
        from assetpilot.importing.live.sync import sync

        return sync(self._parts.clock, self._parts.vault, attempt)

    def _answer_prompt(self, attempt: Attempt) -> None:
        from assetpilot.notifying.prompts import answer_prompt

        answer_prompt(self._parts.agent, attempt)

    def _act_in_slack(self, attempt: Attempt) -> None:
        from assetpilot.slack.threads import Thread

        Thread(self._parts.agent, attempt).act()
