"""The whole product in one process."""

import logging
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import uvicorn
from starlette.types import ASGIApp

from assetpilot.agent.service import Agent
from assetpilot.domain.errors import AssetPilotError
from assetpilot.jobs.export_files import ExportFolder
from assetpilot.operations.installation import Installation
from assetpilot.operations.worker import POLL_SECONDS, Worker

SHUTDOWN_SECONDS = 5
BOOKING_SECONDS, REMINDING_SECONDS, CHECKING_SECONDS, PRUNING_SECONDS = 5, 60, 10, 600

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


@contextmanager
def working(installation: Installation) -> Iterator[None]:
    """Works the queue, and listens to Slack if there is an app, until the block ends."""
    worker, settings, stop = Worker(installation), installation.settings, threading.Event()
    chores = {worker.book: BOOKING_SECONDS, worker.remind: REMINDING_SECONDS, worker.prune: PRUNING_SECONDS}
    chores[ExportFolder(settings).remove_expired] = PRUNING_SECONDS

    def work() -> None:
        due = dict.fromkeys(chores, 0.0)
        while not stop.is_set():
            try:
                for chore in [chore for chore in chores if due[chore] <= time.monotonic()]:
                    due[chore] = time.monotonic() + chores[chore]
                    chore()
                stop.wait(0 if worker.runner.start_due(POLL_SECONDS) else POLL_SECONDS)
            except Exception as error:
                log.warning("Could not work the queue: %s", error, exc_info=not isinstance(error, AssetPilotError))
                stop.wait(BOOKING_SECONDS)

    def check() -> None:
        """It has a thread of its own, since a slow check must hold up no job."""
        while not stop.is_set():
            try:
                worker.announce_matches()
            except Exception as error:
                log.warning("Could not run the checks: %s", error, exc_info=not isinstance(error, AssetPilotError))
            stop.wait(CHECKING_SECONDS)

    with ExitStack() as stack:
        if settings.slack_app_token:
            from assetpilot.slack.socket_mode import listening

            stack.enter_context(listening(installation.db, settings))
        threads = [threading.Thread(target=each, name="worker", daemon=True) for each in (work, check)]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stop.set()
            worker.runner.close()
            for thread in threads:
                thread.join(SHUTDOWN_SECONDS)
