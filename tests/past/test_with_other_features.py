"""Where the past, the changes, samples and checks meet."""

import json

import pytest

from assetpilot.api.app import create_app
from assetpilot.domain.caller import local_caller
from testkit.serving import serving
from tests.past.days import where

MARCH = "2026-03-31"


def test_a_sample_of_a_past_day_is_the_same_whenever_it_is_drawn(days):
    drawn = [days.on(day).find("assets", sample=1, as_of=MARCH) for day in ("2026-04-01", "2026-09-09")]
    assert drawn[0] == drawn[1]
    assert f'drawn with the seed "{MARCH}"' in drawn[0]["notes"][-1]


def test_an_empty_result_says_what_a_record_was_called_then_and_nothing_of_other_kinds(days):
    days.on("2026-04-02").edit("assets", "L1", tag="NEW-1")
    days.edit("people", "Ada Byron", name="Ada King")
    days.do("create_records", kind="licences", records=[{"name": "Office", "seats": 1}])
    for question in ({"where": [where("tag", "eq", "NEW-1")]}, {"query": "NEW-1"}):
        notes = days.find("assets", as_of=MARCH, **question)["notes"]
        assert notes[-1] == 'The asset whose tag is "NEW-1" today had "L1" on that day.'
        assert not any("licence" in note for note in notes)
    notes = days.find("assets", as_of=MARCH, where=[where("custodian.name", "eq", "Ada King")])["notes"]
    assert notes[-1] == 'The person whose name is "Ada King" today had "Ada Byron" on that day.'


def test_a_repair_that_was_entered_late_counts_by_the_day_it_was_done(days):
    days.on("2026-04-02").sql(
        """INSERT INTO maintenance_tasks (asset_id, kind, due_on, status, completed_on)
           VALUES (1, 'repair', '2026-04-01', 'done', '2026-03-20'), (1, 'other', '2026-03-01', 'done', '2026-04-01'),
               (2, 'other', '2026-03-02', 'done', '2026-04-01')"""
    )
    notes = " ".join(days.find("maintenance", as_of=MARCH)["notes"])
    assert "Not counted: 1 task entered later, with completed_on on or before that day." in notes


@pytest.mark.parametrize(
    ("field", "problem"),
    [
        ("serial number", "since no kind stores one. Near ones: serial"),
        ("extra.RAM", "Near ones: RAM"),
        ("book_value", 'No changes are kept of a field "book_value"'),
        ("bios password", '"bios password" holds secrets'),
    ],
)
def test_changes_to_a_field_that_can_have_none_are_an_error_and_no_zero(days, field, problem):
    days.sql("""UPDATE assets SET extra = extra || '{"BIOS Password": "swordfish"}'""")
    assert problem in days.refusal("changes", where=[where("field", "in", ["ram", field])])
    assert days.find("changes", where=[where("field", "in", ["ram", "Serial", "custodian"])])["total"] == 0


def test_a_checks_values_are_hidden_once_their_field_is_a_secret(days, make_agent):
    days.edit("assets", "L1", **{"extra.Safe": "zebra1"})
    asked = {
        "assets": [{"any": [where("extra.safe", "in", ["zebra1", "zebra2"]), where("RAM", "eq", 8)]}],
        "people": [{"has": "assets", "where": where("Safe", "contains", "zebra3")}],
        "checkouts": [where("asset.Safe", "ne", "zebra4")],
        "changes": [where("field", "eq", "Safe"), where("after", "eq", "zebra5")],
    }
    records = [{"name": kind, "of_kind": kind, "where": conditions} for kind, conditions in asked.items()]
    ids = [each["id"] for each in days.do("create_records", kind="checks", records=records)["created"]["items"]]
    days.edit("checks", "checkouts", where=[where("asset.Safe", "ne", "zebra6")])
    secret = {"of_kind": "assets", "field": "Safe", "type": "secret"}
    days.on("2026-03-02", by=local_caller("cli"))
    declared = days.do("create_records", kind="field_types", records=[secret])

    def stored():
        return days.values("checks", "where", where=[where("name", "eq", "assets")])[0][0]

    assert stored() == [{"any": [where("extra.safe", "in", "[redacted]"), where("RAM", "eq", 8)]}]
    assert days.find("checks", where=[where("where", "contains", "zebra")])["total"] == 0
    edits = days.values("changes", "before", "after", where=[where("field", "eq", "where")])
    assert [json.loads(side) for side in edits[0]] == [[where("asset.Safe", "ne", "[redacted]")]] * 2
    with serving(create_app(make_agent(days.db))) as client:
        routes = ["checks?per_page=100", "attention", "audit?per_page=100", "exports/checks?fields=*", "field_changes"]
        for route in [*routes, *(f"checks/{each}" for each in ids)]:
            answer = client.get(f"/api/{route}")
            assert (answer.status_code, "zebra" in answer.text) == (200, False), route

    days.edit("checks", "assets", where=stored(), description="Sent back as it was read")
    days.do("undo_change", change=declared["change_id"])
    assert stored() == asked["assets"]


def test_a_route_that_knows_only_today_refuses_another_day(days, make_agent):
    with serving(create_app(make_agent(days.db))) as client:
        for route in ("assets/1", "attention"):
            refused = client.get(f"/api/{route}", params={"as_of": "2026-03-01"})
            assert "This route answers only for today" in refused.json()["error"]["message"]
        for route in ("assets", "exports/assets"):
            assert "The records begin on" in client.get(f"/api/{route}", params={"as_of": "2001-01-01"}).text


def test_an_approver_reads_a_checks_conditions_in_words(days):
    phones = {"has": "assets", "min_count": 3, "where": [where("category", "eq", "phone")]}
    others = [where("department", "ne", name) for name in ("Sales", "Finance", "Engineering")]
    check = {"name": "Odd", "of_kind": "people", "where": [*others, {"any": [phones, {"has_no": "assets"}]}]}
    added = days.do("create_records", kind="checks", records=[check])
    (told,) = days.do("undo_change", change=added["change_id"])["changes"]["items"]
    assert '(has at least 3 assets with (category eq "phone") or has no assets)' in told


def test_a_count_of_a_kinds_own_records_names_the_link_that_is_blank(days):
    notes = days.find("people", fields=["people.count"])["notes"]
    assert "No person has a recorded manager, which does not show that none has one." in notes


def test_the_terminal_saves_a_check_on_what_a_record_lacks(days, cli, empty_url):
    added = cli("check", "add", "No phone", "people", "--has-no", "assets: category=phone", url=empty_url)
    assert "It matches 1 person now." in added.stdout
