"""A driver's hold on one run: all that the steps need to move it on."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from uuid import UUID

from assetpilot.agent.signals import Signals
from assetpilot.domain.runs import Event, Run
from assetpilot.execution.executor import Executor
from assetpilot.settings import Settings
from assetpilot.store.runs import run_rows
from assetpilot.store.transaction import Transaction


@dataclass(frozen=True)
class RunHandle:
    run_id: UUID
    executor: Executor
    settings: Settings
    signals: Signals = field(default_factory=Signals)
    fence: int | None = None
    """The lease of an in-process driver. Step Functions needs none: it has one execution per run."""
    stop: threading.Event = field(default_factory=threading.Event)
    """Set when the driver must let go, leaving the run to be picked up later."""

    @contextmanager
    def locked(self, text: Sequence[Event] = ()) -> Iterator[tuple[Transaction, Run]]:
        """Readers are handed what is in `text` after the commit."""
        with self.executor.db.transaction() as tx:
            yield tx, run_rows.lock(tx, self.run_id, self.fence)
        self.signals.notify(self.run_id, text)
