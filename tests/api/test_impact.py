import pytest

from tests.api.answers import bad_fields, data, error, names


def scenario(client, *nodes, **bounds):
    return client.post("/api/impact", json={"nodes": nodes, **bounds})


def test_both_routes_give_the_same_graph(shared):
    found = data(shared.get("/api/impact/asset/502"))
    assert found == data(scenario(shared, "db-server"))
    assert found["counts"] == {"services": 6, "assets": 0, "people": 7, "degraded": 1}
    assert {node["name"]: (node["depth"], node["via"]["name"]) for node in found["services"]} == {
        "Billing API": (1, "DB-Server"),
        "Payroll": (1, "DB-Server"),
        "CRM": (1, "DB-Server"),
        "Customer Portal": (2, "Billing API"),
        "Data Warehouse": (2, "Billing API"),
        "Helpdesk": (2, "CRM"),
    }
    assert (names(found["degraded"]), found["truncated"]) == (["Monitoring"], False)
    ends = [(edge["source"], edge["target"]) for edge in found["edges"]]
    assert ({"type": "service", "id": 1}, {"type": "asset", "id": 502}) in ends


def test_a_service_fails(shared):
    assert names(data(shared.get("/api/impact/service/1"))["services"]) == ["Customer Portal", "Data Warehouse"]


def test_a_redundant_pair_must_fail_together(shared):
    assert "Billing API" in names(data(scenario(shared, "App-Server-01"))["degraded"])
    assert "Billing API" in names(data(scenario(shared, "App-Server-01", "AP-00504"))["services"])


def test_bounds(shared):
    shallow = data(shared.get("/api/impact/asset/502?max_depth=1"))
    assert (names(shallow["services"]), shallow["truncated"]) == (["Billing API", "Payroll", "CRM"], True)
    short = data(shared.get("/api/impact/asset/502?limit=1"))
    assert (names(short["services"]), len(short["people"]), short["counts"]["services"]) == (["Billing API"], 1, 6)
    assert shallow == data(scenario(shared, "DB-Server", max_depth=1))
    assert short == data(scenario(shared, "DB-Server", limit=1))


@pytest.mark.parametrize(("field", "value"), [("max_depth", 0), ("limit", 10_001), ("depth", 1)])
def test_bad_bounds(shared, field, value):
    assert bad_fields(shared.get("/api/impact/asset/502", params={field: value})) == [field]
    assert bad_fields(scenario(shared, "DB-Server", **{field: value})) == [field]


def test_bad_nodes(shared):
    assert "DB-Server (AP-00502)" in error(scenario(shared, "DB-Serve"), 404, "not_found")["message"]
    error(scenario(shared, "9" * 400), 404, "not_found")
    assert bad_fields(scenario(shared)) == ["nodes"]
    assert bad_fields(shared.get("/api/impact/person/1")) == ["type"]
