"""Incidents as files of metrics, and where the product and each baseline rank their causes."""

import csv
import io
from base64 import b64encode
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from assetpilot.domain.caller import local_caller
from assetpilot.importing.importer import import_data
from assetpilot.importing.options import ImportOptions
from assetpilot.investigation.metrics.files import read_metrics
from assetpilot.investigation.metrics.series import Series
from assetpilot.investigation.service import Investigations
from assetpilot.llm.providers import Models
from assetpilot.settings import Settings
from assetpilot.store.database import Database
from testkit.baseline_rankings import BASELINES
from testkit.simulated_metrics import Case

ME = local_caller("cli")


class Recording(NamedTuple):
    dependencies: bytes
    metrics: bytes
    normal: bytes | None
    alerting: str
    symptom: str
    since: str
    until: str
    cause: str


def recordings_in(folder: Path) -> Iterator[Recording]:
    """Beside each file that incidents.csv names are its dependencies.csv and, if there is one, normal.csv.gz."""
    for row in csv.DictReader(io.StringIO((folder / "incidents.csv").read_text("utf-8-sig"))):
        file = folder / row["file"]
        normal = next((each.read_bytes() for each in sorted(file.parent.glob("normal.csv*"))), None)
        told = (row[name] for name in ("alerting", "symptom", "since", "until", "cause"))
        yield Recording(file.with_name("dependencies.csv").read_bytes(), file.read_bytes(), normal, *told)


def written(case: Case, pattern: str = "node-{}", names: dict[int, str] | None = None) -> Recording:
    def name(node: int) -> str:
        return names[node] if names else pattern.format(node)

    def table(part: str) -> bytes:
        rows = (
            f"{name(each.node)},{each.metric},{at:.0f},{value!r}\n"
            for each in case.series
            for at, value in getattr(each, part)
        )
        return f"node,metric,time,value\n{''.join(rows)}".encode()

    edges = sorted(f"{name(node)},{name(each)}\n" for node, targets in case.needs.items() for each in targets)
    since, until = (datetime.fromtimestamp(at, UTC).isoformat() for at in (case.start, case.end))
    files = f"source,target\n{''.join(edges)}".encode(), table("points"), table("baseline")
    return Recording(*files, name(case.alerting), case.symptom, since, until, name(case.cause))


def investigating(db: Database, recordings: list[Recording]) -> Investigations:
    settings = Settings()
    for dependencies in dict.fromkeys(each.dependencies for each in recordings):
        import_data(db, dependencies, ImportOptions(create_missing=True), ME, settings.clock)
    return Investigations(db, settings, Models(settings))


def our_ranking(investigations: Investigations, given: Recording) -> list[tuple[str, float]]:
    asked = {
        "nodes": [given.alerting],
        "mode": "no_model",
        "metrics": b64encode(given.metrics).decode(),
        "baseline": given.normal and b64encode(given.normal).decode(),
    } | {name: getattr(given, name) for name in ("symptom", "since", "until")}
    found = investigations.get(ME, investigations.awaited(ME, asked, None, 600))
    assert found.report, found.error
    return [(cause.node.name, cause.score) for cause in found.report.causes]


def places(db: Database, recordings: list[Recording]) -> list[dict[str, float]]:
    """For each incident, the place at which each method has the cause."""
    found, investigations = [], investigating(db, recordings)
    for given in recordings:
        case, names = _case(given)
        rankings = {"ours": [name.lower() for name, _ in our_ranking(investigations, given)]}
        rankings |= {method: [names[node] for node in rank(case)] for method, rank in BASELINES.items()}
        cause = given.cause.lower()
        found.append({key: own.index(cause) + 1 if cause in own else float("inf") for key, own in rankings.items()})
    return found


def _case(given: Recording) -> tuple[Case, list[str]]:
    numbers: dict[str, int] = {}

    def number(name: str) -> int:
        return numbers.setdefault(name.strip().lower(), len(numbers))

    needs: dict[int, list[int]] = {}
    for row in csv.DictReader(io.StringIO(given.dependencies.decode("utf-8-sig"))):
        needs.setdefault(number(row["source"]), []).append(number(row["target"]))
    during, normal = (
        {(number(each.names[0]), each.metric): each.points for each in read_metrics(data, "metrics", UTC)}
        if data
        else {}
        for data in (given.metrics, given.normal)
    )
    series = [Series(*key, points, normal.get(key, [])) for key, points in during.items()]
    start, end = (datetime.fromisoformat(at).timestamp() for at in (given.since, given.until))
    return Case(needs, series, number(given.alerting), given.symptom, start, end, number(given.cause)), list(numbers)
