"""The older tools, the routes and the reminders all ask one engine, so their answers agree."""

import pytest

from assetpilot.domain.kinds import REMINDERS
from assetpilot.inventory.finding import Lookup
from assetpilot.store.secrecy import survey
from tests.privacy.looking import PRODUCT_KEY, tool
from tests.support.sql import execute, value

MESS = """
UPDATE assets SET name = 'Café 50% off', category = 'Teléfono' WHERE id = 1;
UPDATE assets SET category = 'laptops' WHERE category = 'Laptop' AND status = 'available';
UPDATE people SET department = 'Fínance' WHERE name = 'Peter Kuhn';
UPDATE checkouts SET due_on = NULL
WHERE id = (SELECT max(id) FROM checkouts WHERE in_at IS NULL AND due_on > '2026-11-05');
"""


@pytest.fixture
def client(serve, demo):
    execute(demo, MESS)
    return serve(agent_rate_limit=1000)


def data(client, name, /, **arguments):
    return tool(client, name, **arguments)["data"]


def test_every_face_counts_the_same_overdue_loans(client, demo, clock):
    overdue = value(demo, "SELECT count(*) FROM checkouts WHERE in_at IS NULL AND due_on < :day", day=clock.today())
    undated = value(demo, "SELECT count(*) FROM checkouts WHERE in_at IS NULL AND due_on IS NULL")
    watch = next(each for each in client.get("/api/attention").json()["data"] if each["title"] == "Overdue loans")
    with demo.snapshot() as tx:
        reminded = Lookup(tx, "checkouts", clock, REMINDERS["checkout.overdue"][1].where(clock.today())).count()

    assert overdue > 0
    assert {
        reminded,
        watch["total"],
        data(client, "find_records", kind="checkouts", where=watch["where"])["total"],
        data(client, "search_assets", overdue=True)["total"],
        data(client, "report_assets", filters={"overdue": True})["assets"],
        data(client, "summarize_fleet")["checkouts"]["overdue"],
    } == {overdue}
    assert watch["notes"][0].startswith(f"due_on is blank in {undated} checkout")


def test_a_sign_that_folds_into_a_wildcard_is_still_only_a_sign(client):
    percent = "\N{FULLWIDTH PERCENT SIGN}"
    assert [each["id"] for each in data(client, "search_assets", query=percent)["assets"]] == [1]
    assert [each["id"] for each in client.get("/api/assets", params={"q": f"50{percent}"}).json()["data"]] == [1]


def test_the_older_filters_ignore_accents_as_a_search_does(client):
    assert data(client, "search_assets", category="telefono")["total"] == 1
    people = client.get("/api/people", params={"q": "kuhn", "department": "finance"}).json()["data"]
    assert [each["name"] for each in people] == ["Peter Kuhn"]


def test_a_category_has_one_spelling_in_all_of_its_groups(client):
    found = data(client, "find_records", kind="assets", group_by=["category", "status"], limit=200)["groups"]
    report = data(client, "report_assets", group_by=["category", "status"], limit=200)["groups"]["items"]

    counts = {(each["category"], each["status"]): each["count"] for each in found}
    assert counts == {tuple(each["group"].values()): each["assets"] for each in report}
    assert ("Laptop", "available") in counts


def test_a_group_without_costs_is_placed_as_one_that_cost_nothing(client, demo):
    execute(
        demo,
        """INSERT INTO assets (tag, name, model, purchase_cost)
           VALUES ('Z1', 'Gift', 'Free', 0), ('Z2', 'Gift', 'Unpriced', NULL), ('Z3', 'Gift', 'Unpriced', NULL)""",
    )
    groups = data(client, "report_assets", filters={"query": "gift"}, group_by="model")["groups"]["items"]
    assert [(each["group"]["model"], each["without_cost"]) for each in groups] == [("Unpriced", 2), ("Free", 0)]


def test_the_programs_own_fields_are_not_a_users_and_hide_none_of_theirs(client, demo):
    assert tool(client, "find_records", kind="assets", sort=["tag.exact"])["error"]["code"] == "invalid_input"
    execute(demo, """UPDATE assets SET extra = '{"names": "zebra"}' WHERE id = 2""")
    where = [{"field": "names", "op": "contains", "value": "zebra"}]
    assert data(client, "find_records", kind="assets", where=where)["total"] == 1
    assert data(client, "search_assets", query="zebra")["total"] == 0


def test_totals_and_lists_hide_a_stored_secret_wherever_it_is(client, demo):
    with demo.transaction() as tx:
        tx.execute("UPDATE assets SET category = :key, model = :key WHERE id = 1", key=PRODUCT_KEY)
        tx.execute(
            "UPDATE assets SET name = :key WHERE id IN (SELECT asset_id FROM maintenance_tasks)", key=PRODUCT_KEY
        )
        tx.execute("UPDATE people SET department = :key", key=PRODUCT_KEY)
        tx.execute("UPDATE locations SET city = :key", key=PRODUCT_KEY)
        tx.execute("UPDATE dependencies SET group_name = :key WHERE group_name IS NULL", key=PRODUCT_KEY)
        survey(tx)
    answers = {
        path: client.get(f"/api/{path}").text
        for path in ("people", "locations", "dependencies", "exports/dependencies")
    }
    for name, arguments in (
        ("report_assets", {"group_by": ["category", "model", "department"], "limit": 200}),
        ("summarize_fleet", {}),
        ("get_service", {"service": "Billing API"}),
        ("list_maintenance", {}),
        ("search_assets", {"category": "unheard of"}),
    ):
        answers[name] = str(tool(client, name, **arguments))

    assert [name for name, text in answers.items() if PRODUCT_KEY in text or "[redacted]" not in text] == []
    groups = data(client, "find_records", kind="assets", group_by=["category"], limit=200)["groups"]
    assert {"category": "[redacted]", "count": 1} in groups
