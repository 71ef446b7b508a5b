"""The smallest real model that calls tools, converted from its published weights to a GGUF file.

`python -m tests.support.tiny_model` prints the file's path, for AGENT_MODEL.
"""

from pathlib import Path

import gguf
import numpy as np
from filelock import FileLock
from huggingface_hub import snapshot_download

from assetpilot.local import conversion
from assetpilot.local.toolchain import cache_directory

REPOSITORY = "ibm-granite/granite-4.0-350m"
# The tests assert on what these very weights do.
REVISION = "bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2"


def tiny_model():
    path = cache_directory() / "granite-4.0-350m-Q8_0.gguf"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        if not path.exists():
            draft = path.with_suffix(".new")
            convert(Path(snapshot_download(REPOSITORY, revision=REVISION)), draft)
            draft.rename(path)
    return path


def convert(folder, target):
    """This size of Granite has attention in every layer and no experts, which is llama.cpp's plain `granite`."""
    config, writer = conversion.read_config(folder), gguf.GGUFWriter(target, "granite")
    conversion.describe_network(writer, config | {"intermediate_size": config["shared_intermediate_size"]})
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])
    conversion.describe_vocabulary(writer, folder, config, "dbrx")
    writer.add_chat_template((folder / "chat_template.jinja").read_text(encoding="utf-8"))
    conversion.write_model(writer, config, tensors(folder), lambda _: conversion.Quantisation.Q8_0)


def tensors(folder):
    """Under the names that the plain architecture has for them."""
    for name, weights in conversion.published_tensors(folder):
        if "shared_mlp.input_linear" in name:
            for part, half in zip(("gate_proj", "up_proj"), np.split(weights, 2), strict=True):
                yield name.replace("shared_mlp.input_linear", f"mlp.{part}"), half
        else:
            yield name.replace("shared_mlp.output_linear", "mlp.down_proj"), weights


if __name__ == "__main__":
    print(tiny_model())
