// An input with a stride of 0 gives what its dense copy gives.
#include "ops/cases.hpp"

using namespace test;
namespace ops = cubex::ops;

namespace {

using Operation = std::function<void(const ops::Input&, const ops::Output&)>;

void check(const char* name, const Shape& shape, Elem elem, const Shape& result, const Operation& run) {
    const cubex::Buffer<float> values =
        upload(tabulate<float>(std::ranges::max(shape), [](std::size_t i) { return i % 7 + 1; }));
    for (const std::size_t along_rows : {0U, 1U}) {
        CAPTURE(name, shape, along_rows);
        const auto repeated = tensor(values, {shape[0], shape[1]}, {1 - along_rows, along_rows});
        const Array dense(Elem::f32, shape);
        ops::copy(stream(), repeated, dense);
        const Array found(elem, result);
        const Array expected(elem, result);
        run(repeated, found);
        run(cubex::ops::Output(dense), expected);
        CHECK_NEAR(found.values(), expected.values(), elem == Elem::f32 ? 1e-3 : 0, 1.0);
    }
}

}  // namespace

TEST_CASE("inputs that repeat along an axis") {
    const cubex::Stream s = stream();
    for (const Shape& shape : {Shape{2, 5}, Shape{3, 1001}}) {
        const Shape each_row{shape[0]};
        check("sum", shape, Elem::f32, each_row, [&](auto x, auto y) { ops::sum(s, x, 1, y); });
        check("argmax", shape, Elem::i64, each_row, [&](auto x, auto y) { ops::argmax(s, x, 1, y); });
        for (const int axis : {0, 1}) {
            check("scan", shape, Elem::f32, shape, [&](auto x, auto y) { ops::inclusive_sum(s, x, axis, y); });
            check("log_softmax", shape, Elem::f32, shape, [&](auto x, auto y) { ops::log_softmax(s, x, axis, y); });
        }
        check("layernorm", shape, Elem::f32, shape, [&](auto x, auto y) { ops::layernorm(s, x, {}, {}, y, 0.25); });
        check("rmsnorm", shape, Elem::f32, shape, [&](auto x, auto y) { ops::rmsnorm(s, x, {}, y); });
        check("transpose", shape, Elem::f32, {shape[1], shape[0]}, [&](auto x, auto y) { ops::transpose(s, x, y); });
        check("histogram", shape, Elem::u32, {8}, [&](auto x, auto y) { ops::histogram(s, x, 0, 8, y); });
        const auto quantize = [&](auto x, auto y) { ops::quantize(s, x, y, Array(Elem::f32, {1})); };
        check("quantize", shape, Elem::i8, shape, quantize);
        check("quantize to 4 bits", shape, Elem::u8, {shape[0], (shape[1] + 1) / 2}, quantize);
        const Array factor = Array::random(Elem::f32, {shape[1], 8}, Layout::dense, 0, 1);
        check("matmul", shape, Elem::f32, {shape[0], 8}, [&](auto x, auto y) { ops::matmul(s, x, factor, y); });
    }
    const Shape wide{1, (1 << 18) + 3};
    check("rmsnorm in parts", wide, Elem::f32, wide, [&](auto x, auto y) { ops::rmsnorm(s, x, {}, y); });
}
