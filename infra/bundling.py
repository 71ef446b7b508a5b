"""Builds the Lambda layers without Docker: wheels for the target, and bytecode from the target's Python."""

import hashlib
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from importlib.metadata import entry_points
from pathlib import Path

from filelock import FileLock

import assetpilot
from assetpilot.domain.bundled_folders import shipped_directory
from assetpilot.domain.errors import AssetPilotError
from assetpilot.execution.plugins import ENTRY_POINT_GROUP
from assetpilot.local.toolchain import cache_directory, provide

PACKAGE = Path(assetpilot.__file__).parent
LAYERS, FUNCTIONS, REPLAYS = (shipped_directory(name, name) for name in ("layers", "functions", "replays"))
ROOT = LAYERS.parent
"""Of the checkout, if this is one."""
IN_CHECKOUT = ROOT != PACKAGE
PYTHON = "3.13"
BUILD = (ROOT / ".build" if IN_CHECKOUT else cache_directory()) / "layers"
_NOT_DEPLOYED = re.compile(r"(cli|local|infra|tools/host|_[a-z]+)/")
# A layer leaves out the packages of those that it is always deployed with. That is the base layer, unless listed here.
_ALWAYS_WITH = {"base": [], "mcp": ["base", "web"]}


def build_layer(name: str, processor: str = "aarch64", plugins: Path | None = None) -> Path:
    """A directory to mount at /opt. Its name ends in a hash of all that it was made from."""
    if name == "core":
        return _core(processor, plugins and plugins.expanduser())
    beneath = [pin for other in _ALWAYS_WITH.get(name, ["base"]) for pin in _pins(other)]
    pins = [pin for pin in _pins(name) if pin not in beneath]

    return _built(f"{name}-{processor}", "\n".join(pins).encode(), lambda draft: _install(draft, processor, pins))


def _install(draft: Path, processor: str, requirements: list[str]) -> None:
    target = ["--python-version", PYTHON, "--python-platform", f"{processor}-manylinux_2_34"]
    options = ["--quiet", "--no-deps", "--only-binary", ":all:", "--link-mode", "copy", "--python", str(python())]
    _run([_uv(), "pip", "install", *options, *target, "--target", str(draft / "python"), *requirements])
    shutil.rmtree(draft / "python" / "bin", ignore_errors=True)


def built_web() -> Path:
    if IN_CHECKOUT:
        subprocess.run([sys.executable, ROOT / "web" / "build.py"], check=True)
    return shipped_directory("web", "web/dist")


def python() -> Path:
    return provide("python", PYTHON) / "python"


def _core(processor: str, plugins: Path | None) -> Path:
    """It has the plugins too, since the stream function has no room for a sixth layer."""
    contents = {
        "python/assetpilot" / path: content
        for path, content in _files_in(PACKAGE)
        if not _NOT_DEPLOYED.match(path.as_posix())
    }
    contents |= {"certificates" / path: content for path, content in _files_in(LAYERS / "core" / "certificates")}
    if plugins:
        contents |= {"plugins" / path: content for path, content in _files_in(plugins)}
    for package in filter(None, (point.dist for point in entry_points(group=ENTRY_POINT_GROUP))):
        own = [file for file in package.files or () if file.parts[0] != ".." and file.suffix != ".pyc"]
        if any(file.suffix in (".pth", ".so") for file in own):
            message = f"The plugin {package.name} is editable or compiled, and so cannot be copied to Lambda."
            raise AssetPilotError("build_failed", message)
        contents |= {Path("python", file): file.read_binary() for file in own}

    def copy(draft: Path) -> None:
        for path, content in contents.items():
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            (draft / path).write_bytes(content)
        if (needs := draft / "plugins" / "requirements.txt").exists():
            _install(draft, processor, ["-r", str(needs)])

    return _built("core", repr((processor, contents)).encode(), copy)


def _files_in(folder: Path) -> list[tuple[Path, bytes]]:
    """Without hidden files, which may hold secrets."""
    paths = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    kept = [path for path in paths if not any(part.startswith((".", "__pycache__")) for part in path.parts)]
    return [(path, (folder / path).read_bytes()) for path in kept]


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
    return (LAYERS / name / "requirements.txt").read_text().splitlines()


def _uv() -> str:
    return (
        shutil.which("uv") or shutil.which("uv", path=Path(sys.executable).parent) or str(ROOT / ".uv" / "bin" / "uv")
    )


def _run(command: list[str]) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise AssetPilotError("build_failed", f"A layer could not be built: {done.stderr or done.stdout}")
