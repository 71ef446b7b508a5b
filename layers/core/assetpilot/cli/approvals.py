"""`assetpilot approvals` and `assetpilot undo`, and the question that `ask` puts."""

import sys
from typing import Annotated

import typer

from assetpilot.cli.backend import Backend, Json, parse_id
from assetpilot.cli.backend_choice import open_backend
from assetpilot.cli.common import JsonFlag, err, one_line, report
from assetpilot.cli.proposals import PER_PAGE, ask_user, describe, describe_page, read_changes
from assetpilot.domain.briefing import denial
from assetpilot.domain.wording import count

approvals = typer.Typer(help="See and answer the changes that wait for a person.", no_args_is_help=True)

ProposalId = Annotated[str, typer.Argument(metavar="ID", help="As `approvals list` shows it.")]

ANSWERED_SHOWN = 20


@approvals.command("list")
def list_approvals(
    as_json: JsonFlag = False,
    status: Annotated[
        str, typer.Option(help=f"Or the latest {ANSWERED_SHOWN} that are approved, denied or expired.")
    ] = "pending",
) -> None:
    """Show the pending proposals, each with a summary of all its changes."""
    with open_backend() as backend:
        if status == "pending":
            found, none = backend.list_approvals(), "Nothing is waiting for approval."
        else:
            found = backend.request("GET", "/approvals", {"status": status, "per_page": ANSWERED_SHOWN})["data"]
            none = f"Nothing has been {status}."
    report(as_json, found, "\n\n".join(map(describe, found)) or none)


@approvals.command()
def show(proposal_id: ProposalId, as_json: JsonFlag = False) -> None:
    """Show one proposal, with its answer if it has one."""
    with open_backend() as backend:
        proposal = backend.one("GET", f"/approvals/{parse_id(proposal_id)}")
    report(as_json, proposal, describe(proposal))


@approvals.command()
def changes(
    proposal_id: ProposalId,
    search: Annotated[str | None, typer.Option(help="Words that a change must have, such as a name.")] = None,
    kind: Annotated[str | None, typer.Option(help="Such as assets.")] = None,
    action: Annotated[str | None, typer.Option(help="create, update or delete.")] = None,
    page: Annotated[int, typer.Option(min=1, help=f"Each has {PER_PAGE} changes.")] = 1,
    as_json: JsonFlag = False,
) -> None:
    """Page through all of a proposal's changes, the most harmful first."""
    with open_backend() as backend:
        listing = read_changes(backend, proposal_id, page=page, q=search, kind=kind, action=action)
    report(as_json, listing, describe_page(listing, f"--page {page + 1} has more."))


@approvals.command()
def approve(
    proposal_id: ProposalId,
    as_json: JsonFlag = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask again about removals and retirements.")] = False,
) -> None:
    """Let a proposal's changes be made. A terminal is first shown any that are harmful."""
    with open_backend() as backend:
        proposal, answer = backend.one("GET", f"/approvals/{parse_id(proposal_id)}"), {"approve": True}
        if proposal["status"] == "pending" and any(group["harm"] for group in proposal["summary"]):
            err.print(describe(proposal), style="yellow")
            if sys.stdin.isatty() and not yes:
                answer = ask_user(backend, proposal)
        _answer(backend, proposal_id, answer, as_json)


@approvals.command()
def deny(
    proposal_id: ProposalId,
    reason: Annotated[str | None, typer.Option(help="The model is told this.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Refuse a proposal's changes."""
    with open_backend() as backend:
        _answer(backend, proposal_id, {"approve": False, "reason": reason}, as_json)


def undo(
    run_or_change: Annotated[str, typer.Argument(metavar="RUN", help="A run's id, or a change's.")],
    as_json: JsonFlag = False,
) -> None:
    """Reverse all that a run changed, or one change, as a new audited change."""
    with open_backend() as backend:
        undone = backend.undo(run_or_change)
    report(as_json, undone, describe_undo(undone))


def describe_undo(undone: Json) -> str:
    lines = [f"Undone, by {count(undone['total_changes'], 'change')}:"]
    lines += [f"  {one_line(change['summary'])}" for change in undone["changes"]]
    if rest := undone["total_changes"] - len(undone["changes"]):
        lines.append(f"  … and {rest:,} more")
    return "\n".join(lines)


def put_to_user(backend: Backend, proposal: Json) -> bool:
    """Whether it was answered. Only a terminal is asked, so that piped input cannot approve by accident."""
    err.print(describe(proposal), style="yellow")
    if not sys.stdin.isatty():
        return False
    backend.answer(proposal["id"], ask_user(backend, proposal))
    return True


def _answer(backend: Backend, proposal_id: str, answer: Json, as_json: bool) -> None:
    proposal = backend.answer(proposal_id, answer)
    backend.connection.settle()
    proposal = backend.one("GET", f"/approvals/{proposal['id']}")
    if proposal["status"] == "denied":
        lines = [one_line(denial(proposal["decided_by"], proposal["reason"]))]
    else:
        lines = [f"{proposal['status'].capitalize()}."]
    outcome = proposal["outcome"] or {}
    lines += [f"One of its changes could not be made: {one_line(each)}" for each in outcome.get("failed", ())]
    if outcome.get("waiting") and proposal["on_askers_key"]:
        lines.append(f"It runs on the key of {one_line(proposal['caller'])}, so nothing changes until they open it.")
    report(as_json, proposal, "\n".join(lines))
