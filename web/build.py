"""Builds the UI into `dist`, unless that is current. With arguments, runs npm with them instead."""

import hashlib
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from assetpilot.local.toolchain import use_supported_node

WEB = Path(__file__).parent.absolute()
DIST = WEB / "dist"


def build() -> Path:
    sources = [path for path in (WEB / "src").rglob("*.*") if path.name != "schema.d.ts"]
    sources += [WEB / name for name in ("index.html", "vite.config.ts", "package-lock.json")]
    with FileLock(WEB / ".lock"):
        stamp, wanted = WEB / ".built", _digest(sources)
        if not (DIST.exists() and stamp.exists() and stamp.read_text() == wanted):
            npm("run", "--silent", "build", "--", "--logLevel", "warn")
            stamp.write_text(wanted)
    return DIST


def npm(*arguments: str) -> None:
    use_supported_node()
    stamp, wanted = WEB / "node_modules" / ".installed", _digest([WEB / "package-lock.json"])
    if not (stamp.exists() and stamp.read_text() == wanted):
        _run("ci", "--no-audit", "--no-fund", "--ignore-scripts")
        stamp.write_text(wanted)
    _run(*arguments)


def _run(*arguments: str) -> None:
    # Standard output may be a build front end's or the CDK's.
    if code := subprocess.run(["npm", *arguments], cwd=WEB, stdout=sys.stderr).returncode:
        sys.exit(code)


def _digest(paths: list[Path]) -> str:
    return hashlib.sha256(repr([(path.name, path.read_bytes()) for path in sorted(paths)]).encode()).hexdigest()


if __name__ == "__main__":
    if sys.argv[1:]:
        npm(*sys.argv[1:])
    else:
        build()
