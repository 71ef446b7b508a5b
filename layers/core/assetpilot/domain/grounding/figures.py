"""The amounts, counts and dates of a passage that were not given."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from decimal import Decimal

from assetpilot.domain.grounding import vocabulary
from assetpilot.domain.grounding.given import Given
from assetpilot.domain.grounding.names import Span
from assetpilot.domain.grounding.passages import Passage
from assetpilot.domain.grounding.tokens import Amount, Day, Token, segments, tokens_in
from assetpilot.domain.kinds import BY_NAME

_BEFORE_AN_ID = vocabulary.BEFORE_AN_ID | {
    word.split()[-1] for kind in BY_NAME.values() for word in (kind.noun, kind.name.replace("_", " "))
}
_WITHIN_A_LIST = ("and", "or", "to")
_THE_REST = ("more", "other", "others")
_SHORTEST_SERIAL = 6


def unknown_figures(tokens: Sequence[Token], passage: Passage, given: Given) -> Iterator[Span]:
    is_advice = passage.text.rstrip().endswith("?") or any(token.key in vocabulary.ADVISING for token in tokens)
    column = {token.key for token in tokens_in(passage.column)}
    lists_ids = "#" in passage.column or not column.isdisjoint(_BEFORE_AN_ID)
    for place, token in enumerate(tokens):
        if token.days and not any(_is_given_day(day, given) for day in token.days):
            yield place, place
        if token.amount is None:
            lists_ids = token.key in _BEFORE_AN_ID or (lists_ids and token.key in _WITHIN_A_LIST)
            continue
        before = tokens[place - 1] if place else None
        # A unit follows the end of a range, as in "3 to 4 years".
        units = {each.key for each in tokens[place + 1 : place + 4]} | column
        is_rough = token.gap.endswith(("~", "≈")) or (before is not None and before.key in vocabulary.ROUGHLY)
        if _is_given_amount(token.amount, is_rough, given):
            continue
        if _is_bare(token.amount) and (
            _names_something(token, before, lists_ids, given)
            or (not units.isdisjoint(_THE_REST) and _is_the_rest(token.amount, passage.rows_above, given))
            or ("inch" in units and token.key in given.ids)
            or (is_advice and not units.isdisjoint(vocabulary.SPANS_OF_TIME))
            or (not units.isdisjoint(vocabulary.DAYS) and not given.days_away.isdisjoint(token.amount.values))
        ):
            continue
        yield place, place


def _is_given_day(day: Day, given: Given) -> bool:
    _, month, of_month = day
    return day in given.days or day in given.partial_days or (None, month, of_month) in given.days


def _is_bare(amount: Amount) -> bool:
    return not (amount.currencies or amount.is_percentage or amount.scale)


def _is_the_rest(amount: Amount, listed: int, given: Given) -> bool:
    """As in "and 7 more", below five rows of twelve."""
    return any(
        value + listed in given.counts or _has_near(given.numbers, value + listed, Decimal(0))
        for value in amount.values
    )


def _names_something(token: Token, before: Token | None, lists_ids: bool, given: Given) -> bool:
    """It is an id, a year or a part of a name, as in "request 12", "in 2026" and "MacBook Pro 14"."""
    figures = token.key
    if before and token.gap in (" ", "-"):
        if before.has_capital and (segments(before.key)[-1], figures) in given.pairs:
            return True
        if before.key in vocabulary.BEFORE_A_POSITION and len(figures) <= 2:
            return True
    if figures.startswith("0") and figures in given.words:  # As in "App-Server-01 and 02".
        return True
    year = int(figures) if len(figures) == 4 and figures.isdecimal() else 0
    if year in given.years or (given.today and abs(year - given.today.year) == 1):
        return True
    follows_name = before is not None and before.has_capital and not vocabulary.is_ordinary(before.key)
    could_be_id = lists_ids or follows_name or token.gap.endswith("#") or len(figures) >= _SHORTEST_SERIAL
    return could_be_id and figures in given.ids


def _is_given_amount(amount: Amount, is_rough: bool, given: Given) -> bool:
    if amount.currencies and given.currencies.isdisjoint(amount.currencies):
        return False
    for written in amount.values:
        if _is_bare(amount) and written in given.counts:
            return True
        last_digit = int((written.normalize() if is_rough else written).as_tuple().exponent)
        value, margin = written.scaleb(amount.scale), Decimal("0.5").scaleb(last_digit + amount.scale)
        if is_rough:
            margin = min(margin, value / 10)
        elif _is_bare(amount) and last_digit == 0 and value < 100:
            margin = Decimal(0)  # A score of 0.8 is not "1 laptop".
        if _has_near(given.numbers, value, margin):
            return True
        if amount.is_percentage and _has_near(given.numbers, value / 100, margin / 100):
            return True
    return False


def _has_near(numbers: Sequence[Decimal], value: Decimal, margin: Decimal) -> bool:
    place = bisect_left(numbers, value - margin)
    return place < len(numbers) and numbers[place] <= value + margin
