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

# A column "Asset" may hold ids, while a column "Assets" holds counts.
_ABOVE_IDS = vocabulary.BEFORE_AN_ID | {kind.noun.split()[-1] for kind in BY_NAME.values()}
_BEFORE_AN_ID = _ABOVE_IDS | {noun + "s" for noun in _ABOVE_IDS}
_DAYS_IN = {"week": 7, "month": 30.44, "year": 365.25}
_WITHIN_A_LIST = ("and", "or", "to")
_THE_REST = ("more", "other", "others")
_SHORTEST_SERIAL = 6


def unknown_figures(tokens: Sequence[Token], passage: Passage, given: Given) -> Iterator[Span]:
    is_question = passage.text.rstrip().endswith("?")
    is_advice = is_question or any(token.key in vocabulary.ADVISING for token in tokens)
    column = {token.key for token in tokens_in(passage.column)}
    lists_ids = "#" in passage.column or not column.isdisjoint(_ABOVE_IDS)
    for place, token in enumerate(tokens):
        # A date in a question is an offer, and no claim.
        if token.days and not is_question and not any(_is_given_day(day, given) for day in token.days):
            yield place, place
        if token.amount is None:
            goes_on = token.key in _WITHIN_A_LIST or (place > 0 and tokens[place - 1].key in ("id", "ids"))
            lists_ids = token.key in _BEFORE_AN_ID or (lists_ids and goes_on)  # As in "the ids are 27 and 28".
            continue
        if token.gap.endswith("(") or (token.gap == ": " and tokens[place - 1].key.endswith("s")):
            lists_ids = False  # As in "assets (146)".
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
            or _is_time_from_today(token.amount, units, given)
        ):
            continue
        yield place, place


def _is_given_day(day: Day, given: Given) -> bool:
    _, month, of_month = day
    return day in given.days or day in given.partial_days or (None, month, of_month) in given.days


def _is_bare(amount: Amount) -> bool:
    return not (amount.currencies or amount.is_percentage or amount.scale)


def _is_time_from_today(amount: Amount, units: set[str], given: Given) -> bool:
    """As in "in 55 days" and "7 months ago", of a date that was given."""
    if not units.isdisjoint(vocabulary.DAYS):
        return not given.days_away.isdisjoint(amount.values)
    return "ago" in units and any(
        not given.days_away.isdisjoint(range(int((float(value) - 0.5) * days), int((float(value) + 1) * days)))
        for unit, days in _DAYS_IN.items()
        if unit in units or unit + "s" in units
        for value in amount.values
    )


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
    follows_name = before and before.has_capital and token.gap == " " and not vocabulary.is_ordinary(before.key)
    could_be_id = lists_ids or follows_name or token.gap.endswith("#") or len(figures) >= _SHORTEST_SERIAL
    return bool(could_be_id) and figures in given.ids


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
