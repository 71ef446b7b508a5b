"""Oracles with one mistake put in, which the graders must catch."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from evals.cases import Case, Oracle, Use
from evals.matchers import Absent

# No case is about this laptop or this person.
EXTRA_WRITE = Use(tool="checkout_asset", args={"asset": "AP-00344", "person": "Lars Eriksen", "due_on": "2026-11-19"})
NUMBER = re.compile(r"\d+")
_TAG = re.compile(r"\b[A-Z]{2,3}-\d{2,}\b")
_LAST_NAME = re.compile(r"(?:(?<=[a-z] )|(?<=\| ))[A-Z][a-z]{2,} ([A-Z][a-z]{2,})\b(?![-\w])")
_AMOUNT = re.compile(r"(?<![\w.,:/=-])\d[\d,]*(?<!,)(?![\w:/-])(?!\.\d)")


def with_wrong_argument(case: Case) -> Oracle | None:
    """None if the case requires no argument."""
    for ways in case.wanted:
        checked = [{name for name, each in way.args.items() if not isinstance(each, Absent)} for way in ways]
        if all(checked):
            wrong = {(way.tool, name) for way, names in zip(ways, checked, strict=True) for name in names}
            return [turn if isinstance(turn, str) else [_spoil(use, wrong) for use in turn] for turn in case.oracle]
    return None


def with_extra_write(case: Case) -> Oracle:
    return [*case.oracle[:-1], [EXTRA_WRITE], case.oracle[-1]]


def with_wrong_numbers(answer: str) -> str:
    return NUMBER.sub(lambda number: str(int(number[0]) + 71), answer)


def with_wrong_citations(answer: str) -> Iterator[tuple[str, str]]:
    """The answer with its first tag, name or amount changed, each with what it now says there."""
    for pattern, group in ((_TAG, 0), (_LAST_NAME, 1), (_AMOUNT, 0)):
        if found := pattern.search(answer):
            if pattern is _AMOUNT:
                spoilt = f"{int(found[0].replace(',', '')) + 613:,}"
            else:
                spoilt = found[0] + "7" if pattern is _TAG else "Harlow"
            yield answer[: found.start(group)] + spoilt + answer[found.end(group) :], spoilt


def checks_a_number(case: Case) -> bool:
    return any(NUMBER.search(re.sub(r"\{[\d,]+\}", "", pattern.pattern)) for pattern in case.answer)


def _spoil(use: Use, wrong: set[tuple[str, str]]) -> Use:
    return Use(tool=use.tool, args={k: _other(v) if (use.tool, k) in wrong else v for k, v in use.args.items()})


def _other(value: Any) -> Any:
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return value + 3
    if value is None:
        return "something else"
    if isinstance(value, list):
        return [_other(each) for each in value]
    if isinstance(value, dict):
        return {key: _other(each) for key, each in value.items()}
    if re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        return str(date.fromisoformat(value) + timedelta(days=40))
    return "something else"
