"""Claude, through the Anthropic SDK."""

from functools import cache
from typing import Any

import anthropic
import httpx2

from assetpilot.domain.errors import printable
from assetpilot.domain.secrets import redact
from assetpilot.llm.assembly import Assembly
from assetpilot.llm.protocol import Listener, ModelError, ModelRequest, ToolSpec, Turn, cut_short
from assetpilot.llm.transport import hang_up, retry_after
from assetpilot.settings import Settings

# The API sends pings, so this much silence means that the connection is dead.
TIMEOUT = anthropic.Timeout(120, connect=10)
CACHED = {"type": "ephemeral"}
# An error in mid-stream has no status of its own. The names in camel case are Bedrock's.
_THROTTLED_TYPES = ("rate_limit_error", "throttlingException")
_TRANSIENT_TYPES = (
    *("overloaded_error", "api_error", "timeout_error"),
    *("internalServerException", "serviceUnavailableException", "modelStreamErrorException", "modelTimeoutException"),
)


@cache
def client_options() -> dict[str, Any]:
    """One pool of connections serves every key."""
    return {"max_retries": 0, "timeout": TIMEOUT, "http_client": anthropic.DefaultHttpxClient()}


def on_key(key: str, name: str, settings: Settings) -> "Claude":
    client = anthropic.Anthropic(api_key=key, base_url=settings.anthropic_base_url, **client_options())
    return Claude(client, name, settings.agent_effort)


class Claude:
    betas: tuple[str, ...] = ("thinking-display-updates-2026-08-18", "server-side-fallback-2026-07-01")

    def __init__(self, client: anthropic.Anthropic | anthropic.AnthropicBedrock, name: str, effort: str) -> None:
        self.name = name
        self._client: Any = client  # The two have the same methods, but no common type.
        self._effort = effort

    def stream(self, request: ModelRequest, listener: Listener) -> Turn:
        assembly = Assembly(self.name, listener)
        try:
            with self._client.beta.messages.create(stream=True, **self._parameters(request)) as events:
                listener.on_abort(lambda: hang_up(events.response))
                for event in events:
                    assembly.add(event.to_dict(mode="json", warnings=False))
        except anthropic.APIStatusError as error:
            failure = self._explain(error)
        except (anthropic.APIConnectionError, httpx2.HTTPError):
            failure = ModelError("model_unavailable", "The connection to the model failed.", transient=True)
        except (ValueError, KeyError):  # An event that is cut in half, or out of order.
            failure = cut_short()
        else:
            return assembly.turn()
        # Raised out here so that it has no link to the SDK's error, which can quote the key.
        raise failure

    def _parameters(self, request: ModelRequest) -> dict[str, Any]:
        thinking: dict[str, Any] = {"type": "adaptive", "display": "updates"}
        betas = list(self.betas)
        if request.prefix_changed:
            # Thinking is signed together with its prefix. Without this, an upgrade would end every conversation.
            thinking["block_binding"] = {"prefix_mismatch_behavior": "drop_block"}
            betas.append("thinking-binding-controls-2026-08-01")
        return {
            "model": self.name,
            "max_tokens": request.max_tokens,
            # One breakpoint after the tools and the system prompt, and one that moves with the conversation.
            "system": [{"type": "text", "text": request.system, "cache_control": CACHED}],
            "cache_control": CACHED,
            "tools": [tool_parameter(tool) for tool in request.tools],
            "messages": request.messages,
            "thinking": thinking,
            "output_config": {"effort": self._effort},
            "fallbacks": anthropic.omit if request.one_model else "default",
            "betas": betas,
        }

    def _explain(self, error: anthropic.APIStatusError) -> ModelError:
        status = error.status_code
        if status == 401 or error.type == "authentication_error":
            return ModelError("invalid_api_key", "The model provider rejected the API key.")
        reason = error.api_message or (isinstance(error.body, dict) and error.body.get("message")) or "no reason given"
        said = printable(redact(str(reason), self._client.api_key), 500)
        if status == 429 or error.type in _THROTTLED_TYPES:
            code, transient = "rate_limited", True
        elif status in (408, 409) or status >= 500 or error.type in _TRANSIENT_TYPES:
            code, transient = "model_unavailable", True
        else:
            code, transient = "model_error", False
        message = f"The model provider answered {status if status >= 400 else 'with an error'}: {said}"
        return ModelError(code, message, transient=transient, retry_after=retry_after(error.response))


def tool_parameter(tool: ToolSpec) -> dict[str, Any]:
    parameter: dict[str, Any] = {"name": tool.name, "description": tool.description, "eager_input_streaming": True}
    if tool.strict:
        return parameter | {"strict": True, "input_schema": anthropic.transform_schema(tool.input_schema)}
    return parameter | {"input_schema": tool.input_schema}
