"""The manual's links lead somewhere, and its examples work."""

import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import typer

from assetpilot.api.app import create_app
from assetpilot.cli.main import app
from checks.references.markdown import DOCS
from testkit.serving import serving
from tests.support.plugin import EXAMPLE

README = DOCS.parent / "README.md"
PAGES = {str(page.relative_to(DOCS.parent)): page for page in [README, *sorted(DOCS.rglob("*.md"))]}
# A failed request must fail the example. The dates that it asks for are those of the tests' clock.
PRELUDE = """set -eo pipefail
curl() { command curl --silent --show-error --fail-with-body "$@"; }
date() { echo "${ASSETPILOT_NOW%T*}"; }
"""


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def blocks(page, language):
    """Each one's code, and the output that is shown right after it."""
    pattern = rf"```{language}\n(.*?)```(?:\n\n```text\n(.*?)```)?"
    return re.findall(pattern, page.read_text(encoding="utf-8"), re.DOTALL)


def test_the_manual_has_no_broken_link_and_no_unlisted_page():
    broken = []
    for name, page in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{name}: {file}#{anchor}")
    assert broken == []
    assert [name for name in PAGES if f"({name})" not in README.read_text(encoding="utf-8")] == ["README.md"]


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if blocks(page, "sh")])
def test_a_pages_examples_run_and_print_what_it_shows(name, request, tmp_path):
    examples = blocks(PAGES[name], "sh")
    script = "".join(code for code, _ in examples)
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins" / "makers.py").write_text(EXAMPLE)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with ExitStack() as stack:
        if "curl" in script:
            http = stack.enter_context(serving(create_app(request.getfixturevalue("make_agent")())))
            env["ASSETPILOT_URL"] = str(http.base_url).rstrip("/")
        else:
            env["DATABASE_URL"] = request.getfixturevalue("empty_url" if "ASSETPILOT_HOME" in script else "demo_url")
        script = script.replace("~/", f"{tmp_path}/")
        done = subprocess.run(["bash", "-c", PRELUDE + script], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    printed = [line.strip() for line in done.stdout.splitlines()]
    assert [line for _, shown in examples for line in shown.splitlines() if line.strip() not in printed] == []


def unknown_words(line):
    command, words = typer.main.get_command(app), shlex.split(line, comments=True)
    while hasattr(command, "commands"):
        if words[0] not in command.commands:
            return words[:1]
        command = command.commands[words.pop(0)]
    options = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
    return [word for word in words if word.startswith("--") and word not in options]


def test_examples_that_cannot_run_here_name_real_commands_and_options():
    code = "".join(code for page in PAGES.values() for code, _ in blocks(page, "bash")).replace("\\\n", " ")
    lines = re.findall(r"^(?:\w+=\S+ )*assetpilot (.+)", code, re.MULTILINE)
    assert len(lines) > 10
    assert [word for line in lines for word in unknown_words(line)] == []
    assert (unknown_words("source ad x"), unknown_words("import x --dry")) == (["ad"], ["--dry"])
