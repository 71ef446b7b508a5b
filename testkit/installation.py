"""`assetpilot serve` on the demo, with a home, a PostgreSQL and a stub model of its own, and ways to break it."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from assetpilot.local.postgres import EmbeddedPostgres
from assetpilot.store.database import Database
from testkit.serving import eventually
from testkit.stub_model import StubModel

NOW = "2026-11-05T10:00:00Z"
SERVER_KEY = "sk-ant-server-0123456789"
START_SECONDS = 120
# Nothing else is passed on, so no key, proxy or database of the developer's is within reach.
INHERITED = ("PATH", "HOME", "LANG", "XDG_CACHE_HOME", "TMPDIR")


def bare_environment() -> dict[str, str]:
    return {name: os.environ[name] for name in INHERITED if name in os.environ}


class Installation:
    def __init__(self, home: Path, stub: StubModel, settings: dict[str, str]) -> None:
        self.home = home
        self.stub = stub
        self.postgres = EmbeddedPostgres(home)
        self.database_url = ""
        self.url = ""
        self.up = threading.Event()
        """Clients wait for this, since the port of a dead server may become someone else's."""
        self.abandoned = threading.Event()
        """Tells clients to give up."""
        self._process: subprocess.Popen[bytes] | None = None
        self._log = home / "server.log"
        self._environment = bare_environment() | {
            "ASSETPILOT_HOME": str(home),
            "ASSETPILOT_NOW": NOW,
            "ANTHROPIC_API_KEY": SERVER_KEY,
            "ANTHROPIC_BASE_URL": stub.url,
            "AWS_ENDPOINT_URL": stub.url,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_DEFAULT_REGION": "us-east-1",
            **dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "unused"),
            **dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"), os.devnull),
            # One client stands for many.
            **dict.fromkeys(("AGENT_RATE_LIMIT", "AGENT_STREAM_RATE_LIMIT"), "1000000"),
            **settings,
        }

    def log(self) -> str:
        return self._log.read_text(errors="replace")

    def crashes(self) -> list[str]:
        """The last line of each traceback that the server logged."""
        return re.findall(r"^Traceback .*\n(?: .*\n)+(.*)", self.log(), re.MULTILINE)

    @property
    def now(self) -> datetime:
        """The server's clock stands still at this."""
        return datetime.fromisoformat(self._environment["ASSETPILOT_NOW"])

    def skip_days(self, days: int) -> None:
        """It takes effect when the server next starts."""
        self._environment["ASSETPILOT_NOW"] = (self.now + timedelta(days=days)).isoformat()

    def start_server(self) -> None:
        command = [sys.executable, "-m", "assetpilot", "serve", "--demo", "--port", "0"]
        with self._log.open("a") as log:
            earlier = len(self.log())
            self._process = subprocess.Popen(command, env=self._environment, stdout=log, stderr=log)
        deadline = time.monotonic() + START_SECONDS
        while not (served := re.search(r"serving on (\S+)\n", self.log()[earlier:])):
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server did not start:\n{self.log()[earlier:]}")
            time.sleep(0.1)
        self.url = served[1]
        self.up.set()

    def kill_server(self) -> None:
        self.up.clear()
        if self._process:
            self._process.kill()
            self._process.wait()

    def restart_postgres(self, *, crash: bool) -> None:
        if crash:
            # An immediate shutdown takes no checkpoint, so the next start recovers from the write-ahead log.
            record = self.home / "postgres" / "data" / "postmaster.pid"
            os.kill(int(record.read_text().split()[0]), signal.SIGQUIT)
            eventually(lambda: not record.exists())
        else:
            self.postgres.stop()
        if self.postgres.start() != self.database_url:
            raise RuntimeError("Another program took PostgreSQL's port while it was down. Run this again.")


@contextmanager
def installed(**settings: str) -> Iterator[tuple[Installation, Database]]:
    with ExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory(prefix="assetpilot-soak-")))
        site = Installation(home, stack.enter_context(StubModel()), settings)
        stack.callback(site.postgres.stop)
        stack.callback(site.kill_server)
        site.database_url = site.postgres.start()
        site.start_server()
        yield site, stack.enter_context(Database.at(site.database_url, pool_size=1))
