"""Ollama drops a part of a prompt that does not fit its context, and answers as if it had read all of it."""

import httpx2

from assetpilot.llm.protocol import BYTES_PER_TOKEN, ModelError

FINGERPRINT = "fp_ollama"
_SECONDS = 5


def require_room(connections: httpx2.Client, base_url: str, model: str, characters_sent: int) -> None:
    """Call it once the answer has begun, since Ollama gives the context only of a model that it has loaded."""
    context, needed = _context_of(connections, base_url, model), characters_sent // BYTES_PER_TOKEN
    if context and needed > context:
        raise ModelError(
            "context_window",
            f"Ollama gives this model a context of {context:,} tokens, and would drop a part of this prompt of about "
            f"{needed:,}. Start it with a larger OLLAMA_CONTEXT_LENGTH, such as 32768.",
        )


def _context_of(connections: httpx2.Client, base_url: str, model: str) -> int | None:
    """None if it does not say, as an old version or one behind a gateway may not."""
    try:
        loaded = connections.get(f"{base_url.rstrip('/').removesuffix('/v1')}/api/ps", timeout=_SECONDS).json()
        return next(
            int(each["context_length"]) for each in loaded["models"] if each["name"] in (model, f"{model}:latest")
        )
    except (httpx2.HTTPError, ValueError, LookupError, TypeError, StopIteration):
        return None
