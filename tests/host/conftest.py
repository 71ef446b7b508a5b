import os

import pytest

from assetpilot.tools.host import HOST_TOOLS
from tests.tools.calls import Tools

CLOSED = (
    ".env",
    "app/.env.production",
    "app/prod.ENV",
    "app/server.key.bak",
    "app/credentials.json",
    ".ssh/config",
    "secrets/inner.txt",
    "id_ed25519",
    "data/inner.txt",
)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working directory. Every file that must stay closed says CANARY."""
    root = tmp_path / "work"
    files = dict.fromkeys((*CLOSED, "../outside/inner.txt", "../work-other/inner.txt"), "word CANARY\n")
    files |= {"notes.txt": "one word\ntwo\nthree\n", "app/log.txt": "last word\n", ".gitignore": "dist\n"}
    files["innocent.txt"] = "-----BEGIN " + "OPENSSH PRIVATE KEY-----\nword CANARY\n"
    root.mkdir()
    for name, content in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(content)
    for name, target in {"out": "../outside", "to-env": ".env", "to-notes": "notes.txt", "loop": "loop"}.items():
        (root / name).symlink_to(target)
    (root / "hard.txt").hardlink_to(root / ".env")
    os.mkfifo(root / "pipe")
    monkeypatch.chdir(root)
    monkeypatch.setenv("ASSETPILOT_HOME", str(root / "data"))
    return root


@pytest.fixture
def tools(empty, clock, folder):
    return Tools(empty, clock, *HOST_TOOLS)
