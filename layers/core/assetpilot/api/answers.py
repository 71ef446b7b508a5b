"""The shapes of an answer, and how long a route may read for one."""

from typing import Generic, TypeVar

from pydantic import BaseModel, Field

from assetpilot.domain.questions import Totals
from assetpilot.domain.sentences import PartsOfEach

READ_SECONDS = 25

T = TypeVar("T")


class Data(BaseModel, Generic[T]):
    data: T


class Meta(Totals):
    page: int
    per_page: int
    total: int
    notes: list[str] = Field(
        [], description="What a filtered list leaves out, or why it is empty.", exclude_if=lambda given: not given
    )
    note_parts: PartsOfEach = Field(default_factory=list)


class Listing(BaseModel, Generic[T]):
    data: list[T]
    meta: Meta


class FileLink(BaseModel):
    url: str | None = Field(description="GET it without a token, within a minute. Null if this server has the file.")


def whole_list(items: list[T]) -> Listing[T]:
    return Listing(data=items, meta=Meta(page=1, per_page=len(items), total=len(items)))
