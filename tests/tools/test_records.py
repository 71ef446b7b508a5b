"""Creating, changing, removing and merging records of any kind, on the small office."""

import pytest

from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.kinds import TABLES
from assetpilot.execution.approval.mcp_approval import carry_out
from assetpilot.store.audit import proposals
from assetpilot.tools.contract import ToolContext
from tests.support.sql import execute, rows, value
from tests.tools.calls import OPERATOR, at_once, code_of

MODEL = Caller("mcp", "A model", Role.OPERATOR, "mcp")


def contents(db):
    return {table: rows(db, f"SELECT * FROM {table} ORDER BY 1, 2") for table in (*TABLES, "sightings")}


def create(tools, kind, *records):
    return tools.data("create_records", kind=kind, records=list(records))


def update(tools, kind, record, **values):
    return tools.data("update_records", kind=kind, records=[record], values=values)


def asset(tools, tag):
    return tools.data("get_asset", asset=tag)


def test_records_are_created_by_reference_and_may_lie_within_each_other(tools):
    create(tools, "locations", {"name": "Rack 1", "parent": "Hall"}, {"Name": "Hall", "parent": "depot", "city": ""})
    made = create(
        tools,
        "assets",
        {"tag": "D1", "model": "PM893", "parent": "H1"},
        {
            "tag": "H1",
            "name": "host",
            "Status": "In Use",
            "location": "rack 1",
            "custodian": "cy",
            "extra": {"RAM": 64},
        },
    )

    assert [each["name"] for each in made["created"]["items"]] == ["D1", "H1"]
    host, disk = asset(tools, "H1"), asset(tools, "D1")
    assert (host["extra"], host["components"]["items"][0]["tag"]) == ({"RAM": "64"}, "D1")
    assert (disk["name"], disk["status"], disk["parent"]["tag"]) == ("PM893", "in_use", "H1")
    assert tools.tags(location="Depot") == ["D1", "H1"]
    assert (
        "within itself"
        in tools.error("update_records", kind="assets", records=["H1"], values={"parent": "D1"})["message"]
    )


@pytest.mark.parametrize(
    ("kind", "records", "code", "said"),
    [
        ("assets", [{"tag": "N1"}, {"tag": "n1"}], "conflict", "records.1: Another asset has this tag"),
        ("assets", [{"tag": "N1"}, {"tag": "N2", "purchased_on": "soon"}], "invalid_input", "records.1.purchased_on"),
        ("assets", [{"tag": "N1", "colour": "red"}], "invalid_input", 'write "extra.colour"'),
        ("assets", [{"tag": "N1", "book_value": 3}], "invalid_input", "worked out"),
        ("assets", [{"tag": "N1", "location": "Atlantis"}], "not_found", "Depot"),
        ("assets", [{"tag": "N1", "location": "Depot", "location_id": 1}], "invalid_input", "given twice"),
        ("people", [{"name": "New"}, {"name": "Twin", "email": "ADA@example.com"}], "conflict", "this email"),
        ("checkouts", [{"asset": "L1"}], "invalid_input", "checkout_asset"),
        ("maintenance", [{"asset": "L1"}], "invalid_input", "schedule_maintenance"),
        (
            "dependencies",
            [{"source": "Wiki", "target": "L1"}, {"source": "L1", "target": "L1"}],
            "invalid_input",
            "itself",
        ),
    ],
)
def test_one_bad_record_creates_none(tools, kind, records, code, said):
    before = contents(tools.db)
    error = tools.error("create_records", kind=kind, records=records)
    assert error["code"] == code and said in error["message"]
    assert contents(tools.db) == before


def test_an_update_leaves_other_fields_alone_and_counts_what_it_changed(tools):
    update(tools, "assets", "L1", **{"extra.Cost Centre": 7, "extra.Colour": "red"})
    laptops = [{"field": "category", "value": "laptop"}]
    done = tools.data("update_records", kind="assets", where=laptops, values={"cost_centre": "7", "serial": None})
    again = tools.data("update_records", kind="assets", where=laptops, values={"cost centre": 7})

    assert (done["matched"], done["updated"]["total"], again["updated"]["total"]) == (3, 3, 0)
    assert (asset(tools, "L1")["extra"], asset(tools, "L2")["serial"]) == ({"Cost Centre": "7", "Colour": "red"}, None)
    nothing = tools.error(
        "update_records", kind="assets", where=[{"field": "model", "value": "x"}], values={"name": "y"}
    )
    assert nothing["code"] == "not_found" and "meets this condition" in nothing["message"]
    assert tools.error("update_records", kind="assets", where=[], values={"name": "y"})["code"] == "invalid_input"


def test_retiring_an_asset_deals_with_its_holder_tasks_seats_and_reservations(tools):
    create(tools, "licences", {"name": "SQL", "seats": 1})
    create(tools, "licence_seats", {"licence": "SQL", "asset": "S1"})
    create(tools, "reservations", {"asset": "L2", "person": "cy", "starts_on": "2026-12-01", "ends_on": "2026-12-02"})
    before = contents(tools.db)
    done = tools.call("remove_records", {"kind": "assets", "records": ["S1", "L2", "R1"]})["data"]

    assert (done["retired"]["total"], done["deleted"]["items"][0]["name"]) == (2, "R1")
    assert done["warnings"][0] == (
        "As a result: 1 checkout ended, 1 seat released, 2 tasks cancelled and 1 reservation released."
    )
    assert "still needed by Billing and Wiki" in done["warnings"][1]
    assert asset(tools, "S1")["custodian"] is asset(tools, "L2")["open_checkout"] is None
    tools.data("undo_change", change=done["change_id"])
    assert contents(tools.db) == before


def test_merged_people_have_both_histories_and_come_apart_again(tools):
    update(tools, "people", "cy", department="IT", manager="amoss", **{"extra.Desk": "4"})
    before = contents(tools.db)
    merged = tools.data("merge_records", kind="people", keep="amoss", drop="cy")

    assert merged["moved"] == {"assets": 2, "services": 1, "checkouts": 2}
    assert (merged["filled"], merged["discarded"]) == (["department", "extra"], {"name": "Cy Young", "username": "cy"})
    past = tools.data("get_history", person="amoss", limit=50)
    told = [change["summary"] for change in past["changes"]["items"]]
    assert past["checkouts"]["total"] == 4 and "Cy Young was merged into Ada Moss." in told
    assert any("department changed from none to IT" in each and each.startswith("Cy Young") for each in told)
    assert {each["person"]["name"] for each in tools.data("get_history", node="S1")["custodians"]["items"]} == {
        "Ada Moss"
    }
    tools.data("undo_change")
    assert contents(tools.db) == before


def test_merged_assets_keep_the_loan_the_graph_and_the_sightings(tools):
    create(
        tools,
        "dependencies",
        {"source": "Wiki", "target": "L1"},
        {"source": "Wiki", "target": "L2"},
        {"source": "L1", "target": "L2"},
    )
    execute(tools.db, "INSERT INTO sightings (asset_id, source) VALUES (2, 'jamf'), (2, 'file'), (1, 'file')")
    before = contents(tools.db)
    merged = tools.data("merge_records", kind="assets", keep="L1", drop="L2")

    kept = asset(tools, "L1")
    assert (kept["status"], kept["custodian"]["name"], len(kept["sources"])) == ("checked_out", "Ada Byron", 2)
    assert (merged["repeats_removed"], merged["discarded"]["serial"]) == ({"dependencies": 2}, "SN-2")
    assert "someone's hands" in tools.error("merge_records", kind="assets", keep="L1", drop="L3")["message"]
    tools.data("undo_change")
    assert contents(tools.db) == before


def test_undo_takes_the_callers_latest_change_and_cannot_itself_be_undone(tools):
    assert tools.error("undo_change")["code"] == "nothing_to_undo"
    update(tools, "assets", "L1", name="First")
    update(tools, "assets", "L1", name="Second")
    undone = tools.call("undo_change", {})["data"]
    assert undone["changes"]["items"] == ["L1, asset: name Second → First"]
    assert "cannot be undone" in tools.error("undo_change", change=undone["change_id"])["message"]
    assert code_of(tools.call("undo_change", {}, MODEL)) == "nothing_to_undo"
    assert (
        code_of(
            tools.call(
                "undo_change",
                {
                    "change": value(
                        tools.db,
                        "SELECT CAST(id AS text) FROM change_sets WHERE operation = 'update_records' ORDER BY position",
                    )
                },
                MODEL,
            )
        )
        == "approval_required"
    )


def approve(tools, held):
    executor = tools.executor
    with tools.db.transaction() as tx:
        proposal = proposals.get(tx, held["error"]["details"]["proposal_id"], executor.clock.now())
        return carry_out(ToolContext(tx, MODEL, executor.clock), executor.registry, executor.policy, proposal, "Olga")


def test_an_approval_holds_though_new_records_get_other_ids(tools):
    hosts = [{"tag": f"N{n}", "parent": "N0" if n else None} for n in range(6)]
    tools.call("create_records", {"kind": "assets", "records": hosts}, MODEL)
    held = tools.call(
        "create_records",
        {
            "kind": "dependencies",
            "records": [{"source": "Wiki", "target": "S1", "group": "g"}]
            + [{"source": "Wiki", "target": tag} for tag in ("L1", "L2", "L3", "P1", "P2")],
        },
        MODEL,
    )

    assert approve(tools, held) is None
    assert asset(tools, "N0")["components"]["total"] == 5


def test_an_approval_covers_exactly_the_records_that_were_shown(tools):
    everything = {"kind": "assets", "where": [{"field": "supplier", "op": "empty"}], "values": {"supplier": "Acme"}}
    held = tools.call("update_records", everything, MODEL)
    assert held["error"]["details"]["assets"] == 8
    create(tools, "assets", {"tag": "LATE"})

    assert approve(tools, held).code == "proposal_changed"
    assert value(tools.db, "SELECT count(supplier) FROM assets") == 0


def test_thousands_are_written_in_as_many_statements_as_a_few(tools, monkeypatch):
    from assetpilot.store.transaction import Transaction

    sent, send = [], Transaction._run
    monkeypatch.setattr(Transaction, "_run", lambda self, sql, params: sent.append(sql) or send(self, sql, params))

    def statements(prefix, number):
        sent.clear()
        tags = [f"{prefix}{n}" for n in range(number)]
        create(tools, "assets", *({"tag": tag, "serial": tag, "location": "Depot"} for tag in tags))
        create(tools, "dependencies", *({"source": tag, "target": "S1"} for tag in tags[::2]))
        tools.data("update_records", kind="assets", records=tags, values={"extra.Batch": prefix})
        tools.data("remove_records", kind="assets", where=[{"field": "Batch", "value": prefix}])
        return len(sent)

    statements("first-", 4)  # Without any custom field, there is less to look up.
    # A value that most records have is too common for the index, and reading them all takes one statement more.
    assert statements("many-", 2000) == statements("few-", 4) + 1


def test_the_last_seat_and_the_last_item_go_once(tools):
    create(tools, "licences", {"name": "CAD", "seats": 2, "unlisted_seats": 1})
    create(tools, "stock", {"name": "Toner", "quantity": 1})
    people = ("abyron", "amoss", "cy")
    for kind, thing in (("licence_seats", {"licence": "CAD"}), ("handouts", {"stock": "Toner"})):
        records = [[thing | {"person": person}] for person in people]
        tries = at_once(
            3,
            lambda n, kind=kind, records=records: tools.call(
                "create_records", {"kind": kind, "records": records[n]}, OPERATOR
            ),
        )
        assert sorted(map(code_of, tries)) == ["not_available", "not_available", "ok"]
    assert (
        "too few seats"
        in tools.error("update_records", kind="licences", records=["CAD"], values={"seats": 1})["message"]
    )


def test_stock_follows_its_handouts(tools):
    create(
        tools,
        "stock",
        *({"name": "Mouse", "location": place, "quantity": 5, "reorder_at": 2} for place in ("Depot", "Paris")),
    )
    assert (
        tools.error("create_records", kind="handouts", records=[{"stock": "mouse", "person": "cy"}])["code"]
        == "ambiguous"
    )
    given = create(tools, "handouts", {"stock": "Mouse (Depot)", "person": "cy", "quantity": 3})

    def left():
        return value(tools.db, "SELECT quantity FROM stock WHERE location_id = 3")

    assert (left(), given["warnings"]) == (2, ["Mouse has 2 left, and is to be reordered at 2."])
    update(tools, "handouts", 1, quantity=1)
    update(tools, "stock", "Mouse (Depot)", quantity={"add": 10})
    assert left() == 14
    tools.data("remove_records", kind="handouts", records=[1])
    assert left() == 15
