"""Reads the header Retry-After."""

from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime


def seconds_asked(headers: Mapping[str, str]) -> float | None:
    """None if the header is missing or cannot be read. It holds a date, or seconds, which some give with a fraction."""
    value = next((str(value) for name, value in headers.items() if name.lower() == "retry-after"), "")
    try:
        if value.replace(".", "", 1).isdecimal():
            return float(value)
        return max((parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds(), 0)
    except (ValueError, TypeError, OverflowError):
        return None
