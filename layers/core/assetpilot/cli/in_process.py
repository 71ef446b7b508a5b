"""A connection to the API in this process. It opens no port, and needs no token."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from uuid import UUID

import httpx2

from assetpilot.api.embedded import EmbeddedApi
from assetpilot.cli.app_transport import AppTransport
from assetpilot.cli.common import terminal_caller
from assetpilot.cli.connection import Connection
from assetpilot.domain.caller import Caller
from assetpilot.local.database import open_database
from assetpilot.local.models import models_for
from assetpilot.operations.installation import Installation
from assetpilot.settings import Settings

# Nothing is sent here. It is where `assetpilot serve` listens by default, and so what printed labels link to.
OWN_URL = "http://127.0.0.1:3000"


class InProcess(Connection):
    def __init__(self, installation: Installation, caller: Caller) -> None:
        transport = AppTransport(EmbeddedApi(installation, caller))
        super().__init__(OWN_URL, httpx2.Client(base_url=OWN_URL, transport=transport, trust_env=False))
        self._installation = installation

    def work_on(self, job_id: str) -> None:
        from assetpilot.operations.worker import Worker  # Most commands never need it, and it is slow to import.

        Worker(self._installation).runner.run(UUID(job_id))

    def settle(self) -> None:
        self._installation.agent.wait_for_drivers()


@contextmanager
def in_process(settings: Settings, with_model: bool = False) -> Iterator[InProcess]:
    models = models_for(settings)
    if with_model:
        models.prepare()
    with (
        open_database(settings) as db,
        Installation.of(db, settings, models) as installation,
        closing(InProcess(installation, terminal_caller())) as connection,
    ):
        yield connection
