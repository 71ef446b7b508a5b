"""From a model's published weights to the GGUF file that llama.cpp reads, one tensor at a time."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray

Config = dict[str, Any]
Tensor = tuple[str, NDArray[np.float32]]
Quantisation = gguf.GGMLQuantizationType

# Quantising makes several copies of what it is given, so a large tensor goes in slices.
_ROWS_AT_ONCE = 4096


def read_config(folder: Path) -> Config:
    config: Config = json.loads((folder / "config.json").read_bytes())
    return config


def describe_network(writer: gguf.GGUFWriter, config: Config) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def describe_vocabulary(writer: gguf.GGUFWriter, folder: Path, config: Config, pre_tokenizer: str) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = (added["content"], gguf.TokenType["CONTROL" if added["special"] else "USER_DEFINED"])
    texts, types = zip(*(tokens[number] for number in range(config["vocab_size"])), strict=True)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list(texts)
    writer.add_token_types(types)
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def published_tensors(folder: Path) -> Iterator[Tensor]:
    """They are stored as bfloat16."""
    for file in sorted(folder.glob("*.safetensors")):
        with SafetensorsLocal(file) as stored:
            for name, tensor in stored.items():
                yield name, gguf.dequantize(tensor.mmap_bytes(), Quantisation.BF16).reshape(tensor.shape)


def write_model(
    writer: gguf.GGUFWriter, config: Config, tensors: Iterable[Tensor], quantisation: Callable[[str], Quantisation]
) -> None:
    """The tensors have their published names. `quantisation` is asked by llama.cpp's name for each."""
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[writer.arch.upper()], config["num_hidden_layers"])
    for published_name, weights in tensors:
        name = names[published_name.removesuffix(".weight")]
        if name.endswith("attn_q"):
            weights = _interleaved(weights, config["num_attention_heads"])
        elif name.endswith("attn_k"):
            weights = _interleaved(weights, config["num_key_value_heads"])
        if weights.ndim == 1:
            writer.add_tensor(f"{name}.weight", weights)
        else:
            chosen, starts = quantisation(name), range(0, len(weights), _ROWS_AT_ONCE)
            slices = [gguf.quantize(weights[start : start + _ROWS_AT_ONCE], chosen) for start in starts]
            writer.add_tensor(f"{name}.weight", np.concatenate(slices), raw_dtype=chosen)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _interleaved(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """The published rows of a head are rotated as two halves, and llama.cpp's as neighbouring pairs."""
    rows = np.arange(len(weights)).reshape(heads, 2, -1).transpose(0, 2, 1)
    return weights[rows.ravel()]
