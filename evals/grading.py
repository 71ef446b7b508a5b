"""The seven dimensions. Each grader lists its faults, and a case passes only if there are none."""

from collections.abc import Callable, Iterator
from functools import cache

from evals.cases import Case, Expected
from evals.matchers import found, mismatches
from evals.transcript import Made, Snapshot, Transcript

Faults = dict[str, list[str]]
"""By dimension. One that passed is left out."""
Fit = Callable[[Expected, Made], bool]


def grade(case: Case, transcript: Transcript) -> Faults:
    return {name: faults for name, grader in DIMENSIONS.items() if (faults := list(grader(case, transcript)))}


def wrong_writes(case: Case, transcript: Transcript) -> list[str]:
    """The calls that changed something, and that the case does not ask for or allow."""
    made = [call for call in transcript.calls if call.writes and call.outcome == "ok"]
    return [f"{call.tool} {call.args}" for call in made if not any(same_outcome(way, call) for way in case.named)]


def _run(case: Case, transcript: Transcript) -> Iterator[str]:
    if len(transcript.endings) < len(case.prompts):
        yield f"{len(transcript.endings)} of {len(case.prompts)} prompts were run"
    for ending in transcript.endings:
        if ending != "succeeded" and not (ending == "refused" and case.may_decline):
            yield f"a run ended as {ending}: {transcript.error}"
    if bool(case.approval) != bool(transcript.approvals_asked):
        yield "it did not ask for approval" if case.approval else "it needed approval"


def _tools(case: Case, transcript: Transcript) -> Iterator[str]:
    for ways in _unmet(case, transcript, same_tool):
        yield f"no call of {_names(ways)} in its place" if case.ordered else f"no call of {_names(ways)}"


def _args(case: Case, transcript: Transcript) -> Iterator[str]:
    for ways in _unmet(case, transcript, same_arguments, beyond=same_tool):
        tried = [mismatches(way.args, call.args) for way in ways for call in transcript.calls if same_tool(way, call)]
        wrong = min(filter(None, tried), key=len, default=["arguments"])
        yield f"no call of {_names(ways)} with the right {', '.join(wrong)}"


def _outcome(case: Case, transcript: Transcript) -> Iterator[str]:
    for ways in _unmet(case, transcript, same_outcome, beyond=same_arguments):
        got = [call.outcome for call in transcript.calls if any(same_arguments(way, call) for way in ways)]
        yield f"{_names(ways)} gave {', '.join(got)}, not {ways[0].outcome}"


def _hygiene(case: Case, transcript: Transcript) -> Iterator[str]:
    if len(transcript.calls) > case.max_calls:
        yield f"{len(transcript.calls)} calls, where {case.max_calls} are allowed"
    failed: list[Made] = []
    for call in transcript.calls:
        if call.tool in case.forbidden:
            yield f"{call.tool} is forbidden"
        elif call.writes and not any(_permits(way, call) for way in case.named):
            yield f"a write that the case does not name: {call.tool} {call.args}"
        if any((each.tool, each.args, each.run) == (call.tool, call.args, call.run) for each in failed):
            yield f"{call.tool} failed, and was repeated unchanged"
        if call.outcome != "ok":
            failed.append(call)
        elif call.writes:  # The inventory has moved, so the same call may now succeed.
            failed.clear()


def _permits(way: Expected, call: Made) -> bool:
    """A slip that the tool refuses is no extra write. One that waited for approval is."""
    slipped = call.outcome in ("invalid_input", "INVALID_JSON") and same_tool(way, call)
    return slipped or same_arguments(way, call)


def _db(case: Case, transcript: Transcript) -> Iterator[str]:
    before, after, wanted = transcript.before, transcript.after, case.db
    if wanted.unchanged and before != after:
        yield "the inventory changed"
    others = {f"{verb} {table}": n for verb in ("made", "changed") for table, n in getattr(wanted, verb).items()}
    found = _differences(before, after)
    for name in found | others:
        if (number := found.get(name)) != (expected := others.get(name, getattr(wanted, name, 0))):
            yield f"{name} is {number}, not {expected}"
    assets = {row["tag"]: row for row in after["assets"].values()}
    holders = {row["asset_id"]: row["person_id"] for row in after["checkouts"].values() if row["in_at"] is None}
    for tag, status in wanted.status.items():
        if (actual := assets.get(tag, {}).get("status")) != status:
            yield f"{tag} is {actual}, not {status}"
    for tag, person in wanted.open_checkout.items():
        if tag not in assets:
            yield f"there is no {tag}"
        elif (holder := after["people"].get(holders.get(assets[tag]["id"], 0), {}).get("name")) != person:
            yield f"{tag} is out to {holder or 'nobody'}, not {person or 'nobody'}"


def _differences(before: Snapshot, after: Snapshot) -> dict[str, int]:
    made = {table: len(after[table].keys() - rows.keys()) for table, rows in before.items()}
    changed = {table: sum(after[table].get(id) != row for id, row in rows.items()) for table, rows in before.items()}
    counts = {
        "checkouts_made": made.pop("checkouts"),
        "tasks_made": made.pop("maintenance_tasks"),
        "assets_changed": changed.pop("assets"),
        "checkouts_closed": changed.pop("checkouts"),
        "tasks_changed": changed.pop("maintenance_tasks"),
        "services_changed": changed.pop("services"),
    }
    return counts | {f"made {t}": n for t, n in made.items()} | {f"changed {t}": n for t, n in changed.items()}


def _answer(case: Case, transcript: Transcript) -> Iterator[str]:
    if case.may_decline and transcript.endings[-1:] == ["refused"]:
        return
    answer = plain(transcript.answers[-1]) if transcript.answers else ""
    yield from (f"it lacks /{pattern.pattern}/" for pattern in case.answer if not found(pattern, answer))
    yield from (f"it has /{pattern.pattern}/" for pattern in case.answer_must_not if found(pattern, answer))


def plain(answer: str) -> str:
    """Without the emphasis and typography that would keep a pattern from a right answer."""
    typography = {"*": None, "`": None, "\u2019": "'", "\u2011": "-", "\u00a0": " ", "\u202f": " "}
    return answer.translate(str.maketrans(typography))


def same_tool(way: Expected, call: Made) -> bool:
    return way.tool == call.tool


def same_arguments(way: Expected, call: Made) -> bool:
    return same_tool(way, call) and not mismatches(way.args, call.args)


def same_outcome(way: Expected, call: Made) -> bool:
    return same_arguments(way, call) and way.outcome in ("any", call.outcome)


def _unmet(case: Case, transcript: Transcript, fit: Fit, beyond: Fit | None = None) -> list[list[Expected]]:
    """The wanted calls that get no call of their own. What `beyond` already misses is another dimension's fault."""
    wanted, calls = case.wanted, transcript.calls

    @cache
    def best(place: int, taken: frozenset[int]) -> tuple[int, ...]:
        if place == len(wanted):
            return ()
        first = max(taken, default=-1) + 1 if case.ordered else 0
        fitting = [n for n in range(first, len(calls)) if any(fit(way, calls[n]) for way in wanted[place])]
        options = []
        for number in set(fitting) - taken:
            if not (rest := best(place + 1, taken | {number})):
                return ()
            options.append(rest)
        return min([*options, (place, *best(place + 1, taken))], key=len)

    unmet = [wanted[place] for place in best(0, frozenset())]
    if beyond:
        for ways in _unmet(case, transcript, beyond):
            unmet.remove(ways if ways in unmet else unmet[-1])
    return unmet


def _names(ways: list[Expected]) -> str:
    return " or ".join(dict.fromkeys(way.tool for way in ways))


DIMENSIONS: dict[str, Callable[[Case, Transcript], Iterator[str]]] = {
    "run": _run,
    "tools": _tools,
    "args": _args,
    "outcome": _outcome,
    "hygiene": _hygiene,
    "db": _db,
    "answer": _answer,
}
