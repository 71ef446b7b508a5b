"""A write that comes while another is under way. The first is held open until the second waits for it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.kinds import BY_NAME
from assetpilot.execution.writing import write
from assetpilot.inventory.editor import Editor
from assetpilot.inventory.shapes import change_shape
from assetpilot.tools.contract import ToolContext
from testkit.serving import eventually
from tests.support.sql import execute, rows, value
from tests.tools.calls import OPERATOR, Tools, code_of

TWINS = """
INSERT INTO people (name, email) VALUES ('Ann Kept', 'kept@example.com'), ('Ann Dropped', 'dropped@example.com');
INSERT INTO assets (tag, name, model) VALUES ('KEPT', 'Kept', NULL), ('DROPPED', 'Dropped', 'X1');
"""
MERGE = ("merge_records", {"kind": "assets", "keep": "KEPT", "drop": "DROPPED"})
REMOVE = ("remove_records", {"kind": "assets", "records": ["DROPPED"]})
MERGE_PEOPLE = ("merge_records", {"kind": "people", "keep": "kept@example.com", "drop": "dropped@example.com"})
WAITING = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"


def noting(**chosen):
    return "update_records", {"kind": "assets", "values": {"notes": "Dented"}, **chosen}


@pytest.fixture
def tools(empty, clock):
    execute(empty, TWINS)
    return Tools(empty, clock)


def racing(tools, first, second):
    """Each is a tool's name and input, or else a function. Returns the second's result."""
    with ThreadPoolExecutor(1) as pool:
        with tools.db.transaction() as tx:
            if callable(first):
                first(tx)
            else:
                context = ToolContext(tx, OPERATOR, tools.executor.clock)
                assert write(context, tools.executor.registry.get(first[0]), first[1]).result["ok"]
            later = pool.submit(second) if callable(second) else pool.submit(tools.call, *second)
            eventually(lambda: value(tools.db, WAITING))
        return later.result()


def notes(tools):
    return {row["tag"]: row["notes"] for row in rows(tools.db, "SELECT tag, notes FROM assets")}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (MERGE, noting(records=["id:2"])),
        (REMOVE, noting(records=["KEPT", "DROPPED"])),
        (MERGE, REMOVE),
        (MERGE, ("checkout_asset", {"asset": "id:2", "person": "Ann Kept", "permanent": True})),
        (MERGE, ("checkin_asset", {"asset": "id:2"})),
        (REMOVE, ("schedule_maintenance", {"assets": ["DROPPED"], "kind": "repair", "due_on": "2026-12-01"})),
        (MERGE_PEOPLE, ("offboard_person", {"person": "id:2"})),
    ],
    ids=lambda call: call[0],
)
def test_a_write_to_a_record_that_is_going_is_refused_whole(tools, first, second):
    """After a merge, its id names nothing. Its other keys name the kept record, except in a removal."""
    assert code_of(racing(tools, first, second)) == "not_found"
    assert value(tools.db, "SELECT count(*) FROM change_sets WHERE face <> 'sql'") == 1


def test_a_record_that_goes_by_any_other_way_is_missed_too(tools):
    def delete(tx):
        tx.execute("DELETE FROM assets WHERE tag = 'DROPPED'")

    assert code_of(racing(tools, delete, noting(records=["KEPT", "DROPPED"]))) == "not_found"
    assert notes(tools) == {"KEPT": None}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (MERGE, noting(records=["KEPT"])),
        (MERGE, noting(records=["DROPPED"])),
        (MERGE, noting(where=[{"field": "model", "value": "X1"}])),
        (noting(records=["DROPPED"]), MERGE),
    ],
    ids=["of the kept one", "of the dropped one", "of what the kept one takes over", "before the merge"],
)
def test_an_edit_ends_up_on_the_kept_record(tools, first, second):
    assert code_of(racing(tools, first, second)) == "ok"
    assert notes(tools) == {"KEPT": "Dented"}


def test_a_loan_under_the_dropped_tag_is_of_the_kept_asset(tools):
    lend = ("checkout_asset", {"asset": "DROPPED", "person": "Ann Kept", "permanent": True})
    assert code_of(racing(tools, MERGE, lend)) == "ok"
    assert rows(tools.db, "SELECT tag, custodian_id FROM assets") == [{"tag": "KEPT", "custodian_id": 1}]


def test_an_offboarding_under_the_dropped_email_retires_the_kept_person(tools):
    assert code_of(racing(tools, MERGE_PEOPLE, ("offboard_person", {"person": "dropped@example.com"}))) == "ok"
    assert rows(tools.db, "SELECT name FROM people WHERE retired_on IS NOT NULL") == [{"name": "Ann Kept"}]


@pytest.mark.parametrize(("record_id", "code"), [(1, "stale_edit"), (2, "not_found")])
def test_a_form_of_either_record_is_refused(tools, clock, record_id, code):
    editor = Editor(tools.db, clock, OPERATOR, BY_NAME["assets"])
    version = editor.read(record_id)["version"]
    with pytest.raises(AssetPilotError) as refused:
        racing(tools, MERGE, lambda: editor.change(record_id, change_shape("assets")(notes="Dented"), version))
    assert refused.value.code == code
