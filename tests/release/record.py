"""Records what a release offers and stores, for the tests beside this file. In a checkout of that release:

PYTHONPATH=layers/core:. python THIS_FILE FOLDER
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
from hashlib import sha256
from pathlib import Path

from assetpilot.local.postgres import EmbeddedPostgres
from assetpilot.local.toolchain import provide
from assetpilot.store.migrate import migrations
from testkit.serving import create_run, eventually, server_process, stream
from testkit.stub_model import StubModel, call, turn

FILES = (
    "name,email\nAda Byron,ada@example.com\nBo Öst,bo@example.com\n",
    "tag,name,category,status,location,custodian,due_on,purchase_cost,Colour\n"
    "L-1,Laptop one,Laptop,checked out,Oslo,Ada Byron,2026-12-01,999.50,red\n"
    "L-2,Laptop two,Laptop,checked out,Oslo,Bo Öst,2026-12-01,,\n"
    "L-3,Laptop three,Laptop,available,Bergen,,,,\n"
    "S-1,cache-1,Server,in use,Oslo,,,,\nS-2,cache-2,Server,in use,Bergen,,,,\nS-3,db-1,Server,in use,Oslo,,,,\n",
    "name,criticality,owner\nShop,critical,Ada Byron\nWiki,low,\n",
    "source,target\nWiki,db-1\n",
    "asset,kind,due_on,repeat_months\nS-3,inspection,2026-12-31,2\n",
)
READ = (
    *("assets", "assets/2", "assets/7", "people", "people/1", "locations", "services", "exports/assets?format=json"),
    *("exports/maintenance?format=json", "agent/runs", "approvals", "memory", "tokens", "investigations"),
    *("audit?operation=import&per_page=100", "audit?operation=edit", "audit?entity=guardrail", "impact/asset/7"),
)


def use(home, stub):
    variables = {"ANTHROPIC_API_KEY": "none", "ANTHROPIC_BASE_URL": stub.url, "AGENT_APPROVAL_THRESHOLD": "1"}
    with server_process(home / "log", **variables) as (_, client):

        def send(method, path, **parts):
            return client.request(method, f"/api/{path}", **parts).raise_for_status().json()["data"]

        def run(prompt, *turns, **fields):
            stub.turns(*turns)
            made = create_run(client, prompt, **fields)
            stream(client, made)
            return made

        for text in FILES:
            send("POST", "imports", content=text, headers={"Content-Type": "application/octet-stream"})
        for target, group in (("cache-1", "Cache"), ("cache-2", "cache"), ("cache-1", "CACHE")):
            send("POST", "dependencies", json={"source": "Shop", "target": target, "group": group})
        known = {"edit": send("PATCH", "assets/4", json={"notes": "Dented", "version": "*"})["change_id"]}
        known["token"] = send("POST", "tokens", json={"name": "olga", "role": "operator"})["secret"]
        fact = [call("remember", {"text": text}) for text in ("I work in Oslo", "words that nobody said")]
        run("Remember that I work in Oslo", turn(*fact), turn("Noted."))
        first = run("Check in L-1", turn(call("checkin_asset", {"asset": "L-1"})), turn("Done."))
        waiting = run(
            "And L-2",
            None,
            None,
            turn(call("checkin_asset", {"asset": "L-2"})),
            conversation_id=first["conversation_id"],
        )
        job = send("POST", "investigations", json={"nodes": ["Wiki"], "mode": "no_model"})["id"]
        eventually(lambda: send("GET", f"investigations/{job}")["status"] != "running")
        paths = (*READ, f"investigations/{job}", *(f"agent/runs/{each['id']}" for each in (first, waiting)))
        return known | {
            "run": first["id"],
            "waiting": waiting["id"],
            "answers": {path: send("GET", path) for path in paths},
        }


def record(home):
    os.environ.update(ASSETPILOT_HOME=str(home), ASSETPILOT_NOW="2026-11-05T10:00:00Z")
    postgres = EmbeddedPostgres(home)
    try:
        url = postgres.start()
        with StubModel() as stub:
            known = use(home, stub)
        options = ["--data-only", "--inserts", "--no-comments"]
        dump = subprocess.check_output([provide("postgresql", "17") / "pg_dump", *options, url], text=True)
    finally:
        postgres.stop()
    surface = subprocess.check_output([sys.executable, Path(__file__).parents[2] / "checks" / "surface.py"])
    return (
        json.loads(surface)
        | known
        | {
            "data": dump[dump.index("INSERT INTO") : dump.rindex(";") + 1],
            "migrations": {each.name: sha256(each.sql.encode()).hexdigest() for each in migrations()},
        }
    )


if __name__ == "__main__":
    commit = subprocess.check_output(["git", "rev-parse", "--short=7", "HEAD"], text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        recorded = json.dumps(record(Path(folder) / "home"), indent=1).encode()
    (Path(sys.argv[1]) / f"{commit}.json.gz").write_bytes(gzip.compress(recorded, mtime=0))
