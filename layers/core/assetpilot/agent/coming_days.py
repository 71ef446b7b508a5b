"""A small model cannot count days, so we work out the date of a day that the user or the model names."""

from datetime import date, timedelta

from assetpilot.agent.small_tools import COMING_DAY, PLAIN
from assetpilot.domain.runs import Block
from assetpilot.domain.where import day_meant
from assetpilot.llm.protocol import Call

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def weekdays_in(prompt: str, today: date) -> list[Block]:
    days = [day for name in _WEEKDAYS if name in prompt.lower() and (day := _day(name, today))]
    return [{"type": "text", "text": f"The coming {day:%A} is {day}."} for day in days]


def with_dates(call: Call, today: date) -> Call:
    """So an approver sees the date, and it does not move while they think."""
    if call.name not in PLAIN or call.arguments is None:
        return call
    arguments = dict(call.arguments)
    for name, described in PLAIN[call.name].arguments.items():
        given = arguments.get(name)
        if described == COMING_DAY and isinstance(given, str) and (day := _day(given, today)):
            arguments[name] = day.isoformat()
    return call._replace(arguments=arguments)


def _day(given: str, today: date) -> date | None:
    # It often writes today's date in place of the word.
    word = given.strip().lower().replace(today.isoformat(), "today").replace("tomorrow", "today+1")
    if word not in _WEEKDAYS:
        return day_meant(word, today)
    ahead = (_WEEKDAYS.index(word) - today.weekday()) % 7
    # Today's own weekday could mean either of two days, so it is left for the tool to refuse.
    return today + timedelta(ahead) if ahead else None
