"""Lists and exports take the same filters as the tools."""

import csv
import io
import json
import re

import pytest
from openpyxl import load_workbook

from assetpilot.domain.kinds import BY_NAME
from tests.api.answers import data, error

OLD_MACS = [{"field": "OS", "value": "macos"}, {"field": "OS Version", "op": "lt", "value": 14}]


def tool(client, name, **arguments):
    return data(client.post(f"/api/tools/{name}", json=arguments))


def table(response):
    assert response.status_code == 200, response.text
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_a_list_an_export_and_the_tool_agree(shared):
    found = tool(shared, "find_records", kind="assets", where=OLD_MACS, sort="-purchased_on", limit=100)
    query = {"where": json.dumps(OLD_MACS), "sort": "-purchased_on"}
    listed = shared.get("/api/assets", params=query | {"per_page": 100})
    link = tool(shared, "export_records", kind="assets", where=OLD_MACS, sort="-purchased_on")

    tags = [record["tag"] for record in found["records"]]
    assert 0 < len(tags) == link["total"] == listed.json()["meta"]["total"] < 50
    assert [each["tag"] for each in data(listed)] == [row["tag"] for row in table(shared.get(link["url"]))] == tags
    assert listed.json()["meta"]["notes"] == found["notes"] and "custodian" in data(listed)[0]
    assert data(shared.get("/api/assets", params=query | {"fields": "tag,RAM"}))[0].keys() == {"id", "tag", "RAM"}


@pytest.mark.parametrize(
    "path",
    [
        "assets?status=lost&q=laptop",
        "assets?category=laptops&location_id=2&warranty_before=2030-01-01",
        "people?department=sales&q=pat",
        "people?q=munoz",
        "services?criticality=high",
        "dependencies?source=Payroll",
        "locations?q=munchen",
        "checkouts?q=AP-00014",
    ],
)
def test_an_export_obeys_the_filters_of_its_list(shared, path):
    total = shared.get(f"/api/{path}").json()["meta"]["total"]
    assert (
        len(table(shared.get(f"/api/exports/{path}")))
        == total
        == shared.get(f"/api/{path}&sort=id").json()["meta"]["total"]
    )
    assert total < shared.get(f"/api/{path.partition('?')[0]}").json()["meta"]["total"]


@pytest.mark.parametrize(
    "query", ["colour=red", "page=2", "where=[", "where=7", "fields=colour", "format=pdf", "sort=[1"]
)
def test_an_export_ignores_no_parameter(shared, query):
    error(shared.get(f"/api/exports/assets?{query}"), 422, "invalid_input")


def test_every_kind_is_declared_listed_and_exported(shared):
    assert [each["name"] for each in data(shared.get("/api/kinds"))] == list(BY_NAME)
    for kind in BY_NAME:
        total = shared.get(f"/api{BY_NAME[kind].path}").json()["meta"]["total"]
        assert len(data(shared.get(f"/api/exports/{kind}?format=json"))) == total


def test_formulas_stay_text_in_every_format(serve):
    client, notes = serve(), [" =1+1", "\n@SUM(A1)", "=HYPERLINK(1)", "\uff1d1"]
    for number, note in enumerate(notes, 1):
        tool(
            client,
            "update_records",
            kind="assets",
            records=[f"AP-{number:05}"],
            values={"notes": note, "extra.=x": note},
        )
    link = '/api/exports/assets?where=[{"field":"notes","op":"not_empty"}]&fields=notes,=x,purchase_cost,purchased_on'

    cells = list(csv.reader(io.StringIO(client.get(link).text)))
    assert all(cell.startswith("'") for row in cells[1:] for cell in row[:2]) and cells[0][1] == "'=x"
    sheet = load_workbook(io.BytesIO(client.get(link + "&format=xlsx").content)).active
    assert [row[0].value for row in sheet.iter_rows(min_row=2)] == notes
    assert {tuple(cell.data_type for cell in row) for row in sheet.iter_rows(min_row=2)} == {("s", "s", "n", "d")}


def test_groups_are_exported_with_their_sums(shared):
    groups = table(shared.get("/api/exports/licences?group_by=supplier&sum=seats"))
    assert groups == [{"supplier": "Northlight Software", "count": "4", "sum of seats": "116"}]


def test_labels_link_to_their_assets_pages(serve):
    client = serve()
    tool(client, "update_records", kind="assets", records=["Host-01"], values={"name": "Host-<script>"})
    page = client.get("/api/exports/assets?format=labels&q=Host-&base_url=https://it.example.com").text

    assert re.findall(r"<title>(https.*?)\?of=[0-9a-f]{8}</title>", page) == [
        f"https://it.example.com/inventory/{n}" for n in range(472, 476)
    ]
    assert "<script>" not in page and "Host-&lt;script&gt;" in page
    error(client.get("/api/exports/people?format=labels"), 422, "invalid_input")


def test_a_list_and_an_export_draw_the_sample_that_the_tool_does(shared):
    never_lent = [{"has_no": "checkouts", "where": [{"field": "out_at", "op": "le", "value": "today"}]}]
    found = tool(shared, "find_records", kind="assets", where=never_lent, sample=7, seed="audit")
    query = {"where": json.dumps(never_lent), "sample": 7, "seed": "audit"}
    listed, exported = shared.get("/api/assets", params=query), shared.get("/api/exports/assets", params=query)

    tags = [record["tag"] for record in found["records"]]
    assert [each["tag"] for each in data(listed)] == [row["tag"] for row in table(exported)] == tags
    assert len(tags) == listed.json()["meta"]["total"] == int(exported.headers["X-Total-Count"]) == 7


def test_a_list_converts_its_amounts_and_says_so(serve):
    client = serve()
    tool(
        client, "create_records", kind="licences", records=[{"name": "CAD", "seats": 1, "cost": 80, "currency": "GBP"}]
    )
    query = {"q": "CAD", "currency": "EUR"}

    assert "no rate from GBP to EUR" in client.get("/api/licences", params=query).json()["error"]["message"]
    rate = {"currency": "GBP", "in_currency": "EUR", "rate": 1.25, "starts_on": "2026-01-01"}
    tool(client, "create_records", kind="exchange_rates", records=[rate])
    listed = client.get("/api/licences", params=query)
    assert [(each["cost"], each["currency"]) for each in data(listed)] == [(100, "EUR")]
    assert "1 GBP = 1.25 EUR" in listed.json()["meta"]["notes"][0]


def test_a_list_gives_the_totals_and_the_groups_that_the_tool_does(shared):
    asked = {"sum": "purchase_cost", "maximum": "purchased_on"}
    found = tool(shared, "find_records", kind="assets", group_by="category", limit=4, **asked)
    listed = shared.get("/api/assets", params=asked).json()
    grouped = shared.get("/api/assets", params=asked | {"group_by": "category", "per_page": 2, "page": 2}).json()

    assert (listed["meta"]["total"], len(listed["data"])) == (found["total"], 25)
    assert (grouped["meta"]["total"], grouped["data"]) == (found["total_groups"], found["groups"][2:])
    for meta in (listed["meta"], grouped["meta"]):
        assert (meta["sum"], meta["maximum"]) == (found["sum"], found["maximum"]) and "average" not in meta
