"""Checks the llm example against `transformers` on the CPU, in f32 and with weights that `gguf` has quantised.

usage: check.py LLM FOLDER OUTPUT_FOLDER

FOLDER is a model with SmolLM's tokenizer. It leaves the GGUF files that it makes in OUTPUT_FOLDER.
"""

import importlib
import json
import pathlib
import subprocess
import sys
from typing import Any

import numpy as np

gguf = importlib.import_module("gguf")
torch = importlib.import_module("torch")
transformers = importlib.import_module("transformers")

TOKENS = 50
PROMPTS = ["Explain how a rainbow forms.", "List the 12 months of 2031, in naïve French 🙂", "Write  a\n\tC++ loop."]


def write_gguf(model: Any, folder: pathlib.Path, kind: Any, path: pathlib.Path) -> None:
    """Also gives the model the weights that the file stands for."""
    config = model.config
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])

    words = json.loads((folder / "tokenizer.json").read_text())
    special = {token["id"] for token in words["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(words["model"]["vocab"], key=words["model"]["vocab"].get))
    writer.add_token_types([3 if token in special else 1 for token in range(config.vocab_size)])
    writer.add_token_merges(words["model"]["merges"])
    writer.add_eos_token_id(config.eos_token_id)
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads((folder / "tokenizer_config.json").read_text())["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for own, parameter in model.named_parameters():
        name, values = names.get_name(own, try_suffixes=(".weight",)), parameter.detach().numpy()
        if values.ndim == 1:
            writer.add_tensor(name, values)
            continue
        blocks = gguf.quantize(values, kind)
        values[:] = gguf.dequantize(blocks, kind)
        # In GGUF the two rows that turn together are neighbours.
        if name.endswith(("attn_q.weight", "attn_k.weight")):
            blocks = blocks.reshape(-1, 2, config.head_dim // 2, blocks.shape[1]).swapaxes(1, 2).reshape(blocks.shape)
        writer.add_tensor(name, blocks, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def agrees(program: str, path: pathlib.Path, model: Any, tokenizer: Any, output: pathlib.Path) -> bool:
    files = [f"--ids={output / 'ids'}", f"--logits={output / 'logits'}"]
    subprocess.run([program, f"--tokens={TOKENS}", *files, path, *PROMPTS], check=True, capture_output=True)
    found = np.fromfile(output / "logits", np.float32).reshape(-1, model.config.vocab_size)
    expected, are_equal = [], True
    for prompt, line in zip(PROMPTS, (output / "ids").read_text().splitlines(), strict=True):
        chat = [{"role": "user", "content": prompt}]
        given = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt", return_dict=True)
        made = model.generate(
            **given, max_new_tokens=TOKENS, do_sample=False, output_logits=True, return_dict_in_generate=True
        )
        are_equal &= made.sequences[0].tolist() == [int(token) for token in line.split()]
        expected += made.logits
    if not are_equal:
        print(f"{path.name}: the tokens differ")
        return False
    gap = np.abs(found - torch.cat(expected).numpy()).max()
    print(f"{path.name}: all {len(found)} tokens are the same, and the logits differ by at most {gap:.1e}")
    return True


def main(program: str, folder: pathlib.Path, output: pathlib.Path) -> int:
    output.mkdir(parents=True, exist_ok=True)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    results = []
    for kind in (None, "Q8_0", "Q4_0"):
        model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
        path = folder if kind is None else output / f"{kind}.gguf"
        if kind is not None:
            write_gguf(model, folder, gguf.GGMLQuantizationType[kind], path)
        results.append(agrees(program, path, model, tokenizer, output))
    return 0 if all(results) else 1


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], pathlib.Path(sys.argv[2]), pathlib.Path(sys.argv[3])))
