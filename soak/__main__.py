"""`make soak`, or `python -m soak [PART...]`. Prints Markdown tables, and exits non-zero on a violation.

A part that ran with the default options also puts its table in the manual.
"""

import signal
import sys
from argparse import ArgumentDefaultsHelpFormatter, ArgumentParser
from collections.abc import Callable
from pathlib import Path

from checks.references.markdown import DOCS, filled
from soak.contention import soak_contention
from soak.fuzz import soak_fuzz
from soak.readers import soak_readers
from soak.report import Report
from soak.runs import soak_runs
from soak.streams import soak_streams

PAGE = DOCS / "evidence" / "soak.md"

parser = ArgumentParser(prog="python -m soak", formatter_class=ArgumentDefaultsHelpFormatter)
parser.add_argument("parts", nargs="*", help="runs, contention, fuzz, readers or streams; all if none is named")
parser.add_argument("--seed", type=int, default=1, help="of the faults and of the generated requests")
parser.add_argument("--runs", type=int, default=1000, help="writing runs")
parser.add_argument("--acts", type=int, default=1500, help="of writers who contend")
parser.add_argument("--at-once", type=int, default=50, help="clients that make them")
parser.add_argument("--outages", type=int, default=12, help="of the server and of PostgreSQL, in turn; at least 4")
parser.add_argument("--run-seconds", type=float, default=1200, help="after which a run counts as unfinished")
parser.add_argument("--fuzz-seconds", type=int, default=180, help="for Schemathesis")
parser.add_argument("--schemathesis", type=Path, default=".build/schemathesis/bin/schemathesis", help="its command")
parser.add_argument("--files", type=int, default=3000, help="spoilt ones, for the readers")
parser.add_argument("--streams", type=int, default=200, help="held open")
given = parser.parse_args()

PARTS: dict[str, Callable[[], Report]] = {
    "runs": lambda: soak_runs(given.runs, given.at_once, given.outages, given.seed, given.run_seconds),
    "contention": lambda: soak_contention(given.acts, given.at_once, given.outages, given.seed, given.run_seconds),
    "fuzz": lambda: soak_fuzz(given.schemathesis.absolute(), given.fuzz_seconds, given.seed),
    "readers": lambda: soak_readers(given.files, given.seed),
    "streams": lambda: soak_streams(given.streams),
}
parts = given.parts or list(PARTS)
if unknown := set(parts) - PARTS.keys():
    parser.error(f"there is no part named {min(unknown)}")
if "fuzz" in parts and not given.schemathesis.exists():
    parser.error(f"{given.schemathesis} is missing; `make soak` installs it")

# By default this signal would leave the server and PostgreSQL running.
signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
violated = False
is_default = vars(given) | {"parts": []} == vars(parser.parse_args([]))
for part in parts:
    report = PARTS[part]()
    print(f"\n{report.text(part)}", flush=True)
    if is_default:
        PAGE.write_text(filled(PAGE, report.text(part), f"make soak ARGS={part}"), encoding="utf-8")
    violated |= bool(report.violations)
sys.exit(violated)
