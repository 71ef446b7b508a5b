"""A sample of the cases, for a model that is too slow for them all."""

from collections import defaultdict
from hashlib import sha256

from assetpilot.domain.errors import AssetPilotError
from evals.cases import Case


def draw(cases: list[Case], size: int, seed: int, batch: int) -> list[Case]:
    """Each batch has about the same share of every area as the whole has, and no case of another batch."""
    areas: dict[str, list[Case]] = defaultdict(list)
    for case in sorted(cases, key=lambda case: sha256(f"{seed} {case.id}".encode()).digest()):
        areas[case.tags[0]].append(case)
    quotas = _quotas({name: len(area) for name, area in areas.items()}, size)
    drawn = [case for name, area in areas.items() for case in area[(batch - 1) * quotas[name] :][: quotas[name]]]
    if len(drawn) < size:
        raise AssetPilotError("invalid_input", f"These cases have too few in some area for batch {batch} of {size}.")
    return sorted(drawn, key=cases.index)


def _quotas(sizes: dict[str, int], total: int) -> dict[str, int]:
    """One for each area, and each further one to the area that has the fewest for its size."""
    quotas = dict.fromkeys(sizes, 0)
    for _ in range(total):
        neediest = min(sorted(sizes), key=lambda name: (quotas[name] > 0, (quotas[name] + 0.5) / sizes[name]))
        quotas[neediest] += 1
    return quotas
