"""A limit on the size of files stands in for a full disk."""

import os
import resource
import subprocess
import sys

import pytest

from tests.support.sql import value


@pytest.fixture
def cramped(demo_url, tmp_path):
    """Runs a command that can write only so much to any file, and returns its error."""

    def run(*arguments, room=2000, stdout=subprocess.PIPE, unbuffered=""):
        result = subprocess.run(
            [sys.executable, "-B", "-m", "assetpilot", *map(str, arguments)],
            env=os.environ | {"DATABASE_URL": demo_url, "TMPDIR": str(tmp_path), "PYTHONUNBUFFERED": unbuffered},
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            timeout=120,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        )
        (line,) = result.stderr.splitlines()
        assert result.returncode == 1 and line.startswith("Error: Cannot write ") and "File too large" in line
        return line

    return run


@pytest.mark.parametrize(
    ("command", "unbuffered"), [("export assets", ""), ("calendar", "1"), ("find assets --json", "")]
)
def test_output_that_does_not_fit_is_taken_back(cramped, tmp_path, command, unbuffered):
    file = tmp_path / "out"
    file.write_text("Earlier\n")
    with file.open("a") as stdout:
        cramped(*command.split(), stdout=stdout, unbuffered=unbuffered)
    assert file.read_text() == "Earlier\n"


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_export_that_fails_leaves_the_earlier_file(cramped, tmp_path, format):
    file = tmp_path / "assets"
    file.write_text("Earlier")
    cramped("export", "assets", "--format", format, "--output", file)
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "Earlier")


def test_an_export_replaces_the_file_behind_a_link_and_keeps_its_mode(cli, demo_url, tmp_path):
    file, link = tmp_path / "assets.csv", tmp_path / "latest"
    file.touch(mode=0o600)
    link.symlink_to(file)
    assert cli("export", "assets", "--output", link, url=demo_url).stdout == ""
    assert (file.read_text()[:5], file.stat().st_mode & 0o777, link.is_symlink()) == ("\ufefftag,", 0o600, True)


def test_rejected_rows_that_do_not_fit_leave_the_earlier_ones(cramped, demo, tmp_path):
    file, rejects = tmp_path / "new.csv", tmp_path / "new.rejected.csv"
    file.write_text("tag,purchase_cost\nGOOD,1\n" + "".join(f"BAD-{number},much\n" for number in range(20)))
    rejects.write_text("Earlier")
    assert "The valid rows were loaded" in cramped("import", file, "--skip-invalid", room=100)
    assert rejects.read_text() == "Earlier" and value(demo, "SELECT id FROM assets WHERE tag = 'GOOD'")
