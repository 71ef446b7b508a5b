"""How often a planted cause is ranked first with no model, beside ranking by the count of errors."""

from collections.abc import Iterator

from assetpilot.local.scratch import scratch_server
from benchmarks.measuring import Result
from testkit.databases import empty_database
from testkit.generated_incidents import INCIDENTS, first_places


def run() -> Iterator[Result]:
    with scratch_server() as server, empty_database(server) as db:
        ours, baseline = first_places(db)
    name = f"Planted cause ranked first with no model, of {INCIDENTS} generated incidents"
    yield Result(name, f"ranking by error count gets {baseline}", ours, 45, at_least=True, unit="")
