"""A driver's hold on one run: all that the steps need to move it on."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from uuid import UUID

from assetpilot.agent.signals import Signals
from assetpilot.domain.runs import Run
from assetpilot.settings import Settings
from assetpilot.store import runs
from assetpilot.store.transaction import Transaction
from assetpilot.tools.executor import Executor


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
    def locked(self) -> Iterator[tuple[Transaction, Run]]:
        with self.executor.db.transaction() as tx:
            yield tx, runs.lock(tx, self.run_id, self.fence)
        self.signals.notify(self.run_id)
