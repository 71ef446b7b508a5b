from collections import Counter

import pytest
from hypothesis import given, settings

from assetpilot.store.inventory.graph import StoredGraph
from assetpilot.tools.answers.impact_report import analyse_with_edges
from tests.support.graphs import CRITICALITIES, Edge, Estate, naive_impact, name_of, scenarios, store_estate
from tests.support.sql import execute
from tests.tools.calls import Tools


def node(record):
    return record["id"] if record["type"] == "asset" else -record["id"]


def names(records):
    return [record["name"] for record in records]


@settings(max_examples=100)
@given(scenario=scenarios())
def test_the_tool_agrees_with_the_naive_reference(empty, clock, scenario):
    estate, failed, max_depth = scenario
    store_estate(empty, estate)
    expected = naive_impact(*scenario)

    first, *others = map(name_of, failed)
    impact = Tools(empty, clock).data("impact_analysis", node=first, also_down=others, max_depth=max_depth)

    down = impact["services"] + impact["assets"]
    assert {node(each): each["depth"] for each in down} == expected.depths
    assert all(node(each["via"]) in expected.causes[node(each)] for each in down)
    assert {node(each) for each in impact["degraded"]} == expected.degraded.keys()
    assert all(node(each["via"]) in expected.degraded[node(each)] for each in impact["degraded"])
    assert {each["id"] for each in impact["people"]} == expected.people
    assert [node(each) for each in impact["failed"]] == list(dict.fromkeys(failed))
    assert impact["truncated"] == expected.truncated
    levels = [estate.services[each] for each in expected.depths if each < 0]
    assert impact["counts"] == {
        "services": len(levels),
        "assets": len(expected.depths) - len(levels),
        "people": len(expected.people),
        "degraded": len(expected.degraded),
    }
    assert Counter(impact["by_criticality"]) == Counter(levels)
    assert [each["criticality"] for each in impact["services"]] == sorted(levels, key=CRITICALITIES.index)

    with empty.snapshot() as tx:
        edges = analyse_with_edges(tx, failed, max_depth, 100).model_dump()["edges"]
    carried = {(node(edge["source"]), node(edge["target"])) for edge in edges if edge["carried"]}
    assert carried == {(source, target) for source, targets in expected.causes.items() for target in targets}


def test_lists_are_cut_to_the_most_critical_25_and_counts_stay_exact(empty, clock):
    assets = dict.fromkeys(range(1, 63), "in_use")
    services = {-number: "critical" if number == 40 else "low" for number in range(1, 41)}
    edges = [Edge(source, 1) for source in (*services, *range(3, 33))]
    edges += [Edge(source, target, "pair") for source in range(33, 63) for target in (1, 2)]
    store_estate(empty, Estate(assets, services, edges, keepers={each: -each for each in services}))

    impact = Tools(empty, clock).data("impact_analysis", node="T1")

    assert impact["counts"] == {"services": 40, "assets": 30, "people": 40, "degraded": 30}
    assert impact["by_criticality"] == {"critical": 1, "high": 0, "medium": 0, "low": 39}
    assert [len(impact[each]) for each in ("services", "assets", "people", "degraded")] == [25] * 4
    assert names(impact["services"])[:2] == ["service-40", "service-1"]
    assert names(impact["people"])[:2] == ["person-40", "person-1"]
    assert impact["degraded"][0]["redundancy"] == {"group": "pair", "up": 1, "min_up": 1}


def test_a_person_is_listed_once_with_what_they_answer_for(shared):
    assert shared.data("impact_analysis", node="L1")["people"] == [
        {"id": 3, "name": "Cy Young", "email": None, "nodes": 2, "responsible_for": ["Billing", "db_server"]}
    ]


def test_node_type_tells_an_asset_from_a_service_of_the_same_name(tools):
    execute(tools.db, "UPDATE assets SET name = 'Wiki' WHERE tag = 'S1'")

    assert tools.error("impact_analysis", node="Wiki")["code"] == "ambiguous"
    assert tools.data("impact_analysis", node="Wiki", node_type="service")["services"] == []
    assert names(tools.data("impact_analysis", node="Wiki", node_type="asset")["services"]) == ["Billing", "Wiki"]
    both = tools.data("impact_analysis", node="Wiki", node_type="asset", also_down=["service:Wiki"])
    assert names(both["services"]) == ["Billing"]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"node": "nowhere"}, "not_found"),
        ({"node": "S1", "also_down": ["nowhere"]}, "not_found"),
        ({"node": "S1", "node_type": "service"}, "not_found"),
        ({"node": "S1", "max_depth": 0}, "invalid_input"),
        ({"node": "S1", "also_down": ["L1"] * 100}, "invalid_input"),
    ],
)
def test_bad_scenarios(shared, arguments, code):
    assert shared.error("impact_analysis", **arguments)["code"] == code


def test_a_round_keeps_to_the_index_where_one_node_is_the_target_of_every_edge(empty):
    store_estate(empty, Estate(dict.fromkeys(range(1, 2001), "in_use"), {}, [Edge(n, 1) for n in range(2, 2001)]))
    execute(empty, "ANALYZE dependencies")
    scans = "SELECT seq_scan FROM pg_stat_xact_user_tables WHERE relname = 'dependencies'"
    with empty.snapshot() as tx:
        graph = StoredGraph(tx)
        before = tx.value(scans)

        assert len(list(graph.edges_into([1]))) == 1999
        assert list(graph.edges_into(range(2, 2001))) == []
        assert tx.value(scans) == before
