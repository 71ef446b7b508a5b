"""What the agent needs of a model. Conversations are kept in the Messages API's form."""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from pydantic_core import from_json

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.runs import Block, Usage

LONGEST_PAUSE_SECONDS = 60

Message = dict[str, Any]
Channel = Literal["text", "progress"]


class ToolSpec(NamedTuple):
    name: str
    description: str
    input_schema: dict[str, Any]
    strict: bool
    deferred: bool = False
    """The model sees it only once a result in the conversation refers to it."""


@dataclass(frozen=True)
class ModelRequest:
    system: str
    tools: Sequence[ToolSpec]
    messages: Sequence[Message]
    max_tokens: int
    prefix_changed: bool = False
    """Some earlier turn was made under another system prompt or other tools, or before the history was shortened."""
    one_model: bool = False
    """No fallback may take over, since its price was not reserved."""


class Call(NamedTuple):
    id: str
    name: str
    raw: str
    arguments: dict[str, Any] | None
    """None unless `raw` is one whole JSON object."""


@dataclass(frozen=True)
class Turn:
    model: str
    stop_reason: str
    content: list[Block]
    calls: list[Call] = field(default_factory=list)


class Listener(Protocol):
    """Hears of a turn while it streams."""

    def delta(self, channel: Channel, text: str) -> None: ...

    def usage(self, by_model: dict[str, Usage]) -> None:
        """What this attempt has used so far."""

    def on_abort(self, hang_up: Callable[[], None]) -> None:
        """Say how another thread can end the stream."""


class Model(Protocol):
    @property
    def name(self) -> str: ...

    def stream(self, request: ModelRequest, listener: Listener) -> Turn:
        """One attempt, never retried here. Raises ModelError."""


class ModelError(AssetPilotError):
    def __init__(self, code: str, message: str, *, transient: bool = False, retry_after: float = 0) -> None:
        super().__init__(code, message)
        self.transient = transient
        self.retry_after = retry_after

    def pause(self, failures: int, first_seconds: float) -> float:
        """How long to wait before the next attempt."""
        backoff = first_seconds * 2.0 ** (failures - 1) * random.uniform(0.5, 1)
        return min(max(backoff, self.retry_after), LONGEST_PAUSE_SECONDS)


def cut_short() -> ModelError:
    return ModelError("model_unavailable", "The model's answer broke off before its end.", transient=True)


def too_long() -> ModelError:
    message = "This conversation does not fit the model's context, even when shortened. Start a new one, with less."
    return ModelError("context_window", message)


def parse_arguments(raw: str) -> dict[str, Any] | None:
    """Strictly: a lenient parser would turn a cut-off call into a different, valid one."""
    try:
        arguments = from_json(raw)
        json.dumps(arguments, allow_nan=False)  # NaN is not JSON, and 1e999 becomes infinity.
    except (ValueError, TypeError):
        return None
    return arguments if isinstance(arguments, dict) else None


def estimate_tokens(characters: int) -> int:
    return (characters + 3) // 4


# JSON full of tags and dates takes more tokens than prose.
BYTES_PER_TOKEN = 3


def json_bytes(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
