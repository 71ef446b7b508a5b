"""Three simple ways to rank causes by their metrics, to compare ours with. Each reads the symptom's metric alone."""

from collections.abc import Callable

import numpy as np

from assetpilot.domain.graph.scenarios import reach
from testkit.simulated_metrics import Case

ANOMALOUS = 3


def _deviations(case: Case) -> dict[int, float]:
    found = {}
    for each in (each for each in case.series if each.metric == case.symptom):
        normal = np.array([value for _, value in each.baseline] + [v for at, v in each.points if at < case.start])
        during = np.array([value for at, value in each.points if case.start <= at <= case.end])
        if normal.size and during.size:
            spread = max(normal.std(), 1e-3 * abs(normal.mean()), 1e-9)
            found[each.node] = float(np.abs(during - normal.mean()).max() / spread)
    return found


def by_z_score(case: Case) -> list[int]:
    """Whatever lies the most standard deviations from its mean."""
    deviations = _deviations(case)
    return sorted(deviations, key=lambda node: -deviations[node])


def by_traversal(case: Case) -> list[int]:
    """Follows anomalous nodes from the alert, and prefers those at which the trail ends."""
    deviations = _deviations(case)
    onward = {
        node: [each for each in targets if deviations.get(each, 0) >= ANOMALOUS] for node, targets in case.needs.items()
    }
    return sorted(reach([case.alerting], onward), key=lambda node: (bool(onward.get(node)), -deviations.get(node, 0)))


def by_correlation(case: Case) -> list[int]:
    """Of the other anomalous nodes, whatever moves most like the alerting one."""
    deviations = _deviations(case)
    points = {each.node: dict(each.points) for each in case.series if each.metric == case.symptom}

    def likeness(node: int) -> float:
        pairs = np.array(
            [(value, points[node][at]) for at, value in points[case.alerting].items() if at in points[node]]
        )
        return abs(float(np.corrcoef(pairs.T)[0, 1])) if len(pairs) > 2 and pairs.std(axis=0).all() else 0

    others = [node for node in deviations if node != case.alerting]
    return sorted(others, key=lambda node: (deviations[node] < ANOMALOUS, -likeness(node)))


BASELINES: dict[str, Callable[[Case], list[int]]] = {
    "z-score": by_z_score,
    "traversal": by_traversal,
    "correlation": by_correlation,
}
