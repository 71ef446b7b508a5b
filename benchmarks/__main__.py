"""`make bench`, or `make bench ONLY=name`. Prints a Markdown table, and exits non-zero on a miss."""

import sys
from importlib import import_module

SUITES = ("cold_start", "impact", "importing", "scale", "incidents", "latency")

print("| Benchmark | Measured | Result | Target | |\n| --- | --- | --- | --- | --- |")
missed = False
for suite in sys.argv[1:] or SUITES:
    for result in import_module(f"benchmarks.{suite}").run():
        print(result.row(), flush=True)
        missed |= not result.met
sys.exit(missed)
