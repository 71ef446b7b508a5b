"""A proposal at the terminal: its summary, its pages of changes, and the question."""

import typer

from assetpilot.cli.backend import Backend, Json, parse_id
from assetpilot.cli.common import err, one_line
from assetpilot.domain.briefing import Briefing, denial
from assetpilot.domain.wording import count

# Few enough that they do not push the summary off the screen.
FIRST_CHANGES = 12
PER_PAGE = 50
QUESTION = "Make these changes? y, n, n REASON, l to list them, or /WORDS to search"


def describe(proposal: Json) -> str:
    tools = ", ".join(dict.fromkeys(call["name"] for call in proposal["calls"]))
    total = proposal["total_changes"]
    lines = [f"Proposal {proposal['id']}, from {one_line(proposal['caller'])} through {proposal['face']}: {tools}"]
    if proposal["status"] == "pending":
        lines.append(one_line(proposal["why"]))
    elif proposal["status"] == "denied":
        lines.append(one_line(denial(proposal["decided_by"], proposal["reason"])))
    else:
        by = f" by {one_line(proposal['decided_by'])}" if proposal["decided_by"] else ""
        lines.append(f"{proposal['status'].capitalize()}{by}.")
    lines.append(f"{count(total, 'change')}, the most harmful first:")
    lines += [f"  {one_line(line)}" for line in Briefing.of(proposal).lines()]
    lines += ["In detail:", *map(_line, proposal["changes"][:FIRST_CHANGES])]
    if total > FIRST_CHANGES:
        lines.append(f"  … and {total - FIRST_CHANGES:,} more: assetpilot approvals changes {proposal['id']}")
    lines += [
        f"  ({call['name']} would fail: {one_line(call['error'])})" for call in proposal["calls"] if call["error"]
    ]
    return "\n".join(lines)


def read_changes(backend: Backend, proposal_id: str, **query: object) -> Json:
    given = {name: value for name, value in query.items() if value is not None}
    return backend.request("GET", f"/approvals/{parse_id(proposal_id)}/changes", given | {"per_page": PER_PAGE})


def describe_page(listing: Json, how_to_go_on: str) -> str:
    total, skipped = listing["meta"]["total"], (listing["meta"]["page"] - 1) * PER_PAGE
    if not listing["data"]:
        return f"That is past the last of {count(total, 'change')}." if total else "No change matches."
    last = skipped + len(listing["data"])
    place = f"{skipped + 1:,} to {last:,} of {total:,}."
    return "\n".join([*map(_line, listing["data"]), f"{place} {how_to_go_on}" if last < total else place])


def ask_user(backend: Backend, proposal: Json) -> Json:
    """Their answer, once they have read as much as they want to."""
    page, words = 0, None
    while True:
        try:
            typed = str(typer.prompt(QUESTION, default="n", err=True)).strip()
        except typer.Abort:
            raise KeyboardInterrupt from None
        first, _, reason = typed.partition(" ")
        if typed.lower() in ("y", "yes"):
            return {"approve": True}
        if first.lower().rstrip(",:") in ("n", "no"):
            return {"approve": False, "reason": one_line(reason) or None}
        if typed.startswith("/"):
            page, words = 1, one_line(typed[1:]) or None
        elif typed.lower() in ("l", "list"):
            page += 1
        else:
            continue
        listing = read_changes(backend, proposal["id"], page=page, q=words)
        err.print(describe_page(listing, "Type l for more."))
        if page * PER_PAGE >= listing["meta"]["total"]:
            page, words = 0, None


def _line(change: Json) -> str:
    named = f"{change['name']}: " if change.get("name") else ""
    return f"  {one_line(named + change['summary'])}"
