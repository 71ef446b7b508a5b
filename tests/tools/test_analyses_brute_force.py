"""The analyses against one naive propagation for each candidate."""

from dataclasses import replace
from datetime import date, timedelta
from itertools import combinations
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assetpilot.domain.graph import scenarios, waves
from assetpilot.domain.graph.causes import common_causes, single_points
from assetpilot.domain.graph.clashes import PlannedOutage
from assetpilot.domain.graph.scenarios import Alternatives, Subgraph
from tests.support.graphs import estates, naive_down, name_of, redundant_estates, store_estate, subgraph_of
from tests.support.sql import execute
from tests.tools.calls import Tools

ESTATES = estates() | redundant_estates()
DAYS = [date(2026, 11, 5) + timedelta(n) for n in range(7)]
ON = DAYS[1]


@st.composite
def questions(draw):
    """(estate, failing, healthy, changed assets, booked assets by day)."""
    estate = draw(ESTATES)
    seen = draw(st.lists(st.sampled_from(estate.nodes), min_size=1, max_size=5, unique=True))
    split = draw(st.integers(1, len(seen)))
    assets = st.sets(st.sampled_from(list(estate.assets)), min_size=1, max_size=2)
    booked = {day: {n for n in draw(assets) if not estate.is_gone(n)} for day in DAYS[:3]}
    return estate, seen[:split], seen[split:], draw(assets), booked


def naive_points(estate, node):
    return {other for other in estate.nodes if other != node and node in naive_down(estate, [other])}


def naive_ranking(estate, failing, healthy):
    rows = []
    for node in estate.nodes:
        down = naive_down(estate, [node])
        rows.append((node, [n for n in failing if n in down], [n for n in healthy if n in down], len(down) - 1))
    return sorted((row for row in rows if row[1]), key=lambda r: (-len(r[1]), len(r[2]), r[3], abs(r[0]), r[0]))


def naive_change(estate, assets, booked):
    """What is unavoidable, and what is lost to a clash on the day, and the other days that avoid one."""
    ideal = replace(estate)
    ideal.unavailable = set()
    alone = set().union(*(naive_down(ideal, [asset]) for asset in assets))
    others = {day: booked.get(day, set()) - assets for day in DAYS}
    lost = {day: naive_down(estate, assets | them) - naive_down(estate, them) - alone for day, them in others.items()}
    clear = [day for day in DAYS if not lost[day] and not lost[ON] & naive_down(estate, assets | others[day])]
    return alone - assets, lost[ON], [day for day in clear if day != ON]


@settings(max_examples=250)
@given(questions(), st.sampled_from((2**30, 30)), st.integers(0, 4), st.integers(1, 12))
def test_the_algorithms_agree_with_brute_force(question, bits, offset, limit):
    estate, failing, healthy, assets, booked = question
    graph, page = subgraph_of(estate), slice(offset, offset + limit)
    with patch.object(scenarios, "MASK_BITS", bits):
        for node in failing + healthy:
            assert {each.node for each in single_points(graph, node)} == naive_points(estate, node)
        ranking = naive_ranking(estate, failing, healthy)
        assert common_causes(graph, failing, healthy, lambda _: graph, page) == (len(ranking), ranking[page])

    change = PlannedOutage(graph, assets, {day: [nodes] for day, nodes in booked.items()}, ON)
    unavoidable, lost, clear = naive_change(estate, assets, booked)
    assert (change.unavoidable, change.lost, bool(change.clashes)) == (unavoidable, lost, bool(lost))
    assert change.days_without_clash(ON, DAYS[0], DAYS[-1]) == clear
    for group in change.clashes:
        named = change.involved(group)
        down = naive_down(estate, named.changed + named.booked)
        assert sum(member not in down and estate.in_service(member) for member in group.members) < group.min_up


@settings(max_examples=40)
@given(question=questions())
def test_the_tools_agree_with_brute_force(empty, clock, question):
    estate, failing, healthy, assets, booked = question
    store_estate(empty, estate)
    for day, nodes in booked.items():
        sql = "INSERT INTO maintenance_tasks (asset_id, kind, due_on) SELECT unnest(CAST(:ids AS int[])), 'other', :day"
        execute(empty, sql, ids=list(nodes), day=day)
    tools = Tools(empty, clock)

    def names(nodes):
        return [name_of(node) for node in nodes]

    found = tools.data("find_single_points_of_failure", node=name_of(failing[0]))
    assert {each["name"] for each in found["nodes"]} == set(names(naive_points(estate, failing[0])))

    found = tools.data("find_common_cause", failing=names(failing), healthy=names(healthy), limit=20)
    assert [
        (c["name"], c["explains"]["items"], c["contradicts"]["items"], c["impact"]) for c in found["candidates"]
    ] == [
        (name_of(node), names(explains), names(contradicts), impact)
        for node, explains, contradicts, impact in naive_ranking(estate, failing, healthy)
    ]

    found = tools.data("check_change", assets=names(assets), on=str(ON))
    unavoidable, lost, clear = naive_change(estate, assets, booked)
    anyway = {node for node in naive_down(estate, booked[ON] - assets) if node < 0}
    assert found["verdict"] == ("clash" if lost else "outage" if unavoidable or anyway else "safe")
    assert found["verdict"] != "safe" or not found["impact"]["services"]
    assert found["safe_days"] == ([str(day) for day in clear[:3]] if lost else [])
    failed = assets | booked[ON]
    down = {each["name"] for each in found["impact"]["services"] + found["impact"]["assets"]}
    assert down == set(names(naive_down(estate, failed) - failed))


def is_safe(estate, wave):
    return naive_down(estate, wave) == set().union(*(naive_down(estate, [asset]) for asset in wave))


def fewest_waves(estate, assets, most):
    if not assets:
        return 0
    first, *rest = assets
    companions = (others for size in range(min(most, len(assets))) for others in combinations(rest, size))
    safe = (others for others in companions if is_safe(estate, [first, *others]))
    return 1 + min(fewest_waves(estate, [each for each in rest if each not in others], most) for others in safe)


@st.composite
def rollouts(draw):
    estate = draw(ESTATES)
    assets = draw(st.lists(st.sampled_from(list(estate.assets)), min_size=2, max_size=6, unique=True))
    return estate, assets, draw(st.sampled_from((None, None, 2, 3)))


@settings(max_examples=200)
@given(rollouts(), st.sampled_from((waves.MOST_SOLVED_EXACTLY, 0)))
def test_plans_are_safe_and_as_short_as_brute_force_finds(rollout, solved_exactly):
    estate, assets, most = rollout
    with patch.object(waves, "MOST_SOLVED_EXACTLY", solved_exactly):
        plan = waves.Planner(subgraph_of(estate), assets).plan(most)

    assert sorted(asset for wave in plan.waves for asset in wave) == sorted(assets)
    assert all(is_safe(estate, wave) and len(wave) <= (most or 6) for wave in plan.waves)
    assert plan.fewest or not solved_exactly
    if plan.fewest:
        assert len(plan.waves) == fewest_waves(estate, assets, most or 6)


@settings(max_examples=40)
@given(rollout=rollouts())
def test_the_planning_tool_agrees_with_brute_force(empty, clock, rollout):
    estate, assets, most = rollout
    store_estate(empty, estate)
    plan = Tools(empty, clock).data("plan_maintenance", assets=[f"T{node}" for node in assets], max_at_once=most)

    assert all(is_safe(estate, [int(tag[1:]) for tag in wave]) for wave in plan["waves"])
    assert len(plan["waves"]) == fewest_waves(estate, assets, most or 6)
    alone = set().union(*(naive_down(estate, [asset]) for asset in assets))
    assert {each["name"] for each in plan["unavoidable"]} == {name_of(node) for node in alone if node < 0}


@settings(max_examples=30)
@given(estate=ESTATES)
def test_the_resilience_report_and_the_tree_agree_with_brute_force(empty, clock, estate):
    store_estate(empty, estate)
    tools = Tools(empty, clock)
    points = tools.data("report_resilience", criticality="low", limit=100)["single_points"]["items"]
    taken = {node: (naive_down(estate, [node]) - {node}) & estate.services.keys() for node in estate.nodes}
    assert {each["name"]: each["takes_down"]["total"] for each in points} == {
        name_of(node): len(services) for node, services in taken.items() if services and not estate.is_gone(node)
    }

    needed, live = {-1}, [edge for edge in estate.edges if not estate.is_gone(edge.source)]
    for _ in estate.nodes:
        needed |= {edge.target for edge in live if edge.source in needed}
    tree = tools.data("get_dependencies", node="service-1", limit=200)["tree"]
    assert sorted((line["needed_by"], line["name"]) for line in tree) == sorted(
        (name_of(edge.source), name_of(edge.target)) for edge in live if edge.source in needed
    )


@pytest.mark.parametrize("both_ways", [False, True])
def test_a_long_chain_behind_a_pair(both_ways):
    last = 20_000
    required = {n: [n + 1] * (n < last) + [n - 1] * (both_ways and n > 3) for n in range(3, last + 1)}
    graph = Subgraph(required | {1: [3], 2: [3]}, [Alternatives(-1, "pair", 1, [1, 2])])

    assert single_points(graph, -1) == [(n, n - 1, True) for n in range(3, last + 1)]
    total, best = common_causes(graph, [1, 2], [], lambda _: graph, slice(0, 2))
    assert total == last
    assert [(each.node, each.impact) for each in best] == ([(3, last), (4, last)] if both_ways else [(3, 3), (4, 4)])
