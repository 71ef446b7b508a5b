"""Totals, sorts and comparisons of amounts in several currencies, totals across a link, and samples."""

import io
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from assetpilot.domain.exchange import Rate, conversions_to
from assetpilot.domain.questions import Question
from assetpilot.importing.exporter import write_export
from assetpilot.store.database import Database
from assetpilot.store.scratch import scratch_database
from tests.support.sql import execute
from tests.tools.calls import Tools

COMPANY = """
    INSERT INTO people (name, department) VALUES ('Ann', 'Sales'), ('Bo', 'sales'), ('Cy', 'IT');
    INSERT INTO assets (tag, name, category, model, purchase_cost, currency, purchased_on) VALUES
        ('A1', 'A1', 'Laptop', 'T14', 900, 'GBP', '2024-05-01'), ('A2', 'A2', 'Laptop', 'T14', 1100, 'USD', NULL),
        ('A3', 'A3', 'Laptop', 'X1', 150000, 'JPY', '2023-02-01'), ('A4', 'A4', 'Phone', 'P', 500, NULL, NULL),
        ('A5', 'A5', 'Phone', 'P', NULL, 'CHF', NULL), ('A6', 'A6', 'Dock', 'D', 100, 'CHF', NULL),
        ('A7', 'A7', 'Dock', 'D', 50, 'CHF', NULL);
    INSERT INTO exchange_rates (currency, in_currency, rate, starts_on) VALUES
        ('GBP', 'USD', 1.2, '2025-01-01'), ('GBP', 'USD', 1.25, '2026-01-01'), ('GBP', 'USD', 9, '2030-01-01'),
        ('USD', 'JPY', 160, '2026-01-01');
    INSERT INTO licences (name, seats, cost) VALUES ('CAD', 5, 1000), ('Mail', 5, 100), ('Free', 5, NULL);
    INSERT INTO licence_seats (licence_id, person_id) VALUES (1, 1), (1, 2), (1, 3), (2, 1), (3, 1);
    INSERT INTO maintenance_tasks (asset_id, kind, due_on, status, cost, currency) VALUES
        (1, 'repair', '2026-03-01', 'done', 100, 'GBP'), (1, 'repair', '2026-04-01', 'done', 51, 'GBP'),
        (2, 'repair', '2026-03-01', 'done', NULL, NULL), (3, 'repair', '2026-03-01', 'done', 16000, 'JPY');
    INSERT INTO stock (name, quantity) SELECT 'Item ' || n, n FROM generate_series(1, 300) n"""
LAPTOPS, DOCKS = ({"field": "category", "value": each} for each in ("laptop", "dock"))
RATES = "on 2026-11-05: 1 GBP = 1.25 USD (from 2026-01-01) and 1 USD = 160 JPY (from 2026-01-01)."


@pytest.fixture(scope="module")
def db(server_url, empty_template):
    with scratch_database(server_url, empty_template) as url, Database.at(url) as db:
        execute(db, COMPANY)
        yield db


@pytest.fixture(scope="module")
def nowhere(db, clock):
    """An installation that names no currency."""
    return Tools(db, clock)


@pytest.fixture(scope="module")
def american(db, clock):
    return Tools(db, replace(clock, currency="USD"))


def find(tools, *where, **more):
    return tools.data("find_records", **{"kind": "assets", "where": list(where)} | more)


def refusal(tools, *where, **more):
    return tools.error("find_records", **{"kind": "assets", "where": list(where)} | more)["message"]


def cost(op, value):
    return {"field": "purchase_cost", "op": op, "value": value}


def tags(answer):
    return [record["tag"] for record in answer["records"]]


def says(answer, text):
    return any(text in note for note in answer["notes"])


def test_each_currency_is_totalled_apart(nowhere, american):
    found = find(nowhere, sum="purchase_cost", maximum="purchase_cost")

    assert (found["sum"], found["maximum"]) == ({"purchase_cost": None},) * 2
    assert found["sum_by_currency"] == {
        "purchase_cost": {"CHF": 150, "GBP": 900, "JPY": 150000, "USD": 1100, "unspecified": 500}
    }
    assert found["maximum_by_currency"]["purchase_cost"]["CHF"] == 100
    assert says(found, "purchase_cost is blank in 1 asset. They add nothing to the sum.")
    assert find(american, sum="purchase_cost")["sum_by_currency"]["purchase_cost"]["USD"] == 1600


def test_a_group_in_one_currency_has_a_total_that_names_it(american):
    groups = {each["model"]: each for each in find(american, group_by="model", average="purchase_cost")["groups"]}

    assert groups["D"] == {
        "model": "D",
        "count": 2,
        "average": {"purchase_cost": 75},
        "average_by_currency": {"purchase_cost": {"CHF": 75}},
    }
    assert groups["T14"]["average"] == {"purchase_cost": None}
    assert groups["T14"]["average_by_currency"] == {"purchase_cost": {"GBP": 900, "USD": 1100}}


def test_conversion_uses_the_rates_in_force_and_names_them(nowhere):
    found = find(nowhere, LAPTOPS, sum="purchase_cost", currency="usd", fields=["tag", "purchase_cost"])

    assert found["sum"] == {"purchase_cost": 1125 + 1100 + 937.5}
    assert found["records"][0] == {"id": 1, "tag": "A1", "purchase_cost": 1125, "currency": "USD"}
    assert found["notes"] == [f"Amounts are converted to USD at the rates in force {RATES}"]
    assert find(nowhere, LAPTOPS, sum="purchase_cost", currency="GBP")["sum"] == {"purchase_cost": 900 + 880 + 750}


@pytest.mark.parametrize(
    "asked", [{"sum": "purchase_cost"}, {"sort": "purchase_cost"}, {"fields": "*"}, {"where": [cost("gt", 5)]}]
)
def test_a_missing_rate_is_an_error_that_names_it(american, asked):
    assert "no rate from CHF to USD" in refusal(american, currency="USD", **asked)


def test_an_amount_without_a_currency_is_not_converted_by_guess(nowhere):
    message = refusal(nowhere, {"field": "category", "value": "phone"}, sum="purchase_cost", currency="USD")

    assert "Some amounts name no currency" in message and "ASSETPILOT_CURRENCY" in message


def test_a_sort_converts_or_else_keeps_currencies_apart(american):
    by_worth, apart = find(american, LAPTOPS, sort="-purchase_cost"), find(american, sort="-purchase_cost")

    assert [(each["purchase_cost"], each["currency"]) for each in by_worth["records"]] == [
        (900, "GBP"),
        (1100, "USD"),
        (150000, "JPY"),
    ]
    assert says(by_worth, RATES)
    assert tags(apart) == ["A6", "A7", "A1", "A3", "A2", "A4", "A5"]
    assert says(apart, "no rate from CHF to USD") and says(apart, "the first is not the overall largest")


def test_groups_are_ranked_by_worth_or_not_at_all(american):
    asked = {"group_by": "model", "sum": "purchase_cost", "sort": "-purchase_cost"}

    assert [each["model"] for each in find(american, LAPTOPS, **asked)["groups"]] == ["T14", "X1"]
    assert "no rate from CHF to USD" in refusal(american, **asked)


@pytest.mark.parametrize(
    ("where", "expected", "note"),
    [
        ([LAPTOPS, cost("gt", 1000)], ["A1", "A2"], RATES),
        ([LAPTOPS, cost("ge", "£890")], ["A1"], "converted to GBP"),
        ([cost("lt", "$1,000")], ["A3", "A4"], "cannot be compared in USD for 2 assets. They are left out."),
        ([cost("eq", "100 chf")], ["A6"], "no rate from GBP, JPY and USD to CHF"),
        ([cost("gt", 60), DOCKS], ["A6"], "purchase_cost is compared in CHF."),
        ([cost("gt", 0)], ["A1", "A2", "A3", "A4", "A6", "A7"], "purchase_cost is blank in 1 asset."),
        ([{"has": "maintenance", "where": [{"field": "cost", "op": "gt", "value": 110}]}], ["A1"], RATES),
        ([{"field": "currency", "value": "usd"}], ["A2", "A4"], None),
    ],
)
def test_a_comparison_is_made_in_one_currency(american, where, expected, note):
    found = find(american, *where)

    assert (tags(found), found["total"]) == (expected, len(expected))
    assert says(found, note) if note else found["notes"] == []


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (cost("gt", 1000), "say which currency the value is in"),
        (cost("gt", "1000 kr"), "could be DKK or ISK or NOK or SEK"),
        (cost("gt", "1000 apples"), "is not a currency"),
        (cost("in", ["£1", "€1"]), "in one currency"),
    ],
)
def test_a_comparison_whose_currency_is_open_is_refused(nowhere, condition, expected):
    assert expected in refusal(nowhere, condition)


def test_equal_numbers_in_different_currencies_are_different_groups(nowhere):
    groups = find(nowhere, kind="maintenance", group_by="asset.purchase_cost")["groups"]

    assert groups[0] == {"asset.purchase_cost": 900, "asset.currency": "GBP", "count": 2}


def test_amounts_that_name_no_currency_are_answered_plainly(nowhere):
    found = find(nowhere, kind="licences", sum="cost", average="cost", fields="cost")

    assert (found["sum"], found["average"], found["records"][0]) == (
        {"cost": 1100},
        {"cost": 550},
        {"id": 1, "cost": 1000},
    )
    assert "sum_by_currency" not in found


def test_a_linked_record_counts_once(nowhere):
    found = find(
        nowhere, kind="licence_seats", group_by="person.department", sum="licence.cost", average="licence.cost"
    )

    assert (found["sum"], found["average"]) == ({"licence.cost": 1100}, {"licence.cost": 550})
    assert [(each["count"], each["sum"]["licence.cost"]) for each in found["groups"]] == [(4, 1100), (1, 1000)]
    assert says(found, "licence.cost counts each licence once") and says(found, "may add up to more than the total")
    assert find(nowhere, kind="maintenance", sum="asset.purchase_cost")["sum_by_currency"] == {
        "asset.purchase_cost": {"GBP": 900, "JPY": 150000, "USD": 1100}
    }


def test_the_models_that_are_repaired_most_and_their_average_cost(american):
    found = find(american, kind="maintenance", group_by="asset.model", average="cost", minimum="cost", currency="USD")

    assert [(each["asset.model"], each["count"], each["average"]["cost"]) for each in found["groups"]] == [
        ("T14", 3, 94.38),
        ("X1", 1, 100),
    ]
    assert says(found, "cost is blank in 1 task. They are left out of the average.")
    asked = {"group_by": "asset.model", "sum": "cost", "average": "cost", "currency": "USD", "kind": "maintenance"}
    assert find(american, sort="-average.cost", **asked)["groups"][0]["asset.model"] == "X1"
    assert find(american, sort="-cost", **asked)["groups"][0]["asset.model"] == "T14"


def test_dates_have_a_least_and_nothing_has_no_total(nowhere):
    assert find(nowhere, minimum="purchased_on")["minimum"] == {"purchased_on": "2023-02-01"}
    assert find(nowhere, {"field": "tag", "value": "none"}, average="purchase_cost")["average"] == {
        "purchase_cost": None
    }
    assert "only numbers, dates and times" in refusal(nowhere, maximum="model")
    assert "would count some twice" in refusal(nowhere, kind="locations", sum="assets.count")


def exported(db, clock, **asked):
    file = io.BytesIO()
    write_export(db, clock, "assets", Question(**asked), "csv", "", file)
    return file.getvalue().decode().splitlines()


def test_no_column_of_an_export_mixes_currencies(db, clock):
    assert exported(db, clock, query="T14", group_by=("model",), sum=("purchase_cost",)) == [
        "model,count,sum of purchase_cost (GBP),sum of purchase_cost (USD)",
        "T14,2,900,1100",
    ]
    assert exported(db, clock, query="T14", sum=("purchase_cost",), currency="GBP") == [
        "count,sum of purchase_cost,currency of purchase_cost",
        "2,1780,GBP",
    ]
    assert exported(db, clock, query="X1", fields=("tag", "purchase_cost")) == [
        "tag,purchase_cost,currency",
        "A3,150000,JPY",
    ]


def test_the_latest_rate_wins_whichever_way_round_it_is():
    rates = [
        Rate("USD", "GBP", Decimal("0.5"), date(2026, 2, 1)),
        Rate("GBP", "USD", Decimal("1.25"), date(2026, 1, 1)),
    ]

    assert conversions_to("USD", rates)["GBP"].factor == 2


def test_a_sample_is_the_same_for_the_same_seed(nowhere):
    def drawn(**asked):
        return find(nowhere, {"field": "quantity", "op": "gt", "value": 100}, kind="stock", sample=40, **asked)

    first = drawn(seed=7, sum="quantity")
    quantities = [each["quantity"] for each in first["records"]]

    assert (first["total"], first["sampled_from"], len(set(quantities))) == (40, 200, 40)
    assert min(quantities) > 100 and 10 < sum(each > 200 for each in quantities) < 30
    assert first["sum"] == {"quantity": sum(quantities)}
    assert first["records"] == drawn(seed="7")["records"] != drawn(seed=8)["records"]
    assert drawn(seed=7, limit=30, cursor="30/40")["records"] == first["records"][30:]
    assert drawn()["notes"] == ['This is a random sample of 40 of the 200 matches, drawn with the seed "2026-11-05".']
    assert find(nowhere, sample=50)["total"] == 7
    assert "needs sample" in refusal(nowhere, seed=1)


def test_a_link_to_an_export_keeps_the_whole_question(nowhere):
    link = nowhere.data(
        "export_records", kind="stock", sample=5, average="quantity", where=[{"field": "name", "op": "not_empty"}]
    )

    assert "sample=5&seed=2026-11-05" in link["url"] and "--average=quantity" in link["command"]
