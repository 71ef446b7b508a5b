"""Reads a metrics file: CSV with the columns node, metric, time and value, or the JSON of a Prometheus range query."""

from collections import defaultdict
from datetime import tzinfo
from functools import cache, partial
from itertools import pairwise
from math import isfinite
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.labels import node_names
from assetpilot.domain.validation import in_words
from assetpilot.importing.telemetry.csv_rows import CsvRows, moment, number
from assetpilot.importing.telemetry.unpacking import blaming, refusal, text_of
from assetpilot.investigation.metrics.series import Point

MAX_BYTES, MAX_SERIES, MAX_POINTS = 100_000_000, 10_000, 1_500_000
LABELS_A_SERIES = 50
LARGEST_VALUE = 1e30
COLUMNS = ("node", "metric", "time", "value")
_SYNONYMS = {"timestamp": "time"}
_GAPS = {"", "nan", "null", "none", "na", "n/a", "#n/a", "-"}


class Unplaced(NamedTuple):
    """A series whose node has not been looked up yet."""

    names: tuple[str, ...]
    """The first that names a node is meant."""
    metric: str
    points: list[Point]
    is_partial: bool = False
    """The answer that it came from says that some data is missing."""


class _Result(BaseModel):
    # An error for each of a million bad values would take a gigabyte.
    metric: dict[str, str] = Field(fail_fast=True)
    values: list[tuple[float, float]] = Field(fail_fast=True)


class _Matrix(BaseModel):
    resultType: Literal["matrix"]
    result: list[_Result] = Field(fail_fast=True)


class RangeAnswer(BaseModel):
    data: _Matrix
    status: str = "success"
    warnings: Annotated[list[str], Field(fail_fast=True)] | None = None
    isPartial: bool = False
    """VictoriaMetrics says this where Prometheus, Thanos and Mimir give a warning."""

    @property
    def shortfall(self) -> str | None:
        """Why some of the data may be missing."""
        if self.status != "success":
            return f"its status is {self.status}"
        if self.isPartial:
            return "isPartial is set"
        # Prometheus 2 lists mere advice on a query among the warnings.
        return next((each for each in self.warnings or () if not each.startswith("PromQL info:")), None)


def read_metrics(data: bytes, what: str, zone: tzinfo, unnamed: str = "value") -> list[Unplaced]:
    """A time with no offset is in `zone`. A query's result that has lost its name is taken to be `unnamed`."""
    with blaming(f"The {what} file"):
        text = text_of(data, MAX_BYTES)
        found = _from_prometheus(text, unnamed) if text.startswith(("{", "[")) else _from_csv(text, zone)
        if not (found := [each for each in found if each.points]):
            raise refusal("It holds no measurements.")
        if len(found) > MAX_SERIES or sum(len(each.points) for each in found) > MAX_POINTS:
            raise _too_much()
    return found


def is_usable(point: Point) -> bool:
    return isfinite(point[1]) and abs(point[1]) < LARGEST_VALUE and 0 < point[0] < 2**37


def _too_much() -> AssetPilotError:
    return refusal(f"It holds more than {MAX_SERIES:,} series or {MAX_POINTS:,} points.")


def _from_prometheus(text: str, unnamed: str) -> list[Unplaced]:
    # Counted before it is parsed, since a few kilobytes of gzip can hold millions of values.
    for_labels = LABELS_A_SERIES * MAX_SERIES
    if text.count("[") + text.count("{") > MAX_POINTS + for_labels or text.count(",") > 2 * MAX_POINTS + for_labels:
        raise _too_much()
    try:
        answer = RangeAnswer.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "JSON"
        raise refusal(f"It is not the answer to a Prometheus range query ({where}: {in_words(first)}).") from None
    alike: dict[tuple[tuple[str, ...], str], list[_Result]] = defaultdict(list)
    for each in answer.data.result:
        names = (*node_names(each.metric), *filter(None, map(each.metric.get, ("node", "job"))))
        alike[names or ("(no label)",), each.metric.get("__name__") or each.metric.get("metric") or unnamed].append(
            each
        )
    found, is_partial = [], answer.shortfall is not None
    for (names, metric), group in alike.items():
        keys = {key for each in group for key in each.metric}
        telling = sorted(key for key in keys if len({each.metric.get(key) for each in group}) > 1)
        for each in group:
            labels = ",".join(f"{key}={each.metric[key]}" for key in telling if key in each.metric)
            points = sorted(filter(is_usable, each.values))
            # A counter only ever grows, and what matters is how fast.
            points = _rates(points) if metric.endswith(("_total", "_count", "_sum")) else points
            name = printable(f"{metric}{{{labels}}}" if labels else metric, 200)
            found.append(Unplaced(names, name, points, is_partial))
    return found


def _rates(points: list[Point]) -> list[Point]:
    pairs = [(one, other) for one, other in pairwise(points) if other[0] > one[0]]
    if sum(other[1] < one[1] for one, other in pairs) * 10 > len(pairs):  # More than restarts explain: it is a rate.
        return points
    return [(other[0], (other[1] - one[1]) / (other[0] - one[0])) for one, other in pairs if other[1] >= one[1]]


def _from_csv(text: str, zone: tzinfo) -> list[Unplaced]:
    series: dict[tuple[str, str], dict[float, float]] = defaultdict(dict)
    spellings: dict[str, str] = {}
    seconds, rows = cache(partial(moment, zone=zone)), CsvRows(text, COLUMNS, synonyms=_SYNONYMS)
    for total, (line, (node, metric, time, value)) in enumerate(rows):
        try:
            if total >= MAX_POINTS:
                raise ValueError(f"there are more than {MAX_POINTS:,} points")
            if not (node and metric):
                raise ValueError("the node or the metric is blank")
            if value.lower() in _GAPS or not is_usable(point := (seconds(time), number(value, rows.separator))):
                continue
            metric = spellings.setdefault(metric.lower(), metric)
            if series[node, metric].setdefault(*point) != point[1]:
                raise ValueError(f"{printable(node)} has another value of {printable(metric)} at this time")
        except ValueError as error:
            raise refusal(f"In line {line:,}, {error}.") from None
    return [Unplaced((node,), printable(metric, 200), sorted(at.items())) for (node, metric), at in series.items()]
