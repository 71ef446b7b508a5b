"""Builds the Lambda layers without Docker: wheels for the target, and bytecode from the target's Python."""

import hashlib
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from assetpilot.domain.errors import AssetPilotError
from assetpilot.local.toolchain import provide

ROOT = Path(__file__).parents[1]
PYTHON = "3.13"
BUILD = ROOT / ".build" / "layers"
# A layer leaves out the packages of those that it is always deployed with. That is the base layer, unless listed here.
_ALWAYS_WITH = {"base": [], "mcp": ["base", "web"]}


def build_layer(name: str, processor: str = "aarch64") -> Path:
    """A directory to mount at /opt. Its name ends in a hash of all that it was made from."""
    if name == "core":
        return _core()
    beneath = [pin for other in _ALWAYS_WITH.get(name, ["base"]) for pin in _pins(other)]
    pins = [pin for pin in _pins(name) if pin not in beneath]

    def install(draft: Path) -> None:
        target = ["--python-version", PYTHON, "--python-platform", f"{processor}-manylinux_2_34"]
        options = ["--quiet", "--no-deps", "--only-binary", ":all:", "--link-mode", "copy", "--python", str(python())]
        _run([_uv(), "pip", "install", *options, *target, "--target", str(draft / "python"), *pins])
        shutil.rmtree(draft / "python" / "bin", ignore_errors=True)

    return _built(f"{name}-{processor}", "\n".join(pins).encode(), install)


def python() -> Path:
    return provide("python", PYTHON) / "python"


def _core() -> Path:
    source = ROOT / "layers" / "core"
    files = sorted(path for path in source.rglob("*") if path.is_file() and _is_deployed(path.relative_to(source)))
    contents = {path.relative_to(source): path.read_bytes() for path in files}

    def copy(draft: Path) -> None:
        for path, content in contents.items():
            target = draft / ("python" if path.parts[0] == "assetpilot" else "") / path
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)

    return _built("core", repr(contents).encode(), copy)


def _is_deployed(path: Path) -> bool:
    return "__pycache__" not in path.parts and path.parts[1] not in ("cli", "local")


def _built(name: str, inputs: bytes, fill: Callable[[Path], None]) -> Path:
    layer = BUILD / f"{name}-{hashlib.sha256(inputs + Path(__file__).read_bytes()).hexdigest()[:16]}"
    BUILD.mkdir(parents=True, exist_ok=True)
    with FileLock(BUILD / f"{name}.lock"):
        if not layer.exists():
            draft = BUILD / f"{name}.draft"
            shutil.rmtree(draft, ignore_errors=True)
            fill(draft)
            # /opt is read-only and its files' times are lost, so only unchecked bytecode is ever used.
            options = ["-q", "-j", "0", "--invalidation-mode", "unchecked-hash", "-s", str(draft), "-p", "/opt"]
            _run([str(python()), "-I", "-m", "compileall", *options, str(draft / "python")])
            for path in draft.rglob("*"):  # Lambda reads them as another user.
                path.chmod(0o755 if path.is_dir() else 0o644)
            draft.rename(layer)
    return layer


def _pins(name: str) -> list[str]:
    return (ROOT / "layers" / name / "requirements.txt").read_text().splitlines()


def _uv() -> str:
    return shutil.which("uv") or str(ROOT / ".uv" / "bin" / "uv")


def _run(command: list[str]) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise AssetPilotError("build_failed", f"A layer could not be built: {done.stderr or done.stdout}")
