"""llama.cpp's server: one for each home directory, left running between commands so that its prompt cache lasts.

It listens on loopback and asks for a random key, which only the home's owner can read.
"""

import os
import secrets
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx2
import psutil
from filelock import FileLock
from pydantic import BaseModel, ValidationError

from assetpilot.domain.errors import AssetPilotError
from assetpilot.local import default_model
from assetpilot.local.llama_builds import server_command
from assetpilot.local.model_files import require_memory
from assetpilot.local.ports import free_port

START_SECONDS = 300
STOP_SECONDS = 10
# Thinking would take minutes a turn on a laptop. One slot keeps the whole context, and the cache, for one conversation.
_OPTIONS = "--jinja --reasoning off --parallel 1 --cache-ram 512 --no-webui --no-slots --offline"


class Running(BaseModel):
    pid: int
    started: float
    """Tells our process from a later one with the same id."""
    port: int
    file: Path
    modified: float
    context_tokens: int
    program: Path | None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def process(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            if abs(process.create_time() - self.started) < 2 and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None


class LlamaServer:
    def __init__(self, home: Path) -> None:
        self._folder = home.expanduser().absolute() / "model"
        self._state, self._key, self._log = (self._folder / name for name in ("server.json", "key", "log"))

    def start(self, file: Path, context_tokens: int, program: Path | None = None) -> Running:
        """Returns once it answers. One that is running on other terms is replaced."""
        try:
            self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.mkdir(mode=0o700, exist_ok=True)
            with self._lock():
                server, wanted = self.running(), (file, file.stat().st_mtime, context_tokens, program)
                if server is None or (server.file, server.modified, server.context_tokens, server.program) != wanted:
                    self._stop()
                    server = self._launch(file, context_tokens, program)
                self._wait_for(server)
                return server
        except OSError as error:
            raise AssetPilotError("model_unavailable", f"The local model could not start: {error}") from None

    def stop(self) -> bool:
        """Stop the server, and say whether it was running."""
        if not self._folder.exists():
            return False
        with self._lock():
            return self._stop()

    def running(self) -> Running | None:
        try:
            server = Running.model_validate_json(self._state.read_bytes())
        except (FileNotFoundError, ValidationError):
            return None
        return server if server.process() else None

    def key(self) -> str:
        return self._key.read_text()

    def _lock(self) -> FileLock:
        return FileLock(self._folder / "lock", mode=0o600)

    def _stop(self) -> bool:
        process = (server := self.running()) and server.process()
        if process:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
                if psutil.wait_procs([process], STOP_SECONDS)[1]:
                    process.kill()
        self._state.unlink(missing_ok=True)
        return bool(process)

    def _launch(self, file: Path, context_tokens: int, program: Path | None) -> Running:
        require_memory(file.stat().st_size, psutil.virtual_memory().available, "free")
        command, port = [str(program.expanduser())] if program else server_command(), free_port()
        self._key.touch(mode=0o600)
        self._key.write_text(secrets.token_hex(24))
        command += [*_OPTIONS.split(), "--host", "127.0.0.1", "--port", str(port), "--api-key-file", str(self._key)]
        command += ["--model", str(file), "--ctx-size", str(context_tokens)]
        if file.parent.name == default_model.REVISION:
            command += default_model.SERVER_OPTIONS
        print(f"Starting {file.name}. It keeps running until `assetpilot model stop`.", file=sys.stderr)
        with self._log.open("wb") as log:
            process = psutil.Popen(
                command,
                env={"PATH": os.environ.get("PATH", os.defpath)},  # It outlives us, and needs none of our keys.
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        server = Running(
            pid=process.pid,
            started=process.create_time(),
            port=port,
            file=file,
            modified=file.stat().st_mtime,
            context_tokens=context_tokens,
            program=program,
        )
        try:
            self._state.write_text(server.model_dump_json())
        except OSError:  # Unrecorded, it could never be stopped.
            process.kill()
            raise
        return server

    def _wait_for(self, server: Running) -> None:
        deadline = time.monotonic() + START_SECONDS
        with httpx2.Client(trust_env=False) as http:
            while server.process() and time.monotonic() < deadline:
                with suppress(httpx2.HTTPError):
                    if http.get(f"{server.url}/health").is_success:
                        return
                time.sleep(0.1)
        self._stop()
        last_words = "\n".join(self._log.read_text(errors="replace").splitlines()[-5:])
        raise AssetPilotError(
            "model_unavailable",
            f"llama.cpp could not load {server.file.name}. The file may be damaged, or need more memory than is free "
            f"with AGENT_CONTEXT_TOKENS={server.context_tokens}. The end of {self._log}:\n{last_words}",
        )
