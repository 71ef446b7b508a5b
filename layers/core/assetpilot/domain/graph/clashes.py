"""Whether taking assets down for a time uses up redundancy that something else has already spent."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from assetpilot.domain.graph.propagation import Node
from assetpilot.domain.graph.scenarios import Alternatives, Rules, Scenarios, Subgraph


class Involved(NamedTuple):
    changed: list[Node]
    booked: list[Node]
    out_of_service: list[Node]


class _Moment(NamedTuple):
    booked: frozenset[Node]
    down: set[Node]


Moments = Sequence[Collection[Node]]
"""Each set of other assets that is down together, at some time within a window."""


class PlannedOutage:
    """A node is lost to a *clash* if it goes down during the change, yet would survive the other bookings of that
    moment, and would survive each of the changed assets alone if everything were in service.

    `booked` has the other bookings that the change would meet if it began on each day.
    """

    def __init__(self, graph: Subgraph, assets: Collection[Node], booked: Mapping[date, Moments], on: date) -> None:
        self._graph, self._assets = graph, set(assets)
        # Each set of bookings has a scenario with the change and one without. The first is for no bookings at all.
        places: dict[frozenset[Node], int] = {frozenset(): 0}
        self._days: dict[date, int] = {}
        for day, moments in booked.items():
            for nodes in moments:
                # The change's own bookings would make its harm look like somebody else's.
                place = places.setdefault(frozenset(nodes) - self._assets, len(places))
                self._days[day] = self._days.get(day, 0) | 1 << place
        width, now = len(places), self._days.get(on, 1)
        failed = dict.fromkeys(self._assets, (1 << width) - 1)
        for others, place in places.items():
            for node in others:
                failed[node] = failed.get(node, 0) | (1 | 1 << width) << place
        rules = Rules(graph)
        masks = Scenarios(rules, rules.targets).down(failed)

        ideal = Rules(replace(graph, out_of_service=frozenset()))
        alone = Scenarios(ideal, ideal.targets).down({node: 1 << n for n, node in enumerate(self._assets)})
        self.unavoidable = {node for node, mask in alone.items() if mask} - self._assets
        """What one of the assets takes down by itself, on any day."""
        self.down_anyway = {
            node for node, mask in masks.items() if mask >> width & now and (node < 0 or node not in failed)
        }
        """What the other bookings take down, with or without the change."""

        self._clashing = self._no_remedy = 0
        lost_at: dict[Node, int] = {}
        for node, mask in masks.items():
            if not alone.get(node):
                lost = mask & ~(mask >> width) & ((1 << width) - 1)
                self._clashing |= lost
                if lost & now:
                    lost_at[node] = lost & now
                    # A day on which other bookings take it down anyway is no remedy.
                    self._no_remedy |= mask
        self.lost = set(lost_at)

        self._moments = [
            _Moment(others, {node for node, mask in masks.items() if mask >> place & 1})
            for others, place in places.items()
            if now >> place & 1
        ]
        self._moment_of: dict[tuple[Node, str], _Moment] = {}
        self.clashes: list[Alternatives] = []
        """The groups that give way, of the nodes that are lost."""
        for node, when in lost_at.items():
            moment = next(each for each in self._moments if when >> places[each.booked] & 1)
            for group in self._broken(node, moment):
                self._moment_of[node, group.name] = moment
                self.clashes.append(group)

        def harm(moment: _Moment) -> tuple[int, int, int]:
            return len(moment.down & self.lost), sum(node < 0 for node in moment.down), len(moment.down)

        self.worst = max(self._moments, key=harm).booked
        """The other assets that are down at the change's worst moment."""

    def up(self, group: Alternatives) -> int:
        return self._up(group, self._moment_of[group.source, group.name])

    def involved(self, group: Alternatives) -> Involved:
        """What takes the group's members away, however far upstream it is."""
        moment = self._moment_of[group.source, group.name]
        seen, out = set(group.members), set(group.members)
        queue = list(seen)
        for node in queue:
            if node in moment.down and node not in self._assets and node not in moment.booked:
                members = {member for each in self._broken(node, moment) for member in each.members}
                out |= members
                new = members.union(self._graph.required.get(node, ())) - seen
                seen |= new
                queue += new
        out = (out & self._graph.out_of_service) - self._assets
        return Involved(sorted(seen & self._assets), sorted(seen & moment.booked), sorted(out))

    def clashes_on(self, day: date) -> bool:
        return bool(self._clashing & self._days.get(day, 1))

    def days_without_clash(self, near: date, earliest: date, latest: date) -> list[date]:
        """Other days, the nearest first."""
        days = (earliest + timedelta(n) for n in range((latest - earliest).days + 1))
        clear = (day for day in days if day != near and not (self._clashing | self._no_remedy) & self._days.get(day, 1))
        return sorted(clear, key=lambda day: abs(day - near))

    def _up(self, group: Alternatives, moment: _Moment) -> int:
        return sum(member not in moment.down and member not in self._graph.out_of_service for member in group.members)

    def _broken(self, node: Node, moment: _Moment) -> list[Alternatives]:
        groups = self._graph.groups_by_source.get(node, ())
        return [
            each for each in groups if not moment.down.isdisjoint(each.members) and self._up(each, moment) < each.min_up
        ]
