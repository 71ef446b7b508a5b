"""A search that the indexes narrow must answer exactly as one that reads every record."""

import json
import random
from dataclasses import replace

import pytest

from assetpilot.domain.caller import local_caller
from assetpilot.domain.kinds import BY_NAME, BY_TABLE
from assetpilot.execution.executor import Executor
from assetpilot.execution.registry import load_registry
from assetpilot.store.migrate import migrate
from assetpilot.store.searching import candidates, word_indexes
from assetpilot.store.searching.columns import Columns
from tests.support.sql import execute, rows, value

TEXTS = (
    *("Zürich Straße", "ZURICH", "Ørsted™ 5", "ΟΔΟΣ", "東京タワー", "100%_full", r"C:\Users\new", 'say "cheese"'),
    *("rack,row [7]", "CC-1", "cc-12", "AP-0012345", "XP-0112345", "one; two | three", "wifi password: hunter2-Zq9!"),
)
NUMBERS = ("1234567", "1,234,567", "+1234567.00", "91234567", "1234567.5", "")
AWKWARD = """
    UPDATE assets SET extra = extra || '{"Seats": "unknown"}' WHERE id = 5;
    INSERT INTO locations (name) VALUES ('Ålesund, "north"');
    UPDATE locations SET parent_id = (SELECT max(id) FROM locations) WHERE id = 1;
    UPDATE people SET name = 'Zoë Ørsted' WHERE id = (SELECT min(custodian_id) FROM assets);
    UPDATE assets SET name = 'renamed-' || id WHERE id % 40 = 0;
    UPDATE assets SET purchase_cost = 5, currency = NULL WHERE id = 3;
    UPDATE assets SET parent_id = 1 WHERE id IN (30, 31);
    DELETE FROM services WHERE name = 'Passing';
    INSERT INTO field_types (of_kind, field, type) VALUES ('assets', 'Door', 'secret')"""
WORDS = (
    *("zurich", "STRASSE", "ørsted™", "οδος", "東京タ", "0%_f", r"s\new", '"cheese"', "k,row [7]", "alesund north"),
    *("AP-0012345", "12345", "two three", "hunter2", "redacted", "password: [redacted]", "opensesame", "renamed-40"),
    *("zoe", "retired", "chf", "nowhere-at-all", "c"),
)


@pytest.fixture
def inventory(demo):
    chance = random.Random(7)
    changes = [
        {
            "id": record,
            "notes": chance.choice([None, "line\nbreak", *TEXTS]),
            "extra": {key: chance.choice(["", *TEXTS]) for key in chance.sample(["Desk", "Tone", "tone"], 2)}
            | {"Door": "opensesame", "Kept": chance.choice(TEXTS)}
            | dict.fromkeys(("IMEI", "Seats"), NUMBERS[record % len(NUMBERS)]),
        }
        for record in range(1, 60)
    ]
    with demo.transaction() as tx:
        tx.execute("INSERT INTO services (name) VALUES ('Passing')")
        tx.execute(
            """UPDATE assets t SET notes = c.notes, extra = c.extra
               FROM jsonb_to_recordset(:changes) c (id integer, notes text, extra jsonb) WHERE t.id = c.id""",
            changes=json.dumps(changes),
        )
        tx.execute(AWKWARD)
        tx.execute("SELECT spot_secrets(NULL)")
    return demo


@pytest.fixture
def ask(inventory, clock, monkeypatch):
    """Asks with and without the indexes, and gives the answer if they agree."""
    monkeypatch.setattr(candidates, "SMALL_BYTES", 0)
    monkeypatch.setattr(candidates, "MOST_IN_SAMPLE", candidates.SAMPLE)
    executor = Executor(inventory, load_registry(["find_records"]), replace(clock, currency="CHF"))

    def answer(**arguments):
        indexed = executor.call("find_records", arguments, local_caller("cli"))
        with monkeypatch.context() as patch:
            patch.setattr(candidates, "_reads_table", lambda columns: False)
            assert indexed == executor.call("find_records", arguments, local_caller("cli")), arguments
        return indexed["data"]

    return answer


def test_words_are_found_alike(ask, inventory):
    totals = {words: ask(kind="assets", query=words)["total"] for words in WORDS}
    assert {words for words, total in totals.items() if not total} == {"hunter2", "opensesame", "nowhere-at-all"}
    former = value(inventory, "SELECT min(value) FROM aliases WHERE entity = 'assets' AND record_id = 40")
    assert ask(kind="assets", query=former)["total"]


def test_every_kind_is_found_alike_by_parts_of_its_texts(ask):
    chance, asked = random.Random(11), 0
    for kind in filter(word_indexes.has_index, BY_NAME.values()):
        records = ask(kind=kind.name, fields=["*"], limit=5)["records"]
        texts = sorted({each for record in records for each in record.values() if isinstance(each, str)})
        texts = [each for each in texts if each[:1].isalpha() and len(each) > 4]
        for text in chance.sample(texts, min(len(texts), 3)):
            asked += bool(ask(kind=kind.name, query=text[chance.randrange(2) :][:12].upper())["total"])
    assert asked > 20


def test_custom_values_and_their_notes_are_found_alike(ask):
    chance, notes = random.Random(13), []
    others = ([], [], [{"field": "status", "op": "ne", "value": "retired"}], [{"field": "Desk", "op": "not_empty"}])
    for text in (*TEXTS, "zurich strasse", "[redacted]", "hunter2"):
        condition = {"field": chance.choice(["Desk", "Tone", "Kept"]), "op": chance.choice(["eq", "eq", "contains"])}
        notes += ask(kind="assets", where=[condition | {"value": text}, *chance.choice(others)])["notes"]
    assert all(any(words in note for note in notes) for words in ("is blank in", "only similar", "None of the"))


def test_a_number_is_found_alike_however_it_is_written(ask):
    assert ask(kind="assets", where=[{"field": "IMEI", "value": 1234567}])["total"] == 29
    assert "is not a number" in str(ask(kind="assets", where=[{"field": "Seats", "value": 1234567}])["notes"])


def test_the_tally_counts_the_records(inventory):
    tallied = rows(inventory, "SELECT entity, sum(records) FROM custom_field_tally WHERE shape = 'record' GROUP BY 1")
    assert {"assets", "services"} <= {row["entity"] for row in tallied}
    for row in tallied:
        assert row["sum"] == value(inventory, f"SELECT count(*) FROM {row['entity']}")


def test_each_index_serves_its_search_and_keeps_no_samples(demo, clock):
    with demo.transaction() as tx:
        tx.execute("ANALYZE assets, people; SET LOCAL enable_seqscan = off; SET LOCAL enable_indexscan = off")
        for kind in BY_TABLE.values():
            if word_indexes.has_index(kind) and word_indexes.indexed_columns(kind):
                columns = Columns(tx, kind, clock)
                sql = f"EXPLAIN SELECT * FROM {kind.table} WHERE {candidates.in_word_index(kind, 'abc', columns)}"
                assert f"{kind.table}_words_" in str(tx.column(sql, **columns.params))
        assert not tx.column("SELECT tablename FROM pg_stats WHERE tablename ~ '_words'")


def test_migrate_replaces_an_index_that_a_declaration_has_outdated(empty):
    listing = "SELECT indexname FROM pg_indexes WHERE indexname LIKE 'people_words%'"
    current = rows(empty, listing)
    execute(empty, f"ALTER INDEX {current[0]['indexname']} RENAME TO people_words_00000000")
    migrate(empty)
    assert rows(empty, listing) == current
