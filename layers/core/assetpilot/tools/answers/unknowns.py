"""What an answer about the graph rests on and cannot know, in sentences."""

from collections.abc import Collection, Container, Iterable, Sequence

from pydantic import Field

from assetpilot.domain.graph.propagation import Group, Node
from assetpilot.domain.graph.scenarios import Subgraph, reach
from assetpilot.domain.records import AssetRef, AssetStatus, NodeRef
from assetpilot.domain.wording import count, listing
from assetpilot.store.inventory import graph
from assetpilot.store.inventory.responsibility import Responsibility
from assetpilot.store.inventory.subgraphs import Standing
from assetpilot.store.transaction import Transaction

NAMED = 3
_STATES = {"maintenance": "in maintenance", "retired": "retired", "lost": "lost"}


class Absent(AssetRef):
    status: AssetStatus


class Unavailable(NodeRef):
    because: Absent = Field(description="The asset that is out of service: the node itself, or something it needs.")
    reason: str
    member_of: list[str] = Field([], description="The groups that lack it.", exclude_if=lambda it: not it)


class Unknowns:
    def __init__(self, tx: Transaction, standing: Standing, named: int = NAMED) -> None:
        """`named` is the most that a sentence names, and the most sentences of one sort. The rest are counted."""
        self._tx, self._standing, self._named = tx, standing, named

    def unavailable(self, nodes: Sequence[Node], groups: Iterable[Group] = ()) -> list[Unavailable]:
        if not nodes:
            return []
        because = {node: self._standing.cause_of(node) for node in nodes}
        lacking: dict[Node, list[Group]] = {node: [] for node in nodes}
        for group in sorted(groups, key=_services_first):
            for member in group.unavailable & lacking.keys():
                lacking[member].append(group)
        sources = (group.source for own in lacking.values() for group in own[: self._named])
        records = graph.describe(self._tx, {*because, *because.values(), *sources})
        found = []
        for node, cause in because.items():
            name, state = records[node]["name"], _STATES[records[cause]["status"]]
            reason = (
                f"{name} is {state}" if node == cause else f"{name} needs {records[cause]['name']}, which is {state}"
            )
            member_of = [f'"{each.name}" of {records[each.source]["name"]}' for each in lacking[node][: self._named]]
            if (rest := len(lacking[node]) - len(member_of)) > 0:
                member_of.append(f"{rest:,} more")
            absent = Absent(**records[cause])
            found.append(Unavailable(**records[node], because=absent, reason=reason, member_of=member_of))
        return found

    def no_dependents(self, nodes: Collection[Node]) -> list[str]:
        if not (lonely := graph.without_dependents(self._tx, nodes)):
            return []
        them = "it" if len(lonely) == 1 else "them"
        return [f"No dependents are recorded for {self.names(lonely)}, so what really needs {them} is not known."]

    def needing_the_gone(self, among: Container[Node]) -> list[str]:
        gone = self._standing.gone
        edges = graph.StoredGraph(self._tx, self._standing).every_edge_into(gone) if gone else ()
        needs = sorted({(source, target) for source, target, _ in edges if source in among})
        records = graph.describe(self._tx, {node for pair in needs[: self._named] for node in pair}) if needs else {}
        return [
            f"{records[source]['name']} is recorded as needing {records[target]['name']}, which is "
            f"{records[target]['status']}. Either it does not work, or the record is out of date."
            for source, target in needs[: self._named]
        ] + self._more(
            [source for source, _ in needs],
            "dependency on a retired or lost asset",
            "dependencies on retired or lost assets",
        )

    def short(self, groups: Iterable[Group]) -> list[str]:
        found = [group for group in groups if group.size - len(group.unavailable) < group.min_up]
        found.sort(key=_services_first)
        return [self.shortage(group) for group in found[: self._named]] + self._more(
            [group.source for group in found], "short group", "short groups"
        )

    def shortage(self, group: Group) -> str:
        left = group.size - len(group.unavailable)
        reasons = [each.reason for each in self.unavailable(sorted(group.unavailable)[: self._named])]
        why = (
            listing(reasons, len(group.unavailable), self._named)
            if reasons
            else f"it has only {count(group.size, 'member')}"
        )
        state = f"has {left or 'none'} left of the {group.min_up} that it needs"
        return f'The group "{group.name}" of {self.names([group.source])} is short already, and {state}: {why}.'

    def no_owner(self, found: Responsibility) -> list[str]:
        services, assets = found.unowned, found.unheld
        sentences = []
        if services["total"]:
            names = listing(
                [f"{each['name']} ({each['criticality']})" for each in services["items"]],
                services["total"],
                self._named,
            )
            sentences.append(f"No owner is recorded for {names}, so nobody will be told of it.")
        if assets["total"]:
            names = listing(assets["items"], assets["total"], self._named)
            sentences.append(f"No owner or holder is recorded for {names}.")
        return sentences

    def about_causes(self, upstream: Subgraph, failing: Sequence[Node]) -> list[str]:
        """For a search for what took these nodes down."""
        sentences = []
        if bare := [node for node in failing if node not in upstream.needs]:
            sentences.append(
                f"No dependencies are recorded for {self.names(bare)}, so a cause elsewhere cannot be seen."
            )
        if not upstream.out_of_service:
            return sentences
        needed = reach(failing, upstream.needs)
        away = {member for group in upstream.groups_of(needed) for member in group.unavailable}
        away |= upstream.out_of_service.intersection(failing)
        if reasons := [each.reason for each in self.unavailable(sorted(away)[: self._named])]:
            sentences.append(f"Unavailable already: {listing(reasons, len(away), self._named)}.")
        return sentences + self.needing_the_gone(needed)

    def names(self, nodes: Sequence[Node]) -> str:
        records = graph.describe(self._tx, nodes[: self._named])
        return listing([records[node]["name"] for node in nodes[: self._named]], len(nodes), self._named)

    def _more(self, sources: Sequence[Node], singular: str, plural: str) -> list[str]:
        """Counts those that got no sentence, and says whose they are."""
        if not (rest := sources[self._named :]):
            return []
        return [
            f"And {count(len(rest), f'more {singular}', f'more {plural}')}, of {self.names(list(dict.fromkeys(rest)))}."
        ]


def _services_first(group: Group) -> tuple[bool, int, str]:
    return group.source > 0, abs(group.source), group.name
