"""Splitting assets into the fewest waves that can each go down together.

A wave is safe if it takes down nothing that would survive each of its assets alone. The first node to break that rule
must lose a quorum, so only quorums are looked at. This is graph colouring at its simplest, so only small cases are
solved exactly. Larger ones are packed greedily, many times over, in an order that never makes a plan much longer.
"""

from collections.abc import Iterable, Sequence
from math import ceil
from random import Random
from typing import NamedTuple

from assetpilot.domain.graph.masks import positions
from assetpilot.domain.graph.propagation import Node
from assetpilot.domain.graph.scenarios import Rules, Scenarios, Subgraph

MOST_SOLVED_EXACTLY = 12
# Checks of one asset against one quorum, over all tries. It keeps a plan's time bounded, and the same on any machine.
EFFORT = 150_000
MOST_TRIES = 60
# In place of a quorum's lost members: the asset takes the quorum's node down by itself, so there is nothing to keep.
MOOT = -1

Lost = dict[int, int]
"""For each quorum, a mask of the members that an asset or a wave takes down."""


class WavePlan(NamedTuple):
    waves: list[list[Node]]
    fewest: bool
    """It is proven that no plan is shorter."""


class Planner:
    def __init__(self, downstream: Subgraph, assets: Sequence[Node]) -> None:
        self._assets, rules = assets, Rules(downstream)
        self._taken_by = Scenarios(rules, rules.targets).down({node: 1 << n for n, node in enumerate(assets)})
        self._fatal: list[int] = []
        """How many lost members break each quorum."""
        self._lost: dict[Node, Lost] = {}
        self._rivals: list[list[Node]] = []
        seen = set()
        for node, quorums in rules.quorums.items():
            for fatal, members in quorums:
                moot, masks = self._taken_by[node], sorted(filter(None, map(self._taken_by.__getitem__, members)))
                if sum(mask & ~moot != 0 for mask in masks) >= fatal and (key := (fatal, moot, *masks)) not in seen:
                    seen.add(key)
                    self._add_quorum(fatal, masks, moot)

    def taken_alone(self) -> dict[Node, list[Node]]:
        """Each service that some of the assets take down alone, with those assets."""
        return {node: self._among(mask) for node, mask in self._taken_by.items() if mask and node < 0}

    def is_safe(self, wave: Iterable[Node]) -> bool:
        lost: Lost = {}
        for asset in wave:
            self._join(lost, asset)
        return all(members == MOOT or members.bit_count() < self._fatal[quorum] for quorum, members in lost.items())

    def plan(self, max_at_once: int | None = None) -> WavePlan:
        most = max_at_once or len(self._assets) or 1
        bound, constrained = self._bound(most), self._in_rings()
        if len(constrained) <= most and self.is_safe(constrained):
            waves, proven = [constrained], True
        elif len(constrained) <= MOST_SOLVED_EXACTLY:
            waves, proven = self._exactly(constrained, most), True
        else:
            waves, proven = self._greedily(constrained, most, bound), False
        waves += [[] for _ in range(ceil(len(self._assets) / most) - len(waves))]
        for asset in self._assets:
            if asset not in self._lost:
                min(waves, key=len).append(asset)
        order = {asset: place for place, asset in enumerate(self._assets)}
        waves = sorted((sorted(wave, key=order.__getitem__) for wave in waves if wave), key=lambda wave: order[wave[0]])
        return WavePlan(waves, proven or len(waves) <= max(bound, 2 - self.is_safe(constrained)))

    def _among(self, mask: int) -> list[Node]:
        return [self._assets[place] for place in positions(mask)]

    def _add_quorum(self, fatal: int, masks: list[int], moot: int) -> None:
        quorum, rivals = len(self._fatal), []
        self._fatal.append(fatal)
        for member, mask in enumerate(masks):
            for asset in self._among(mask & ~moot):
                lost = self._lost.setdefault(asset, {})
                if quorum not in lost:
                    rivals.append(asset)
                lost[quorum] = lost.get(quorum, 0) | 1 << member
        self._rivals.append(rivals)
        for asset in self._among(moot):
            self._lost.setdefault(asset, {})[quorum] = MOOT

    def _join(self, lost: Lost, asset: Node) -> None:
        for quorum, members in self._lost.get(asset, {}).items():
            lost[quorum] = lost.get(quorum, 0) | members

    def _fits(self, lost: Lost, asset: Node) -> bool:
        for quorum, members in self._lost[asset].items():
            together = lost.get(quorum, 0) | members
            if together != MOOT and together.bit_count() >= self._fatal[quorum]:
                return False
        return True

    def _bound(self, most: int) -> int:
        """No plan has fewer waves. Assets that each take another member of a quorum can go only so many at a time."""
        moot = {quorum for lost in self._lost.values() for quorum, members in lost.items() if members == MOOT}
        bound = ceil(len(self._assets) / most)
        for quorum in set(range(len(self._fatal))) - moot:
            firsts = {(members := self._lost[asset][quorum]) & -members for asset in self._rivals[quorum]}
            bound = max(bound, ceil(len(firsts) / (self._fatal[quorum] - 1)))
        return bound

    def _in_rings(self) -> list[Node]:
        """Each asset is followed by its rivals, and then by theirs. In that order pairs come out as two waves."""
        found: dict[Node, None] = {}
        visited: set[int] = set()
        for first in sorted(self._lost, key=lambda asset: (-len(self._lost[asset]), asset)):
            queue = [first]
            for asset in queue:
                if asset not in found:
                    found[asset] = None
                    queue += (rival for quorum in self._lost[asset].keys() - visited for rival in self._rivals[quorum])
                    visited |= self._lost[asset].keys()
        return list(found)

    def _exactly(self, assets: list[Node], most: int) -> list[list[Node]]:
        def wave(mask: int) -> list[Node]:
            return [assets[place] for place in positions(mask)]

        safe = [mask.bit_count() <= most and self.is_safe(wave(mask)) for mask in range(1 << len(assets))]
        best: list[tuple[int, ...]] = [()]
        for left in range(1, len(safe)):
            # One of the waves has the first asset that is left, so only those need trying.
            first = left & -left
            chosen, others = first, left ^ first
            part = others
            while part:
                if safe[part | first] and len(best[others ^ part]) < len(best[left ^ chosen]):
                    chosen = part | first
                part = (part - 1) & others
            best.append((chosen, *best[left ^ chosen]))
        return list(map(wave, best[-1]))

    def _greedily(self, assets: list[Node], most: int, bound: int) -> list[list[Node]]:
        # An asset that makes quorums moot lets others join its wave, so those go first.
        best = waves = self._pack(sorted(assets, key=lambda each: -list(self._lost[each].values()).count(MOOT)), most)
        checks, chance = sum(map(len, self._lost.values())) * (len(best) + 2) // 2, Random(0)
        for attempt in range(min(EFFORT // checks, MOST_TRIES)):
            if len(best) <= max(bound, 2):
                break
            # Packing wave by wave, in another order, tends to empty one of them.
            waves = chance.sample(waves, len(waves)) if attempt % 3 == 2 else waves[::-1]
            waves = self._pack([asset for wave in waves for asset in wave], most)
            best = min(best, waves, key=len)
        return best

    def _pack(self, assets: list[Node], most: int) -> list[list[Node]]:
        waves: list[tuple[list[Node], Lost]] = []
        for asset in assets:
            chosen = next((each for each in waves if len(each[0]) < most and self._fits(each[1], asset)), None)
            if chosen is None:
                waves.append(chosen := ([], {}))
            chosen[0].append(asset)
            self._join(chosen[1], asset)
        return [wave for wave, _ in waves]
