"""Whoever waits for the work of this request, so that a read can stop once they have gone."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from assetpilot.domain.errors import AssetPilotError


class Asker:
    def __init__(self) -> None:
        self.has_left = False
        self._lock = threading.Lock()
        self._interruptions: list[Callable[[], None]] = []

    def leave(self) -> None:
        with self._lock:
            self.has_left = True
            for interrupt in self._interruptions:
                interrupt()

    def require_present(self) -> None:
        if self.has_left:
            raise AssetPilotError("cancelled", "The client has left, so its read was stopped.")

    @contextmanager
    def on_leaving(self, interrupt: Callable[[], None]) -> Iterator[None]:
        """`interrupt` must not block. It is never called once the block has ended."""
        with self._lock:
            self.require_present()
            self._interruptions.append(interrupt)
        try:
            yield
        finally:
            with self._lock:
                self._interruptions.remove(interrupt)


_current: ContextVar[Asker] = ContextVar("asker")


def current_asker() -> Asker:
    """Outside a request, one who never leaves."""
    return _current.get(None) or Asker()


@contextmanager
def asked_by(asker: Asker) -> Iterator[None]:
    token = _current.set(asker)
    try:
        yield
    finally:
        _current.reset(token)
