"""A cached property for values that are read from the database."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class read_once(Generic[Value]):
    """Python 3.11's `cached_property` has one lock for all objects, so every request would wait for the slowest."""

    def __init__(self, read: Callable[[Any], Value]) -> None:
        self._read = read

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        value = vars(instance)[self._read.__name__] = self._read(instance)
        return value
