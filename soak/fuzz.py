"""Generated and hand-picked bad requests. The server may refuse any of them, but must not fail."""

import json
import re
import subprocess
import sys
from collections import Counter
from copy import deepcopy
from pathlib import Path

import httpx2

from soak.probes import probe
from soak.report import Report
from testkit.installation import Installation, bare_environment, installed
from testkit.serving import client_for
from testkit.stub_model import Json, turn

ANY_TOOL = "/api/tools/{name}"
SPARE_SECONDS = 300


def soak_fuzz(schemathesis: Path, seconds: int, seed: int) -> Report:
    with installed(AGENT_STREAM_SECONDS="2") as (site, _), client_for(site.url) as http:
        site.stub.respond = lambda request: turn("Done.")
        document = served_document(http)
        report = probe(http, document)  # First, while the demo is still whole.
        earlier = len(site.log())
        report.violations += _run_schemathesis(schemathesis, site, document, seconds, seed)
        answers = re.findall(r'"(\w+ /[^?\s]*)\S* HTTP/1.1" (\d{3})', site.log()[earlier:])
        by_class = Counter(status[0] for _, status in answers)
        report.figures["Operations"] = sum(map(len, document["paths"].values()))
        report.figures["Requests from Schemathesis"] = len(answers)
        report.figures |= {f"Answered with {digit}xx": by_class[digit] for digit in "245"}
        report.violations += [f"{status} from {request[:80]}" for request, status in answers if status[0] == "5"]
        report.violations += [f"The server logged {crash}" for crash in site.crashes()]
        if not by_class["2"]:
            report.violations.append("No generated request got through")
    return report


def served_document(http: httpx2.Client) -> Json:
    """The OpenAPI document gives any tool any object, so each tool is added with its served input schema."""
    # The server builds it at the first request, which is slow on a busy machine.
    document: Json = http.get("/openapi.json", timeout=SPARE_SECONDS).json()
    for tool in http.get("/api/tools").json()["data"]:
        schema = json.loads(json.dumps(tool["input_schema"]).replace("#/$defs/", "#/components/schemas/Tool"))
        document["components"]["schemas"] |= {f"Tool{name}": each for name, each in schema.pop("$defs", {}).items()}
        operation = deepcopy(document["paths"][ANY_TOOL]["post"]) | {"operationId": f"call_{tool['name']}"}
        operation["parameters"] = [each for each in operation["parameters"] if each["in"] != "path"]
        operation["requestBody"] = {"required": True, "content": {"application/json": {"schema": schema}}}
        document["paths"][ANY_TOOL.format(name=tool["name"])] = {"post": operation}
    return document


def _run_schemathesis(program: Path, site: Installation, document: Json, seconds: int, seed: int) -> list[str]:
    (site.home / "openapi.json").write_text(json.dumps(document))
    command = [
        *(str(program), "run", "openapi.json", f"--url={site.url}", "--checks=not_a_server_error"),
        *(f"--max-time={seconds}", f"--seed={seed}", "--request-timeout=30", "--continue-on-failure"),
        *("--generation-database=none", "--suppress-health-check=all", "--warnings=off", "--no-color"),
        # The server would go on to call whatever address was made up for these.
        *(f"--exclude-operation-id={each}" for each in ("add_channel", "edit_channel", "add_source", "edit_source")),
        # A made-up token would be refused before it reached any route.
        "--generation-with-security-parameters=false",
    ]
    try:
        result = subprocess.run(
            command,
            cwd=site.home,
            env=bare_environment(),
            capture_output=True,
            text=True,
            timeout=seconds + SPARE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return ["Schemathesis did not end in time"]
    print(result.stdout + result.stderr, file=sys.stderr)
    return [f"Schemathesis exited with {result.returncode}"] if result.returncode else []
