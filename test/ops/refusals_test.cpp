// What the operations refuse, how they say it, and that they then write nothing.
#include <cubex/interop/host.hpp>

#include "ops/cases.hpp"
#include "runtime/refusal.hpp"

using namespace test;
namespace ops = cubex::ops;

#define REFUSED(call, words) CHECK_REFUSED(ops::call, invalid_argument, words)

TEST_CASE("shapes that do not match are both printed") {
    const Array x = Array::random(Elem::f32, {2, 3}, Layout::dense, 0, 1);
    const Array four = Array::random(Elem::f32, {4}, Layout::dense, 0, 1);
    const Array picks(Elem::i32, {2, 2}, Layout::dense, {0, 0, 0, 0});
    const Array y(Elem::f32, {2, 4});
    const Array same(Elem::f32, {2, 3});
    const Array codes(Elem::i8, {2, 3});
    const Array count(Elem::u64, {1});
    const cubex::Stream s = stream();
    REFUSED(add(s, x, four, y),
            "cannot run add on " + device().id() + ": a [2, 3] does not broadcast to output [2, 4]");
    REFUSED(copy(s, x, y), "input [2, 3] does not broadcast to output [2, 4]");
    REFUSED(cast(s, x, y), "input [2, 3] does not broadcast to output [2, 4]");
    REFUSED(gelu(s, x, y), "input [2, 3] does not broadcast to output [2, 4]");
    REFUSED(transpose(s, x, y), "output [2, 4] does not match input [2, 3]: its shape must be [3, 2]");
    REFUSED(sum(s, x, y), "output [2, 4] does not match input [2, 3]");
    REFUSED(max(s, x, 1, y), "output [2, 4] does not match input [2, 3]: its shape must be [2, 1]");
    REFUSED(inclusive_sum(s, x, y), "output [2, 4] does not match input [2, 3]");
    REFUSED(softmax(s, x, y), "output [2, 4] does not match input [2, 3]");
    REFUSED(layernorm(s, x, {}, four, same), "bias [4] does not match input [2, 3]: its shape must be [3]");
    REFUSED(rmsnorm(s, x, four, same), "weight [4] does not match input [2, 3]");
    REFUSED(gather(s, x, 0, picks, y), "output [2, 4] does not match input [2, 3]");
    REFUSED(gather(s, x, 1, picks, y), "indices [2, 2] does not broadcast to output [2, 4]");
    REFUSED(scatter_add(s, x, 0, picks, y), "source [2, 3] does not match output [2, 4]");
    REFUSED(sort(s, four, y), "sorted_keys [2, 4] does not match keys [4]");
    REFUSED(compact(s, four, Array(Elem::u8, {3}), y, count), "mask [3] does not broadcast to input [4]");
    REFUSED(quantize(s, x, codes, y, 2), "scales [2, 4] does not match input [2, 3]: its shape must be [2, 2]");
    REFUSED(dequantize(s, codes, four, y), "codes [2, 3] does not match output [2, 4]");
    for (const Array* array : {&y, &same, &codes, &count}) CHECK(array->is_untouched());
}

TEST_CASE("types, axes and numbers that an operation cannot take") {
    const Array x = Array::random(Elem::f32, {2, 3}, Layout::dense, 0, 1);
    const Array y(Elem::f32, {2, 3});
    const Array whole(Elem::i32, {2, 3});
    const Array bytes(Elem::u8, {2, 2});
    const Array one(Elem::f32, {1});
    const Array counts(Elem::u32, {4});
    const cubex::Stream s = stream();
    REFUSED(add(s, x, x, whole), "a holds f32, but output holds i32");
    REFUSED(softmax(s, whole, whole), "input holds i32, and must hold f16, bf16, f32 or f64");
    REFUSED(argmax(s, x, one), "output holds f32, and must hold i64");
    REFUSED(sum(s, x, 2, y), "input [2, 3] has no axis 2");
    REFUSED(softmax(s, x, -3, y), "input [2, 3] has no axis -3");
    REFUSED(permute(s, x, {1, -1}, y), "[1, -1] must name each axis of input [2, 3] once");
    REFUSED(transpose(s, one, one), "input [1] must have at least two axes");
    REFUSED(sort(s, x, y), "keys [2, 3] must have one axis");
    REFUSED(max(s, Array(Elem::f32, {1, 0}), 1, one), "input [1, 0] has no elements to choose from");
    REFUSED(fill(s, bytes, 256), "u8 cannot hold the value 256");
    REFUSED(fill(s, whole, 0.5), "i32 cannot hold the value 0.5");
    REFUSED(uniform(s, y, {}, 1, 1), "from 1 to 1 is not a finite range that holds some f32");
    REFUSED(normal(s, y, {}, 0, -1), "the deviation is -1");
    REFUSED(bernoulli(s, y, {}, 1.5), "the chance is 1.5");
    REFUSED(histogram(s, x, 2, 1e-9, counts), "the bins from 2 to 1e-09");
    REFUSED(layernorm(s, x, {}, {}, y, -1), "epsilon is -1");
    REFUSED(quantize(s, x, bytes, one, 3), "the block is 3, and must be even");
    REFUSED(sum(s, Array(Elem::f32, eight_axes, Layout::spaced), one), "more than 6 axes that cannot be joined");
    for (const Array* array : {&y, &whole, &bytes, &one, &counts}) CHECK(array->is_untouched());
}

TEST_CASE("an output may overlap an input only as the very same elements") {
    cubex::Buffer all = upload(counting<float>(16));
    const auto square = cubex::tensor(all, {4, 4});
    const cubex::Stream s = stream();
    REFUSED(transpose(s, square, square), "output overlaps input");
    REFUSED(add(s, square, cubex::tensor(all, {4, 4}, {1, 4}), square), "output overlaps b");
    REFUSED(add(s, square, all.view(0, 4), square), "output overlaps b");
    REFUSED(inclusive_sum(s, all.view(0, 8), all.view(1, 8)), "output overlaps input");
    REFUSED(sum(s, all, all.view(3, 1)), "output overlaps input");
    REFUSED(fill(s, cubex::tensor(all, {2, 2}, {0, 1}), 1),
            "output [2, 2] has the strides [0, 1], so its elements overlap");
    CHECK_ELEMENTS(all, counting<float>(16));

    // Columns of one matrix only interleave.
    ops::sort_pairs(s,
                    cubex::tensor(all, {4}, {4}),
                    cubex::tensor(all.view(1, 13), {4}, {4}),
                    cubex::tensor(all, {4}, {4}),
                    cubex::tensor(all.view(1, 13), {4}, {4}),
                    ops::SortOrder::descending);
    CHECK_ELEMENTS(all, {12, 13, 2, 3, 8, 9, 6, 7, 4, 5, 10, 11, 0, 1, 14, 15});
}

TEST_CASE("memory that is adopted twice is the same memory") {
    if (device().backend() == cubex::Backend::cuda || device().backend() == cubex::Backend::vulkan)
        SKIP("only the CPU and the simulator adopt the host's memory");
    std::vector<float> values{1, 2, 3, 4};
    const auto whole = cubex::adopt_host_memory(device(), values);
    const auto tail = cubex::adopt_host_memory(device(), std::span(values).subspan(1));
    REFUSED(negate(stream(), whole.view(0, 3), tail), "output overlaps input");
    ops::negate(stream(), whole.view(1, 3), tail);
    CHECK(whole.download() == std::vector<float>{1, -2, -3, -4});
}
