"""The whole product in one process."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from assetpilot.agent.service import Agent
from assetpilot.domain.errors import AssetPilotError

SHUTDOWN_SECONDS = 5

log = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise AssetPilotError("cannot_listen", f"Cannot listen on {host}:{port}: {reason}. Try --port.") from None
    # Accepted connections inherit this. Without it, each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def http_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_config=None,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        server_header=False,
        # X-Forwarded-For would let a client choose the address that its requests count against.
        proxy_headers=False,
    )
    return uvicorn.Server(config)


@contextmanager
def resuming_orphans(agent: Agent) -> Iterator[None]:
    stop = threading.Event()

    def sweep() -> None:
        # Loads the SDK now, rather than during the first run.
        agent.models.on_server_credentials()
        while not stop.is_set():
            try:
                agent.resume_orphans()
            except AssetPilotError as error:
                log.warning("Could not look for interrupted runs: %s", error.message)
            stop.wait(agent.settings.agent_lease_seconds / 4)

    sweeper = threading.Thread(target=sweep, name="sweeper", daemon=True)
    sweeper.start()
    try:
        yield
    finally:
        stop.set()
        sweeper.join(SHUTDOWN_SECONDS)
