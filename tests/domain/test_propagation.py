from dataclasses import replace

import pytest
from hypothesis import find, given, settings

from assetpilot.domain.graph.propagation import Cause, propagate
from tests.support.graphs import Edge, Estate, naive_impact, scenarios


def estate_of(*edges, out_of_service=()):
    nodes = {node for edge in edges for node in edge[:2]}
    statuses = {node: "maintenance" if node in out_of_service else "in_use" for node in nodes}
    return Estate(statuses, {}, [Edge(*edge) for edge in edges])


@settings(max_examples=300)
@given(scenarios())
def test_agrees_with_the_naive_reference(scenario):
    estate, failed, max_depth = scenario
    expected, outcome = naive_impact(*scenario), propagate(*scenario)

    assert {node: cause.depth for node, cause in outcome.down.items()} == expected.depths
    assert outcome.degraded.keys() == expected.degraded.keys()
    assert outcome.truncated == expected.truncated
    for node, (depth, via) in outcome.down.items():
        assert via in expected.causes[node]
        assert expected.depths.get(via, 0) == depth - 1
    for node, (_, via) in outcome.degraded.items():
        assert via in expected.degraded[node]
    assert propagate(replace(estate, edges=estate.edges[::-1]), failed[::-1], max_depth) == outcome


@pytest.mark.parametrize(
    "interesting",
    [
        pytest.param(lambda expected: expected.truncated and expected.degraded, id="truncated and degraded"),
        pytest.param(lambda expected: 3 in expected.depths.values(), id="three rounds"),
    ],
)
def test_the_random_graphs_reach_the_hard_cases(interesting):
    search = settings(max_examples=100, phases=["generate"])
    found = find(scenarios(), lambda scenario: interesting(naive_impact(*scenario)), settings=search)
    assert interesting(naive_impact(*found))


def test_a_cycle_ends_and_leaves_the_failed_node_out():
    outcome = propagate(estate_of((2, 1), (3, 2), (1, 3)), [1])
    assert outcome.down == {2: Cause(1, 1), 3: Cause(2, 2)}
    assert not outcome.truncated


def test_a_spare_keeps_a_node_up_and_degradation_does_not_spread():
    outcome = propagate(estate_of((3, 1, "pair"), (3, 2, "pair"), (4, 3), (5, 3, "solo")), [1])
    assert (outcome.down, outcome.degraded) == ({}, {3: Cause(1, 1)})


def test_a_group_falls_in_the_round_after_its_last_spare():
    outcome = propagate(estate_of((3, 1, "pair"), (3, 2, "pair"), (2, 1)), [1])
    assert (outcome.down, outcome.degraded) == ({2: Cause(1, 1), 3: Cause(2, 2)}, {})


def test_min_up_is_a_quorum():
    cluster = estate_of(*((4, member, "cluster", 2) for member in (1, 2, 3)))
    assert propagate(cluster, [1]).down == {}
    assert propagate(cluster, [1, 2]).down == {4: Cause(1, 1)}


def test_a_spare_that_is_out_of_service_is_no_spare():
    assert propagate(estate_of((3, 1, "pair"), (3, 2, "pair"), out_of_service=[2]), [1]).down == {3: Cause(1, 1)}


def test_a_group_without_a_down_member_takes_nothing_down():
    estate = estate_of((4, 1, "power"), (4, 2, "power"), (4, 3, "uplinks"), out_of_service=[3])
    outcome = propagate(estate, [1])
    assert (outcome.down, outcome.degraded) == ({}, {4: Cause(1, 1)})


@pytest.mark.parametrize(("length", "down", "truncated"), [(9, 9, False), (10, 10, False), (11, 10, True)])
def test_a_limit_on_rounds_truncates_only_if_another_would_matter(length, down, truncated):
    chain = estate_of(*((node + 1, node) for node in range(1, length + 1)))
    outcome = propagate(chain, [1], max_depth=10)
    assert len(propagate(chain, [1]).down) == length
    assert (len(outcome.down), outcome.truncated) == (down, truncated)
