"""Records what a release offers and stores, for the tests beside this file. With a checkout of it in OLD:

PYTHONPATH=OLD/layers/core python -m tests.release.record tests/release/VERSION-COMMIT.json.gz

If the file is there, its database is kept, and the release is only asked about it again.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
from hashlib import sha256
from pathlib import Path

from assetpilot.agent.service import Agent
from assetpilot.api.app import create_app
from assetpilot.local.postgres import EmbeddedPostgres
from assetpilot.local.toolchain import provide
from assetpilot.settings import Settings
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate, migrations
from assetpilot.store.scratch import scratch_database
from checks import surface
from testkit.installation import NOW, bare_environment
from testkit.serving import serving
from tests.release.questions import content_of, questions


def read_release(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def restore(db, release):
    """Into a database with the release's schema. The dump has the rows that migrations and triggers would add."""
    with db.transaction() as tx:
        tables = tx.column("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        tx.execute("SET LOCAL session_replication_role = replica")
        tx.execute("".join(f"DELETE FROM {table};" for table in tables) + release["data"])


def dump(url):
    command = [provide("postgresql", "17") / "pg_dump", "--data-only", "--inserts", "--no-comments", url]
    text = subprocess.check_output(command, text=True)
    return text[text.index("INSERT INTO") : text.rindex(";") + 1]


def answers(server_url, release):
    """With no worker, so that nothing is synced or delivered. What the release refuses is named and left out."""
    found = []
    with scratch_database(server_url) as url, Database.at(url) as db:
        migrate(db)
        restore(db, release)
        with Agent(db, Settings(agent_approval_threshold=1)) as agent, serving(create_app(agent)) as client:
            for method, path, body in questions(client):
                response = client.request(method, path, json=body)
                if response.is_success:
                    found.append({"method": method, "path": path, "body": body, "answer": content_of(response)})
                else:
                    print(response.status_code, path, body or "")
    return found


def record(home, release):
    variables = bare_environment() | {"PYTHONPATH": os.environ["PYTHONPATH"], "AWS_EC2_METADATA_DISABLED": "true"}
    os.environ.clear()
    os.environ.update(variables, ASSETPILOT_HOME=str(home), ASSETPILOT_NOW=NOW)
    postgres = EmbeddedPostgres(home)
    try:
        url = postgres.start()
        if release is None:
            from tests.release.usage import use_everything  # Its stubs need a release from 0.2.0 on.

            release = use_everything(home)
            release["data"] = dump(url)
        release["answers"] = answers(url, release)
    finally:
        postgres.stop()
    return release | {
        "outside": surface.outside(),
        "python": surface.python_names(),
        "migrations": {each.name: sha256(each.sql.encode()).hexdigest() for each in migrations()},
    }


if __name__ == "__main__":
    file = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        recorded = record(Path(folder) / "home", read_release(file) if file.exists() else None)
    file.write_bytes(gzip.compress(json.dumps(recorded, indent=1).encode(), mtime=0))
