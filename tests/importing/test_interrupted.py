"""An import that is killed half way."""

import os
import subprocess
import sys
import time

from tests.importing.files import counts, exported, load
from tests.support.sql import rows, value

FILE = "tag,name,location,custodian\nA,Renamed,Yard,Bo Li\n" + "".join(f"N-{n},New,Quay,Cy {n}\n" for n in range(200))
# Sightings are written last, so an import that waits for them has written the rest.
WAITING = """SELECT pid FROM pg_locks WHERE NOT granted AND relation = CAST('sightings' AS regclass)
             AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""
WRITTEN = "SELECT CAST(CAST(relation AS regclass) AS text) FROM pg_locks WHERE pid = :pid AND mode = 'RowExclusiveLock'"


def everything(db):
    return exported(db), [rows(db, f"SELECT * FROM {table}") for table in ("sightings", "change_sets", "audit_log")]


def test_killing_an_import_leaves_the_inventory_as_it_was(empty, empty_url, tmp_path):
    load(empty, "tag,name,custodian\nA,Saw,Ada Byrne\n")
    before = everything(empty)
    (tmp_path / "assets.csv").write_text(FILE)
    command = [sys.executable, "-m", "assetpilot", "import", str(tmp_path / "assets.csv")]
    with empty.transaction() as obstacle:
        obstacle.execute("LOCK TABLE sightings IN SHARE MODE")
        importer = subprocess.Popen(command, env=os.environ | {"DATABASE_URL": empty_url})
        try:
            while not (backend := value(empty, WAITING)):
                assert importer.poll() is None
                time.sleep(0.02)
            assert {"locations", "people", "assets", "checkouts"} <= set(obstacle.column(WRITTEN, pid=backend))
        finally:
            importer.kill()
            importer.wait()
    with empty.transaction() as tx:
        # This is granted once the dead import's transaction has ended, one way or the other.
        tx.execute("LOCK TABLE assets")
    assert everything(empty) == before
    assert counts(load(empty, FILE)) == (200, 1, 0, 0)
