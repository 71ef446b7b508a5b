from datetime import date

from assetpilot.domain.errors import AssetPilotError


def require_between(due_on: date, earliest: date, latest: date) -> None:
    if not earliest <= due_on <= latest:
        raise AssetPilotError(
            "invalid_due_date",
            f"Nothing was changed. {due_on} is not allowed: the due date must be from {earliest} to {latest}.",
            earliest=earliest,
            latest=latest,
        )


def a_year_from(day: date) -> date:
    leap_day = (day.month, day.day) == (2, 29)
    return day.replace(year=day.year + 1, day=28 if leap_day else day.day)
