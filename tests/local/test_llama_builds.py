"""Choosing a build. A script stands in for the compiling, which takes many minutes."""

import sys
from pathlib import Path

import pytest
import uv

from assetpilot.local import llama_builds

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux compiles.")

BUILDS = """
import pathlib, sys
folder = next(word for word in sys.argv if "build-dir=" in word).rpartition("=")[2]
pathlib.Path(folder, "bin").mkdir(parents=True)
pathlib.Path(folder, "bin", "llama-server").write_text("compiled")
"""


@pytest.fixture
def builder(tmp_path, monkeypatch):
    script = tmp_path / "uv"
    script.touch(mode=0o700)
    monkeypatch.setattr(uv, "find_uv_bin", lambda: str(script))
    monkeypatch.setattr(llama_builds, "cache_directory", lambda: tmp_path)
    monkeypatch.setattr(llama_builds, "provide", lambda *_: Path("/conda"))
    monkeypatch.setattr(llama_builds.platform, "machine", lambda: "x86_64")
    monkeypatch.setenv("CXX", sys.executable)
    return lambda body: script.write_text(f"#!{sys.executable}\n{body}")


def program():
    return Path(llama_builds.server_command()[0])


def test_x86_compiles_once_for_each_processor(builder, monkeypatch):
    builder(BUILDS)
    first = program()
    builder("raise SystemExit('compiled again')")

    assert (first.read_text(), program()) == ("compiled", first)
    monkeypatch.setattr(llama_builds, "_processor", lambda: "another")
    assert program() != first


def test_a_failure_is_named_and_tried_again_only_when_asked(builder, tmp_path, capsys):
    builder("raise SystemExit('error: too old')")
    assert program() == Path("/conda/llama-server")
    (log,) = tmp_path.glob("*/failure.log")
    assert "too old" in log.read_text() and f"Delete {log}" in capsys.readouterr().err

    builder(BUILDS)
    assert program() == Path("/conda/llama-server")
    log.unlink()
    assert program().read_text() == "compiled"


def test_without_a_compiler_or_on_arm_it_is_conda_forges(builder, monkeypatch, capsys):
    builder(BUILDS)
    monkeypatch.setenv("CXX", "no-compiler")
    assert program() == Path("/conda/llama-server") and "no C++ compiler" in capsys.readouterr().err

    monkeypatch.setenv("CXX", sys.executable)
    monkeypatch.setattr(llama_builds.platform, "machine", lambda: "aarch64")
    assert llama_builds.server_command() == ["/conda/llama-server"]
