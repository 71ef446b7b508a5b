"""Any of our models as a LangChain chat model, each call of which goes through a job's guard."""

from collections.abc import Sequence
from typing import Any, Self

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import SkipValidation

from assetpilot.agent.guard import Guard
from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.runs import Block
from assetpilot.investigation.context import MAX_TOKENS, calls_of
from assetpilot.llm.blocks import of_type, sendable
from assetpilot.llm.protocol import Message, Model, ModelRequest, ToolSpec


class GuardedChat(BaseChatModel):
    """Counting in the model, and not in middleware, also catches the calls that middleware makes, such as summaries."""

    guard: SkipValidation[Guard]
    inner: SkipValidation[Model]
    specs: SkipValidation[Sequence[ToolSpec]] = ()

    @property
    def _llm_type(self) -> str:
        return "assetpilot"

    @property
    def _identifying_params(self) -> dict[str, Any]:
        return {"model": self.inner.name}

    def __repr_args__(self) -> list[tuple[str, Any]]:
        # A trace holds the model's repr, and the guard holds the settings.
        return list(self._identifying_params.items())

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> Self:
        described = [convert_to_openai_tool(tool)["function"] for tool in tools]
        specs = [ToolSpec(each["name"], each.get("description", ""), each["parameters"], False) for each in described]
        return self.model_copy(update={"specs": specs})

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        system = "\n\n".join(each.text for each in messages if isinstance(each, SystemMessage))
        # Middleware rewrites the history and the prompt as it likes.
        request = ModelRequest(system, self.specs, _in_our_form(messages), MAX_TOKENS, prefix_changed=True)
        turn, _usage = self.guard.ask(self.inner, request)
        if any(call.arguments is None for call in calls_of(turn)):
            raise AssetPilotError("no_answer", "The model made a call whose input is not JSON.")
        said = AIMessage(
            "".join(block["text"] for block in of_type("text", turn.content)),
            tool_calls=[{"id": call.id, "name": call.name, "args": call.arguments} for call in calls_of(turn)],
            additional_kwargs={"blocks": sendable(turn.content)} if calls_of(turn) else {},
        )
        return ChatResult(generations=[ChatGeneration(message=said)])


def _in_our_form(messages: list[BaseMessage]) -> list[Message]:
    turns: list[Message] = []
    for message in messages:
        if isinstance(message, SystemMessage) or not (blocks := _blocks(message)):
            continue
        role = "assistant" if isinstance(message, AIMessage) else "user"
        if not turns or turns[-1]["role"] != role:
            turns.append({"role": role, "content": []})
        turns[-1]["content"] += blocks
    return turns


def _blocks(message: BaseMessage) -> list[Block]:
    if isinstance(message, ToolMessage):
        result = {"tool_use_id": message.tool_call_id, "content": message.text, "is_error": message.status == "error"}
        return [{"type": "tool_result", **result}]
    calls = message.tool_calls if isinstance(message, AIMessage) else []
    uses = [{"type": "tool_use", "id": call["id"], "name": call["name"], "input": call["args"]} for call in calls]
    # As the model wrote it, with its signed thinking, unless middleware has changed its calls.
    if uses and of_type("tool_use", written := message.additional_kwargs.get("blocks", ())) == uses:
        return list(written)
    if message.text.strip():
        return [{"type": "text", "text": message.text}, *uses]
    return uses
