"""usage: operator_test.py GATED_KERNELS_MODULE"""

import importlib.util
import pathlib
import sys

from cases import finish, skip, verdict

if not importlib.util.find_spec("torch"):
    print("PyTorch is not installed")
    sys.exit(77)
sys.path[:0] = [str(pathlib.Path(sys.argv[1]).parent), str(pathlib.Path(__file__).parents[2] / "examples/python")]
torch, gated = map(importlib.import_module, ["torch", "gated"])


def with_gradients(function, *inputs):
    output = function(*inputs)
    return [output, *torch.autograd.grad(output.float().square().sum(), inputs)]


def plain(gate, x):
    return (x.float() * torch.nn.functional.silu(gate.float())).to(x.dtype)


def agree(found, expected):
    tolerance = 1e-5 if found[0].dtype == torch.float32 else 3e-2
    return all(torch.allclose(a, b, tolerance, tolerance) for a, b in zip(found, expected, strict=True))


def check(device, dtype):
    inputs = [torch.randn(33, 70, device=device, dtype=dtype).T.requires_grad_() for _ in range(2)]
    expected = with_gradients(plain, *inputs)
    verdict(
        f"autograd agrees with PyTorch in {dtype} on {device}", agree(with_gradients(gated.swiglu, *inputs), expected)
    )
    verdict(
        f"opcheck passes in {dtype} on {device}", set(torch.library.opcheck(gated.swiglu, inputs).values()), {"SUCCESS"}
    )
    compiled = torch.compile(lambda gate, x: gated.swiglu(gate, x), fullgraph=True)
    verdict(f"it runs under torch.compile in {dtype} on {device}", agree(with_gradients(compiled, *inputs), expected))


def check_second_derivative():
    gate = torch.randn(5, requires_grad=True)
    [slope] = torch.autograd.grad(gated.swiglu(gate, gate).sum(), gate, create_graph=True)
    try:
        said = torch.autograd.grad((slope * gate).sum(), gate)
    except NotImplementedError as error:
        said = str(error)
    verdict("a second derivative is refused", said, "swiglu has no second derivative")


def check_graph():
    gate, x = (torch.zeros(1000, device="cuda", requires_grad=True) for _ in range(2))
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        found = with_gradients(gated.swiglu, gate, x)
    with torch.no_grad():
        gate.normal_(), x.normal_()
    graph.replay()
    verdict("a CUDA graph replays both passes", agree(found, with_gradients(plain, gate, x)))


torch.manual_seed(1)
if torch.cuda.is_available():
    check_graph()
    check("cuda", torch.bfloat16)
else:
    skip("the operator on CUDA, and in a graph", "PyTorch has no GPU")
check("cpu", torch.float32)
check_second_derivative()
finish()
