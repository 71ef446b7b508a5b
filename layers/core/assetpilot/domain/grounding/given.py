"""What the model was given in a conversation, kept so that each citation takes one look-up."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from typing import Any, NamedTuple

from assetpilot.domain.grounding.tokens import Day, Token, segments, tokens_in
from assetpilot.domain.grounding.vocabulary import NUMBERS, WEEKDAYS
from assetpilot.domain.money import CODES
from assetpilot.domain.runs import ANSWERED, MEMORY_HEADING, UNDONE_HEADING, Block, Step

_ID_KEY = re.compile(r"(?:^|_)(?:ids?|tag|serial|reference|phone|employee_number|order_number)$")
# The calculator's `expression` is the model's own, and the model is not given an error's `parts`.
_UNREAD_KEYS = ("next_cursor", "parts", "expression")
_TODAY = re.compile(r"Today is \w+, (\d{4}-\d\d-\d\d)")
_QUOTED = re.compile(r'["“]([^"“”]{1,200})["”]')
_NEARBY_DAYS = {"yesterday": -1, "tomorrow": 1, "fortnight": 14}
_DAYS_IN = {"day": 1, "days": 1, "week": 7, "weeks": 7}
_LONGEST_SPAN = 1000


class Exchange(NamedTuple):
    """One run of a conversation."""

    opening: Sequence[Block]
    steps: Sequence[Step]


class Given:
    def __init__(self, exchanges: Iterable[Exchange]) -> None:
        self.tokens: set[str] = set()
        self.words: set[str] = set()
        """The tokens, and the segments of those such as UPS-DC1-A."""
        self.plain_words: set[str] = set()
        """Those that were written without a capital, or were a whole value."""
        self.pairs: set[tuple[str, str]] = set()
        self.first_names: set[str] = set()
        self.last_names: set[str] = set()
        """The words that come first, or later, in a name such as Grace Adeyemi or London Office."""
        self.hyphenated: set[tuple[int, str]] = set()
        """The first (0) and last (-1) segments of names such as DB-Server."""
        self.ids: set[str] = set()
        self.counts: set[int] = set()
        self.currencies: set[str] = set()
        self.days: set[Day] = set()
        self.today: date | None = None
        self._numbers: set[Decimal] = set()
        self._read: set[tuple[str, bool]] = set()
        for exchange in exchanges:
            self._add_opening([block["text"] for block in exchange.opening])
            self._add_results([step for step in exchange.steps if step.output])
        self.numbers = sorted(self._numbers)
        self.shapes = {shape_of(token) for token in self.tokens}
        self.partial_days = {part for y, m, d in self.days for part in ((None, m, d), (y, m, None))}
        self.years = {year for year, _, _ in self.days if year}
        self.days_away = set(self._distances())

    def _add_opening(self, texts: Sequence[str]) -> None:
        for text in texts[:-1]:
            if text.startswith((MEMORY_HEADING, UNDONE_HEADING)):
                for line in text.split("\n")[1:]:
                    self._add_value(_without_own_words(line))
            elif today := _TODAY.match(text):
                self.today = date.fromisoformat(today[1])
                self._add_text(text)
            else:
                self._add_value(_json_in(text))
        for prompt in texts[-1:]:
            self._add_text(prompt, is_prompt=True)
            self._add_times_meant(prompt)

    def _add_results(self, steps: Sequence[Step]) -> None:
        for step in steps:
            self._add_value(_without_echoes(step))
        calls = Counter((step.name, step.is_error) for step in steps)
        self.counts.update(calls.values(), [1] if steps else [])

    def _add_value(self, value: Any, key: str = "") -> None:
        if isinstance(value, dict):
            self._add_rest(value)
            for name, inner in value.items():
                if name not in _UNREAD_KEYS:
                    self._add_text(name.replace("_", " "))
                    self._add_value(inner, name)
        elif isinstance(value, list):
            self.counts.update([len(value)], _sizes_of_groups(value))
            for inner in value:
                self._add_value(inner, key)
        elif isinstance(value, str):
            self._add_text(value, is_id=bool(_ID_KEY.search(key)))
        elif isinstance(value, int | float) and not isinstance(value, bool):
            if _ID_KEY.search(key):
                self.ids.add(str(value))
            elif (number := Decimal(str(value))).is_finite():
                self._numbers.add(abs(number))

    def _add_rest(self, page: dict[str, Any]) -> None:
        """How many rows a list leaves out."""
        if isinstance(total := page.get("total"), int):
            self.counts.update(total - len(rows) for rows in page.values() if isinstance(rows, list))

    def _add_text(self, text: str, is_id: bool = False, is_prompt: bool = False) -> None:
        if (text, is_id) in self._read and not is_prompt:
            return
        self._read.add((text, is_id))
        tokens = list(tokens_in(text))
        # The 14 of "MacBook Pro 14" counts nothing.
        is_name = not is_prompt and bool(tokens) and tokens[0].has_capital and not any(t.text.islower() for t in tokens)
        for token in tokens:
            self.days.update(token.days)
            if token.amount:
                self.ids.add(token.key)
                self.currencies.update(token.amount.currencies)
                if token.amount.currencies or not (is_id or is_name):
                    self._numbers.update(value.scaleb(token.amount.scale) for value in token.amount.values)
                if is_prompt and token.amount.is_percentage:  # 8% more is 1.08 times as much.
                    self._numbers.update(1 + sign * value / 100 for value in token.amount.values for sign in (1, -1))
            elif token.kind == "email":
                self.tokens.update((token.key, *token.key.split("@")))
            elif token.kind == "word":
                self._add_word(token, is_whole=len(tokens) == 1)
        self.pairs.update(pairwise(part for token in tokens for part in segments(token.key)))
        for first, second in pairwise(tokens):
            if is_name and first.has_capital and second.has_capital and second.gap == " ":
                self.first_names.add(first.key)
                self.last_names.add(second.key)

    def _add_word(self, token: Token, is_whole: bool) -> None:
        parts = segments(token.key)
        self.tokens.update((token.key, token.key.partition(".")[0]))
        self.words.update((token.key, *parts))
        if is_whole or token.text.islower():
            self.plain_words.update(parts if "_" in token.key else [token.key])
        if is_whole and "-" in token.key and not token.has_digit:
            self.hyphenated.update(((0, parts[0]), (-1, parts[-1])))
        if token.text in CODES or token.key in ("usd", "eur", "gbp", "chf"):
            self.currencies.add(token.text.upper())
        if token.key in NUMBERS:
            self.counts.add(NUMBERS[token.key])

    def _add_times_meant(self, prompt: str) -> None:
        """The days that "on Saturday" and "in two weeks" can mean, and the months of "five years"."""
        if self.today is None:
            return
        keys = [token.key for token in tokens_in(prompt)]
        offsets = {_NEARBY_DAYS[key] for key in keys if key in _NEARBY_DAYS}
        for before, key in pairwise(["", *keys]):
            if key in WEEKDAYS:
                ahead = (WEEKDAYS.index(key) - self.today.weekday()) % 7
                offsets.update((ahead - 7, ahead, ahead + 7))
            many = int(before) if before.isdecimal() else NUMBERS.get(before, 1)
            if key in _DAYS_IN and (span := _DAYS_IN[key] * many) <= _LONGEST_SPAN:
                offsets.update((span, -span))
            if key in ("year", "years"):
                self.counts.add(12 * many)
        for day in (self.today + timedelta(offset) for offset in offsets):
            self.days.add((day.year, day.month, day.day))

    def _distances(self) -> Iterator[int]:
        for year, month, day in self.days:
            if self.today and year and day:
                try:
                    yield abs((date(year, month, day) - self.today).days)
                except ValueError:
                    continue


def shape_of(key: str) -> str:
    return re.sub(r"\d+", "0", key)


def _json_in(text: str) -> Any:
    """An erasure may have left it unreadable, and then it is taken as text."""
    try:
        return json.loads(text[text.index("{") :])
    except ValueError:
        return text


def _without_own_words(line: str) -> Any:
    """A remembered exchange holds the model's answer, and an undone call holds its input."""
    if not isinstance(told := _json_in(line), dict):
        return None
    asked = str(told.get("episode", "")).partition(ANSWERED)[0]
    return [asked, told.get("fact"), told.get("on"), told.get("undone_by"), told.get("change_id")]


def _without_echoes(step: Step) -> Any:
    """A tool that says 'There is no asset "X"' has not returned X."""
    output = step.output or {}
    arguments = set(_texts_in(step.input))
    is_unknown = (output.get("error") or {}).get("code") in ("not_found", "invalid_input")

    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: cleaned(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return [cleaned(inner) for inner in value]
        if not isinstance(value, str):
            return value
        if is_unknown and value in arguments:
            return None
        return _QUOTED.sub(lambda quoted: "…" if quoted[1] in arguments else quoted[0], value)

    return cleaned(output)


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(inner)


def _sizes_of_groups(rows: list[Any]) -> Iterable[int]:
    """How many of the listed rows share a value, such as a location."""
    groups: Counter[tuple[str, Any]] = Counter()
    for row in rows:
        for name, value in row.items() if isinstance(row, dict) else ():
            shown = value.get("name") if isinstance(value, dict) else value
            if isinstance(shown, str | bool):
                groups[name, shown] += 1
    return groups.values()
