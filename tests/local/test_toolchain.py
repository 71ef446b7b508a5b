"""A shell script stands in for the installer's process, so nothing is downloaded."""

import sys

import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.local import toolchain
from tests.tools.calls import at_once

INSTALLS = 'echo "$3" >> "$4.calls"; mkdir -p "$4/bin"; touch "$4/.complete"'


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(toolchain, "cache_directory", lambda: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def installer(tmp_path, monkeypatch):
    script = tmp_path / "installer"
    script.touch(mode=0o700)
    monkeypatch.setattr(sys, "executable", str(script))
    return lambda body: script.write_text(f"#!/bin/sh\n{body}\n")


def test_parallel_requests_install_once(cache, installer):
    installer(INSTALLS)
    assert at_once(4, lambda _: toolchain.provide("thing", "3")) == [cache / "thing-3" / "bin"] * 4
    assert (cache / "thing-3.calls").read_text() == "thing 3.*\n"


def test_a_failed_install_gives_its_cause_and_the_next_starts_afresh(cache, installer):
    installer(r'mkdir -p "$4/half"; printf "Traceback:\n  File x\nOSError: no network\n" >&2; exit 1')
    with pytest.raises(AssetPilotError) as caught:
        toolchain.provide("thing", "3")
    assert caught.value.message == "Could not install thing 3: OSError: no network"

    installer(INSTALLS)
    assert sorted(path.name for path in toolchain.provide("thing", "3").parent.iterdir()) == [".complete", "bin"]


def test_an_unusable_cache_is_named(cache, installer):
    cache.touch()
    with pytest.raises(AssetPilotError) as caught:
        toolchain.provide("thing", "3")
    assert caught.value.code == "install_failed"
    assert str(cache) in caught.value.message
