"""The protocol's own conformance suite, in the scenarios that hold for any server."""

import os
import subprocess

from assetpilot.api.app import create_app
from assetpilot.infra.bundling import ROOT
from assetpilot.local.toolchain import provide
from testkit.serving import serving

SUITE = "@modelcontextprotocol/conformance@0.1.16"
SCENARIOS = ("server-initialize", "ping", "tools-list", "resources-list", "dns-rebinding-protection")


def test_the_scenarios_pass(make_agent, tmp_path):
    env = os.environ | {"PATH": f"{provide('nodejs', '22')}{os.pathsep}{os.environ['PATH']}"}
    folder = ROOT / ".build" / SUITE.rpartition("/")[2]
    program = folder / "node_modules" / ".bin" / "conformance"
    if not program.exists():
        subprocess.run(
            ["npm", "install", "--no-audit", "--ignore-scripts", "--prefix", folder, SUITE], env=env, check=True
        )
    with serving(create_app(make_agent())) as http:
        for scenario in SCENARIOS:
            command = [program, "server", "--url", str(http.base_url.join("/mcp")), "--scenario", scenario]
            done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True, timeout=60)
            assert (done.returncode, ", 0 failed" in done.stdout) == (0, True), done.stdout + done.stderr
