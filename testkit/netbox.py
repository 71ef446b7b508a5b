"""A real NetBox on loopback. Its first start installs it and runs its migrations, which takes over ten minutes."""

import os
import secrets
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep
from urllib.parse import urlsplit

import httpx2

from assetpilot.infra.bundling import ROOT
from assetpilot.local.ports import free_port, listening
from assetpilot.local.scratch import scratch_server
from assetpilot.local.toolchain import provide
from assetpilot.store.scratch import scratch_database

VERSION = "4.7.3"
HOME = ROOT / ".build" / "netbox"
_BIN, _DUMP = HOME / "venv" / "bin", HOME / f"migrated-{VERSION}.dump"
_MAKE_TOKEN = """
from users.models import Token, User
token = Token(user=User.objects.create_superuser("admin"))
token.save()
print(f"nbt_{token.key}.{token.token}")
"""


@contextmanager
def real_netbox(workers: int = 1, filling: str = "") -> Iterator[tuple[httpx2.Client, str]]:
    """Yields a client of its API, and the token. It is empty but for what `filling` adds, in NetBox's own shell."""
    if not (_BIN / "netbox").exists():
        uv = shutil.which("uv") or ROOT / ".uv" / "bin" / "uv"
        subprocess.run(
            [uv, "venv", "-q", "--clear", "--python", provide("python", "3.12") / "python", _BIN.parent], check=True
        )
        packages = [f"netbox=={VERSION}", "psycopg[binary,pool]"]
        subprocess.run(
            [uv, "pip", "install", "-q", "--compile-bytecode", "--python", _BIN.parent, *packages], check=True
        )
    with ExitStack() as stack:
        root, redis_port, port = Path(stack.enter_context(TemporaryDirectory())), free_port(0), free_port(0)
        url = stack.enter_context(scratch_database(stack.enter_context(scratch_server(durable=False))))
        _configure(root, url, redis_port)
        env = os.environ | {"NETBOX_ROOT": str(root)}

        def run(*command: object) -> str:
            return subprocess.run(
                list(map(str, command)), env=env, cwd=root, check=True, text=True, stdout=subprocess.PIPE
            ).stdout

        def start(port: int, *command: object) -> None:
            process = subprocess.Popen(list(map(str, command)), env=env, cwd=root, stdout=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.terminate)
            while not listening(port):
                assert process.poll() is None, f"{command[0]} did not start"
                sleep(0.1)

        start(
            redis_port,
            provide("redis-server", "8") / "redis-server",
            "--bind",
            "127.0.0.1",
            "--port",
            redis_port,
            "--save",
            "",
        )
        postgres = provide("postgresql", "17")
        if _DUMP.exists():
            run(postgres / "pg_restore", "--no-owner", f"--dbname={url}", _DUMP)
        else:
            run(_BIN / "netbox", "migrate")
            run(postgres / "pg_dump", "--format=custom", f"--file={root / 'dump'}", url)
            shutil.move(root / "dump", _DUMP)
        token = run(_BIN / "netbox", "shell", "-c", filling + _MAKE_TOKEN).split()[-1]
        start(
            port,
            _BIN / "gunicorn",
            f"--bind=127.0.0.1:{port}",
            f"--workers={workers}",
            "--timeout=900",
            "--log-level=warning",
            "netbox.wsgi",
        )
        headers = {"Authorization": f"Bearer {token}"}
        client = stack.enter_context(
            httpx2.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=900, trust_env=False)
        )
        client.get("/api/status/").raise_for_status()
        yield client, token


def _configure(root: Path, url: str, redis_port: int) -> None:
    parts, redis = urlsplit(url), {"HOST": "127.0.0.1", "PORT": redis_port}
    database = {"NAME": parts.path[1:], "USER": parts.username, "PASSWORD": parts.password, "PORT": parts.port}
    values = {
        "ALLOWED_HOSTS": ["127.0.0.1"],
        "DATABASES": {
            "default": database | {"ENGINE": "django.db.backends.postgresql", "HOST": "127.0.0.1", "CONN_MAX_AGE": 300}
        },
        "REDIS": {"tasks": redis | {"DATABASE": 0}, "caching": redis | {"DATABASE": 1}},
        "SECRET_KEY": secrets.token_hex(32),
        "API_TOKEN_PEPPERS": {1: secrets.token_hex(32)},
        # It would otherwise report to its makers.
        "CENSUS_REPORTING_ENABLED": False,
        "ISOLATED_DEPLOYMENT": True,
    }
    (root / "conf").mkdir()
    (root / "conf" / "__init__.py").touch()
    (root / "conf" / "configuration.py").write_text("".join(f"{name} = {value!r}\n" for name, value in values.items()))
