"""usage: operator_test.py GATED_KERNELS_MODULE EVERY_KIND_MODULE"""

import importlib.util
import pathlib
import sys

from cases import finish, refuses, skip, verdict

if not importlib.util.find_spec("torch"):
    print("PyTorch is not installed")
    sys.exit(77)
sys.path[:0] = [str(pathlib.Path(module).parent) for module in sys.argv[1:]]
sys.path.insert(0, str(pathlib.Path(__file__).parents[2] / "examples/python"))
torch, gated, gated_kernels, kernels = map(importlib.import_module, ["torch", "gated", "gated_kernels", "every_kind"])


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


def check_derivatives():
    gate, x = torch.randn(5, requires_grad=True), torch.randn(5)
    [slope] = torch.autograd.grad(gated.swiglu(gate, gate).sum(), gate, create_graph=True)
    refuses(NotImplementedError, "swiglu_backward: this operator was given no backward", (slope * gate).sum().backward)
    refuses(NotImplementedError, "no forward-mode derivative", torch.func.jvp, gated.swiglu, (x, x), (x, x))
    with torch.autograd.forward_ad.dual_level():
        refuses(NotImplementedError, "no forward-mode", gated.swiglu, x, torch.autograd.forward_ad.make_dual(x, x))
        verdict("a tensor with no tangent passes in forward mode", agree([gated.swiglu(x, x)], [plain(x, x)]))
    loss = gated.swiglu(gate, x).sum()
    x += 1
    refuses(RuntimeError, "modified by an inplace operation", loss.backward)
    with torch.no_grad():
        verdict("nothing is recorded under no_grad", gated.swiglu(gate, x).requires_grad, False)


def check_dispatch():
    x, seen = torch.randn(4, 5), []

    class Watching(torch.utils._python_dispatch.TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, arguments=(), keywords=None):
            seen.append(operator)
            return operator(*arguments, **(keywords or {}))

    with Watching():
        gated.swiglu(x, x)
    verdict("a dispatch mode sees the operator whole", seen, [gated.swiglu])
    negated = torch.complex(x, x).conj().imag
    verdict("a lazy view is resolved", agree([gated.swiglu(negated, x)], [plain(-x, x)]))
    verdict("it runs under vmap", agree([torch.vmap(gated.swiglu)(x, x)], [plain(x, x)]))
    verdict("it runs on the meta device", gated.swiglu(x.to("meta"), x.to("meta")).shape, x.shape)
    verdict("it takes empty tensors", gated.swiglu(x[:0], x[:0]).shape, (0, 5))
    with torch.inference_mode():
        verdict("it runs in inference mode", agree([gated.swiglu(x, x)], [plain(x, x)]))


def check_operator(name, operator, expected, calls, inputs):
    def eager(*given):
        return calls(operator, *given)

    wanted = with_gradients(lambda *given: calls(expected, *given), *inputs)
    verdict(f"an operator takes {name}", agree(with_gradients(eager, *inputs), wanted))
    compiled = torch.compile(eager, fullgraph=True, backend="aot_eager")
    verdict(f"it is traced with {name}", agree(with_gradients(compiled, *inputs), wanted))


def check_kinds(device):
    def scale_backward(x, factor, bias, seed):
        return seed * factor, seed.sum(0)

    scale = kernels.torch_operator(f"{device}::scale", lambda x, *_: x.new_empty(x.shape), scale_backward)
    x, bias = (torch.randn(size, device=device, requires_grad=True) for size in [(7, 5), 7])
    check_operator(
        f"strides, scalars and optional tensors on {device}",
        scale,
        lambda x, factor, bias=0: x * factor + bias,
        lambda operator, x, bias: operator(x.T, 3.0) + operator(x.T, bias=bias, factor=2.0),
        [x, bias],
    )

    def rate(counts, m, z, shift, flag):
        return (counts + shift) * m[0][1] * (z.imag if flag else z.real)

    def grow_backward(pair, counts, m, z, shift, flag, y, signs, seed):
        return [seed * y * rate(counts, m, z, shift, flag), seed * y]

    def allocate(pair, counts, *_):
        return torch.empty_like(pair[0]), torch.empty_like(counts)

    grow = kernels.torch_operator(f"{device}::grow", allocate, grow_backward, saves_outputs=True)
    others = torch.arange(7, dtype=torch.int32, device=device), [[9, 0.25], [0.25, 9]], 3 + 0.5j, -2, True
    check_operator(
        f"lists, integers and its saved outputs on {device}",
        grow,
        lambda pair, *rest: (torch.exp(rate(*rest) * pair[0] + pair[1]), pair[0] < 0),
        lambda operator, x, bias: sum(operator([x[:, 0], bias], *others)),
        [x, bias],
    )
    verdict(
        "opcheck passes with those", set(torch.library.opcheck(grow, ([bias, bias], *others)).values()), {"SUCCESS"}
    )

    count = kernels.torch_operator(f"{device}::count_later", lambda counts, most: counts.new_zeros(1))
    counts = torch.tensor([2, 3, 1], dtype=torch.uint32, device=device)
    verdict("an operator takes cube counts", count(counts, [4, 4]).item(), 6)


def check_lists():
    x, make = torch.randn(5, requires_grad=True), kernels.torch_operator
    split = make(
        "d::split", lambda x: [torch.empty_like(x) for _ in "sc"], lambda x, s, c: (s * x.cos() - c * x.sin(),)
    )
    found = with_gradients(lambda x: split(x)[0] + x, x)
    verdict(
        "allocate may return a list, and backward a tuple of one",
        agree(found, with_gradients(lambda x: x.sin() + x, x)),
    )
    add = make("d::add_any", lambda terms: torch.empty_like(terms[0]), lambda terms, seed: [seed, seed])
    refuses(NotImplementedError, "terms holds None, and so can have no gradient", add, [x, None])
    verdict("a list of constants may hold None", add([x.detach(), None]).equal(x))

    loss = gated.swiglu(x, x).square().sum()
    with torch._dynamo.config.patch(compiled_autograd=True):
        torch.compile(lambda: loss.backward(), backend="aot_eager")()
    verdict("compiled autograd follows an eager pass", agree([x.grad], with_gradients(lambda x: plain(x, x), x)[1:]))


def check_direct_calls():
    weight, x, y = torch.randn(5, requires_grad=True), torch.randn(5), torch.zeros(5)
    refuses(ValueError, "input0 requires a gradient, and autograd does not see", gated_kernels.swiglu, weight, x, y)
    loss = (weight * y).sum()
    with torch.no_grad():
        gated_kernels.swiglu(weight, x, y)
    refuses(RuntimeError, "modified by an inplace operation", loss.backward)

    @torch.library.custom_op("e::swiglu", mutates_args=["y"])
    def own(gate: torch.Tensor, x: torch.Tensor, y: torch.Tensor) -> None:
        gated_kernels.swiglu(gate, x, y)

    verdict("a custom_op may call a kernel", set(torch.library.opcheck(own, (x, x, y)).values()), {"SUCCESS"})
    with torch.inference_mode():
        gated_kernels.swiglu(weight, x, made := torch.empty(5))
    verdict("a direct call writes an inference tensor", agree([made], [plain(weight, x)]))


def check_mistakes():
    make, x = kernels.torch_operator, torch.randn(5, requires_grad=True)
    for kind, words, *arguments in [
        (ValueError, "scale: an operator's name is a namespace, ::, and a launcher", "scale", print),
        (ValueError, "a::none: an operator's name is", "a::none", print),
        (TypeError, "a::count: an operator has one signature", "a::count", print),
        (TypeError, "a::scalars: body holds a struct", "a::scalars", print),
        (TypeError, "a::raise_: an operator needs an output", "a::raise_", print),
        (TypeError, "a::scale: allocate must be a function", "a::scale", None),
        (TypeError, "a::scale: backward must be a function", "a::scale", print, 1),
    ]:
        refuses(kind, words, make, *arguments)
    in_place = gated_kernels.torch_operator("b::swiglu", lambda gate, x: x.view(-1))
    refuses(ValueError, "output, from allocate, must be a new tensor, and is the memory of input1", in_place, -x, x)
    refuses(TypeError, "y, from allocate, must be an array", make("b::scale", lambda *_: None), x, 1)
    refuses(TypeError, "allocate must return y alone", make("f::scale", lambda x, *_: (x, x)), x, 1)
    one = gated_kernels.torch_operator("b::swiglu_backward", lambda *_: x)
    refuses(TypeError, "allocate must return input0_gradient, input1_gradient, as a tuple", one, x, x, x)
    loss = make("c::scale", lambda x, *_: torch.empty_like(x), lambda x, *_: x)(x, 1).sum()
    refuses(TypeError, "c::scale: backward must return the gradients of x, bias, as a tuple", loss.backward)
    refuses(TypeError, "input0 must hold float32 or bfloat16, and holds float64", gated.swiglu, x.double(), x)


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
    check_kinds("cuda")
else:
    skip("the operator on CUDA, and in a graph", "PyTorch has no GPU")
check("cpu", torch.float32)
check_kinds("cpu")
check_derivatives()
check_dispatch()
check_lists()
check_direct_calls()
check_mistakes()
finish()
