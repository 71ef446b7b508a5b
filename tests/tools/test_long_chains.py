"""A failure is followed to the end of its chain, by everything that walks the graph."""

import pytest

from assetpilot.cli.impact import draw_impact
from assetpilot.cli.planning import _draw_needs
from assetpilot.store.database import Database
from assetpilot.store.scratch import scratch_database
from assetpilot.tools.inputs.impact_request import ImpactRequest
from tests.support.sql import execute
from tests.tools.calls import Tools

LINKS = 40


@pytest.fixture(scope="module")
def chain(server_url, empty_template, clock):
    """Shop needs link-40, which needs link-39, and so on down to link-1."""
    with scratch_database(server_url, empty_template) as url, Database.at(url) as db:
        execute(
            db,
            f"""INSERT INTO assets (tag, name, status)
                    SELECT 'L' || n, 'link-' || n, 'in_use' FROM generate_series(1, {LINKS}) n;
                INSERT INTO services (name, criticality) VALUES ('Shop', 'critical');
                INSERT INTO dependencies (source_asset_id, target_asset_id)
                    SELECT n, n - 1 FROM generate_series(2, {LINKS}) n;
                INSERT INTO dependencies (source_service_id, target_asset_id) VALUES (1, {LINKS})""",
        )
        yield Tools(db, clock)


def test_every_analysis_reaches_the_service_at_the_end(chain):
    impacts = [
        chain.data("impact_analysis", node="L1"),
        chain.data("impact_analysis", node="L1", max_depth=LINKS),
        chain.data("check_change", assets=["L1"], on="2026-11-10")["impact"],
        ImpactRequest(nodes=["L1"]).answer(chain.db).model_dump(),
    ]
    for impact in impacts:
        assert (impact["counts"]["services"], impact["services"][0]["depth"], impact["truncated"]) == (1, LINKS, False)
        assert "not complete" not in str(impact["warnings"])
    assert chain.data("get_dependencies", node="Shop")["nodes"] == LINKS


def test_an_answer_that_a_limit_cuts_short_says_so_first(chain, capsys):
    impact = chain.data("impact_analysis", node="L1", max_depth=10)
    assert (impact["counts"]["services"], impact["truncated"]) == (0, True)
    assert impact["warnings"][0].startswith("This answer is not complete: it stops at depth 10")
    draw_impact(impact)
    assert capsys.readouterr().out.startswith("Down so far: 0 services and 10 assets.")


def test_the_terminal_names_every_link(chain, capsys):
    every = [f"link-{number} [L{number}]" for number in range(1, LINKS + 1)]
    draw_impact(ImpactRequest(nodes=["L1"]).answer(chain.db).model_dump())
    drawn = capsys.readouterr().out
    assert [name for name in [*every, "Shop [critical service]"] if name not in drawn] == []
    _draw_needs(chain.data("get_dependencies", node="Shop"))
    drawn = capsys.readouterr().out
    assert [name for name in every if name not in drawn] == []
