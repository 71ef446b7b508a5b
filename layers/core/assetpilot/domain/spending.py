"""What a job may use, and what it has used."""

from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, Field


class Allowance(NamedTuple):
    """None means no limit."""

    money_microdollars: int
    model_calls: int | None = None
    queries: int | None = None
    deadline: datetime | None = None


class Cost(BaseModel):
    model_config = ConfigDict(defer_build=True)

    money_microdollars: int = Field(description="A call that was never settled counts at its worst case.")
    model_calls: int
    unsettled_calls: int
    queries: int = Field(description="Pages of logs.")
    input_tokens: int
    output_tokens: int


def in_microdollars(dollars: float) -> int:
    return round(dollars * 1e6)


def in_dollars(microdollars: int) -> str:
    return f"${microdollars / 1e6:,.{2 if microdollars % 10_000 == 0 else 4}f}"
