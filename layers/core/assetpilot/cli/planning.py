"""`assetpilot needs`, `resilience`, `plan` and `calendar`."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer
from rich.text import Text
from rich.tree import Tree

from assetpilot.cli.backend import Json
from assetpilot.cli.backend_choice import open_backend
from assetpilot.cli.common import JsonFlag, one_line, out, print_json
from assetpilot.cli.impact import TREE_LEVELS, draw_unknowns, label
from assetpilot.cli.output import whole_output
from assetpilot.domain.records import Criticality
from assetpilot.domain.wording import count, listing


def needs(node: Annotated[str, typer.Argument(help="An asset or a service.")], as_json: JsonFlag = False) -> None:
    """Show everything that an asset or a service needs."""
    _show("get_dependencies", {"node": node, "limit": 200}, as_json, _draw_needs)


def resilience(
    criticality: Annotated[Criticality, typer.Option(help="Cover the services that are at least this.")] = "critical",
    limit: Annotated[int, typer.Option(help="The most entries in each list.")] = 10,
    as_json: JsonFlag = False,
) -> None:
    """Show where the critical services are weak."""
    _show("report_resilience", {"criticality": criticality, "limit": limit}, as_json, _draw_resilience)


def plan(
    assets: Annotated[list[str], typer.Argument(metavar="ASSET...", help="Tags, names or location:NAME.")],
    max_at_once: Annotated[int | None, typer.Option(help="The most assets in one wave.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Split assets into waves that can each go down without using up redundancy."""
    _show("plan_maintenance", {"assets": assets, "max_at_once": max_at_once}, as_json, _draw_plan)


def calendar() -> None:
    """Write maintenance and freezes to standard output, as iCalendar."""
    with open_backend() as backend:
        feed = backend.calendar()
    with whole_output():
        sys.stdout.buffer.write(feed)


def _show(tool: str, arguments: Json, as_json: bool, draw: Callable[[Json], None]) -> None:
    with open_backend() as backend:
        found = backend.tool_data(tool, arguments)
    if as_json:
        print_json(found)
    else:
        draw(found)
        draw_unknowns(found)


def _draw_needs(found: Json) -> None:
    branches = [Tree(label(found["node"]))]
    for line in found["tree"]:
        remark = ""
        if "unavailable" in line:
            remark = f" {one_line(line['unavailable'])}"
        elif line.get("repeated"):
            remark = " …"
        level, needed_by = min(line["depth"], TREE_LEVELS + 1), ""
        if level > TREE_LEVELS:
            needed_by = f", for {one_line(line['needed_by'])}"
        text = Text.assemble(label(line), (needed_by, "dim"), (remark, "yellow"))
        branches[level:] = [branches[level - 1].add(text)]
    out.print(branches[0], soft_wrap=False)
    if (rest := found["total"] - len(found["tree"])) > 0:
        out.print(f"… and {count(rest, 'more line')}. The tool get_dependencies takes an offset.", style="dim")


def _draw_plan(found: Json) -> None:
    proof = "which is the fewest possible" if found["fewest"] else "the fewest found"
    out.print(f"{count(found['assets'], 'asset')} in {count(len(found['waves']), 'wave')}, {proof}.", style="bold")
    for number, wave in enumerate(found["waves"], 1):
        out.print(one_line(f"{number}. {', '.join(wave)}"))
    lost = {"total": found["unavoidable_total"], "items": found["unavoidable"]}
    _section("Down in any order", lost, lambda each: f"{each['name']}, with {_names(each['taken_down_by'])}")


def _draw_resilience(found: Json) -> None:
    def group(each: Json) -> str:
        state = f'{each["node"]}, "{each["group"]}": {each["up"]} up, needs {each["min_up"]}'
        return ". ".join([state, *each["unavailable"]])

    def shared(each: Json) -> str:
        common = [f"{one['name']} (defeats it)" if one["defeats"] else one["name"] for one in each["shares"]["items"]]
        return f'{each["node"]}, "{each["group"]}": {listing(common, each["shares"]["total"], len(common))}'

    if found["services"]["total"]:
        out.print(one_line(f"Covered: {_names(found['services'])}."), style="bold")
    _section(
        "Single points of failure", found["single_points"], lambda each: f"{each['name']}: {_names(each['takes_down'])}"
    )
    _section("Groups that are short", found["short_groups"], group)
    _section("Groups with nothing to spare", found["groups_without_spare"], group)
    _section("Alternatives that have something in common", found["shared"], shared)
    _section("Services without an owner", found["without_owner"], str)
    _section("Services with no recorded dependency", found["without_dependencies"], str)


def _section(heading: str, found: Json, describe: Callable[[Json], str]) -> None:
    if found["total"]:
        out.print(f"\n{heading}: {found['total']:,}", style="bold")
    for each in found["items"]:
        out.print("  " + one_line(describe(each)))
    if (rest := found["total"] - len(found["items"])) > 0:
        out.print(f"  … and {rest:,} more.", style="dim")


def _names(found: Json) -> str:
    return listing(found["items"], found["total"], len(found["items"]))
