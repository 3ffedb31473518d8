"""Compares gpt2_train with PyTorch.

`losses`: a small model takes 20 steps in f32, from the same weights and batches, and transformers loads the checkpoint.
The exit status is 1 if a loss differs by 1e-3.
`speed`: a step of GPT-2 124M on 32 x 1,024 tokens, beside torch.compile with fused AdamW, on a GPU.
"""

import argparse
import importlib
import json
import os
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Any

from compare import make_random, torch, transformers

functional = torch.nn.functional
sdpa = importlib.import_module("torch.nn.attention")
TEXT = pathlib.Path(__file__).parents[2] / "docs" / "language.md"
BATCH, LENGTH, TIMED = 32, 1024, 20


def optimiser_for(model: Any, rate: float, **options: Any) -> Any:
    groups = [
        {"params": [one for one in model.parameters() if one.dim() == rank], "weight_decay": decay}
        for rank, decay in [(2, 0.1), (1, 0.0)]
    ]
    return torch.optim.AdamW(groups, lr=rate, betas=(0.9, 0.95), **options)


def update(model: Any, optimiser: Any, loss: Any) -> float:
    loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimiser.step()
    optimiser.zero_grad()
    return float(loss.detach())


def compare_losses(program: str, scratch: pathlib.Path) -> bool:
    make_random(scratch / "model", n_embd=128, n_head=2, n_layer=3, n_positions=96, vocab_size=300)
    options = ["--type=f32", "--steps=20", "--rate=0.001", "--warm-up=0", f"--batches={scratch / 'batches'}"]
    printed = subprocess.check_output([program, *options, scratch / "model", TEXT, scratch / "out"], text=True)
    ours = [float(loss) for loss in re.findall(r"loss (\S+),", printed)]
    batches = torch.tensor([json.loads(line) for line in (scratch / "batches").read_text().splitlines()])

    model = transformers.GPT2LMHeadModel.from_pretrained(scratch / "model").eval()
    optimiser = optimiser_for(model, 0.001)
    theirs = [
        update(model, optimiser, functional.cross_entropy(model(batch[:, :-1]).logits.mT, batch[:, 1:]))
        for batch in batches.chunk(20)
    ]
    saved, report = transformers.GPT2LMHeadModel.from_pretrained(scratch / "out", output_loading_info=True)
    apart = max(abs(own - peer) for own, peer in zip(ours, theirs, strict=True))
    logits = (saved(batches[:4, :-1]).logits - model(batches[:4, :-1]).logits).abs().max()
    print(f"the loss goes from {ours[0]} to {ours[-1]}, and is at most {apart:.1e} from PyTorch's")
    print(f"the checkpoint's logits are within {logits:.1e} of those of PyTorch's model")
    return apart < 1e-3 and not any(report.values())


def lean_loss(model: Any, tokens: Any, targets: Any) -> Any:
    """The model's own layers with nothing around them, which is quicker than its forward method."""
    body = model.transformer
    x = body.wte(tokens) + body.wpe.weight
    for layer in body.h:
        parts = layer.attn.c_attn(layer.ln_1(x)).view(BATCH, LENGTH, 3, -1, 64).unbind(2)
        mixed = functional.scaled_dot_product_attention(*(part.transpose(1, 2) for part in parts), is_causal=True)
        x = x + layer.attn.c_proj(mixed.transpose(1, 2).reshape(x.shape))
        x = x + layer.mlp.c_proj(functional.gelu(layer.mlp.c_fc(layer.ln_2(x)), approximate="tanh"))
    return functional.cross_entropy(model.lm_head(body.ln_f(x)).flatten(0, 1), targets.flatten())


def time_peer(mode: str) -> tuple[float, int]:
    """With a padded vocabulary, and cuDNN's attention. The memory is that of its tensors alone."""
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(vocab_size=50304)).cuda()
    optimiser = optimiser_for(model, 3e-4, fused=True)
    compiled = torch.compile(lean_loss, mode=mode, dynamic=False)
    times = []
    for _ in range(5 + TIMED):
        start = time.perf_counter()
        tokens, targets = torch.randint(256, (2, BATCH, LENGTH), device="cuda")
        with torch.autocast("cuda", torch.bfloat16), sdpa.sdpa_kernel(sdpa.SDPBackend.CUDNN_ATTENTION):
            loss = compiled(model, tokens, targets)
        update(model, optimiser, loss)
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[5:]), torch.cuda.max_memory_allocated()


def time_own(program: str, scratch: pathlib.Path, backend: str) -> tuple[float, int]:
    """The memory is all that its process takes of the device."""
    command = [program, f"--batch={BATCH}", *map(str, [scratch / "model", TEXT, scratch / backend])]
    free = least = torch.cuda.mem_get_info()[0]
    times = []
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"CUBEX_DEVICE": backend}
    ) as run:
        for _, line in zip(range(5 + TIMED), run.stdout or [], strict=False):
            times.append(float(re.findall(r"(\S+) ms", line)[0]))
            least = min(least, torch.cuda.mem_get_info()[0])
        run.kill()
    return statistics.median(times[5:]), free - least


def compare_speed(program: str, scratch: pathlib.Path, mode: str) -> None:
    make_random(scratch / "model")
    own = {backend: time_own(program, scratch, backend) for backend in ("vulkan", "cuda")}
    peer, room = time_peer(mode)
    print(f"torch.compile: {peer:.1f} ms in {room / 1e9:.1f} GB, on {torch.cuda.get_device_name()}")
    for backend, (step, memory) in own.items():
        print(f"{backend}: {step:.1f} ms in {memory / 1e9:.1f} GB, which is {peer / step:.2f} of its speed")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["losses", "speed"])
    parser.add_argument("program")
    parser.add_argument("--mode", default="default", help="of torch.compile")
    options = parser.parse_args()
    transformers.logging.set_verbosity_error()
    with tempfile.TemporaryDirectory() as scratch:
        if options.what == "losses":
            return 0 if compare_losses(options.program, pathlib.Path(scratch)) else 1
        compare_speed(options.program, pathlib.Path(scratch), options.mode)
    return 0


if __name__ == "__main__":
    sys.exit(main())
