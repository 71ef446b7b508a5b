"""One story has every consequence and every sort of move. It passes the checks, and fails them once it is spoilt."""

from dataclasses import replace
from datetime import timedelta

import pytest

from assetpilot.domain.caller import local_caller
from assetpilot.domain.kinds import CONSEQUENCES
from assetpilot.importing.importer import import_data
from assetpilot.importing.options import ImportOptions
from assetpilot.inventory.erasure.service import ErasureRequest, erase
from assetpilot.inventory.writing import Write, write
from assetpilot.jobs.runner import Runner
from assetpilot.operations import dates
from assetpilot.store.database import Database
from assetpilot.store.scratch import scratch_database
from soak import exactly_once, remnants
from soak.consequences import CHECKS, unmet_consequences
from soak.trail import entries, played
from testkit.random_writes import ESTATE
from tests.support.sql import execute, value
from tests.tools.calls import Tools

pytestmark = pytest.mark.xdist_group("soak story")

ADMIN = local_caller("cli")
TODAY, TOMORROW, LATER = "2026-11-05", "2026-11-06", "2026-11-09"
UNCHECKED = "SET LOCAL session_replication_role = replica; "


def add(kind, *records):
    return "create_records", {"kind": kind, "records": list(records)}


def edit(kind, record, **values):
    return "update_records", {"kind": kind, "records": [record], "values": values}


def reserved(asset, person):
    return {"asset": asset, "person": person, "starts_on": LATER, "ends_on": LATER}


def kit(person, day):
    return "equip_person", {"person": person, "on": day, "stock": ["Wire"]}


def wish(person):
    return "create_request", {"person": person, "type": "equipment", "item": "Wire"}


STORY = [
    *(add(kind, *records) for kind, records in ESTATE.items()),
    # Wes has one of everything, and leaves.
    add("licence_seats", {"licence": "Writer", "person": "Wes"}, {"licence": "Writer", "asset": "W-1"}),
    add("reservations", reserved("W-1", "Wu"), reserved("W-2", "Wes")),
    add("incidents", {"title": "Wobble", "assignee": "Wes"}),
    ("schedule_maintenance", {"assets": ["W-1"], "kind": "repair", "due_on": TODAY, "assignee": "Wes"}),
    wish("Wes"),
    edit("people", "Wes", manager="Wanda", starts_on=TOMORROW),
    kit("Wes", TOMORROW),
    edit("people", "Wes", starts_on=LATER),
    edit("people", "Wes", starts_on=None),
    kit("Wes", LATER),
    ("offboard_person", {"person": "Wes"}),
    edit("people", "Wes", leaves_on=TODAY),
    edit("people", "Wes", retired_on=None),
    # W-1 is repaired and lent, and is retired below.
    ("update_maintenance", {"task": 1, "action": "start"}),
    ("update_maintenance", {"task": 1, "action": "finish"}),
    ("schedule_maintenance", {"assets": ["W-1"], "kind": "inspection", "due_on": LATER}),
    ("checkout_asset", {"asset": "W-1", "person": "Wu", "due_on": TOMORROW}),
    edit("assets", "W-3", parent="W-2"),
    edit("assets", "W-4", category="Laptop", custodian="Wu", status="in_use"),
    edit("assets", "W-4", category="Server"),
    edit("assets", "W-4", category="Laptop"),
    edit("assets", "W-5", category="Gadget", custodian="Wu", status="in_use"),
    add("category_types", {"category": "Gadget", "held_as": "personal"}),
    edit("category_types", "Gadget", held_as="installed"),
    add("dependencies", *({"source": "Weather", "target": f"W-{n}", "group": "pair", "min_up": 2} for n in (6, 7, 8))),
    add("dependencies", {"source": "Webshop", "target": "W-2", "group": "pair"}),
    ("merge_records", {"kind": "services", "keep": "Weather", "drop": "Webshop"}),
    wish("Wu"),
    ("answer_request", {"request": 2, "action": "approve"}),
    ("answer_request", {"request": 2, "action": "fulfil"}),
    kit("Wu", TOMORROW),
    add("people", {"name": "Quilla Zqword", "email": "zqword@example.com"}),
]
# As a plugin would write them. The tools see to these two themselves, and so leave the rules nothing to do.
PLAIN_WRITES = f"""UPDATE assets SET status = 'retired', custodian_id = NULL WHERE tag = 'W-1';
                   UPDATE people SET retired_on = '{TOMORROW}' WHERE name = 'Wim'"""
FILE = "tag,name\n" + "".join(f"FILE1-{n},New {n}\n" for n in range(exactly_once.NEW_IN_A_FILE))


@pytest.fixture(scope="module")
def story(server_url, empty_template, clock):
    with scratch_database(server_url, empty_template) as url, Database.at(url) as db:
        tools = Tools(db, clock)
        for tool, given in STORY:
            assert (answer := tools.call(tool, given, ADMIN))["ok"], (tool, given, answer)
        # Only one member is left to say what the group needs, and that one goes.
        execute(db, "UPDATE dependencies SET min_up = NULL WHERE id > 1")
        tools.data("remove_records", kind="dependencies", records=["1"])
        write(db, Write(ADMIN, "plugin", clock.local_now()), lambda tx, _: {"rows": tx.execute(PLAIN_WRITES)})
        import_data(db, FILE.encode(), ImportOptions(kind="assets"), ADMIN, clock)
        tomorrow = replace(clock, frozen_at=clock.now() + timedelta(days=1))
        assert len(found(db, exactly_once.still_due, TOMORROW)) == 2
        dates.book_dates(db, tomorrow)
        runner = Runner(db, tomorrow, {dates.TYPE: dates.job_type(tomorrow)}, 30)
        for job in found(db, lambda tx: tx.column("SELECT id FROM queue WHERE type = 'dates' ORDER BY position")):
            runner.run(job)
        assert "public.people still has zqword, who was erased" in found(db, remnants.left_by_erasures, ["zqword"])
        erase(db, ADMIN, ErasureRequest(person="zqword@example.com"), tomorrow.now(), lambda: None)
        yield db


@pytest.fixture(scope="module")
def trail(story):
    return found(story, entries)


def found(db, check, *arguments):
    with db.snapshot() as tx:
        return list(check(tx, *arguments))


def found_after(db, planting, check, *arguments):
    with db.transaction() as tx, tx.savepoint() as roll_back:
        tx.execute(UNCHECKED + planting)
        faults = list(check(tx, *arguments))
        roll_back()
    return faults


def last(trail, operation, entity):
    return [row for row in trail if (row["operation"], row["entity"]) == (operation, entity)][-1]


def with_twin(trail, row):
    """As if the change had added that record twice."""
    twin = row | {"entity_id": 999, "after": row["after"] | {"id": 999}}
    return played([*trail[: trail.index(row)], twin, *trail[trail.index(row) :]])


def without(trail, row):
    return played(each for each in trail if each is not row)


def test_every_declared_consequence_has_a_check():
    assert CHECKS.keys() == {rule.name for _, rule in CONSEQUENCES}


def test_the_story_as_it_happened_passes(story, trail):
    steps = played(trail)
    for check in (unmet_consequences, exactly_once.misanswered_requests, exactly_once.mistimed_actions):
        assert list(check(steps)) == []
    assert found(story, exactly_once.still_due, TOMORROW) == []
    assert found(story, remnants.left_by_merges) == found(story, remnants.left_by_erasures, ["zqword"]) == []


def test_each_consequence_is_missed_when_its_entries_are_taken_out_of_the_trail(trail):
    def is_missed(rule):
        faults = unmet_consequences(played(row for row in trail if row["rule"] != rule))
        return any(fault.startswith(f"{rule} does not hold") for fault in faults)

    assert [rule for rule in CHECKS if not is_missed(rule)] == []


def test_a_partial_unconfirmed_or_lost_import_is_reported(trail):
    row = next(row for row in trail if row["operation"] == "import" and not row["before"])
    for steps, told, faults in (
        (played(trail), {"FILE1": row["change"], "FILE2": None}, 0),
        (without(trail, row), {"FILE1": row["change"]}, 1),
        (played([*trail, row | {"change": "again", "entity_id": 999}]), {"FILE1": row["change"]}, 1),
        (played(trail), {"FILE1": None, "FILE2": row["change"]}, 2),
    ):
        assert len(list(exactly_once.broken_imports(steps, told))) == faults


def test_a_request_that_is_answered_twice_or_given_twice_is_reported(trail):
    handout, request = (last(trail, "answer_request", entity) for entity in ("handouts", "requests"))
    denial = request | {"change": "again", "after": request["after"] | {"status": "denied"}}
    for steps, fault in (
        (with_twin(trail, handout), "fulfilled with 2 things given"),
        (without(trail, handout), "fulfilled with 0 things given"),
        (played([*trail, request | {"change": "again"}]), "took 0 requests a step further"),
        (played([*trail, denial]), "went from fulfilled to denied"),
    ):
        (reported,) = exactly_once.misanswered_requests(steps)
        assert fault in reported


def test_a_dated_action_that_is_early_doubled_or_lost_is_reported(trail):
    handout = last(trail, "equip_person", "handouts")
    for steps, faults in (
        (with_twin(trail, handout), ["added 2 handouts, where the plans were for 1"]),
        (without(trail, handout), ["added 0 handouts, where the plans were for 1"]),
        (played(row | {"day": TODAY} for row in trail), [f"was retired on {TODAY}", f"was carried out on {TODAY}"]),
    ):
        reported = list(exactly_once.mistimed_actions(steps))
        assert len(reported) == len(faults) and all(fault in " ".join(reported) for fault in faults)


def test_a_message_of_the_day_that_is_doubled_or_missing_is_reported(trail):
    data = {"person_id": last(trail, "equip_person", "handouts")["after"]["person_id"]}
    types = (*exactly_once.DAILY_EVENTS, "person.joined")
    sent = [(type, {"type": type, "timestamp": TOMORROW, "data": data}) for type in types]
    anew = [(f"another {id}", event) for id, event in sent]
    for deliveries, faults in ((sent, 0), (sent + sent, 0), (sent + anew, 3), ([], 3)):
        assert len(list(exactly_once.miscounted_messages(played(trail), deliveries, TOMORROW))) == faults


def test_a_link_to_a_record_that_was_merged_away_is_reported(story):
    gone = value(story, "SELECT dropped_record FROM merges")
    for table, planting in {
        "dependencies": f"UPDATE dependencies SET source_service_id = {gone}",
        "aliases": f"INSERT INTO aliases VALUES ('services', {gone}, {gone}, 'name', 'Old', gen_random_uuid())",
        "alerts": f"""INSERT INTO alerts (fingerprint, incident_id, node, summary, labels, starts_at, received_at)
                      VALUES ('one', 1, -{gone}, 'Slow', '{{}}', now(), now())""",
    }.items():
        faults = found_after(story, planting, remnants.left_by_merges)
        assert faults == [f"{table} still points at services {gone}, which was merged away"]


def test_an_erased_name_is_found_in_a_table_that_nothing_knows_of(story):
    planting = """CREATE TABLE notebook AS SELECT CAST('{"ask": "Quilla Zqword"}' AS json) AS page"""
    faults = found_after(story, planting, remnants.left_by_erasures, ["zqword"])
    assert faults == ["public.notebook still has zqword, who was erased"]
