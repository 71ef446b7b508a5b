"""SmolLM3-3B, which is the local model that the evals have scored. We convert its makers' own weights."""

from pathlib import Path

from assetpilot.settings import DEFAULT_LOCAL_MODEL

REPOSITORY = DEFAULT_LOCAL_MODEL
REVISION = "fcdab600285a1a9288ed2b08a38e2499bb9cca79"
FILE_NAME = "SmolLM3-3B-Q4_0.gguf"
PUBLISHED_FILES = ["config.json", "tokenizer.json", "*.safetensors"]
DOWNLOAD_BYTES = 6_200_000_000
FILE_BYTES = 2_160_000_000
# <think>, </think>, <|im_start|>, <tool_response> and </tool_response>, which it mistakes for a call's end.
_NEVER_WRITTEN = (128002, 128003, 128011, 128013, 128014)
SERVER_OPTIONS = (
    # We read its calls ourselves. The server's grammar would fix the order of their arguments, and so drop some.
    "--skip-chat-parsing",
    # After a call it tends to invent the result, and may go on for minutes.
    *("--reverse-prompt", "</tool_call>"),
    *("--chat-template-file", str(Path(__file__).with_name("smollm3.jinja"))),
    *(part for token in _NEVER_WRITTEN for part in ("--logit-bias", f"{token}-inf")),
)


def convert(folder: Path, target: Path) -> None:
    import gguf

    from assetpilot.local import conversion

    def quantisation(tensor: str) -> conversion.Quantisation:
        if tensor == "token_embd":  # The tags of a call are so alike in it that even eight bits would blur them.
            return conversion.Quantisation.F16
        return conversion.Quantisation.Q8_0 if tensor.endswith(("attn_k", "attn_v")) else conversion.Quantisation.Q4_0

    config, writer = conversion.read_config(folder), gguf.GGUFWriter(target, "smollm3")
    conversion.describe_network(writer, config)
    conversion.describe_vocabulary(writer, folder, config, "smaug-bpe")
    conversion.write_model(writer, config, conversion.published_tensors(folder), quantisation)
