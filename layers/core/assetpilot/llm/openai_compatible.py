"""Any server with a Chat Completions API, through the OpenAI SDK."""

import json
from functools import cache
from urllib.parse import urlsplit

import httpx2
import openai

from assetpilot.domain.errors import printable
from assetpilot.domain.secrets import redact
from assetpilot.llm.blocks import of_type
from assetpilot.llm.openai_assembly import ChunkAssembly
from assetpilot.llm.openai_request import chat_request
from assetpilot.llm.protocol import Listener, ModelError, ModelRequest, Turn, cut_short
from assetpilot.llm.transport import hang_up, retry_after
from assetpilot.settings import Settings, is_loopback

# There are no pings, and a local server is silent while it loads the model and reads the prompt.
TIMEOUT = openai.Timeout(300, connect=10)
# AGENT_MAX_TOKENS has a default that suits Claude, and that most other servers refuse.
DEFAULT_MAX_TOKENS = 8192
# These refuse max_tokens for their reasoning models. Many others know no other name for it.
_NEW_LIMIT_HOSTS = (".openai.com", ".azure.com")
_NO_KEY = "none"  # The SDK insists on one, and would otherwise take it from the environment.


@cache
def _connections(local: bool) -> httpx2.Client:
    """What is meant for this machine must not leave it through a proxy or a redirect."""
    return openai.DefaultHttpxClient(trust_env=not local, follow_redirects=False)


class OpenAICompatible:
    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        host = urlsplit(settings.openai_url).hostname or ""
        # A key without a URL was set for OpenAI itself, not for whatever listens on Ollama's port.
        key = settings.openai_api_key if settings.openai_base_url else None
        self._client = openai.OpenAI(
            api_key=key.get_secret_value() if key else _NO_KEY,
            base_url=settings.openai_url,
            max_retries=0,
            timeout=TIMEOUT,
            http_client=_connections(is_loopback(host)),
        )
        self._limit_name = "max_completion_tokens" if host.endswith(_NEW_LIMIT_HOSTS) else "max_tokens"
        chosen = "agent_max_tokens" in settings.model_fields_set
        self._limit = settings.agent_max_tokens if chosen else DEFAULT_MAX_TOKENS

    def stream(self, request: ModelRequest, listener: Listener) -> Turn:
        body = chat_request(request)
        used_ids = [block["id"] for message in request.messages for block in of_type("tool_use", message["content"])]
        assembly = ChunkAssembly(self.name, listener, len(json.dumps(body, ensure_ascii=False)), used_ids)
        body |= {self._limit_name: min(request.max_tokens, self._limit), "stream_options": {"include_usage": True}}
        try:
            with self._client.chat.completions.create(model=self.name, stream=True, **body) as chunks:
                listener.on_abort(lambda: hang_up(chunks.response))
                for chunk in chunks:
                    assembly.add(chunk.to_dict(mode="json", warnings=False))
        except (openai.APIConnectionError, httpx2.HTTPError):
            message = "The connection to the model failed. Check that its server is running, and OPENAI_BASE_URL."
            failure = ModelError("model_unavailable", message, transient=True)
        except openai.APIError as error:
            failure = self._explain(error)
        except (ValueError, TypeError, LookupError, AttributeError):  # A chunk that is cut in half, or is no chunk.
            failure = cut_short()
        else:
            return assembly.turn()
        # Raised out here so that it has no link to the SDK's error, which can quote the key.
        raise failure

    def _explain(self, error: openai.APIError) -> ModelError:
        response = error.response if isinstance(error, openai.APIStatusError) else None
        status = response.status_code if response else _status_in_stream(error)
        if status == 401 or error.code == "invalid_api_key":
            return ModelError("invalid_api_key", "The model provider rejected the API key (OPENAI_API_KEY).")
        if error.code == "context_length_exceeded":
            return ModelError("context_window", "This conversation no longer fits the model. Start a new one.")
        if status == 429:
            code, transient = "rate_limited", error.code != "insufficient_quota"
        elif status in (408, 409) or status >= 500:
            code, transient = "model_unavailable", True
        else:
            code, transient = "model_error", False
        reason = error.body.get("message") or error.body.get("detail") if isinstance(error.body, dict) else error.body
        said = printable(redact(str(reason or "no reason given"), self._client.api_key), 500)
        message = f"The model provider answered {status if response else 'with an error'}: {said}"
        if "does not support tools" in said:
            message += ". Set AGENT_TOOL_PROTOCOL=react."
        return ModelError(code, message, transient=transient, retry_after=retry_after(response) if response else 0)


def _status_in_stream(error: openai.APIError) -> int:
    """An error in mid-stream has no status of its own, though some servers give one as its code."""
    code = str(error.code)
    if code.isdecimal():
        return int(code)
    if code in ("rate_limit_exceeded", "insufficient_quota"):
        return 429
    return 400 if error.type == "invalid_request_error" else 500
