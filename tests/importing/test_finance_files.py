"""Files of a company with offices in several currencies, in which a misreading would give a wrong number."""

import io
from decimal import Decimal

import pytest

from assetpilot.domain.questions import Question
from assetpilot.importing.exporter import write_export
from assetpilot.importing.headers.currencies import quotation_in
from tests.importing.files import counts, errors, load, stored
from tests.importing.finance_office import Office, warnings
from tests.support.sql import rows


@pytest.fixture
def office(empty, clock):
    return Office(empty, clock, "EUR")


def rates(db):
    found = rows(db, "SELECT currency, rate, in_currency FROM exchange_rates ORDER BY id")
    return [tuple(row.values()) for row in found]


def export(office, question, format="csv", asker=None):
    file = io.BytesIO()
    write_export(office.db, office.clock, "assets", question, format, "", file, asker=asker)
    return file.getvalue()


@pytest.mark.parametrize(
    ("title", "signs", "is_base"),
    [
        ("Exchange Rate", [], False),
        ("Rate (USD)", ["USD"], False),
        ("Rate (EUR per unit)", ["EUR"], False),
        ("Rate (to EUR)", ["EUR"], False),
        ("Rate (per EUR)", ["EUR"], True),
        ("Units per €1", ["€"], True),
        ("Rate (1 EUR =)", ["EUR"], True),
        ("Rate (EUR=)", ["EUR"], True),
        ("Rate (EUR base)", ["EUR"], True),
    ],
)
def test_the_header_of_a_rate_says_which_way_round_it_is(title, signs, is_base):
    assert quotation_in(title) == (signs, is_base)


def test_a_rate_is_stored_as_its_header_quotes_it(office):
    office.load("Currency,Rate (per EUR),Date\nNOK,11.2,2026-01-01\nEUR,1,2026-01-01\n")
    office.load("Currency,Rate (USD),Date\nGBP,1.25,2026-01-01\n")
    assert rates(office.db) == [("EUR", Decimal("11.2"), "NOK"), ("GBP", Decimal("1.25"), "USD")]

    office.load("tag,cost\nA1,1120 NOK\n")
    assert export(office, Question(fields=("purchase_cost",), currency="EUR")) == b"purchase_cost,currency\n100,EUR\n"


@pytest.mark.parametrize(
    ("file", "fault"),
    [
        ("Currency,Rate (EUR/USD),Date\nUSD,1.08,2026-01-01\n", "names two currencies"),
        ("Base,Currency,Rate,Date\nEUR,USD,1.08,2026-01-01\n", "could be that of either currency"),
        ("Currency,Rate (USD),Date,To Currency\nGBP,1.1,2026-01-01,EUR\n", "The header says USD"),
        ("currency,rate,starts_on\nCAD,0.7,2026-01-01\nCAD,0.8,2026-01-01\n", "Row 2 gives another rate"),
    ],
)
def test_a_rate_that_is_in_doubt_is_refused(empty, file, fault):
    [(_, _, message)] = errors(empty, file)
    assert fault in message


def test_a_base_currency_can_be_mapped(office):
    file = "Base,Currency,Rate,Date\nEUR,USD,1.08,2026-01-01\n"
    office.load(file, mapping=("Base=currency", "Currency=in_currency"))
    assert rates(office.db) == [("EUR", Decimal("1.08"), "USD")]


def test_rates_in_no_known_currency_get_a_warning(empty, clock):
    [warning] = warnings(Office(empty, clock).load("currency,rate,starts_on\nGBP,1.2,2026-01-01\nUSD,0.9,2026-01-01\n"))
    assert warning.startswith("Nothing says which currency these rates are in.")


def test_a_column_of_codes_is_read_or_proposed_as_the_currency(office):
    office.load("tag,Cost,Cur.\nA1,100,GBP\n")
    assert stored(office.db, "assets", "purchase_cost", "currency") == [("100.00", "GBP")]

    report = office.load("tag,Cost,Paid in\nA2,100,GBP\n")
    assert report.mapping.proposed == {"Paid in": "currency"}
    assert not office.load("tag,Cost (EUR),Paid in\nA3,100,GBP\n").mapping.proposed


def test_a_life_that_may_be_in_years_gets_a_warning(office):
    [warning] = warnings(office.load("tag,Useful Life\nA1,3\nA2,7\n"))
    assert warning == "These are read as months. If they are years, add (years) to the header."
    assert not warnings(office.load("tag,Useful Life\nA1,3\nA2,36\n"))
    assert not warnings(office.load("tag,depreciation_months\nA1,3\n"))


def test_an_import_says_when_it_changes_the_currency_of_an_amount(office):
    office.load("tag,cost\nA1,£900\n")
    assert warnings(office.load("tag,cost\nA1,€1080\n")) == ["£900 becomes €1,080, in another currency."]


def test_a_condition_reads_an_amount_as_a_file_or_an_edit_does(office):
    office.load("tag,cost\nA1,€900\nA2,€1000.75\n")

    def over(amount):
        return {"kind": "assets", "where": [{"field": "purchase_cost", "op": "gt", "value": amount}]}

    for amount, total in {"€1.000": 1, "€1,000": 1, "1.000,80 €": 0, "€1,000.50": 1, "-€5": 2, "€-5": 2}.items():
        assert office.tools.data("find_records", **over(amount))["total"] == total, amount
    assert "is no clear amount" in office.tools.error("find_records", **over("$1.125"))["message"]


def test_a_converted_export_has_the_amounts(office):
    office.load("tag,cost\nA1,£900\n")
    office.load("currency,rate,starts_on\nGBP,1.2,2020-01-01\n")
    header, row = export(office, Question(currency="EUR")).decode().splitlines()
    record = dict(zip(header.split(","), row.split(","), strict=True))
    assert (record["tag"], record["purchase_cost"], record["currency"]) == ("A1", "1080", "EUR")


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_provenance_is_left_out_without_a_warning(office, format):
    office.load("tag,cost\nA1,£900\n")
    report = office.load(export(office, Question(), format, asker="auditor"))
    assert (counts(report), warnings(report)) == ((0, 0, 1, 0), [])


@pytest.mark.parametrize(
    "file",
    [
        "Asset Tag,Service Date,Work Done,Amount\nA1,2026-03-02,Fan,30\n",
        "Asset,Repair date,Fault,Parts,Labour,Total\nA1,2026-03-02,Fan,10,20,30\n",
        "Asset Tag,Sent,Returned,Issue,Repair Cost\nA1,2026-02-25,2026-03-02,Fan,30\n",
    ],
)
def test_a_repair_keeps_its_cost(empty, file):
    load(empty, "tag\nA1\n")
    load(empty, file)
    assert stored(empty, "maintenance", "status", "completed_on", "cost") == [("done", "2026-03-02", "30.00")]


def test_problems_and_their_costs_are_not_taken_for_a_register(empty):
    [(_, _, message)] = errors(empty, "Asset Tag,Sent,Issue,Repair Cost\nA1,2026-02-25,Fan,30\n")
    assert message.startswith("The rows could be assets or maintenance")


def test_a_history_may_come_before_any_register(empty):
    report = load(empty, "Asset Tag,User,Checked Out,Checked In\nA1,Ann Lee,2025-01-06,2025-03-01\n")
    assert '"A1" is added as a new asset. If it is gone, retire it.' in warnings(report)
    assert stored(empty, "checkouts", "asset", "in_at") == [("A1", "2025-03-01T00:00:00+00:00")]

    load(empty, "tag,name,status\nA1,ThinkPad,In repair\n")
    assert stored(empty, "assets", "name", "status", "custodian") == [("ThinkPad", "maintenance", None)]
    [(_, _, message)] = errors(empty, "Asset Tag,Date,Problem,Cost\nA2,2026-03-02,Screen,180\n")
    assert message.startswith('No asset is called "A2".')


def test_a_first_history_adds_assets_only_by_their_tags(empty):
    assert errors(empty, "Serial,Date,Problem,Cost\nSN1,2026-03-02,Screen,180\n")[0][2].startswith("No asset is called")
    load(empty, "Asset Tag,Date,Problem,Cost\nA1,2026-03-02,Screen,180\n")
    assert stored(empty, "assets", "tag", "purchase_cost") == [("A1", None)]
    assert stored(empty, "maintenance", "kind", "status", "cost") == [("repair", "done", "180.00")]
