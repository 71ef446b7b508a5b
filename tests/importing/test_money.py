"""Amounts keep their currency: in a file's cells, formats and headers, through merges, and in exports."""

import io
from decimal import Decimal

import pytest
from xlsxwriter import Workbook

from assetpilot.domain.caller import local_caller
from assetpilot.domain.money import currency_named, in_words
from assetpilot.importing.headers.currencies import sign_in
from assetpilot.importing.reading.number_formats import sign_of_format
from assetpilot.store.audit.trail import declare_change_set
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate, migrations
from assetpilot.store.scratch import scratch_database
from tests.importing.finance_office import Office, warnings
from tests.support.sql import execute, rows


@pytest.fixture
def office(empty, clock):
    return Office(empty, clock)


@pytest.fixture
def european(empty, clock):
    return Office(empty, clock, "EUR")


@pytest.mark.parametrize(
    ("sign", "home", "code"),
    [
        *(("$", None, "USD"), ("$", "EUR", "USD"), ("$", "CAD", "CAD"), ("$", "MXN", "USD"), ("us$", "CAD", "USD")),
        *(("¥", None, "JPY"), ("￥", "CNY", "CNY"), ("kr", "EUR", None), ("kr.", "DKK", "DKK"), ("chf", None, "CHF")),
        *(("US Dollars", None, "USD"), ("ABC", None, None), ("", None, None)),
    ],
)
def test_a_sign_names_a_currency(sign, home, code):
    assert currency_named(sign, home) == code


def test_an_amount_is_worded_with_a_sign_that_leaves_no_doubt():
    amounts = [(900, "GBP"), (1299.5, "EUR"), (-40, "USD"), (Decimal("1.25"), "KWD"), (900, None)]
    assert [in_words(*each) for each in amounts] == ["£900", "€1,299.50", "-US$40", "KWD 1.250", "900.00"]


def test_a_header_gives_a_currency():
    signs = {"Cost (EUR)": "EUR", "Price £": "£", "cost_usd": "usd", "Kosten TEUR": "EUR", "Cost ($ CAD)": "CAD"}
    signs |= {"CostCHF": "CHF", "Cost (ALL)": "ALL", "Cost (all in)": None, "Cost incl. VAT": None, "Top price": None}
    assert {title: sign_in(title) for title in signs} == signs


def test_a_number_format_gives_a_currency():
    signs = {
        "#,##0.00\\ [$€-407]": "€",
        '"£"#,##0.00;[Red]\\-"£"#,##0.00': "£",
        "[$USD]\\ #,##0.00": "USD",
        "[$$-1009]#,##0.00": "CAD",
        "[$$-en-AU]#,##0": "AUD",
        "[$$-80A]#,##0": "MXN",
        "[$¥-804]#,##0": "CNY",
        "#,##0\\ [$kr-41D]": "SEK",
        '_-* #,##0.00\\ "zł"_-;\\-* #,##0.00\\ "zł"_-': "zł",
        "#,##0.00\\ _€": None,
        "[$-409]mmm\\ yy": None,
        '0" GB"': None,
    }
    assert {code: (found := sign_of_format("164", code)) and found.sign for code in signs} == signs


def test_each_cell_keeps_its_currency_and_is_read_as_that_is_written(office):
    cells = {
        "£900": "900 GBP",
        "$1,100": "1100 USD",
        "¥150,000": "150000 JPY",
        "150.000 JPY": "150000 JPY",
        "1.299,50 €": "1299.5 EUR",
        "CHF 1'200.-": "1200 CHF",
        "$40 CAD": "40 CAD",
        "CAD $41": "41 CAD",
        "R$ 1.200,00": "1200 BRL",
        "1,250.250 kwd": "1250.25 KWD",
        "$.50": "0.5 USD",
        "Fr.50": "50 CHF",
        "$ -": "0 USD",
        "12.50": "12.5",
        "70 kr": "70",
    }
    report = office.load("tag\tCost\n" + "".join(f"A{at}\t{cell}\n" for at, cell in enumerate(cells)))

    assert office.costs() == list(cells.values())
    assert sorted(warnings(report)) == [
        '"kr" could be DKK or ISK or NOK or SEK. Write the code. Until then, the amounts name no currency.',
        '"¥" is read as JPY. For another currency, write its code.',
    ]


def test_a_column_of_currencies_decides_a_sign_and_may_not_contradict_it(european):
    faults = european.faults(
        "tag;Cost;Currency;Sale Price\nA1;$5;MXN;\nA2;¥5;cny;\nA3;5 kr;NOK;\nA4;5;£;\nA5;;USD;\nA6;5;;\n"
        "B1;£5;EUR;\nB2;5;Gold;\nB3;5 kr;;\nB4;1234.567;KWD;\nB5;£5;;€1\nB6;5;;£1\n"
    )

    assert european.costs() == ["5 MXN", "5 CNY", "5 NOK", "5 GBP", "USD", "5"]
    assert faults == [
        'The amount is in "£", but "Currency" says "EUR". Correct one of them.',
        '"Gold" is not a currency. Write an ISO 4217 code, such as EUR.',
        '"kr" could be DKK or ISK or NOK or SEK. Write the code.',
        '"1234.567" has thousandths of KWD, and amounts are kept to two decimals. Round it to 1234.57.',
        'This is in "€", and "Cost" is in "£". A record has one currency, so convert one.',
        'This is in GBP, and "Cost" counts as EUR. A record has one currency.',
    ]


def test_thousandths_are_never_taken_for_thousands(office):
    assert "could be 1234 or 1.234" in office.faults("tag,Cost\nA1,1.234 KWD\nA2,5\n")[0]


def test_a_header_gives_every_kind_its_currency(office):
    report = office.load("tag,Cost CAD\nA1,$5\nA2,6\nA3,£7\n")
    office.load("name,seats,Cost (EUR)\nSketch,1,99\n")
    office.load("asset,kind,due_on,Cost £\nA1,repair,2026-11-20,80\n")

    assert office.costs() == ["5 CAD", "6 CAD", "7 GBP"]
    assert warnings(report) == ['Cells that show "£" are read so, and not as "CAD".']
    assert office.costs("licences", "cost") + office.costs("maintenance_tasks", "cost") == ["99 EUR", "80 GBP"]


def test_a_column_of_currencies_does_not_make_a_list_of_assets(office):
    assert office.load("Name,City,Currency\nHQ,Oslo,NOK\n").kind == "locations"


def test_a_workbook_gives_currencies_by_its_formats(office):
    file = io.BytesIO()
    with Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 1, ["tag", "Cost", "Budget"])
        for row, code in enumerate(['"£"#,##0.00', '"£"#,##0.00', "#,##0 [$€-407]", "0.00", "[$$-1009]0", 44], 2):
            sheet.write(row, 1, f"A{row}")
            sheet.write_row(row, 2, [1.125, 7], book.add_format({"num_format": code}))

    office.load(file.getvalue())

    assert office.costs() == ["1.13 GBP", "1.13 GBP", "1.13 EUR", "1.13", "1.13 CAD", "1.13"]
    assert {row["extra"]["Budget"] for row in rows(office.db, "SELECT extra FROM assets")} == {"7"}


@pytest.mark.parametrize("format", ["csv", "json", "xlsx"])
def test_an_export_imports_again_unchanged(european, format):
    files = {
        "assets": "tag,Cost,Sold On,Proceeds\nA1,£900,2026-03-01,£100\nA2,¥150000,,\nA3,5,,\nA4,1234.5 KWD,,\n",
        "licences": "name,seats,cost\nSketch,1,$99\n",
        "maintenance": "asset,kind,due_on,cost\nA2,repair,2026-11-20,80 CHF\n",
        "exchange_rates": "currency,rate,starts_on\nGBP,1.185,2026-01-01\nIDR,0.000058123,2026-01-01\n",
    }
    for text in files.values():
        european.load(text)
    exports = {kind: european.export(kind, format) for kind in files}
    stored = [european.export(kind, "csv") for kind in files]

    assert [european.load(data).change_id for data in exports.values()] == [None] * len(files)
    execute(
        european.db,
        "DELETE FROM maintenance_tasks; DELETE FROM exchange_rates; DELETE FROM licences; DELETE FROM assets",
    )
    for data in exports.values():
        european.load(data, resolve="source")
    assert [european.export(kind, "csv") for kind in files] == stored
    assert european.costs() == ["900 GBP", "150000 JPY", "5", "1234.5 KWD"]


def test_a_bare_number_is_in_the_currency_of_its_record(european):
    european.load("tag,Cost\nA1,£900\nA2,£10\n")

    report = european.load("tag,Cost\nA1,900\nA2,20\n")

    assert (european.costs(), report.updated) == (["900 GBP", "20 GBP"], 1)
    assert warnings(report) == ["This names no currency, and is read as £20, as the record is."]


def test_the_same_file_gives_its_currencies_to_amounts_that_have_lost_them(office):
    office.load("tag,Cost\nA1,900\nA2,10\n")
    office.edit("A2", purchase_cost=15)

    report = office.load("tag,Cost\nA1,£900\nA2,£10\n")

    assert (office.costs(), report.conflicts.total) == (["900 GBP", "15"], 0)


def test_an_edited_amount_never_gets_the_currency_of_a_source(office):
    office.load("tag,Cost\nA1,£900\nA2,£10\n")
    office.edit("A1", purchase_cost=950)
    office.edit("A2", currency="CHF")

    report = office.load("tag,Cost\nA1,€900\nA2,£20\n")

    assert office.costs() == ["950 GBP", "10 CHF"]
    assert office.disputes() == [("purchase_cost", "950 GBP", "900 EUR"), ("purchase_cost", "10 CHF", "20 GBP")]
    assert ("950 GBP", "900 EUR") in [(each.inventory, each.source) for each in report.conflicts.items]
    ids = [row["id"] for row in rows(office.db, "SELECT id FROM discrepancies")]
    settled = office.tools.call("settle_discrepancies", {"winner": "source", "ids": ids})["data"]
    assert (office.costs(), office.disputes()) == (["900 EUR", "20 GBP"], [])
    office.tools.data("undo_change", change=settled["change_id"])
    assert office.costs() == ["950 GBP", "10 CHF"]


def test_a_source_that_changes_only_the_currency_has_news(office):
    office.load("tag,Cost\nA1,£900\nA2,£5\n")

    report = office.load("tag,Cost,Currency\nA1,900,EUR\nA2,,EUR\n")

    assert office.costs() == ["900 EUR", "5 GBP"]
    assert warnings(report) == [
        "£900 becomes €900, in another currency.",
        "The row has no amount, so £5 does not become an amount in EUR.",
    ]


def test_a_sale_in_another_currency_is_refused_by_every_way_in(european):
    european.load("tag,Cost\nA1,£900\nA2,500\n")
    reason = "A record has one currency, and the purchase cost of £900 is not in EUR. Give the amount in GBP."

    assert european.faults("tag,Sale Price\nA1,€100\nA2,€100\n") == [reason]
    assert european.refusal("A1", sale_price="€100") == european.refusal("A1", sale_price=1, currency="EUR") == reason
    assert european.costs() == ["900 GBP", "500 EUR"]


def test_an_edit_reads_a_sign_and_tells_of_the_whole_amount(office):
    office.load("tag,Cost\nA1,5 CAD\n")
    office.edit("A1", purchase_cost="$1,100")
    assert office.costs() == ["1100 CAD"]

    office.edit("A1", purchase_cost="£900")
    relabelled = office.edit("A1", currency="eur")

    assert relabelled["warnings"] == ["The purchase cost was £900 and is now €900. Nothing was converted."]
    told = [each["summary"] for each in office.tools.data("get_history", node="A1")["changes"]["items"]]
    assert "A1 (A1): purchase cost changed from CAD 1,100 to £900." in told
    assert "A1 (A1): purchase cost changed from £900 to €900." in told
    assert "also gives USD" in office.refusal("A1", purchase_cost="£1", currency="USD")
    assert "could be DKK" in office.refusal("A1", purchase_cost="1 kr")
    assert all("Give an amount" in office.refusal("A1", purchase_cost=each) for each in ("-£5", "5 apples", "£"))


def test_a_merge_moves_an_amount_only_with_its_currency(office):
    office.load("tag,Cost,Currency,Sale Price\nA1,,USD,\nA2,900,GBP,\nB1,5,USD,\nB2,9,GBP,3\nC1,,USD,\nC2,7,,\n")

    merges = [office.tools.data("merge_records", kind="assets", keep=f"{each}1", drop=f"{each}2") for each in "ABC"]

    assert office.costs() == ["900 GBP", "5 USD", "7"]
    assert office.costs(column="sale_price") == ["GBP", "USD", ""]
    assert merges[1]["discarded"].items() >= {"purchase_cost": "£9", "sale_price": "£3"}.items()


def test_totals_of_the_fleet_keep_currencies_apart(office, european):
    office.load("tag,category,Cost\nA1,PC,£900\nA2,PC,$900\nA3,Dock,$50\nA4,Dock,\nA5,Cable,5\n")
    totals = {"GBP": 900, "USD": 950, "unspecified": 5}

    report = office.tools.data("report_assets", group_by="category")
    fleet = office.tools.data("summarize_fleet")

    for answer in (report, fleet):
        assert (answer["purchase_cost"], answer["sum_by_currency"]) == (None, {"purchase_cost": totals})
    groups = {each["group"]["category"]: each for each in report["groups"]["items"]}
    assert [(each["purchase_cost"], each["without_cost"]) for each in groups.values()] == [(50, 1), (None, 0), (5, 0)]
    assert (report["without_cost"], "sum_by_currency" in groups["Cable"]) == (1, False)
    assert european.tools.data("summarize_fleet")["sum_by_currency"]["purchase_cost"]["EUR"] == 5
    fields = office.tools.data("describe_inventory", kind="assets")["fields"]["assets"]["items"]
    [cost] = [each for each in fields if each["name"] == "purchase_cost"]
    assert (cost["filled"], cost["commonest"]) == (4, {"5": 1, "50 USD": 1, "900 GBP": 1, "900 USD": 1})

    assert "no rate from GBP and USD to EUR" in european.tools.error("report_assets", currency="EUR")["message"]
    european.load("currency,rate,starts_on\nGBP,1.2,2026-01-01\nUSD,0.9,2026-01-01\n")
    converted = european.tools.data("report_assets", currency="EUR", group_by="category")
    assert [each["purchase_cost"] for each in (converted, *converted["groups"]["items"])] == [1940, 1890, 45, 5]
    assert "1 GBP = 1.2 EUR" in converted["notes"][0]
    ranked = european.tools.data("report_assets", group_by="category")["groups"]["items"]
    assert [each["group"]["category"] for each in ranked] == ["PC", "Dock", "Cable"]


def test_rates_are_stored_with_their_target(office, european):
    office.load("currency,rate,starts_on\nCHF,1.05,2026-01-01\n")
    faults = european.faults(
        "Currency;Exchange Rate;Valid From\nCHF;1,06;2026-01-01\ngbp;1,185;2026-01-01\nEUR;1;2026-01-01\n"
        "IDR;5,8E-05;2026-01-01\nUSD;0;2026-01-01\n"
    )
    rate = {"currency": "JPY", "rate": 1 / 160.3, "starts_on": "2026-01-01"}
    european.tools.data("create_records", kind="exchange_rates", records=[rate])

    stored = rows(
        office.db, "SELECT concat_ws(' ', currency, rate, in_currency) AS rate FROM exchange_rates ORDER BY id"
    )
    assert [row["rate"] for row in stored] == [
        "CHF 1.06",
        "GBP 1.185 EUR",
        "IDR 0.000058 EUR",
        "JPY 0.006238303182 EUR",
    ]
    assert faults == ['"0" is not a rate above 0 and below 1,000,000,000, such as 0.85.']
    assert european.tools.error("create_records", kind="exchange_rates", records=[rate])["code"] == "conflict"


def test_an_upgrade_moves_a_plain_currency_out_of_the_custom_fields(server_url, clock, monkeypatch):
    earlier = [each for each in migrations() if each.version < 39]
    extras = [
        {"Currency": "gbp", "RAM": "8"},
        {"Währung": "€"},
        {"Currency": "$"},
        {"Currency": "USD", "ccy": "EUR"},
        {},
    ]
    with scratch_database(server_url) as url, Database.at(url) as db:
        with monkeypatch.context() as patch:
            patch.setattr("assetpilot.store.migrate.migrations", lambda: earlier)
            migrate(db)
        with db.transaction() as tx:
            declare_change_set(tx, local_caller("cli"), "import", clock.now())
            for at, extra in enumerate(extras):
                sql = "INSERT INTO assets (tag, name, purchase_cost, extra) VALUES (:tag, :tag, 9, :extra)"
                tx.execute(sql, tag=f"A{at}", extra=extra)
            tx.execute("INSERT INTO licences (name, seats, cost, extra) VALUES ('CAD', 1, 5, :extra)", extra=extras[0])
            tx.execute("INSERT INTO import_sources VALUES (current_change_set(), 'file')")

        migrate(db)

        office = Office(db, clock)
        assert office.costs() + office.costs("licences", "cost") == ["9 GBP", "9 EUR", "9", "9", "9", "5 GBP"]
        kept = [row["extra"] for row in rows(db, "SELECT extra FROM assets ORDER BY id")]
        assert kept == [{"RAM": "8"}, {}, *extras[2:]]
        office.load("tag,Cost,Currency\nA0,10,GBP\nA2,9,$\n")
        assert office.costs()[:3] == ["10 GBP", "9 EUR", "9 USD"]
