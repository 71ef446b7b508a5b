"""`assetpilot impact`."""

from collections import defaultdict
from typing import Annotated

import typer
from rich.text import Text
from rich.tree import Tree

from assetpilot.cli.backend import Json
from assetpilot.cli.backend_choice import open_backend
from assetpilot.cli.common import JsonFlag, one_line, out, print_json
from assetpilot.domain.wording import count

_STYLES = {"critical": "bold red", "high": "red", "medium": "yellow", "low": "dim"}
TREE_LEVELS = 10
"""A deeper tree would leave a terminal no room for the names."""


def impact(
    nodes: Annotated[list[str], typer.Argument(metavar="NODE...", help="Assets, services or location:NAME.")],
    max_depth: Annotated[
        int | None, typer.Option(help="Stop after so many rounds. By default there is no limit.")
    ] = None,
    limit: Annotated[int, typer.Option(help="The most nodes in each list. Counts stay exact.")] = 1000,
    as_json: JsonFlag = False,
) -> None:
    """Show what goes down if these fail, and whom to notify."""
    with open_backend() as backend:
        found = backend.impact({"nodes": nodes, "max_depth": max_depth, "limit": limit})
    if as_json:
        print_json(found)
    else:
        draw_impact(found)


def draw_impact(found: Json) -> None:
    counts = found["counts"]
    levels = ", ".join(f"{number} {level}" for level, number in found["by_criticality"].items() if number)
    services = count(counts["services"], "service") + (f" ({levels})" if levels else "")
    for place in found.get("locations", ()):
        out.print(f"{one_line(place['name'])} fails, with {count(place['assets'], 'asset')}.", style="bold")
    down = "Down so far" if found["truncated"] else "Down"
    out.print(f"{down}: {services} and {count(counts['assets'], 'asset')}.\n", style="bold")
    for tree in _trees(found):
        out.print(tree, soft_wrap=False)
    _rest(counts["services"] + counts["assets"], len(found["services"]) + len(found["assets"]))
    if found["truncated"]:
        out.print("Leave out --max-depth to follow the failure to its end.", style="yellow")

    if found["degraded"]:
        heading = "Degraded at this depth" if found["truncated"] else "Degraded, but still up"
        out.print(f"\n{heading}: {counts['degraded']}", style="bold")
        for node in found["degraded"]:
            out.print(Text.assemble("  ", label(node), f", lost {one_line(node['via']['name'])}"))
        _rest(counts["degraded"], len(found["degraded"]))
    if found["people"]:
        out.print(f"\nNotify {count(counts['people'], 'person', 'people')}:", style="bold")
        for person in found["people"]:
            email = f" <{person['email']}>" if person["email"] else ""
            more = person["nodes"] - len(person["responsible_for"])
            duties = ", ".join(person["responsible_for"]) + (f" and {more} more" if more else "")
            out.print("  " + one_line(f"{person['name']}{email}: {duties}"))
        _rest(counts["people"], len(found["people"]))
    draw_unknowns(found)


def draw_unknowns(found: Json) -> None:
    away = found.get("unavailable") or {"total": 0, "items": []}
    lines = [f"Unavailable already: {each['reason']}." for each in away["items"]] + found.get("warnings", [])
    if lines:
        out.print()
    for line in lines:
        out.print(one_line(line), style="yellow")
    _rest(away["total"], len(away["items"]))


def _trees(found: Json) -> list[Tree]:
    """Each node hangs under the one that took it down."""
    children = defaultdict(list)
    for node in (*found["services"], *found["assets"]):
        children[_key(node["via"])].append(node)

    def grow(tree: Tree, parent: Json, level: int = 0) -> Tree:
        if level == TREE_LEVELS:
            if _key(parent) in children:
                tree.add(Text("… continued below", "dim"))
            return tree
        for node in children.pop(_key(parent), ()):
            grow(tree.add(label(node)), node, level + 1)
        return tree

    trees = [grow(Tree(Text.assemble(label(node), (" fails", "bold red"))), node) for node in found["failed"]]
    # What is left lies below the last level of a tree, or has a cause that --limit has left out.
    for first, *_ in sorted(children.values(), key=lambda nodes: nodes[0]["depth"]):
        if _key(first["via"]) in children:
            trees.append(grow(Tree(Text(f"… {one_line(first['via']['name'])}", "dim")), first["via"]))
    return trees


def _key(node: Json) -> tuple[str, int]:
    return node["type"], node["id"]


def label(node: Json) -> Text:
    level = node["criticality"]
    kind = (f"[{level} service]", _STYLES[level]) if level else (f"[{one_line(node['tag'])}]", "dim")
    label = Text.assemble(one_line(node["name"]), " ", kind)
    if group := node.get("redundancy"):
        label.append(f" ({one_line(group['group'])}: {group['up']} up, needs {group['min_up']})", "dim")
    return label


def _rest(total: int, shown: int) -> None:
    if total > shown:
        out.print(f"  … and {total - shown:,} more (--limit).", style="dim")
