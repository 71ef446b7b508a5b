"""Finds the stretch of time in which things went wrong, and how far each series departed from normal in it.

A series is compared with itself just outside that stretch, so a level that has drifted since the baseline counts for
little. The baseline says how much the series usually moves.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assetpilot.domain.graph.propagation import Node
from assetpilot.investigation.metrics.series import Measure, Point, Series, measure_of

Values = NDArray[np.float64]

MOST_STEPS = 60
THIN_BASELINE = 10
# Neighbouring points are not independent, so more than this many add no certainty.
INDEPENDENT_POINTS = 4
# A departure of this many standard errors is as likely to be real as not.
EVEN_ODDS = 3.5
# The least noise that is assumed, as a share of the level: within an hour, on a thin baseline, and between days.
LEAST_NOISE, THIN_NOISE, DAY_TO_DAY = 0.02, 0.08, 0.15
# What a departure is worth that was there before the symptom began.
OLD_NEWS = 0.12


@dataclass(frozen=True)
class Departure:
    node: Node
    metric: str
    measure: Measure
    normal: float
    value: float | None
    """None if the series fell silent."""
    deviations: float
    strength: float
    """From 0 to 1: how sure it is, and how well its timing fits the symptom's."""
    onset: float | None
    """None if it was so from the first point on."""
    requests: float | None
    """How many the node served in a step."""
    margin: float = 0
    """How much larger the excess could be, given the noise."""

    @property
    def excess(self) -> float:
        """How much worse than normal."""
        change = 0 if self.value is None else self.value - self.normal
        return max(-change if self.measure in ("availability", "headroom") else change, 0)


class Departures(NamedTuple):
    began: float | None
    found: list[Departure]
    """One for each series that could be judged, however little it moved."""
    thin: list[Series]
    unjudged: list[Series]


@dataclass
class _Track:
    """A series on the common steps, scaled so that up is worse and noise does not grow with the level."""

    series: Series
    measure: Measure
    raw: Values
    scaled: Values
    normal_raw: Values
    normal: Values
    logarithmic: bool
    whole: float
    """Full availability: 1 or 100."""
    noise: float = 0
    requests: float | None = None

    def unscale(self, value: float) -> float:
        if self.measure == "availability":
            return (1 - value) * self.whole
        return float(np.exp(value)) if self.logarithmic else -value if self.measure == "headroom" else value


def find_departures(
    series: Sequence[Series], start: float, end: float, symptoms: Collection[tuple[Node, str]], voters: Collection[Node]
) -> Departures:
    """`symptoms` are the series that raised the alarm. Only they and the `voters` decide when the trouble was."""
    step = _step(series, start, end)
    steps = int((end - start) // step) + 1
    first = start - steps * step
    tracks = [_track(each, first, end, step, 2 * steps) for each in series]
    _set_noise(tracks)
    present = [each for each in tracks if np.isfinite(each.scaled).any()]
    leading = [each for each in present if each.series[:2] in symptoms and np.isfinite(each.scaled[steps:]).any()]
    voting = [each for each in present if each.series.node in voters and each.measure != "traffic"]
    inside = _episode(leading, voting or present, steps)
    times = first + step * np.arange(2 * steps)
    shape = _shape(leading, inside)
    standing = max((_standing_share(each, inside) for each in leading), default=OLD_NEWS)
    judged = [(each, _judge(each, inside, shape, standing, times, step)) for each in tracks]
    found = [each for _, each in judged if each]
    onsets = [each.onset for each in found if each.onset and each.strength > 0.5 and each.node in voters]
    return Departures(
        max(min(onsets), float(times[inside][0])) if onsets else None,
        found,
        [track.series for track, each in judged if each and track.normal.size < THIN_BASELINE],
        [track.series for track, each in judged if each is None],
    )


def _step(series: Sequence[Series], start: float, end: float) -> float:
    gaps = [np.median(np.diff([at for at, _ in each.points])) for each in series if len(each.points) > 1]
    return max(float(np.median(gaps)) if gaps else end - start, (end - start) / MOST_STEPS)


def _means(points: Sequence[Point], first: float, step: float) -> tuple[NDArray[np.int64], Values]:
    """The steps that have points, and the mean of each."""
    table = np.array(points, dtype=float).reshape(-1, 2)
    places, which = np.unique(np.floor((table[:, 0] - first) / step + 1e-6).astype(np.int64), return_inverse=True)
    return places, np.bincount(which, table[:, 1]) / np.bincount(which)


def _track(series: Series, first: float, end: float, step: float, length: int) -> _Track:
    places, means = _means([point for point in series.points if point[0] <= end], first, step)
    raw = np.full(length, np.nan)
    shown = (places >= 0) & (places < length)
    raw[places[shown]] = means[shown]
    normal = np.concatenate([_means(series.baseline, first, step)[1], means[places < length // 2]])
    everything, measure = np.concatenate([normal, means]), measure_of(series.metric)
    if measure == "availability" and everything.size and not 0 <= everything.min() <= everything.max() <= 100:
        measure = "headroom"
    logarithmic = measure == "latency" and everything.size > 0 and everything.min() >= 0 and everything.max() > 0
    whole = 100 if everything.max(initial=0) > 1 else 1

    def scale(values: Values) -> Values:
        if logarithmic:
            return np.log(np.maximum(values, float(everything[everything > 0].min())))
        if measure == "availability":
            return 1 - values / whole
        return -values if measure == "headroom" else values

    return _Track(series, measure, raw, scale(raw), normal, scale(normal), logarithmic, whole)


def _set_noise(tracks: list[_Track]) -> None:
    traffic: dict[Node, float] = {}
    widest: dict[str, float] = {}
    for each in sorted(tracks, key=lambda track: track.series.metric):
        if (seen := _known(each.raw)).size:
            widest[each.series.metric] = max(widest.get(each.series.metric, 0), float(np.abs(seen).max()))
            if each.measure == "traffic" and (lately := _known(each.raw[each.raw.size // 2 :])).size:
                traffic.setdefault(each.series.node, float(lately.mean()))
    for each in tracks:
        each.requests = traffic.get(each.series.node)
        # Differences are blind to slow drift. The largest are cut down, in case the baseline has an incident in it.
        moves = np.concatenate([np.abs(each.normal[lag:] - each.normal[:-lag]) for lag in (1, 2, 3)])
        usual = np.sqrt(np.mean(np.minimum(moves, np.quantile(moves, 0.98)) ** 2) / 2) if moves.size else 0
        share = LEAST_NOISE if each.normal.size >= THIN_BASELINE else THIN_NOISE
        each.noise = max(float(usual), _least_noise(each, share, widest.get(each.series.metric, 0)), 1e-12)


def _least_noise(track: _Track, share: float, widest: float = 0) -> float:
    """For a series that has never moved, or that counts so few requests that one failure is a leap."""
    if track.logarithmic:
        return share
    seen = track.normal if track.normal.size else _known(track.scaled)
    level = abs(float(np.median(seen))) if seen.size else 0
    if track.measure == "availability":
        requests = max(track.requests or 1e9, 1)
        return max(share / 40, 0.4 / requests, (level * (1 - level) / requests) ** 0.5)
    if track.measure == "errors":
        counts = np.all(_known(track.raw) % 1 == 0)
        return max(share * max(level, widest), 0.4 * max(level, 1) ** 0.5 if counts else 0)
    return share * max(level, widest / 10)


def _episode(leading: list[_Track], voting: list[_Track], steps: int) -> NDArray[np.bool_]:
    """Of the stretches that suit the symptom, the one in which the most series stand out."""
    starts, ends = (each + steps for each in np.triu_indices(steps + 1, 1))

    def contrast(track: _Track) -> Values:
        known = np.isfinite(track.scaled)
        sums, counts = (np.concatenate([[0], np.cumsum(each)]) for each in (np.where(known, track.scaled, 0), known))
        total, within = sums[ends] - sums[starts], counts[ends] - counts[starts]
        without = counts[-1] - within
        difference = total / np.maximum(within, 1) - (sums[-1] - total) / np.maximum(without, 1)
        # Lone spikes are far commoner than the usual noise would have it.
        lasting = np.minimum(within, 3) / 3
        found: Values = difference * np.sqrt(lasting * within * without / counts[-1]) / track.noise
        return np.abs(found) if track.measure in ("other", "traffic") else np.maximum(found, 0)

    votes = np.zeros(starts.size)
    for track in (*voting, *leading):
        votes += np.log1p((contrast(track) / EVEN_ODDS) ** 2)
    if leading and (symptom := np.sqrt(sum(contrast(each) ** 2 for each in leading))).max() >= EVEN_ODDS:
        votes[symptom < 0.75 * symptom.max()] = -1
    best, places = int(votes.argmax()), np.arange(2 * steps)
    inside: NDArray[np.bool_] = (places >= starts[best]) & (places < ends[best])
    return inside


def _shape(leading: list[_Track], inside: NDArray[np.bool_]) -> Values:
    """The course of the incident: the stretch, and the symptom's own ups and downs as far as they are clear."""
    shape = inside.astype(float)
    for track in leading:
        if (rise := _rise(track, inside)) and rise.deviations > 0:
            course = np.clip((track.scaled - rise.calm) / rise.size, 0, 3)
            shape += np.where(np.isfinite(course), course, inside) * 2 * _certainty(rise.deviations) / len(leading)
    return shape


class _Rise(NamedTuple):
    calm: float
    size: float
    deviations: float


def _rise(track: _Track, inside: NDArray[np.bool_]) -> _Rise | None:
    within, without = _known(track.scaled[inside]), _known(track.scaled[~inside])
    if not (within.size and without.size):
        return None
    calm, noise = float(np.median(without)), track.noise
    if without.size >= THIN_BASELINE:  # Today may be noisier than the baseline was.
        noise = max(noise, 1.48 * float(np.median(np.abs(without - calm))))
    if track.measure not in ("other", "traffic"):  # The steps next to the stretch have part of the fault in them.
        calm = min(calm, float(np.quantile(without, 0.2, method="lower")) + noise)
    points = (min(each.size, INDEPENDENT_POINTS) for each in (within, without))
    size = float(within.mean()) - calm
    deviations = size / noise / sum(1 / each for each in points) ** 0.5
    return _Rise(calm, size, abs(deviations) if track.measure in ("other", "traffic") else deviations)


def _offset(track: _Track, inside: NDArray[np.bool_]) -> _Rise | None:
    """How far the series stands from its baseline even at its calmest."""
    parts = [float(np.median(part)) for part in map(_known, (track.scaled[inside], track.scaled[~inside])) if part.size]
    if not (parts and track.normal.size):
        return None
    level = float(np.median(track.normal))
    size = min((part - level for part in parts), key=abs)
    noise = max(track.noise, float(track.normal.std()), _least_noise(track, DAY_TO_DAY))
    return _Rise(level, size, (abs(size) if track.measure in ("other", "traffic") else size) / noise)


def _standing_share(symptom: _Track, inside: NDArray[np.bool_]) -> float:
    """What has been wrong all along matters as far as the symptom has too."""
    offset, rise = _offset(symptom, inside), _rise(symptom, inside)
    if offset is None or offset.deviations <= 0:
        return OLD_NEWS
    share = abs(offset.size) / (abs(offset.size) + (abs(rise.size) if rise else 0))
    return max(OLD_NEWS, share * _certainty(offset.deviations))


def _judge(
    track: _Track, inside: NDArray[np.bool_], shape: Values, standing: float, times: Values, step: float
) -> Departure | None:
    within = _known(track.raw[inside])
    quiet = Departure(*track.series[:2], track.measure, 0, 0, 0, 0, None, track.requests)
    if not within.size:
        return _silence(track, inside, times, quiet)
    found = []
    offset = _offset(track, inside)
    if rise := _rise(track, inside):
        known = np.isfinite(track.scaled)
        fit = max(_correlation(track.scaled[known], shape[known]) * np.sign(rise.size), 0)
        # A baseline that is wrong about the level may be wrong about the noise.
        doubt = 1 + _certainty(abs(offset.deviations)) if offset else 1
        found.append(
            replace(
                quiet,
                normal=(normal := track.unscale(rise.calm)),
                margin=abs(track.unscale(rise.calm + 2 * track.noise) - normal),
                value=float(within.mean()),
                deviations=rise.deviations / doubt,
                strength=float(_certainty(rise.deviations / doubt) * (0.3 + 0.7 * fit**2)),
                onset=_onset(track, inside, rise, times, step),
            )
        )
    if offset:
        normal, strength = float(np.median(track.normal_raw)), standing * _certainty(offset.deviations)
        deviations = offset.deviations if standing > 0.5 else min(offset.deviations, 0)
        found.append(
            replace(quiet, normal=normal, value=float(within.mean()), deviations=deviations, strength=strength)
        )
    return max(found, key=lambda each: each.strength, default=None)


def _silence(track: _Track, inside: NDArray[np.bool_], times: Values, quiet: Departure) -> Departure | None:
    """A gauge that stops may be a dead node. Measures of requests also stop when nobody calls."""
    before = np.flatnonzero(np.isfinite(track.raw[: int(inside.argmax())]))
    if before.size < 3 or inside.sum() < 3 * np.median(np.diff(before)) or inside.argmax() - before[-1] > 3:
        return None
    strength = 0.8 if track.measure in ("other", "headroom") else 0.25
    normal, onset = float(np.median(track.raw[before])), float(times[before[-1] + 1])
    return replace(quiet, normal=normal, value=None, deviations=EVEN_ODDS, strength=strength, onset=onset)


def _onset(track: _Track, inside: NDArray[np.bool_], rise: _Rise, times: Values, step: float) -> float:
    """The first point of the run that leads up to the departure."""
    known = np.flatnonzero(np.isfinite(track.scaled))
    away = (track.scaled[known] - rise.calm) * np.sign(rise.size) >= min(3 * track.noise, abs(rise.size) / 2)
    place = int((away & inside[known]).argmax())
    while place and away[place - 1]:
        place -= 1
    begins = float(times[known[place]])
    return next((at for at, _ in track.series.points if at >= begins - step * 1e-6), begins)


def _certainty(deviations: float) -> float:
    return 0 if deviations <= 0 else float(1 / (1 + np.exp(min(4 * log(EVEN_ODDS / deviations), 50))))


def _correlation(one: Values, other: Values) -> float:
    return float(np.corrcoef(one, other)[0, 1]) if one.std() > 1e-12 and other.std() > 1e-12 else 0


def _known(values: Values) -> Values:
    return values[np.isfinite(values)]
