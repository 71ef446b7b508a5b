"""A list of dependencies. An edge is its source, its target and its group."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from assetpilot.domain.keys import fold, grouped
from assetpilot.domain.kinds.dependencies import KINDS, NODE_TYPES
from assetpilot.domain.sentences import option
from assetpilot.importing.matching.nodes import Nodes
from assetpilot.importing.plan import ImportPlan, Ledger
from assetpilot.importing.planning.labels import node_name
from assetpilot.importing.planning.mirroring import Entry, Listed
from assetpilot.importing.report import quote
from assetpilot.importing.understanding.relations import read_relations
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import loading
from assetpilot.store.transaction import Row

MAX_MIN_UP = 1_000_000


class Link(NamedTuple):
    """What one row says."""

    at: int
    source: int
    target: int
    kind: str | None
    group: str | None
    min_up: int | None

    @property
    def key(self) -> tuple[int, int, str]:
        return self.source, self.target, fold(self.group)


def plan_dependencies(sheet: Sheet, plan: ImportPlan) -> Ledger:
    return plan_links(sheet, plan, _distinct(sheet, _read_links(sheet, plan)))


def plan_links(sheet: Sheet, plan: ImportPlan, links: list[Link]) -> Ledger:
    ledger = plan.ledger("dependencies")
    listing = Listed(plan, "dependencies", (_entry(*link.key) for link in links), _entry_of)
    existing = loading.edges_from(plan.tx, listing.owners)
    plan.memory.recall("dependencies", (edge["id"] for edge in existing))
    listed = {link.key for link in links}
    between = grouped(existing, lambda edge: (edge["source"], edge["target"]))
    group_names = {(edge["source"], fold(edge["group_name"])): edge["group_name"] for edge in existing}
    members_before = {(edge["source"], edge["target"], fold(edge["group_name"])) for edge in existing}
    kept = []
    for link in links:
        group = group_names.setdefault((link.source, fold(link.group)), link.group)
        edge = _match(link, between.get((link.source, link.target), []), listed)
        if edge is None and listing.stays_removed(_entry(*link.key)):
            continue
        edge = edge or ledger.add(_new_edge(link))
        ledger.claim(edge, link.at)
        if plan.is_complete and not group and _entry_of(edge) in listing.before:
            ledger.assign(edge, {"group_name": None, "min_up": None})
        ledger.merge(edge, {"kind": link.kind, "group_name": group})
        if fold(edge["group_name"]) == fold(link.group):
            kept.append(link)
        if group and (link.source, link.target, "") in listed:
            note = "Another row gives this dependency without a group, so the group does not protect it."
            sheet.warn(link.at, "group", note)
    listing.drop_gone(existing)
    staying = [edge for edge in existing if edge["id"] not in ledger.removed]
    _settle_groups(sheet, ledger, kept, [*staying, *ledger.created.values()], members_before)
    _warn_of_two_hosts(sheet, plan, staying)
    return ledger


def _entry(source: int, target: int, group: str) -> Entry:
    return source, f"{target} {group}"


def _entry_of(edge: Row) -> Entry:
    return _entry(edge["source"], edge["target"], fold(edge["group_name"]))


def _warn_of_two_hosts(sheet: Sheet, plan: ImportPlan, staying: list[Row]) -> None:
    """What has moved to another host would otherwise silently need both."""
    ledger = plan.ledger("dependencies")
    unlisted = {
        edge["source"]: edge
        for edge in staying
        if edge["kind"] == "runs_on" and not edge["group_name"] and edge["id"] not in ledger.claims
    }
    for edge in ledger.created.values():
        if edge["kind"] == "runs_on" and (old := unlisted.pop(edge["source"], None)):
            advice = "" if plan.is_mirror else ", or use " + option("mirror")
            host = quote(node_name(plan, old["target"]))
            note = f"It also still runs on {host}, and so needs both. If it has moved, remove that dependency"
            sheet.warn(ledger.claims[edge["id"]], "target", note + advice + ".")


def _read_links(sheet: Sheet, plan: ImportPlan) -> Iterator[Link]:
    relations = read_relations(sheet)
    texts = {end: sheet.text(end) for end in ("source", "target", "parent", "child")}
    types = {end: sheet.choices(f"{end}_type", NODE_TYPES) for end in texts}
    kinds, groups = sheet.choices("kind", KINDS), sheet.text("group")
    minimums = sheet.whole_numbers("min_up", 1, MAX_MIN_UP)
    nodes = Nodes(sheet, plan, chain(*texts.values()))
    for index, relation in enumerate(relations):
        if relation is None:
            continue
        ends, group = (relation.source, relation.target), groups[index] or relation.group
        for end in ends:
            if texts[end][index] is None and not sheet.is_faulty(index):
                sheet.error(index, end, "A value is needed.")
        source, target = (nodes.resolve(index, end, texts[end][index], types[end][index]) for end in ends)
        if group is None and (minimums[index] or 1) > 1:
            sheet.error(index, "min_up", "This counts the members of a group, and the row has no group.")
        if source is None or target is None or sheet.is_faulty(index):
            continue
        if source == target:
            sheet.warn(index, relation.target, "Nothing depends on itself, so the row is skipped.")
        else:
            yield Link(index, source, target, kinds[index] or relation.kind, group, minimums[index])


def _distinct(sheet: Sheet, links: Iterator[Link]) -> list[Link]:
    firsts: dict[tuple[int, int, str], Link] = {}
    for link in links:
        if (first := firsts.setdefault(link.key, link)) is link:
            continue
        repeat = f"This dependency repeats row {sheet.numbers[first.at]}"
        if link.group and link.min_up and link.min_up != first.min_up:
            sheet.error(link.at, "min_up", f"{repeat}, with another value.")
        else:
            sheet.warn(link.at, None, f"{repeat}, and is skipped.")
    return list(firsts.values())


def _match(link: Link, edges: list[Row], listed: set[tuple[int, int, str]]) -> Row | None:
    """The same edge, else one that the row puts in a group, or whose group it leaves blank."""
    for edge in edges:
        if fold(edge["group_name"]) == fold(link.group):
            return edge
    for edge in edges:
        unlisted = (link.source, link.target, fold(edge["group_name"])) not in listed
        if unlisted and None in (link.group, edge["group_name"]):
            return edge
    return None


def _new_edge(link: Link) -> Row:
    edge: Row = {}
    for end, node in (("source", link.source), ("target", link.target)):
        edge |= {end: node, f"{end}_{'asset' if node > 0 else 'service'}_id": abs(node)}
    return edge


def _settle_groups(
    sheet: Sheet, ledger: Ledger, links: list[Link], edges: list[Row], members_before: set[tuple[int, int, str]]
) -> None:
    """min_up belongs to the group, so every member gets it, listed or not."""
    deciding: dict[tuple[int, str], Link] = {}
    for link in filter(lambda each: each.group, links):
        key = (link.source, fold(link.group))
        first = deciding.setdefault(key, link)
        if link.min_up and not first.min_up:
            deciding[key] = link
        elif link.min_up and link.min_up != first.min_up:
            conflict = f"Row {sheet.numbers[first.at]} gives this group {first.min_up}, not {link.min_up}."
            sheet.error(link.at, "min_up", conflict)
    groups = grouped(edges, lambda edge: (edge["source"], fold(edge["group_name"])))
    restated = {(link.source, fold(link.group)) for link in links if link.key in members_before}
    for key, link in deciding.items():
        members = groups[key]
        current = max(filter(None, (edge["min_up"] for edge in members)), default=None)
        oldest = members[0]
        if key not in restated and link.min_up and current and link.min_up < current:
            sheet.warn(link.at, "min_up", f"The group needs {current} up, and adding a member does not lower that.")
            ledger.pass_over(oldest, {"min_up": link.min_up})
            wanted: int | None = current
        else:
            # This is a three-way merge, so that a number which a person has changed stays.
            ledger.merge(oldest, {"min_up": link.min_up})
            wanted = link.min_up if link.min_up and oldest["min_up"] == link.min_up else current
        for edge in members:
            if wanted != current or edge["id"] in ledger.created or edge["id"] in ledger.updated:
                ledger.assign(edge, {"min_up": wanted})
