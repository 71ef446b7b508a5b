"""Wakes this process's streams when a run has new events. Other processes find them by polling."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from uuid import UUID


class Signals:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._listeners: dict[UUID, list[Callable[[], object]]] = {}

    @contextmanager
    def listening(self, run_id: UUID, wake: Callable[[], object]) -> Iterator[None]:
        with self._lock:
            self._listeners.setdefault(run_id, []).append(wake)
        try:
            yield
        finally:
            with self._lock:
                self._listeners[run_id].remove(wake)
                if not self._listeners[run_id]:
                    del self._listeners[run_id]

    def notify(self, run_id: UUID) -> None:
        with self._lock:
            for wake in self._listeners.get(run_id, ()):
                wake()
