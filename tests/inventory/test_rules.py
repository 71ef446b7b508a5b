"""Every declared rule, through every way in: a tool, REST, a plugin, a file, a sync, a merge and an undo."""

from itertools import product

import pytest
from fastapi.testclient import TestClient

from assetpilot.api.app import create_app
from assetpilot.domain import kinds
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.kinds import BY_NAME, TABLES
from assetpilot.store import rules as stored_rules
from tests.importing.files import errors, load
from tests.inventory import rule_cases as cases
from tests.inventory.rule_cases import BAD_ROWS, CONSEQUENCES, INVARIANTS, OFFICE, POLICIES, Change
from tests.inventory.ways_in import Ways
from tests.support.sql import execute, rows, value

DECLARED_POLICIES = {policy.name: (kind, policy) for kind, policy in kinds.POLICIES}
DECLARED_INVARIANTS = {rule.constraint: rule for kind in BY_NAME.values() for rule in kind.invariants}
ACTIONS, REPORTS = ("tool", "rest", "plugin"), ("file", "sync")


@pytest.fixture
def ways(empty, clock, make_agent, request):
    execute(empty, OFFICE)
    is_http = getattr(request.node, "callspec", None) and request.node.callspec.params.get("way") == "rest"
    if not is_http:
        yield Ways(empty, clock, None)
        return
    with TestClient(create_app(make_agent(empty)), base_url="http://localhost", client=("127.0.0.1", 1)) as http:
        yield Ways(empty, clock, http)


def can_make(way, change):
    kind = BY_NAME[change.kind]
    if way in REPORTS:
        return (kind.in_files or change.row) and None not in change.values.values()  # A blank cell erases nothing.
    return way == "plugin" or not kind.operations or (way == "tool" and change.tool)


def table(cases, ways):
    return [(name, way) for name, way in product(cases, ways) if can_make(way, cases[name].change)]


def state(db):
    return {name: rows(db, f"SELECT * FROM {name} ORDER BY id") for name in TABLES}


def broken(ways):
    """The lasting policies that any record breaks."""
    with ways.db.snapshot() as tx:
        return {
            policy.name
            for kind, policy in kinds.POLICIES
            if policy.is_lasting and stored_rules.faults(tx, kind, policy, range(1, 20), ways.clock.local_now())
        }


def refusal(ways, attempt):
    before = state(ways.db)
    with pytest.raises(AssetPilotError) as refused:
        attempt()
    assert state(ways.db) == before
    return refused.value


def test_every_rule_has_a_case_and_a_name_of_its_own():
    assert sorted(policy.name for _, policy in kinds.POLICIES) == sorted(POLICIES)
    assert sorted(rule.name for _, rule in kinds.CONSEQUENCES) == sorted(CONSEQUENCES)
    assert DECLARED_INVARIANTS.keys() == INVARIANTS.keys()
    assert {name for name, rule in DECLARED_INVARIANTS.items() if rule.is_broken_by} == BAD_ROWS.keys()
    lasting = [name for name, (_, policy) in DECLARED_POLICIES.items() if policy.is_lasting]
    mergeable = [case for case in CONSEQUENCES.values() if case.change.kind != "category_types"]
    assert all(case.merge for case in (*mergeable, *map(POLICIES.get, lasting)))


@pytest.mark.parametrize(("name", "way"), table(CONSEQUENCES, (*ACTIONS, *REPORTS)))
def test_a_consequence_follows_and_is_undone_with_its_cause(ways, name, way):
    case = CONSEQUENCES[name]
    (query, expected), make = case.expected, getattr(ways, way)
    execute(ways.db, case.premise)
    if (name, way) == ("loan_ends_with_asset", "rest"):
        assert "Check it in first" in refusal(ways, lambda: make(case.change)).message
        return
    before = state(ways.db)
    assert value(ways.db, query) != expected

    result = make(case.change)

    assert value(ways.db, query) == expected
    assert broken(ways) == set()
    ways.undo(result.change_id if way in REPORTS else result["change_id"])
    assert state(ways.db) == before


@pytest.mark.parametrize(("name", "way"), table(POLICIES, ACTIONS))
def test_a_policy_refuses_an_action(ways, name, way):
    case = POLICIES[name]
    execute(ways.db, case.premise)
    error = refusal(ways, lambda: getattr(ways, way)(case.change))
    assert case.expected in error.message
    assert error.code == DECLARED_POLICIES[name][1].code


@pytest.mark.parametrize(("name", "way"), table(POLICIES, REPORTS))
def test_a_policy_stores_a_report_and_says_so(ways, name, way):
    case, (_, policy) = POLICIES[name], DECLARED_POLICIES[name]
    execute(ways.db, case.premise)

    report = getattr(ways, way)(case.change)

    assert (report.rejected, bool(report.change_id)) == (0, True)
    assert any(case.expected in each.message for each in report.warnings.items) == policy.is_lasting
    assert (name in broken(ways)) == policy.is_lasting


@pytest.mark.parametrize("name", [name for name, case in (CONSEQUENCES | POLICIES).items() if case.merge])
def test_a_merge_is_refused_or_leaves_every_rule_kept(ways, name):
    case = (CONSEQUENCES | POLICIES)[name]
    setup, kind, ids = case.merge
    execute(ways.db, setup)
    if name in CONSEQUENCES and not case.premise_comes_later:
        ways.merge(kind, ids)
        assert value(ways.db, case.expected[0]) == case.expected[1]
        assert broken(ways) == set()
    else:
        assert refusal(ways, lambda: ways.merge(kind, ids)).code in ("conflict", "not_available")


@pytest.mark.parametrize("name", [name for name, case in (CONSEQUENCES | POLICIES).items() if case.premise_comes_later])
def test_an_undo_does_not_break_a_rule_with_what_came_later(ways, name):
    case = (CONSEQUENCES | POLICIES)[name]
    back = ways.statement_back(case.change)
    ways.plugin(case.change)
    taken_back = ways.sql(back)["change_id"]
    ways.sql(case.premise)

    if name in POLICIES and not DECLARED_POLICIES[name][1].is_lasting:
        assert ways.undo(taken_back).total_changes
    else:
        assert refusal(ways, lambda: ways.undo(taken_back)).code == "undo_conflict"
    assert broken(ways) == set()


def test_an_undo_does_not_restart_work_on_what_has_since_been_lost(ways):
    execute(ways.db, cases.insert("maintenance_tasks", **cases.TASK, status="in_progress", takes_down=False))
    finished = ways.call("update_maintenance", {"task": 1, "action": "finish"})["change_id"]
    ways.sql(cases.A1_LOST)
    assert "no work on it can start" in refusal(ways, lambda: ways.undo(finished)).message


def test_an_undo_puts_back_a_breach_that_was_there_before(ways):
    case = POLICIES["seat_is_for_no_leaver"]
    execute(ways.db, case.premise)
    ways.file(case.change)
    ways.undo(ways.call("remove_records", {"kind": "licence_seats", "records": ["1"]})["change_id"])
    assert broken(ways) == {"seat_is_for_no_leaver"}


@pytest.mark.parametrize("name", INVARIANTS)
def test_an_invariant_holds_and_is_put_in_words(ways, name):
    error = refusal(ways, lambda: ways.sql(INVARIANTS[name]))
    assert (error.code, error.details["constraint"]) == (DECLARED_INVARIANTS[name].code, name)
    assert name not in error.message
    assert "violates" not in error.message


def test_every_constraint_that_was_given_a_name_is_declared(empty):
    named = rows(
        empty,
        """SELECT conname FROM pg_constraint JOIN pg_class ON pg_class.oid = conrelid
           WHERE contype IN ('c', 'u') AND relname = ANY (:tables) AND conname NOT LIKE relname || '%'""",
        tables=list(TABLES),
    )
    assert {row["conname"] for row in named} <= DECLARED_INVARIANTS.keys()


@pytest.mark.parametrize("name", BAD_ROWS)
def test_an_import_names_the_row_that_breaks_an_invariant_and_can_load_the_others(ways, name):
    kind, file = BAD_ROWS[name]
    assert [(row, text) for row, _, text in errors(ways.db, file, kind=kind)] == [
        (3, DECLARED_INVARIANTS[name].message)
    ]
    report = load(ways.db, file, kind=kind, skip_invalid=True)
    assert (report.created, report.rejected) == (1, 1)


def test_a_dry_run_tells_what_would_follow_and_its_plan_covers_that(ways):
    execute(ways.db, f"{cases.seat(asset_id=1)}; {cases.insert('maintenance_tasks', **cases.TASK)}")
    before = state(ways.db)
    rehearsed = ways.file(cases.A1_RETIRES, dry_run=True)
    assert "As a result: 1 seat released and 1 task cancelled." in rehearsed.notes
    assert state(ways.db) == before

    execute(ways.db, cases.reserved(1, 1))
    assert refusal(ways, lambda: ways.file(cases.A1_RETIRES, confirm=rehearsed.plan)).code == "inventory_moved"


def test_a_file_that_has_not_changed_does_not_reverse_a_consequence(ways):
    tasks = "asset,kind,due_on,status\nA1,repair,2026-11-20,scheduled\n"
    load(ways.db, tasks)
    ways.file(cases.A1_RETIRES)
    assert load(ways.db, tasks).updated == 0
    assert value(ways.db, "SELECT status FROM maintenance_tasks") == "cancelled"


def test_a_leaving_date_that_is_still_to_come_takes_nothing_away(ways):
    execute(ways.db, cases.seat(person_id=1))
    ways.file(Change("people", {"retired_on": "2026-11-06"}, id=1))
    assert value(ways.db, cases.SEATS) == 1


def test_what_a_source_reported_can_be_put_right_step_by_step(ways):
    load(ways.db, "licence,person\nSketch,Ann\nSketch,Bob\nSketch,Cy\n")
    load(ways.db, "tag,custodian\nA1,Ann\n")
    load(ways.db, "name,retired_on\nAnn,2026-11-01\n", kind="people")
    load(ways.db, "licence,person\nFigma,Ann\n")
    ways.tool(Change("licences", {"notes": "Order more."}, id=1))
    ways.tool(Change("people", {"retired_on": "2026-11-02"}, id=1))
    assert "too few seats" in refusal(ways, lambda: ways.tool(Change("licences", {"seats": 0}, id=1))).message
    assert broken(ways) == {"enough_seats", "leaver_holds_nothing", "custodian_is_no_leaver", "seat_is_for_no_leaver"}

    ways.tool(Change("licences", {"seats": 2}, id=1))
    assert ways.call("offboard_person", {"person": "Ann", "returned": ["A1"]})["seats_released"] == 1
    assert broken(ways) == set()


def test_removing_a_handout_gives_back_only_what_it_took(ways):
    load(ways.db, "stock,person,quantity,given_on\nCable,Ann,4,2026-10-01\n")
    ways.tool(Change("handouts", {"stock_id": 1, "person_id": 2, "quantity": 3}))
    left = "SELECT quantity FROM stock WHERE id = 1"
    assert value(ways.db, left) == 7
    told = ways.call("remove_records", {"kind": "handouts", "records": ["1", "2"]})["warnings"]
    assert value(ways.db, left) == 10
    assert told == [
        "3 items went back into stock.",
        "The stock was not raised by the 4 items of imported handouts, which never lowered it.",
    ]


def test_a_merge_keeps_the_work_that_is_in_progress(ways):
    execute(ways.db, cases.insert("maintenance_tasks", **cases.TASK))
    ways.sql(cases.insert("maintenance_tasks", **cases.TASK | {"asset_id": 2}, status="in_progress"))
    ways.merge("assets", "1,2")
    assert [row["status"] for row in state(ways.db)["maintenance_tasks"]] == ["cancelled", "in_progress"]
    assert value(ways.db, cases.STATUS) == "maintenance"


def test_assets_in_any_two_states_merge_or_are_refused_in_plain_words(ways):
    def states(asset):
        status = f"UPDATE assets SET status = '{{}}', custodian_id = {{}} WHERE id = {asset}"
        unheld = [status.format(each, "NULL") for each in ("available", "in_use", "maintenance", "lost", "retired")]
        held = [status.format(each, 1) for each in ("in_use", "maintenance", "lost", "retired")]
        lent = [f"{cases.lent(asset, 1)}; {status.format(each, 1)}" for each in ("checked_out", "maintenance", "lost")]
        return [*unheld, *held, *lent]

    merged = 0
    for kept, dropped in product(states(1), states(2)):
        execute(ways.db, "DELETE FROM checkouts; DELETE FROM assets")
        execute(ways.db, f"INSERT INTO assets (id, tag, name) VALUES (1, 'A1', 'A'), (2, 'A2', 'A'); {kept}; {dropped}")
        try:
            ways.merge("assets", "1,2")
            merged += 1
        except AssetPilotError as error:
            assert "constraint" not in error.details, (kept, dropped, error.message)
    assert merged > 60
