import io
from datetime import date
from zoneinfo import ZoneInfo

import pytest

from assetpilot.demo.seed import seed_demo
from assetpilot.domain.caller import local_caller
from assetpilot.domain.kinds import BY_TABLE, TABLES
from assetpilot.domain.questions import Question
from assetpilot.importing.exporter import write_export
from assetpilot.inventory.erasure.service import ErasureRequest, erase
from assetpilot.inventory.finding import Search
from tests.past.days import Days, where
from tests.support.sql import execute, rows

MARCH = "2026-03-31"


def test_a_day_ends_at_midnight_in_the_inventorys_zone(empty):
    days = Days(empty, ZoneInfo("Pacific/Auckland"))
    days.load("tag,model\nL1,first\n")
    days.on(MARCH, "23:59:59").edit("assets", "L1", model="last of March")
    days.on("2026-04-01", "00:00").edit("assets", "L1", model="first of April")
    assert days.values("assets", "model", as_of="2026-03-30") == [("first",)]
    assert days.values("assets", "model", as_of=MARCH) == [("last of March",)]
    assert days.values("assets", "model", as_of="2026-04-01") == [("first of April",)]


def test_a_record_is_found_by_its_name_of_then_or_of_today(days):
    days.on("2026-04-02").edit("people", "Ada Byron", name="Ada King")
    days.edit("people", "Ada King", name="Ada Lovelace")
    days.do("checkin_asset", asset="L1")
    days.do("create_records", kind="people", records=[{"name": "Newcomer"}])
    for name in ("Ada Byron", "Ada King", "ada lovelace"):
        held = days.values("assets", "tag", "custodian", where=[where("custodian", "eq", name)], as_of=MARCH)
        assert held == [("L1", "Ada Byron")]
    refusal = days.refusal("assets", where=[where("custodian", "eq", "Newcomer")], as_of=MARCH)
    assert refusal.startswith('No person matches "Newcomer" in the records of 2026-03-31.')


def test_a_location_includes_what_lay_within_it_then(days):
    days.do("create_records", kind="locations", records=[{"name": "Norway"}])
    days.edit("locations", "Oslo", parent="Norway")
    days.on("2026-04-02").edit("locations", "Oslo", parent=None)
    days.edit("locations", "Bergen", parent="Norway")
    in_norway = [where("location", "eq", "Norway")]
    assert days.values("assets", "tag", "location.site", where=in_norway, as_of=MARCH) == [("L1", "Norway")]
    assert days.values("assets", "tag", where=in_norway) == [("L2",)]


def test_a_custom_field_has_the_type_that_it_had_even_if_it_has_gone(days):
    days.on("2026-04-02").do("update_records", kind="assets", records=["L1", "L2"], values={"extra.RAM": "plenty"})
    assert days.values("assets", "tag", where=[where("RAM", "lt", 10)], as_of=MARCH) == [("L1",)]
    days.do("update_records", kind="assets", records=["L1", "L2"], values={"extra.RAM": None})
    assert days.values("assets", "RAM", sort=["-RAM"], as_of=MARCH) == [("16",), ("8",)]


def test_a_column_that_was_added_later_has_its_first_known_value(days):
    days.on("2026-04-02").edit("assets", "L1", model="new")
    days.edit("assets", "L2", model="new")
    execute(days.db, "ALTER TABLE assets ADD grade text NOT NULL DEFAULT 'filled by a migration'")
    days.on("2026-04-03").sql("UPDATE assets SET grade = 'edited' WHERE tag = 'L1'")
    with days.db.snapshot() as tx:
        past = Search(tx, BY_TABLE["assets"], days.clock, Question(as_of=date(2026, 3, 31))).viewpoint.tx
        assert past.rows("SELECT model, grade FROM assets") == [{"model": None, "grade": "filled by a migration"}] * 2


def test_each_change_counts_by_its_own_time_and_a_note_says_so(days):
    days.on("2026-04-02").edit("assets", "L1", model="April")
    days.on("2026-03-15").edit("assets", "L2", model="March")
    found = days.on("2026-05-01").find("assets", fields=["model"], as_of=MARCH)
    assert [record["model"] for record in found["records"]] == [None, "March"]
    assert any("out of the order of their times" in note for note in found["notes"])
    assert not any("order" in note for note in days.find("assets", as_of="2026-04-02")["notes"])


def test_a_new_seed_starts_the_records_again(days):
    seed_demo(days.db, days.on("2026-04-01").clock, local_caller("cli"), force=True)
    seeded = days.values("assets", "tag", "name", limit=3)
    days.on("2026-04-03").edit("assets", seeded[0][0], name="renamed")
    assert days.values("assets", "tag", "name", limit=3, as_of="2026-04-01") == seeded
    assert "The records begin on 2026-04-01" in days.refusal("assets", as_of=MARCH)


def test_a_secret_stays_hidden_after_it_was_edited_out(days):
    days.sql("""UPDATE assets SET notes = 'password: Hunter-2024!', extra = '{"BIOS password": "swordfish"}'""")
    days.on("2026-04-02").sql("UPDATE assets SET notes = NULL, extra = '{}'")
    shown = days.find("assets", fields=["*"], as_of=MARCH)
    assert shown["records"][0]["notes"] == "password: [redacted]"
    assert "swordfish" not in str(shown)
    for guess in ({"query": "swordfish"}, {"query": "Hunter"}, {"where": [where("notes", "contains", "Hunter")]}):
        found = days.find("assets", as_of=MARCH, **guess)
        assert found["total"] == 0
        assert not any("occurs in" in note and "no other field" not in note for note in found["notes"])
    assert "holds secrets" in days.refusal("assets", where=[where("BIOS password", "eq", "x")], as_of=MARCH)
    for format in ("csv", "json"):
        file = io.BytesIO()
        assert write_export(days.db, days.clock, "assets", Question(as_of=date(2026, 3, 31)), format, "", file) == 2
        assert b"password: [redacted]" in file.getvalue()
        assert b"swordfish" not in file.getvalue()


def test_an_erased_person_is_erased_on_every_day(days):
    days.on("2026-04-02").do("checkin_asset", asset="L1")
    erase(days.db, local_caller("cli"), ErasureRequest(person="Ada Byron"), days.clock.now(), lambda: None)
    found = days.find("assets", where=[where("custodian", "not_empty")], as_of=MARCH)
    assert found["total"] == 1
    assert "Byron" not in str(found)


def test_what_has_no_history_is_refused_or_left_out(days):
    days.on("2026-04-02").sql("INSERT INTO sightings (asset_id, source, last_seen_on) VALUES (1, 'mdm', '2026-04-01')")
    for asked in ({"fields": ["last_seen_on"]}, {"where": [where("last_seen_on", "empty")]}):
        assert "No history is kept of last_seen_on" in days.refusal("assets", as_of=MARCH, **asked)
    assert "No history is kept of discrepancies" in days.refusal(
        "assets", where=[{"has": "discrepancies"}], as_of=MARCH
    )
    assert "cannot be searched as they stood" in days.refusal("discrepancies", as_of=MARCH)
    assert "only judged for today" in days.refusal("checks", as_of=MARCH)
    found = days.find("assets", fields=["*"], as_of=MARCH)
    assert "last_seen_on" not in found["records"][0]
    assert found["notes"][1].startswith("Left out, since no history is kept of them: last_seen_on")
    assert days.values("assets", "last_seen_on", limit=1, as_of="2026-04-02") == [("2026-04-01",)]


@pytest.mark.parametrize(
    ("day", "reason"),
    [("2025-12-31", "The records begin on 2026-03-01"), ("2026-03-02", "is still to come: today is 2026-03-01")],
)
def test_a_day_outside_the_records_is_refused_with_the_way_to_its_book_value(days, day, reason):
    refusal = days.refusal("assets", as_of=day)
    assert reason in refusal
    assert f"book_value.{day}" in refusal


def test_a_book_value_can_be_had_for_any_day(days):
    assert days.values("assets", "book_value.2025-12-31", "book_value.2027-01-01") == [(650, 0), (0, 1300)]
    assert "have no field" in days.refusal("assets", fields=["book_value.2025-02-30"])
    assert "have no field" in days.refusal("assets", fields=["overdue.2025-12-31"])


def test_notes_count_what_had_happened_but_was_entered_later(days):
    days.on("2026-04-02").load("tag,purchased_on\nL3,2026-03-31\nL4,2026-04-01\n")
    days.sql("UPDATE assets SET disposed_on = '2026-03-20', status = 'retired' WHERE tag = 'L2'")
    days.do("create_records", kind="licences", records=[{"name": "Office", "seats": 1}])
    found = days.find("assets", as_of=MARCH)
    assert found["total"] == 2
    assert found["notes"][1:] == [
        "Not counted: 1 asset entered later, with purchased_on on or before that day. To go by the dates in today's "
        "records, search assets without as_of for purchased_on le 2026-03-31, and disposed_on empty or gt 2026-03-31.",
        "For 1 asset, disposed_on is on or before that day but was entered later, so it is blank here.",
    ]
    none_yet = "No licence had been entered by that day. The first was entered on 2026-04-02."
    assert none_yet in days.find("licences", as_of=MARCH)["notes"]


def test_every_link_has_an_index_of_its_former_values(empty):
    wanted = {f"former_{table}_{link.column}" for table in TABLES for link in BY_TABLE[table].links}
    assert wanted <= {row["indexname"] for row in rows(empty, "SELECT CAST(indexname AS text) FROM pg_indexes")}
