"""One reader of a run's events. It only tails stored rows, and starts a driver if the run needs this reader's."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from assetpilot.agent.drivers import Drivers, Work
from assetpilot.agent.events import rebuilt
from assetpilot.agent.handle import RunHandle
from assetpilot.domain.runs import Event
from assetpilot.store.runs import run_events, run_rows

QUICKEST_POLL_SECONDS = 0.05
SLOWEST_POLL_SECONDS = 0.5
# A driver in this process wakes its readers, so they poll only in case a wake-up is lost.
DRIVEN_HERE_POLL_SECONDS = 5
LET_GO_SECONDS = 2


class Follower:
    def __init__(self, handle: RunHandle, drivers: Drivers, work: Work | None, last_seen: int, owns: bool) -> None:
        """If it `owns` the work, that stops when the reader leaves."""
        self._owns = owns
        self._handle = handle
        self._drivers = drivers
        self._work = work
        self._driving: RunHandle | None = None
        self._last_seen = last_seen
        self._left = threading.Event()
        self.ended = False
        self.pause = QUICKEST_POLL_SECONDS
        """How long to wait before the next poll, unless woken."""

    def at_hand(self) -> Sequence[Event]:
        """The next events, if a driver in this process has just passed them on. It never waits."""
        events = self._handle.signals.latest(self._handle.run_id)
        if not events or events[0].id != self._last_seen + 1:
            return ()
        self._last_seen, self.pause = events[-1].id, DRIVEN_HERE_POLL_SECONDS
        return events

    def poll(self) -> list[Event]:
        """One that raises has moved past nothing, so the next gives the same events."""
        with self._handle.executor.db.snapshot() as tx:
            run = run_rows.get(tx, self._handle.run_id)
            if run.events_pruned:
                events = rebuilt(tx, run, self._last_seen, self._handle.executor.clock.now())
            else:
                events = run_events.shown_after(tx, run, self._last_seen) if run.last_event > self._last_seen else []
        at_rest = run.finished or run.status == "awaiting_approval"
        if self._work and not at_rest and (started := self._drivers.start(self._handle, self._work)) and self._owns:
            self._driving = started
            if self._left.is_set():  # The reader left while this poll was under way.
                self._driving.stop.set()
        if events:
            self._last_seen = events[-1].id
        backlog = run.last_event > self._last_seen and not run.events_pruned
        self.ended = at_rest and not backlog
        if backlog:
            self.pause = 0
        elif run.id in self._drivers:
            self.pause = DRIVEN_HERE_POLL_SECONDS
        elif events:
            self.pause = QUICKEST_POLL_SECONDS
        else:
            self.pause = min(self.pause * 1.5, SLOWEST_POLL_SECONDS)
        return events

    @contextmanager
    def attached(self, wake: Callable[[], object]) -> Iterator[None]:
        """A driver that this reader started stops when the block ends."""
        try:
            with self._handle.signals.listening(self._handle.run_id, wake):
                yield
        finally:
            self._left.set()
            if self._driving:
                self._driving.stop.set()

    def settle(self) -> None:
        """Wait until that driver has given up its lease, for a process that may be frozen or ended next."""
        if self._driving:
            self._drivers.let_go(self._driving, LET_GO_SECONDS)

    def __iter__(self) -> Iterator[Event]:
        woken = threading.Event()
        with self.attached(woken.set):
            while not self.ended:
                woken.clear()
                yield from self.poll()
                woken.wait(0 if self.ended else self.pause)
