"""Any server with a Chat Completions API, through the OpenAI SDK."""

import json
import re
from functools import cache
from urllib.parse import urlsplit

import httpx2
import openai

from assetpilot.domain.errors import printable
from assetpilot.domain.secrets import redact
from assetpilot.domain.sentences import advice
from assetpilot.llm import ollama
from assetpilot.llm.openai_assembly import ChunkAssembly
from assetpilot.llm.openai_request import chat_request
from assetpilot.llm.protocol import Listener, ModelError, ModelRequest, Turn, cut_short, too_long
from assetpilot.llm.transport import SPEND_LIMIT, hang_up, retry_after, should_retry, silent
from assetpilot.settings import Settings, is_loopback

# There are no pings, and a local server is silent while it loads the model and reads the prompt.
TIMEOUT = openai.Timeout(300, connect=10)
# AGENT_MAX_TOKENS has a default that suits Claude, and that most other servers refuse.
DEFAULT_MAX_TOKENS = 8192
# These refuse max_tokens for their reasoning models. Many others know no other name for it.
_NEW_LIMIT_HOSTS = (".openai.com", ".azure.com")
_NO_KEY = "none"  # The SDK insists on a key, and would otherwise take it from the environment.
# These reason by default, and Chat Completions refuses tools beside reasoning.
_TOOLS_WITHOUT_REASONING = re.compile(r"(.*/)?gpt-5\.6(-.*)?")
# These are the wordings of OpenAI, vLLM and llama.cpp.
_TOO_LONG = re.compile(
    r"context_length_exceeded|maximum context length|exceed_context_size|context size has been", re.I
)
_OUT_OF_MONEY = re.compile(r"insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded")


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
        self._seconds = settings.agent_timeout_seconds or TIMEOUT.read or 0
        self._url, self._connections = settings.openai_url, _connections(is_loopback(host))
        self._client = openai.OpenAI(
            api_key=key.get_secret_value() if key else _NO_KEY,
            base_url=settings.openai_url,
            max_retries=0,
            timeout=openai.Timeout(self._seconds, connect=TIMEOUT.connect),
            http_client=self._connections,
        )
        self._limit_name = "max_completion_tokens" if host.endswith(_NEW_LIMIT_HOSTS) else "max_tokens"
        chosen = "agent_max_tokens" in settings.model_fields_set
        self._limit = settings.agent_max_tokens if chosen else DEFAULT_MAX_TOKENS
        self._temperature = settings.agent_temperature
        self._may_reason = not _TOOLS_WITHOUT_REASONING.fullmatch(name)
        self._ours = settings.agent_provider == "local"

    def stream(self, request: ModelRequest, listener: Listener) -> Turn:
        body = chat_request(request)
        sent = len(json.dumps(body, ensure_ascii=False))
        assembly = ChunkAssembly(self.name, listener, sent, request, free=self._ours)
        if self._temperature is not None:
            body["temperature"] = self._temperature
        if "tools" in body and not self._may_reason:
            body["reasoning_effort"] = "none"
        body |= {self._limit_name: min(request.max_tokens, self._limit), "stream_options": {"include_usage": True}}
        try:
            with self._client.chat.completions.create(model=self.name, stream=True, **body) as chunks:
                listener.on_abort(lambda: hang_up(chunks.response))
                for number, chunk in enumerate(chunks):
                    if number == 0 and chunk.system_fingerprint == ollama.FINGERPRINT:
                        ollama.require_room(self._connections, self._url, self.name, sent)
                    assembly.add(chunk.to_dict(mode="json", warnings=False))
        except (openai.APITimeoutError, httpx2.ReadTimeout):
            failure = silent(self._seconds)
        except (openai.APIConnectionError, httpx2.HTTPError):
            message = "The connection to the model failed. Check that its server is running, and OPENAI_BASE_URL."
            if self._ours:
                message = "The local model's server has stopped, perhaps for lack of memory. The next run starts it."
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
            setting = advice("see_setting", "OPENAI_API_KEY")
            return ModelError("invalid_api_key", "The model provider rejected the API key" + setting + ".")
        if _TOO_LONG.search(f"{error.code} {error.type} {error.message}"):
            return too_long()
        if status == 429:
            code, transient = "rate_limited", True
        elif status in (408, 409) or status >= 500:
            code, transient = "model_unavailable", True
        else:
            code, transient = "model_error", False
        reason = error.body.get("message") or error.body.get("detail") if isinstance(error.body, dict) else error.body
        said = printable(redact(str(reason or "no reason given"), self._client.api_key), 500)
        message = f"The model provider answered {status if response else 'with an error'}: {said}"
        if _OUT_OF_MONEY.search(f"{error.code} {error.type}"):
            return ModelError("rate_limited", f"{SPEND_LIMIT} {message}")
        # A model that we do not know by name may also refuse tools beside reasoning.
        if self._may_reason and "set reasoning_effort to 'none'" in said:
            self._may_reason = False
            return ModelError(code, message, transient=True)
        if "does not support tools" in said:
            message += ". Set AGENT_TOOL_PROTOCOL=react."
        transient = should_retry(response, otherwise=transient)
        return ModelError(code, message, transient=transient, retry_after=retry_after(response))


def _status_in_stream(error: openai.APIError) -> int:
    """An error in mid-stream has no status of its own, though some servers give one as its code."""
    code = str(error.code)
    if code.isdecimal():
        return int(code)
    if code == "rate_limit_exceeded":
        return 429
    return 400 if error.type == "invalid_request_error" else 500
