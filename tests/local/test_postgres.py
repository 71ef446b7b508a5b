import json
import os
import socket
import stat
import subprocess
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.local.postgres import EmbeddedPostgres
from assetpilot.store.database import Database
from tests.support.sql import execute, rows, value
from tests.tools.calls import at_once


@pytest.fixture(scope="module")
def first_start(tmp_path_factory):
    """A new home, which four starts reached at once under a umask that protects nothing."""
    home = tmp_path_factory.mktemp("embedded") / "Ann's data"
    umask = os.umask(0)
    try:
        try:
            urls = at_once(4, lambda _: EmbeddedPostgres(home).start())
        finally:
            os.umask(umask)
        yield SimpleNamespace(home=home, urls=urls)
    finally:
        EmbeddedPostgres(home).stop()


@pytest.fixture
def home(first_start):
    return first_start.home


@pytest.fixture
def postgres(home):
    return EmbeddedPostgres(home)


def test_concurrent_first_starts_share_one_server(first_start, cli):
    (url,) = set(first_start.urls)
    assert json.loads(cli("db", "url", "--json", ASSETPILOT_HOME=str(first_start.home)).stdout) == {"url": url}
    assert (first_start.home / "postgres" / "log").read_text().count("starting PostgreSQL") == 1


def test_it_is_closed_to_other_users(postgres, home):
    url = postgres.start()
    paths = {".": 0o700, "postgres": 0o700, "postgres/password": 0o600, "postgres/data": 0o700}
    assert {path: stat.S_IMODE((home / path).stat().st_mode) for path in paths} == paths

    with Database.at(url) as db:
        assert value(db, "SHOW listen_addresses") == "127.0.0.1"
        assert value(db, "SHOW unix_socket_directories") == ""
        assert rows(db, "SELECT DISTINCT auth_method FROM pg_hba_file_rules") == [{"auth_method": "scram-sha-256"}]
    password = urlsplit(url).password
    assert len(password) == 48
    for wrong in ("", "assetpilot"):
        with pytest.raises(AssetPilotError, match="password authentication failed"):
            value(Database.at(url.replace(password, wrong)), "SELECT 1")


def test_a_restart_keeps_the_data_and_the_address(postgres):
    url = postgres.start()
    with Database.at(url) as db:
        execute(db, "CREATE TABLE kept AS SELECT 42 AS answer")

        assert (postgres.stop(), postgres.stop()) == (True, False)
        assert postgres.start() == url
        assert value(db, "SELECT answer FROM kept") == 42


def test_it_moves_if_its_port_was_taken(postgres):
    port = urlsplit(postgres.start()).port
    postgres.stop()
    with socket.create_server(("127.0.0.1", port)), Database.at(postgres.start()) as db:
        assert int(value(db, "SHOW port")) != port


def test_users_text_stays_out_of_the_log(postgres, home):
    with Database.at(postgres.start()) as db:
        execute(db, "CREATE TABLE secrets (name text UNIQUE)")
        with pytest.raises(AssetPilotError, match="duplicate key"):
            execute(db, "INSERT INTO secrets VALUES ('hunter2'), ('hunter2')")
    assert "hunter2" not in (home / "postgres" / "log").read_text()


def test_after_a_power_cut_it_starts_and_signals_no_other_program(postgres, home):
    pid_file = home / "postgres" / "data" / "postmaster.pid"
    postgres.start()
    owner, (_, *rest) = pid_file.stat(), pid_file.read_text().splitlines(keepends=True)
    postgres.stop()

    # The stale file names a process id that another program of the same account now has.
    with subprocess.Popen(["sleep", "600"], user=owner.st_uid if os.geteuid() == 0 else None) as other:
        try:
            pid_file.write_text("".join([f"{other.pid}\n", *rest]))
            os.chown(pid_file, owner.st_uid, owner.st_gid)
            assert postgres.stop() is False
            assert other.poll() is None
        finally:
            other.kill()
    with Database.at(postgres.start()) as db:
        assert value(db, "SELECT current_user") == "assetpilot"


def test_stopping_what_never_started_creates_nothing(tmp_path):
    assert EmbeddedPostgres(tmp_path / "home").stop() is False
    assert list(tmp_path.iterdir()) == []


def test_a_home_that_is_a_file(tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(AssetPilotError, match="ASSETPILOT_HOME cannot be used"):
        EmbeddedPostgres(tmp_path / "home").start()
