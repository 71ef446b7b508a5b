import re
import shutil
from pathlib import Path

import pytest

from assetpilot import __version__
from checks.distributions import SHAPES, findings
from checks.generated import generated_files
from checks.references.routes import openapi_document

ACCOUNT = "4815" * 3
PLANTED = {
    "an ARN with an account id": f"arn:aws:iam::{ACCOUNT}:role/deploy",
    "an AWS account id": f'account = "{ACCOUNT}"',
    "an AWS access key": "AKIA" + "Q7" * 8,
    "an AWS secret key": "aws_secret_access_key = " + "x/Y4" * 10,
    "a model key": "sk-ant-api03-" + "k" * 30,
    "an AssetPilot token": "apt_" + "3f" * 24,
    "a GitHub token": "ghp_" + "g" * 36,
    "a JWT": ".".join(["eyJ" + "h" * 12] * 3),
    "a private key": "-----BEGIN RSA PRIVATE" + " KEY-----\n" + "M" * 64,
}


def packed(tmp_path, text, kind):
    (tmp_path / "tree" / "deep").mkdir(parents=True)
    (tmp_path / "tree" / "deep" / "module.py").write_text(f"first line\n{text}\n")
    archive = Path(shutil.make_archive(str(tmp_path / "ours"), kind, tmp_path / "tree"))
    return archive.rename(archive.with_suffix(".whl")) if kind == "zip" else archive


@pytest.mark.parametrize("kind", ["zip", "gztar"])
@pytest.mark.parametrize("name", SHAPES)
def test_a_planted_secret_is_found_and_not_repeated(tmp_path, name, kind):
    found = "\n".join(findings(packed(tmp_path, PLANTED[name], kind)))
    assert f"deep/module.py, line 2: {name}" in found
    assert PLANTED[name] not in found


def test_placeholders_and_other_numbers_pass(tmp_path):
    text = "arn:aws:iam::123456789012:root sk-ant-... 0.301029995663 00000000-0000-4000-8000-481548154815"
    assert list(findings(packed(tmp_path, text, "zip"))) == []


def test_generated_files_are_current():
    stale = [path.name for path, text in generated_files().items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "Run `make generated`."


def test_the_changelog_begins_with_this_version():
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text(encoding="utf-8")
    assert re.findall(r"^## (.*)", changelog, re.MULTILINE)[0] == __version__


def test_the_terminal_and_the_api_report_this_version(cli):
    shown = cli("--version")
    assert (shown.returncode, shown.stdout) == (0, f"assetpilot {__version__}\n")
    assert openapi_document()["info"]["version"] == __version__
