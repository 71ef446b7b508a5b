"""Made-up systems in which latency and errors spread, request by request, from one planted fault."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from assetpilot.investigation.metrics.series import Series

Values = NDArray[np.float64]
START = 1_700_000_000


@dataclass
class Case:
    """An incident whose cause is known. Nodes are numbers from 1."""

    needs: dict[int, list[int]]
    series: list[Series]
    alerting: int
    symptom: str
    start: float
    end: float
    cause: int


@dataclass
class _System:
    dice: np.random.Generator
    calls: dict[int, dict[int, float]] = field(default_factory=dict)
    """How often a request calls each dependency. A caller has a lower number than what it calls."""
    unawaited: set[tuple[int, int]] = field(default_factory=set)
    wrappers: set[int] = field(default_factory=set)
    proxies: dict[int, int] = field(default_factory=dict)
    """A node that some calls to another pass through, with no recorded edge between the two."""

    def __post_init__(self) -> None:
        dice, size = self.dice, int(self.dice.integers(8, 45))
        self.calls = {node: {} for node in range(1, size + 1)}
        for node in range(2, size + 1):
            for caller in {int(node ** dice.random()) for _ in range(1 + (dice.random() < 0.3))}:
                self.calls[caller][node] = float(dice.choice([0.1, 0.3, 0.5, 1, 1, 2]))
                if dice.random() < 0.1:
                    self.unawaited.add((caller, node))
        for node, called in self.calls.items():
            if len(called) == 1 and node > 1 and dice.random() < 0.6:
                self.wrappers.add(node)
                called[only := next(iter(called))] = 1
                self.unawaited.discard((node, only))
        for target in list(self.calls[1]):
            if dice.random() < 0.3:
                self.proxies[size + len(self.proxies) + 1] = target
        self.work = {node: 0.001 if node in self.wrappers else dice.lognormal(-3.5, 1.1) for node in self.calls}
        self.jitter = {node: dice.uniform(0.02, 0.2) for node in self.calls}
        self.failing = {node: float(dice.choice([0, 0, 0, 0.0005, 0.005])) for node in self.calls}
        self.load = float(dice.choice([150, 600, 5000]))

    def weights(self) -> dict[int, float]:
        """How often a request to the front waits for each node."""
        found = dict.fromkeys(self.calls, 0.0) | {1: 1.0}
        for node, called in self.calls.items():
            for target, times in called.items():
                if (node, target) not in self.unawaited:
                    found[target] += found[node] * times
        return found

    def run(
        self, steps: int, drift: dict[int, float], slower: dict[int, Values], broken: dict[int, Values], retries: bool
    ) -> dict[tuple[int, str], Values]:
        dice = self.dice
        rate = {node: np.zeros(steps) for node in self.calls}
        rate[1] += self.load * (1 + 0.2 * np.sin(np.arange(steps) / 40 + dice.uniform(0, 6)))
        for node, called in self.calls.items():
            for target, times in called.items():
                rate[target] += rate[node] * times
        latency: dict[int, Values] = {}
        success: dict[int, Values] = {}
        for node in reversed(self.calls):
            spikes = 1 + np.where(dice.random(steps) < 0.01, dice.uniform(0, 3, steps), 0)
            own = self.work[node] * drift.get(node, 1) * dice.lognormal(0, self.jitter[node], steps) * spikes
            latency[node] = own + slower.get(node, 0)
            success[node] = np.full(steps, 1 - self.failing[node]) * (1 - broken.get(node, 0))
            for target, times in self.calls[node].items():
                if (node, target) not in self.unawaited:
                    latency[node] = latency[node] + times * latency[target]
                    if retries and target in broken and node not in self.wrappers:
                        latency[node] = latency[node] + times * broken[target] * 2
                    else:
                        success[node] = success[node] * success[target] ** times
        for proxy, target in self.proxies.items():
            rate[proxy], latency[proxy], success[proxy] = rate[target] * 0.2, latency[target] + 0.005, success[target]
        found: dict[tuple[int, str], Values] = {}
        for node in rate:
            requests = dice.poisson(rate[node]).astype(float)
            seen = np.where(requests > 0, requests, np.nan)
            found[node, "requests"] = requests
            found[node, "latency"] = latency[node] * np.exp(dice.normal(0, 0.7, steps) / np.sqrt(seen))
            found[node, "availability"] = 100 * dice.binomial(requests.astype(int), success[node]) / seen
        return found


def simulate(seed: int) -> Case:
    """With drift, gaps, unmeasured nodes, wrappers, calls that nobody waits for, and another fault at another time."""
    dice = np.random.default_rng(seed)
    system = _System(dice)
    weights = system.weights()
    cause = int(
        dice.choice([node for node, weight in weights.items() if weight >= 0.05 and node not in system.wrappers])
    )
    step, steps = ((300, 6), (60, 30), (60, 60))[dice.integers(3)]
    onset = int(dice.integers(1, steps * 2 // 3))
    active = (np.arange(steps) >= onset) & (np.arange(steps) < onset + dice.integers(steps // 3, steps))
    course = np.where(active, dice.uniform(0.6, 1, steps), 0)
    normal = system.run(int(dice.choice([6, 100, 500])), {}, {}, {}, False)
    fault = str(dice.choice(["slow", "errors", "retried"] if cause > 1 else ["slow", "errors"]))
    slower: dict[int, Values] = {}
    broken: dict[int, Values] = {}
    if fault == "slow":
        slower[cause] = course * np.nanmedian(normal[1, "latency"]) * dice.uniform(0.3, 2) / weights[cause]
    else:
        broken[cause] = course * min(dice.uniform(0.03, 0.3) / weights[cause], 0.9)
    others = [node for node in system.calls if node not in (1, cause)]
    if dice.random() < 0.5:
        decoy = min(dice.choice(others, 3), key=lambda node: weights[node])
        if weights[decoy] < 0.05:
            has_begun = np.arange(steps) >= dice.integers(steps)
            slower[decoy] = np.where(has_begun, system.work[decoy] * dice.uniform(2, 10), 0)
    drift = {node: dice.lognormal(0, 0.8) for node in system.calls if dice.random() < 0.25}
    today = system.run(steps, drift, slower, broken, fault == "retried")
    unmeasured = {node for node in others if dice.random() < 0.1}

    def points(values: Values, first: float) -> list[tuple[float, float]]:
        kept = np.isfinite(values) & (dice.random(values.size) > 0.03)
        return [(first + step * int(place), float(values[place])) for place in np.flatnonzero(kept)]

    series = [
        Series(node, metric, points(values, START), points(normal[node, metric], START - 10**7))
        for (node, metric), values in today.items()
        if node not in unmeasured
    ]
    needs = {node: list(called) for node, called in system.calls.items()}
    needs[1] += system.proxies
    symptom = "availability" if fault == "errors" else "latency"
    return Case(needs, series, 1, symptom, START, START + step * (steps - 1), cause)
