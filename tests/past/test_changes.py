import io
import json

from assetpilot.api.app import create_app
from assetpilot.demo.seed import seed_demo
from assetpilot.domain.caller import Caller, Role, local_caller
from assetpilot.domain.questions import Question
from assetpilot.importing.exporter import write_export
from assetpilot.inventory.erasure.service import ErasureRequest, erase
from assetpilot.store.audit.trail import record_blocked
from assetpilot.store.searching import trail_words
from testkit.serving import serving
from tests.past.days import where
from tests.support.sql import value

MALLORY = Caller("token:9", "Mallory", Role.OPERATOR, "mcp")
UPDATES = where("action", "eq", "update")
TOLD = ("record", "field", "before", "after")


def updates(days, *more):
    return days.values("changes", *TOLD, where=[UPDATES, *more], sort=["at", "field"])


def test_who_changed_a_serial_number_last_quarter(days):
    days.edit("assets", "L1", serial="SN-1a")
    days.on("2026-04-02", by=MALLORY).edit("assets", "L2", serial="SN-2a", model="T14")
    found = days.find("changes", where=[where("field", "eq", "Serial"), where("at.quarter", "eq", "2026-Q2")])
    (change,) = found["records"]
    assert found["notes"] == ["The audit trail begins on 2026-03-01, and nothing is known of earlier changes."]
    assert {name: each for name, each in change.items() if name not in ("id", "at.quarter")} == {
        "at": "2026-04-02T12:00:00+00:00",
        "actor": "Mallory",
        "via": "mcp",
        "kind": "assets",
        "record": "L2",
        "action": "update",
        "field": "serial",
        "before": "SN-2",
        "after": "SN-2a",
    }
    assert days.find("changes", where=[UPDATES], group_by=["actor"])["groups"] == [
        {"actor": "Mallory", "count": 2},
        {"actor": "Olga", "count": 1},
    ]
    assert days.values("changes", "actor", limit=1) == [("Mallory",)]


def test_no_match_comes_with_what_there_is_and_the_first_day(days):
    days.edit("assets", "L1", serial="SN-1a")
    assert days.find("changes", where=[UPDATES, where("field", "eq", "supplier")])["notes"] == [
        'No change meets the condition field eq "supplier" together with the conditions before it.',
        "Their field is serial (1).",
        "The audit trail begins on 2026-03-01, and nothing is known of earlier changes.",
    ]
    assert days.values("changes", "record", query="sn-1a", where=[UPDATES]) == [("L1",)]


def test_fields_have_their_public_names_and_links_their_records_names(days):
    days.edit("assets", "L2", location="Oslo", **{"extra.RAM": None, "extra.Colour": "red"})
    days.do("remove_records", kind="locations", records=["Bergen"])
    days.on("2026-03-02").sql("""UPDATE assets SET extra = extra || '{"Status": "odd"}' WHERE tag = 'L2'""")
    assert updates(days) == [
        ("L2", "Colour", None, "red"),
        ("L2", "location", "Bergen", "Oslo"),
        ("L2", "RAM", "16", None),
        ("L2", "extra.Status", None, "odd"),
    ]


def test_an_addition_and_a_removal_are_one_row_each_and_an_undo_is_marked(days):
    added = days.do("create_records", kind="assets", records=[{"tag": "L3", "name": "Three"}])
    days.on("2026-03-02").do("undo_change", change=added["change_id"])
    fields = ("action", "operation", "undone", *TOLD)
    assert days.values("changes", *fields, where=[where("record", "eq", "l3")]) == [
        ("delete", "undo", False, "L3", "(all)", None, None),
        ("create", "create_records", True, "L3", "(all)", None, None),
    ]


def test_any_name_finds_a_records_changes_with_those_of_its_loans(days):
    days.do("checkin_asset", asset="L1")
    days.edit("assets", "L1", tag="NEW-1")
    for name in ("L1", "new-1", "SN-1"):
        groups = days.find("changes", where=[where("record", "eq", name)], group_by=["kind", "record"])["groups"]
        assert [tuple(group.values()) for group in groups] == [("assets", "NEW-1", 4), ("checkouts", "NEW-1", 2)]
    assert days.refusal("changes", where=[where("record", "eq", "L9")]).startswith('No record is or was called "L9"')


def test_secrets_cannot_be_read_or_guessed(days):
    days.sql("""UPDATE assets SET notes = 'password: Hunter-2024!', extra = extra || '{"BIOS password": "swordfish"}'
                WHERE tag = 'L1'""")
    days.on("2026-03-02").sql("UPDATE assets SET notes = NULL, extra = extra - 'BIOS password'")
    assert updates(days) == [
        ("L1", "notes", None, "password: [redacted]"),
        ("L1", "notes", "password: [redacted]", None),
    ]

    def guessing(word):
        guesses = [{"query": word}, *({"where": [where(side, "contains", word)]} for side in ("before", "after"))]
        return str([days.find("changes", **guess) for guess in guesses]).replace(word, "")

    assert guessing("swordfish") == guessing("Hunter") == guessing("wrong-guess")
    file = io.BytesIO()
    write_export(days.db, days.clock, "changes", Question(), "csv", "", file)
    assert b"password: [redacted]" in file.getvalue()
    assert b"swordfish" not in file.getvalue()
    assert b"Hunter" not in file.getvalue()


def test_what_is_erased_leaves_no_row_and_no_name(days):
    days.edit("people", "Ada Byron", name="Ada King")
    days.edit("assets", "L2", **{"extra.RAM": "32"})
    days.do("checkin_asset", asset="L1")
    for request in (ErasureRequest(person="Ada King"), ErasureRequest(kind="assets", field="RAM")):
        erase(days.db, local_caller("cli"), request, days.clock.now(), lambda: None)
    told = str(days.find("changes", fields=["*"], limit=200))
    assert "custodian" in told
    assert not any(word in told for word in ("Ada", "RAM"))
    assert value(days.db, "SELECT count(*) FROM changed_fields WHERE field = 'extra.RAM'") == 0


def test_blocked_calls_and_what_came_before_the_latest_seed_are_left_out(days):
    days.edit("assets", "L1", model="before the seed")
    seed_demo(days.db, days.clock, local_caller("cli"), force=True)
    with days.db.transaction() as tx:
        record_blocked(tx, MALLORY, days.clock.now(), "remove_records", {}, "too many", None)
    days.edit("assets", "AP-00001", notes="after the seed")
    assert days.values("changes", "record", "after") == [("AP-00001", "after the seed")]


def test_the_kind_has_routes_of_its_own_beside_the_list_of_whole_writes(days, make_agent):
    days.edit("assets", "L1", serial="SN-1a")
    with serving(create_app(make_agent(days.db))) as client:
        assert [each["operation"] for each in client.get("/api/changes").json()["data"]] == ["update_records", "import"]
        latest = client.get("/api/field_changes").json()["data"][0]
        assert (latest["record"], latest["after"]) == ("L1", "SN-1a")
        assert client.get(f"/api/field_changes/{latest['id']}").json()["data"]["before"] == "SN-1"
        page = client.get("/api/record", params={"kind": "changes", "reference": latest["id"]}).json()["data"]
        assert page["values"]["field"] == "serial"
    outlines = {each["kind"]: each for each in days.do("describe_inventory")["kinds"]}
    assert "records" not in outlines["changes"]
    assert "Leave out as_of, and ask for at le 2026-02-01" in days.refusal("changes", as_of="2026-02-01")


def test_a_long_trail_is_described_by_its_last_changes(days, monkeypatch):
    monkeypatch.setattr("assetpilot.tools.describe_inventory.CHANGES_DESCRIBED", 2)
    days.edit("assets", "L1", serial="SN-1a", model="T14")
    described = days.do("describe_inventory", kind="changes")
    fields = {each["name"]: each for each in described["fields"]["changes"]["items"]}
    assert fields["field"]["commonest"] == {"model": 1, "serial": 1}
    assert described["note"] == "The fields are described by the last 2 changes."


def test_whole_writes_name_their_records_and_are_found_by_record_person_and_words(days, make_agent):
    days.load("tag,name\n" + "".join(f"M{number},Monitor\n" for number in range(9)))
    days.on("2026-04-02", by=MALLORY).edit("assets", "L1", notes="Cracked lid")
    days.do("checkout_asset", asset="L2", person="Ada Byron", due_on="2026-06-01")
    days.do("remove_records", kind="assets", records=["M0"])
    with serving(create_app(make_agent(days.db))) as client:

        def found(**query):
            return client.get("/api/changes", params=query).json()

        def operations(**query):
            return [each["operation"] for each in found(**query)["data"]]

        (loaded,) = found(q="M7")["data"]
        assert (loaded["size"], len(loaded["records"])) == (9, 3)
        assert [each["text"] for each in loaded["records"][0]["mentions"]] == ["Monitor (M7)"]
        assert found(q="M0")["data"][0]["records"][0]["mentions"] == []
        assert operations(q="mallory cracked") == ["update_records"]
        assert operations(q="two") == ["checkout_asset", "import"]
        assert operations(q="two", operation="import") == ["import"]
        assert operations(where=json.dumps([where("field", "eq", "notes")])) == ["update_records"]
        assert found(q="mallory", page=9)["meta"]["total"] == 3
        assert operations(q="%") == []


def test_on_a_long_trail_only_old_values_are_not_searched_and_a_note_says_so(days, monkeypatch):
    days.edit("assets", "L1", notes="Cracked lid")
    days.do("create_records", kind="assets", records=[{"tag": "G1", "name": "Gone"}])
    days.do("remove_records", kind="assets", records=["G1"])
    days.on("2026-04-02", by=MALLORY).edit("assets", "L2", model="T14")
    monkeypatch.setattr(trail_words, "READ_WHOLE", 1)

    for words in ("one notes", "olga notes", "SN-1 notes"):
        assert days.values("changes", "after", query=words) == [("Cracked lid",)]
    assert days.values("changes", "action", query="gone") == [("delete",), ("create",)]
    assert days.find("changes", query="t14")["total"] == 1
    missed = days.find("changes", query="cracked")
    assert missed["total"] == 0
    assert any("only in the latest 1 changes" in note for note in missed["notes"])
    assert days.find("changes", query="cracked", where=[where("field", "eq", "notes")])["total"] == 1

    monkeypatch.setattr(trail_words, "MOST_RECORDS", 0)
    assert days.values("changes", "field", query="two") == [("model",), ("(all)",)]
    common = days.find("changes", query="one")
    assert common["total"] == 0
    assert any("only those with recent changes" in note for note in common["notes"])
