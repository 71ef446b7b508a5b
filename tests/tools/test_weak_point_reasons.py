"""A weak point says why it is one, and a warning says whose it is."""

from itertools import pairwise

import pytest

from tests.importing.files import load
from tests.support.sql import execute
from tests.tools.calls import Tools

NEEDS = """source,target,group,min_up
Shop,Pay,,
Pay,db,,
Pay,web1,web,
Pay,web2,web,
web1,pdu,,
web2,pdu,,
Shop,cache1,cache,
Shop,cache2,cache,
cache1,switch,,
"""


@pytest.fixture
def tools(empty, clock):
    assets = ["db", "web1", "web2", "pdu", "cache1", "cache2", "switch", *(f"n{number}" for number in range(9))]
    execute(empty, "INSERT INTO assets (tag, name) VALUES " + ", ".join(f"('{tag}', '{tag}')" for tag in assets))
    execute(empty, "INSERT INTO services (name, criticality) VALUES ('Shop', 'critical'), ('Pay', 'low')")
    load(empty, NEEDS)
    execute(empty, "UPDATE assets SET status = 'maintenance' WHERE tag = 'cache2'")
    return Tools(empty, clock)


def reasons(tools, node):
    return {each["name"]: each["why"] for each in tools.data("find_single_points_of_failure", node=node)["nodes"]}


def test_each_weak_point_gives_its_path_or_its_group(tools):
    no_spare = 'Shop needs cache1 (its group "cache" has no spare, with cache2 unavailable)'
    expected = {
        "Pay": "Shop needs Pay.",
        "db": "Shop needs Pay, which needs db.",
        "pdu": 'Shop needs Pay, which needs 1 of the 2 in its group "web", and web1 and web2 fail with pdu.',
        "cache1": f"{no_spare}.",
        "switch": f"{no_spare}, which needs switch.",
    }
    assert reasons(tools, "Shop") == expected
    report = tools.data("report_resilience")
    assert {each["name"]: each["why"] for each in report["single_points"]["items"]} == expected
    assert [(each["node"], each["serves"]["items"]) for each in report["shared"]["items"]] == [("Pay", ["Shop"])]
    assert tools.data("impact_analysis", node="switch")["unavailable"]["items"][0]["member_of"] == ['"cache" of Shop']


def test_a_long_path_counts_what_it_leaves_out(tools):
    load(tools.db, "source,target\n" + "\n".join(f"n{one},n{other}" for one, other in pairwise(range(9))))
    assert reasons(tools, "n0")["n8"] == "n0 needs n1, which needs n2, which through 4 others needs n7, which needs n8."


def test_warnings_that_are_only_counted_say_whose_they_are(tools):
    load(tools.db, "source,target,group,min_up\n" + "\n".join(f"n{number},db,pair,2" for number in range(5)))
    assert "And 2 more short groups, of n3 and n4." in tools.data("impact_analysis", node="db")["warnings"]
