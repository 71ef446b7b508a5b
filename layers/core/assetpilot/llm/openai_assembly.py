"""From Chat Completions chunks to a turn. Servers differ in what they leave out, so little is taken for granted."""

import json
from dataclasses import dataclass
from typing import Any

from assetpilot.domain.runs import Usage
from assetpilot.llm.blocks import call_id, content_of, of_type
from assetpilot.llm.protocol import (
    Call,
    Channel,
    Listener,
    ModelRequest,
    Turn,
    cut_short,
    estimate_tokens,
    parse_arguments,
)
from assetpilot.llm.think_tags import ThinkTags
from assetpilot.llm.written_calls import WrittenCalls

_STOP_REASONS = {
    **dict.fromkeys(("stop", "eos", "eos_token", "tool_calls"), "end_turn"),
    "length": "max_tokens",
    "model_length": "model_context_window_exceeded",
    "content_filter": "refusal",
}


@dataclass
class _Draft:
    """A call, or one chunk's part of it."""

    index: int | None
    id: str
    name: str
    raw: str

    def is_followed_by(self, part: "_Draft") -> bool:
        """Whether the part begins another call. Some servers give every call the same index, or none."""
        if not (self.name and part.name):
            return False
        if self.name != part.name or (self.id and part.id and self.id != part.id):
            return True
        # Some servers repeat the name in every chunk of one call.
        could_begin = bool(part.raw.strip()) or (part.index is None and not part.id)
        return could_begin and parse_arguments(self.raw) is not None


class ChunkAssembly:
    def __init__(
        self, model: str, listener: Listener, characters_sent: int, request: ModelRequest, *, free: bool = False
    ) -> None:
        self._model = model
        self._listener = listener
        self._characters_sent = characters_sent
        self._used_ids = {
            call["id"] for message in request.messages for call in of_type("tool_use", message["content"])
        }
        self._free = free
        self._tags = ThinkTags(self._emit)
        self._written = WrittenCalls(request, self._say)
        self._text = ""
        self._drafts: list[_Draft] = []
        self._characters = 0
        self._reported: dict[str, Any] = {}
        self._refused = False
        self._finish: str | None = None

    def add(self, chunk: dict[str, Any]) -> None:
        choice = (chunk.get("choices") or [{}])[0]
        delta = choice.get("delta") or {}
        reasoning = delta.get("reasoning_content") or delta.get("reasoning") or ""
        text = delta.get("content") or delta.get("refusal") or ""
        parts = [_part(each) for each in delta.get("tool_calls") or ()]
        self._refused |= bool(delta.get("refusal"))
        self._finish = choice.get("finish_reason") or self._finish
        self._reported = chunk.get("usage") or self._reported
        self._characters += len(reasoning + text) + sum(len(part.name + part.raw) for part in parts)
        # Usage is counted first, since the listener may end the stream on what it hears.
        self._listener.usage({self._model: self._usage()})
        if reasoning:
            self._emit("progress", reasoning)
        self._tags.feed(text)
        for part in parts:
            self._extend(part)

    def turn(self) -> Turn:
        if self._finish is None:
            raise cut_short()
        self._tags.close()
        reason = "refusal" if self._refused else _STOP_REASONS.get(self._finish, str(self._finish))
        written = self._written.close()
        calls = [self._call(draft.id, draft.name, draft.raw) for draft in self._drafts if draft.name or draft.raw]
        # A server that has read the calls may leave them in the text too, and they must not run twice.
        calls = calls or [self._call("", each.name, each.raw, readable=each.readable) for each in written]
        if calls and reason == "end_turn":
            reason = "tool_use"
        return Turn(self._model, reason, content_of(self._text, calls), calls)

    def _emit(self, channel: Channel, text: str) -> None:
        if channel == "text":
            self._written.feed(text)
        else:
            self._listener.delta(channel, text)

    def _say(self, text: str) -> None:
        self._text += text
        self._listener.delta("text", text)

    def _extend(self, part: _Draft) -> None:
        candidates = [draft for draft in self._drafts if part.index in (None, draft.index)]
        candidates = [draft for draft in candidates if part.id and draft.id == part.id] or candidates
        if not candidates or candidates[-1].is_followed_by(part):
            self._drafts.append(part)
        else:
            draft = candidates[-1]
            draft.id, draft.name, draft.raw = draft.id or part.id, draft.name or part.name, draft.raw + part.raw

    def _call(self, given_id: str, name: str, raw: str, *, readable: bool = True) -> Call:
        arguments = parse_arguments(raw or "{}") if readable else None
        call = Call(call_id(given_id, self._used_ids), name or "unnamed", raw, arguments)
        self._used_ids.add(call.id)
        return call

    def _usage(self) -> Usage:
        """Cached input that is paid for counts in full: discounts differ between servers, and the caps must hold."""
        cached = (self._reported.get("prompt_tokens_details") or {}).get("cached_tokens", 0) if self._free else 0
        return Usage(
            input_tokens=(self._reported.get("prompt_tokens") or estimate_tokens(self._characters_sent)) - cached,
            cache_read_input_tokens=cached,
            output_tokens=self._reported.get("completion_tokens") or estimate_tokens(self._characters),
        )


def _part(fragment: dict[str, Any]) -> _Draft:
    function = fragment.get("function") or {}
    arguments = function.get("arguments") or ""
    raw = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return _Draft(fragment.get("index"), str(fragment.get("id") or ""), str(function.get("name") or ""), raw)
