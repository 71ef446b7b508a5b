"""Running one program, with nothing inherited and nothing left behind."""

import os
import selectors
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from assetpilot.domain.errors import AssetPilotError
from assetpilot.tools.host.limits import Deadline, timed_out

PATH = "/usr/bin:/bin"
ENVIRONMENT = {"PATH": PATH, "LC_ALL": "C.UTF-8"}


def run(name: str, arguments: list[str], folder: Path, max_bytes: int, deadline: Deadline) -> tuple[int | None, bytes]:
    """The exit code, and both output streams. A program that says more than `max_bytes` is stopped, and has no code."""
    if (executable := shutil.which(name, path=PATH)) is None:
        raise AssetPilotError("not_found", f"{name} is not installed on this machine.")
    with subprocess.Popen(
        [name, *arguments],
        executable=executable,
        cwd=folder,
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        try:
            assert process.stdout
            output = _read(process.stdout.fileno(), max_bytes, deadline)
            return None if len(output) > max_bytes else process.wait(deadline.remaining()), output
        except subprocess.TimeoutExpired:
            raise timed_out() from None
        finally:
            # Once it has been waited for, its id may be another process's.
            if process.returncode is None:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)


def _read(pipe: int, max_bytes: int, deadline: Deadline) -> bytes:
    output = b""
    with selectors.DefaultSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        while len(output) <= max_bytes:
            if selector.select(deadline.remaining()):
                if not (chunk := os.read(pipe, 65_536)):
                    break
                output += chunk
    return output
