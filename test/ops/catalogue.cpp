#include "ops/catalogue.hpp"

namespace test {

namespace ops = cubex::ops;

std::vector<Operation> catalogue(Elem real, std::size_t a, std::size_t b, std::size_t c) {
    using enum Operand::Role;
    using cubex::Stream, ops::Input, ops::Output;
    const Operand x{input, real, {a, b}};
    const Operand y{output, real, {a, b}, 0};
    const Operand counts{output, Elem::u32, {c}, -1, true};
    std::vector<Operation> all;
    const auto add =
        [&](const char* name, std::vector<Operand> operands, auto run, std::optional<double> of_nothing = 0) {
            all.push_back({name, std::move(operands), [=](const Tensors& t) { run(stream(), t); }, of_nothing});
        };
    using Map = void(const Stream&, const Input&, const Output&);
    using Along = void(const Stream&, const Input&, int, const Output&);
    const auto add_map = [&](const char* name, Map* map) {
        add(name, {x, y}, [=](auto s, auto& t) { map(s, t[0], t[1]); });
    };
    const auto add_along = [&](const char* name, Along* along) {
        for (const int axis : {0, 1}) add(name, {x, y}, [=](auto s, auto& t) { along(s, t[0], axis, t[1]); });
    };
    const auto add_reduction = [&](const char* name, Along* reduce, Elem result, std::optional<double> of_nothing) {
        add(name, {x, {output, result, {b}}}, [=](auto s, auto& t) { reduce(s, t[0], 0, t[1]); }, of_nothing);
        add(name, {x, {output, result, {a, 1}}}, [=](auto s, auto& t) { reduce(s, t[0], 1, t[1]); }, of_nothing);
    };

    add_map("copy", ops::copy);
    add_map("gelu", ops::gelu);
    add("cast", {{input, Elem::i32, {a, b}}, y}, [](auto s, auto& t) { ops::cast(s, t[0], t[1]); });
    add("fill", {y}, [](auto s, auto& t) { ops::fill(s, t[0], 3); });
    add("subtract", {x, x, y}, [](auto s, auto& t) { ops::subtract(s, t[0], t[1], t[2]); });
    add("add a row", {x, {input, real, {b}}, y}, [](auto s, auto& t) { ops::add(s, t[0], t[1], t[2]); });
    add("transpose", {x, {output, real, {b, a}}}, [](auto s, auto& t) { ops::transpose(s, t[0], t[1]); });
    add("permute", {{input, real, {a, b, c}}, {output, real, {c, a, b}}}, [](auto s, auto& t) {
        ops::permute(s, t[0], {2, 0, 1}, t[1]);
    });
    add("gather", {x, {input, Elem::i32, {c, b}}, {output, real, {c, b}}}, [](auto s, auto& t) {
        ops::gather(s, t[0], 0, t[1], t[2]);
    });
    add("scatter_add", {x, {input, Elem::i64, {a, b}}, {updated, real, {c, b}}}, [](auto s, auto& t) {
        ops::scatter_add(s, t[0], 0, t[1], t[2]);
    });
    add_reduction("sum", ops::sum, real, 0);
    add_reduction("prod", ops::prod, real, 1);
    add_reduction("mean", ops::mean, real, not_a_number);
    add_reduction("max", ops::max, real, std::nullopt);
    add_reduction("argmin", ops::argmin, Elem::i64, std::nullopt);
    add_along("inclusive_sum", ops::inclusive_sum);
    add_along("exclusive_sum", ops::exclusive_sum);
    add_along("softmax", ops::softmax);
    add_along("log_softmax", ops::log_softmax);
    const Operand vector{input, real, {b}};
    add("layernorm", {x, vector, vector, y}, [](auto s, auto& t) { ops::layernorm(s, t[0], t[1], t[2], t[3]); });
    add("rmsnorm", {x, vector, y}, [](auto s, auto& t) { ops::rmsnorm(s, t[0], t[1], t[2]); });
    add("matmul", {{input, real, {a, c}}, {input, real, {c, b}}, {output, real, {a, b}}}, [](auto s, auto& t) {
        ops::matmul(s, t[0], t[1], t[2]);
    });
    add("matmul of a batch",
        {{input, real, {c, a, b}}, {input, real, {b, b}}, {output, real, {c, a, b}}},
        [](auto s, auto& t) { ops::matmul(s, t[0], t[1], t[2]); });
    const Operand keys{input, real, {a, 1, c, 64}};
    add("attention", {{input, real, {a, 1, b, 64}}, keys, keys, {output, real, {a, 1, b, 64}}}, [](auto s, auto& t) {
        ops::attention(s, t[0], t[1], t[2], t[3]);
    });
    add("conv2d",
        {{input, real, {a, 2, 2, c}}, {input, real, {1, 1, c, b}}, {output, real, {a, 2, 2, b}}},
        [](auto s, auto& t) { ops::conv2d(s, t[0], t[1], t[2]); });
    add("compact", {x, {input, Elem::u8, {a, b}}, {updated, real, {c}}, {output, Elem::u64, {1}}}, [](auto s, auto& t) {
        ops::compact(s, t[0], t[1], t[2], t[3]);
    });
    add("histogram", {x, counts}, [](auto s, auto& t) { ops::histogram(s, t[0], -1, 3, t[1]); });
    add("bincount", {{input, Elem::i32, {a, b}}, counts}, [](auto s, auto& t) { ops::bincount(s, t[0], t[1]); });
    const Operand list{input, real, {a}};
    add("sort", {list, {output, real, {a}, 0}}, [](auto s, auto& t) { ops::sort(s, t[0], t[1]); });
    add("sort_pairs",
        {list, {input, Elem::f32, {a}}, {output, real, {a}, 0}, {output, Elem::f32, {a}, 1}},
        [](auto s, auto& t) { ops::sort_pairs(s, t[0], t[1], t[2], t[3]); });
    add("random_bits", {{output, Elem::u32, {a, b}}}, [](auto s, auto& t) { ops::random_bits(s, t[0], {}); });
    add("uniform", {y}, [](auto s, auto& t) { ops::uniform(s, t[0], {}); });
    add("normal", {y}, [](auto s, auto& t) { ops::normal(s, t[0], {}); });
    add("bernoulli", {y}, [](auto s, auto& t) { ops::bernoulli(s, t[0], {}); });
    for (const std::size_t block : {0U, 2U}) {
        const Shape scales = block == 0 ? Shape{1} : Shape{a, (b + 1) / 2};
        add("quantize", {x, {output, Elem::i8, {a, b}}, {output, Elem::f32, scales}}, [=](auto s, auto& t) {
            ops::quantize(s, t[0], t[1], t[2], block);
        });
        add("dequantize",
            {{input, Elem::i8, {a, b}}, {input, Elem::f32, scales}, {output, real, {a, b}}},
            [=](auto s, auto& t) { ops::dequantize(s, t[0], t[1], t[2], block); });
    }
    return all;
}

}  // namespace test
