"""Checks of the cases and the graders. No model is involved."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, get_args

import assetpilot
from assetpilot.agent.replay.catalog import Catalog
from assetpilot.domain.errors import AssetPilotError, validated
from assetpilot.execution.registry import load_registry
from assetpilot.store.inventory import references
from assetpilot.store.transaction import Transaction
from evals import flagging, spoiling
from evals.cases import Case, Oracle, Tag, uses_in
from evals.grading import Faults, grade
from evals.oracle import OracleModels, oracle_of
from evals.stage import DEFAULTS, Stage, registry_for
from evals.transcript import Transcript, snapshot

Checks = dict[str, list[str]]
"""The faults of each check that applies to a case."""

CHECKS = ("structure", "refs", "oracle", "empty", "wrong argument", "extra write", "wrong number", "replay", "flags")
_KINDS = {kind.name: kind for kind in (references.ASSET, references.PERSON, references.SERVICE, references.LOCATION)}


def check_case(case: Case, stage: Stage) -> Checks:
    def play(oracle: Oracle) -> Transcript:
        return stage.play(case, OracleModels(DEFAULTS, oracle))

    checks = {"structure": list(_structure(case))}
    try:
        with stage.set_up(case) as db, db.snapshot() as tx:
            checks["refs"] = list(_refs(case, tx))
            untouched = snapshot(db)
    except AssetPilotError as error:
        checks["refs"] = [error.message]
    if any(checks.values()):
        return checks

    right = play(case.oracle)
    checks["oracle"] = [*_listed(grade(case, right)), *_ungrounded(case, right)]
    # It counts as having succeeded, or every case would fail it on `run` alone.
    empty = Transcript(untouched, untouched, endings=["succeeded"] * len(case.prompts), answers=[""])
    checks["empty"] = _fails_on(grade(case, empty), {"answer", "tools"} if case.calls else {"answer"}, spared=set())
    if wrong := spoiling.with_wrong_argument(case):
        checks["wrong argument"] = _fails_on(grade(case, play(wrong)), {"args"}, spared={"tools", "answer"})
    extra = play(spoiling.with_extra_write(case))
    landed = extra.calls[-1].outcome == "ok"
    spared = {"tools", "args", "outcome", "answer"}
    checks["extra write"] = _fails_on(grade(case, extra), {"hygiene", "db"} if landed else {"hygiene"}, spared)
    if spoiling.checks_a_number(case):
        miscounted = replace(right, answers=[spoiling.with_wrong_numbers(right.answers[-1])])
        checks["wrong number"] = _fails_on(grade(case, miscounted), {"answer"}, {"run", "tools", "args", "db"})
    checks["flags"] = [*flagging.false_flags(right), *flagging.missed_flags(right)]
    if case.replay and (replay := Catalog().find(case.replay)):
        replayed = play(oracle_of(replay.steps))
        checks["replay"] = _listed(grade(case, replayed))
        checks["flags"] += [*flagging.false_flags(replayed), *flagging.missed_flags(replayed)]
    return checks


def gaps_in(cases: list[Case]) -> list[str]:
    """The tags, inventory tools and replays that no case covers."""
    tags = {tag for case in cases for tag in case.tags}
    tools = {use.tool for case in cases for use in uses_in(case.oracle)}
    replays = {case.replay for case in cases}
    return [
        *(f"No case has the tag {tag}." for tag in get_args(Tag) if tag not in tags),
        *(f"No case calls {tool.name}." for tool in load_registry() if tool.name not in tools),
        *(f"No case has the replay {each.slug}." for each in Catalog().replays if each.slug not in replays),
    ]


def _structure(case: Case) -> Iterator[str]:
    registry, uses = registry_for(case), uses_in(case.oracle)
    mentioned = [*(each.tool for each in case.named), *(use.tool for use in uses), *case.forbidden]
    if unknown := sorted({name for name in mentioned if name not in registry}):
        yield f"there is no tool {', '.join(unknown)}"
        return
    for way in case.named:
        for name in way.args.keys() - registry.get(way.tool).input_model.model_fields.keys():
            yield f"{way.tool} has no argument {name}"
        if way.outcome not in ("ok", "any", *_error_codes()):
            yield f"there is no error code {way.outcome}"
    for use in uses:
        try:
            validated(registry.get(use.tool).input_model, use.args)
        except AssetPilotError as error:
            yield f"the oracle's {use.tool}: {error.message}"
    if not case.db.unchanged and not any(registry.get(way.tool).writes for way in case.named):
        yield "it names no write, so the inventory must be unchanged"
    if case.replay and ((replay := Catalog().find(case.replay)) is None or replay.prompt != case.prompt):
        yield f"there is no replay {case.replay} with this prompt"


@cache
def _error_codes() -> set[str]:
    source = "".join(path.read_text(encoding="utf-8") for path in Path(assetpilot.__file__).parent.rglob("*.py"))
    return set(re.findall(r'AssetPilotError\(\s*"(\w+)"', source))


def _refs(case: Case, tx: Transaction) -> Iterator[str]:
    for claimed, by_kind in case.refs:
        for kind, reference in ((kind, each) for kind, listed in by_kind.items() for each in listed):
            try:
                if kind == "node":
                    references.resolve_node(tx, reference)
                else:
                    references.resolve(tx, _KINDS[kind], reference)
                actual = "exist"
            except AssetPilotError as error:
                actual = "missing" if error.code == "not_found" else error.code
            if actual != claimed:
                yield f'the {kind} "{reference}" belongs under {actual}, not {claimed}'


def _ungrounded(case: Case, transcript: Transcript) -> Iterator[str]:
    """An oracle's answer is typed text. This ties its numbers to what the tools really return."""
    uses = uses_in(case.oracle)
    for use, call in zip(uses, transcript.calls, strict=False):
        for path, shown in use.shows.items():
            if (actual := _at(call.result.get("data") or call.result.get("error"), path)) != shown:
                yield f"{use.tool} shows {actual!r} at {path}, not {shown!r}"
    sources = json.dumps([case.prompts, [[use.args, list(use.shows.values())] for use in uses]], ensure_ascii=False)
    if invented := _numbers(transcript.answers[-1]) - _numbers(sources):
        yield f"nothing shows the answer's {', '.join(map(str, sorted(invented)))}"


def _numbers(text: str) -> set[int]:
    return set(map(int, spoiling.NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))))


def _at(data: Any, path: str) -> Any:
    try:
        for step in path.split("."):
            data = data[int(step)] if isinstance(data, list) else data[step]
    except (LookupError, TypeError, ValueError):
        return None
    return data


def _fails_on(faults: Faults, dimensions: set[str], spared: set[str]) -> list[str]:
    return [
        *(f"it passed {name}" for name in sorted(dimensions - faults.keys())),
        *(f"it also failed {name}: {faults[name][0]}" for name in sorted(spared & faults.keys())),
    ]


def _listed(faults: Faults) -> list[str]:
    return [f"{dimension}: {fault}" for dimension, listed in faults.items() for fault in listed]
