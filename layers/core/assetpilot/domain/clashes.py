"""Whether taking assets down on a day uses up redundancy that something else has already spent."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from assetpilot.domain.propagation import Node
from assetpilot.domain.scenarios import Alternatives, Rules, Scenarios, Subgraph


class Involved(NamedTuple):
    changed: list[Node]
    booked: list[Node]
    out_of_service: list[Node]


class Change:
    """A node is lost to a *clash* if it goes down on the day, yet would survive that day's other bookings, and
    would survive each of the changed assets alone if everything were in service.
    """

    def __init__(self, graph: Subgraph, assets: Collection[Node], booked: Mapping[date, set[Node]], on: date) -> None:
        self._graph, self._assets = graph, set(assets)
        # The change's own bookings would make its harm look like somebody else's.
        others = {day: nodes - self._assets for day, nodes in booked.items()}
        self._booked = others.get(on, set())
        # Each day has a scenario with the change and one without. The first pair is for a day with no bookings.
        self._place = {day: place for place, day in enumerate(others, 1)}
        days = len(others) + 1
        failed = dict.fromkeys(self._assets, (1 << days) - 1)
        for day, nodes in others.items():
            for node in nodes:
                failed[node] = failed.get(node, 0) | (1 | 1 << days) << self._place[day]
        rules = Rules(graph)
        masks = Scenarios(rules, rules.targets).down(failed)

        ideal = Rules(replace(graph, out_of_service=frozenset()))
        alone = Scenarios(ideal, ideal.targets).down({node: 1 << n for n, node in enumerate(self._assets)})
        self.unavoidable = {node for node, mask in alone.items() if mask} - self._assets
        """What one of the assets takes down by itself, on any day."""

        bit = 1 << self._place.get(on, 0)
        self._down = {node for node, mask in masks.items() if mask & bit}
        self._clashing_days = 0
        self.lost: set[Node] = set()
        for node, mask in masks.items():
            if not alone.get(node):
                lost_on = mask & ~(mask >> days) & ((1 << days) - 1)
                self._clashing_days |= lost_on
                if lost_on & bit:
                    self.lost.add(node)
                    # A day on which other bookings take it down anyway is no remedy.
                    self._clashing_days |= mask

        self._broken: dict[Node, list[Alternatives]] = {}
        for group in graph.groups:
            if not self._down.isdisjoint(group.members) and self.up(group) < group.min_up:
                self._broken.setdefault(group.source, []).append(group)
        self.clashes = [group for node in self.lost for group in self._broken.get(node, ())]
        """The groups that give way, of the nodes that are lost."""

    def up(self, group: Alternatives) -> int:
        return sum(member not in self._down and member not in self._graph.out_of_service for member in group.members)

    def involved(self, group: Alternatives) -> Involved:
        """What takes the group's members away, however far upstream it is."""
        seen, out = set(group.members), set(group.members)
        queue = list(seen)
        for node in queue:
            if node in self._down and node not in self._assets and node not in self._booked:
                members = {member for each in self._broken.get(node, ()) for member in each.members}
                out |= members
                new = members.union(self._graph.required.get(node, ())) - seen
                seen |= new
                queue += new
        out = (out & self._graph.out_of_service) - self._assets
        return Involved(sorted(seen & self._assets), sorted(seen & self._booked), sorted(out))

    def days_without_clash(self, near: date, earliest: date, latest: date) -> list[date]:
        """Other days, the nearest first."""
        days = (earliest + timedelta(n) for n in range((latest - earliest).days + 1))
        clear = (day for day in days if day != near and not self._clashing_days >> self._place.get(day, 0) & 1)
        return sorted(clear, key=lambda day: abs(day - near))
