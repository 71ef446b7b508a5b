"""Lets a diver run its own Python over the evidence that it fetched, in a Podman container and nowhere else."""

import json
import os
import shlex
import shutil
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any
from uuid import uuid4

from pydantic import Field

from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.validation import explained
from assetpilot.settings import FromEnvironment
from assetpilot.tools.contract import ToolInput

__all__ = ["CodeWorker"]

START_SECONDS, OPEN_FILES, SCRATCH_MB, NOBODY = 30, 256, 16, 65534
_STARTED = b"started\n"
# Podman goes on without a limit that the machine's cgroups do not offer, so the process also limits itself.
_START = """\
import json, resource, sys
given = json.load(sys.stdin)
resource.setrlimit(resource.RLIMIT_AS, (given["memory"],) * 2)
print("started")
exec(compile(given["code"], "code", "exec"), given["evidence"] | {"__name__": "__main__"})
"""
# What Podman needs to find its storage and settings.
_PASSED_ON = ("PATH", "HOME", "USER", "TMPDIR", "XDG_", "DBUS_", "CONTAINERS_")


class WorkerSettings(FromEnvironment):
    variable_prefix = "CODE_WORKER_"

    image: str | None = Field(None, pattern=explained(r"^\w", "Give the name of an image"))
    rootfs: Path | None = None
    podman: str = "podman"
    seconds: int = Field(10, ge=1)
    memory_mb: int = Field(256, ge=32)
    processes: int = Field(32, ge=1)
    output_bytes: int = Field(8000, ge=1)


class Code(ToolInput):
    """Runs Python 3 with its standard library and no network, and gives what it prints. Nothing is kept between runs.

    `logs` maps each log group that was read to [seconds, text] pairs, and `logs_cut` says if some are missing.
    `metrics` maps a node's name to its series, each as [seconds, value] pairs. What you print cannot be cited.
    """

    code: str = Field(max_length=20_000)


class CodeWorker:
    name, shape = "run_python", Code

    def __init__(self, settings: WorkerSettings | None = None) -> None:
        self.settings = settings or WorkerSettings()
        self._podman = shlex.split(self.settings.podman)
        if not (self._podman and shutil.which(self._podman[0])):
            raise _unavailable("Podman is not installed")
        if bool(self.settings.image) == bool(self.settings.rootfs):
            raise _unavailable("Set one of CODE_WORKER_IMAGE and CODE_WORKER_ROOTFS")
        self._environment = {name: value for name, value in os.environ.items() if name.startswith(_PASSED_ON)}

    def run(self, asked: Code, evidence: dict[str, Any], seconds_left: float | None = None) -> dict[str, Any]:
        limits, name = self.settings, f"assetpilot-{uuid4().hex}"
        seconds = limits.seconds if seconds_left is None else min(limits.seconds, seconds_left)
        late, fault = threading.Event(), "it said nothing"

        def give_up() -> None:
            late.set()
            process.kill()
            self._remove(name)

        # Podman leaves a file where it was started when the memory runs out.
        with TemporaryFile("w+") as given, TemporaryDirectory() as folder:
            json.dump({"code": asked.code, "evidence": evidence, "memory": limits.memory_mb << 20}, given)
            given.seek(0)
            with subprocess.Popen(
                self._command(name),
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=self._environment,
                cwd=folder,
            ) as process:
                assert process.stdout
                (starting := threading.Timer(START_SECONDS, give_up)).start()
                while (line := process.stdout.readline()) not in (_STARTED, b""):
                    fault = line.decode(errors="replace").strip()
                starting.cancel()
                (running := threading.Timer(seconds, give_up)).start()
                output = process.stdout.read(limits.output_bytes + 1)
                if is_long := len(output) > limits.output_bytes:
                    process.kill()
                    self._remove(name)
                status = process.wait()
                running.cancel()
        if line != _STARTED:
            raise _unavailable(f"Podman could not start the container ({printable(fault, 300)})")
        stopped = None
        if is_long:
            stopped = f"at {limits.output_bytes:,} bytes of output"
        elif late.is_set():
            stopped = f"after {seconds:.3g} s"
        return {
            "output": output[: limits.output_bytes].decode(errors="replace"),
            "exit_status": None if stopped else status,
            "stopped": stopped,
        }

    def _command(self, name: str) -> list[str]:
        limits = self.settings
        return [
            *self._podman,
            *("run", "--rm", "--interactive", f"--name={name}", "--pull=never", "--log-driver=none"),
            *("--network=none", "--http-proxy=false", "--no-hosts", "--image-volume=ignore"),
            *("--read-only", "--read-only-tmpfs=false", f"--tmpfs=/tmp:size={SCRATCH_MB}m,mode=1777", "--ipc=none"),
            *(f"--user={NOBODY}:{NOBODY}", "--cap-drop=all", "--security-opt=no-new-privileges"),
            *(f"--memory={limits.memory_mb}m", f"--memory-swap={limits.memory_mb}m"),
            *(f"--pids-limit={limits.processes}", f"--ulimit=nproc={limits.processes * 8}"),
            f"--ulimit=nofile={OPEN_FILES}",
            # In case this process dies, and cannot end it.
            f"--timeout={limits.seconds + START_SECONDS}",
            "--entrypoint=python3",
            *(("--rootfs", str(limits.rootfs.resolve())) if limits.rootfs else (limits.image or "",)),
            *("-I", "-u", "-c", _START),
        ]

    def _remove(self, name: str) -> None:
        with suppress(subprocess.TimeoutExpired):
            command = [*self._podman, "rm", "--force", "--time=0", name]
            subprocess.run(command, env=self._environment, capture_output=True, timeout=START_SECONDS, check=False)


def _unavailable(cause: str) -> AssetPilotError:
    return AssetPilotError("not_supported", f"{cause}, so no code is run.")
