// What the passes promise about the code that they leave. The device suites test what it computes.
#include <boost/hana/define_struct.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cubex/lang.hpp>

#include "ir/builder.hpp"
#include "ir/errors.hpp"
#include "passes/pipeline.hpp"
#include "targets/cpu/lowering.hpp"
#include "targets/cpu/passes.hpp"
#include "targets/cuda/lowering.hpp"
#include "targets/vulkan/lowering.hpp"

using namespace cubex::lang;
namespace gen = cubex::detail::gen;
using cubex::detail::Elem;
using cubex::detail::Op;

namespace {

const gen::cuda::Architecture cuda(80, false);
const gen::vulkan::Profile vulkan;

using Sizes = std::vector<u32>;

template <int alignment> struct alignas(alignment) Pair {
    BOOST_HANA_DEFINE_STRUCT(Pair, (f32, first), (i32, second));
};

struct Code : gen::Lowered {
    // The bytes of each such access to a buffer.
    [[nodiscard]] Sizes accesses(Op op) const {
        Sizes sizes;
        gen::walk(function.body, [&](const gen::Inst& inst) {
            if (inst.op == op && gen::root_of(inst.args[0])->op == Op::buffer)
                sizes.push_back(inst.args[0]->type.bytes());
        });
        return sizes;
    }
    template <class Test> [[nodiscard]] int count_if(const Test& test) const {
        int found = 0;
        gen::walk(function.body, [&](const gen::Inst& inst) { found += test(inst) ? 1 : 0; });
        return found;
    }
    [[nodiscard]] int count(Op op) const {
        return count_if([=](const gen::Inst& inst) { return inst.op == op; });
    }
};

template <class K> Code lower(K k, const gen::Lowering& target = cuda) {
    const auto [tokens, flags] = launcher("test", k).kernels[0];
    const gen::Tree tree = gen::parse(tokens);
    std::vector<gen::Message> messages;
    return {gen::lower_device(gen::read_kernel({&tree, flags}, "test"), target, messages, nullptr)};
}

constexpr auto copy =
    kernel([](In<"x", f32> x, Out<"y", f32> y) { return over(x.len(), [=](auto i) { return y[i] = x[i]; }); });

}  // namespace

TEST_CASE("a bounds check stays only where it cannot be proved") {
    // One branch is the extent's own.
    CHECK(lower(copy).count(Op::if_) == 2);
    CHECK(lower(unchecked(copy)).count(Op::if_) == 1);
    CHECK(lower(kernel([](In<"x", f32> x, Out<"y", f32> y) {
              return expects(x.len() == y.len(), over(x.len(), [=](auto i) { return y[i] = x[i]; }));
          })).count(Op::if_) == 1);
    CHECK(lower(kernel(cube<64>, [](Out<"y", u32> y) {
              return let(shared<u32, 64>, [=](auto tile) {
                  return for_(range(unit_pos, y.len(), cube_dim),
                              [=](auto i) { return y[i] = tile[unit_pos] + tile[y[i] & 63_c]; });
              });
          })).count(Op::if_) == 0);
}

TEST_CASE("calls are inlined, loops unrolled and constants folded") {
    const Code code = lower(unchecked(kernel(cube<1>, [](Out<"y", u32> y) {
        auto at_most_two = fn([](auto i) { return block(if_(i > 2_c, return_(2_c)), i); });
        return let(var(0_c), [=](auto sum) {
            return block(unroll(range(5_c), [=](auto i) { return sum += at_most_two(i); }), y[0_c] = sum);
        });
    })));
    CHECK(gen::print(code.function) ==
          "  %0: u32 = buffer \"y\"\n  %1: u32 = address %0, 0, true [stride 4, offset 0]\n  store %1, 7\n");
}

TEST_CASE("equal values are computed once, and unused ones never") {
    const Code code = lower(kernel([](Scalar<"x", f32> x, Out<"y", f32> y) {
        return let(cos(x), [=](auto) { return block(y[0_c] = sin(x), y[1_c] = sin(x) + 1_c); });
    }));
    CHECK(code.count(Op::sin) == 1);
    CHECK(code.count(Op::cos) == 0);
}

TEST_CASE("a whole plane uses the bare instructions, and a parted one a ballot") {
    const Code whole =
        lower(unchecked(kernel(cube<64>, [](Out<"y", f32> y) { return y[unit_pos] = plane_sum(y[unit_pos]); })));
    CHECK(whole.count(Op::warp_shuffle) == 5);
    CHECK(whole.count(Op::warp_ballot) + whole.count(Op::select) + whole.count(Op::if_) == 0);
    CHECK(lower(kernel(cube<64>, [](Out<"y", u32> y) {
              return if_(y[unit_pos] > 0_c, y[unit_pos] = plane_sum(1_c));
          })).count(Op::warp_ballot) == 1);
}

TEST_CASE("a plane operation needs only the reconvergence that its place does") {
    using namespace cubex::detail;
    const auto needs = [](auto body) {
        return lower(kernel(cube<64>, [=](Out<"y", u32> y) { return body(y); }), vulkan).features &
               (feature_uniform_planes | feature_divergent_planes);
    };
    constexpr auto sum = [](auto y) { return y[unit_pos] = plane_sum(cast<u32>(unit_pos)); };
    constexpr auto part = [](auto y) { return if_(y[unit_pos] > 0_c, y[unit_pos] = 0_c); };
    CHECK(needs([=](auto y) { return block(part(y), sum(y)); }) == 0);
    CHECK(needs([=](auto y) { return if_(plane_pos == 0_c, sum(y)); }) == 0);
    CHECK(needs([=](auto y) { return if_(plane_pos == 0_c, block(part(y), sum(y))); }) == feature_uniform_planes);
    CHECK(needs([=](auto y) { return if_(y[unit_pos] > 0_c, sum(y)); }) == feature_divergent_planes);
}

TEST_CASE("coordinates of 64 bits take no division on Vulkan, and a constant divisor takes none on CUDA") {
    constexpr auto k = kernel([](OutTensor<"y", f32, 2> y) {
        return over(y.len(), [=](auto i) { return y(i / y.shape(1_c), i % y.shape(1_c)) /= 3_c; });
    });
    const auto divides = [](Elem elem) {
        return [=](const gen::Inst& inst) {
            return inst.type == elem && cubex::detail::is_among(inst.op, Op::div, Op::native_div, Op::native_rem);
        };
    };
    CHECK(lower(wide_indices(k), vulkan).count_if(divides(Elem::u64)) == 0);
    CHECK(lower(wide_indices(k)).count_if(divides(Elem::u64)) != 0);
    CHECK(lower(k).count_if(divides(Elem::f32)) == 0);
}

TEST_CASE("a line of halves moves in one access, and is computed in pairs") {
    constexpr auto k = kernel(
        [](Out<"y", Line<f16, 8>> y) { return over(y.len(), [=](auto i) { return y[i] = y[i] * y[i] + 1_c; }); });
    CHECK(lower(k).count(Op::pairwise) == 4);
    CHECK(lower(k, vulkan).count(Op::pairwise) == 4);
    CHECK(lower(k, gen::vulkan::Profile(cubex::detail::feature_f16)).count(Op::pairwise) == 0);
    for (const gen::Lowering& target : {std::cref<gen::Lowering>(cuda), std::cref<gen::Lowering>(vulkan)}) {
        CHECK(lower(k, target).count_if(
                  [](const gen::Inst& inst) { return inst.op == Op::store && inst.args[1]->type.bytes() == 16; }) == 1);
    }
}

TEST_CASE("fp8 is converted two lanes at a time where the device can") {
    const gen::cuda::Architecture ada(89, false);
    constexpr auto widen =
        kernel([](In<"x", Line<e4m3, 8>> x, Out<"y", Line<f16, 8>> y) { return y[0_c] = cast<f16>(x[0_c]); });
    constexpr auto by_lanes = kernel([](In<"x", Line<e4m3, 8>> x, Out<"y", Line<f16, 8>> y) {
        return unroll(range(8_c), [=](auto j) { return y[0_c][j] = cast<f16>(x[0_c][j]); });
    });
    constexpr auto narrow =
        kernel([](In<"x", Line<f32, 8>> x, Out<"y", Line<e5m2, 8>> y) { return y[0_c] = cast<e5m2>(x[0_c]); });
    CHECK(lower(widen, ada).count(Op::unpack_e4m3_pair) == 4);
    CHECK(lower(by_lanes, ada).count(Op::unpack_e4m3_pair) == 4);
    CHECK(lower(narrow, ada).count(Op::pack_fp8_pair) == 4);
    CHECK(lower(widen, cuda).count(Op::unpack_e4m3_pair) == 0);
    CHECK(lower(widen, gen::vulkan::Profile(cubex::detail::feature_fp8)).count(Op::unpack_e4m3_pair) == 0);
}

TEST_CASE("Vulkan's own float atomics and dot products are used only with their features") {
    constexpr auto k = kernel([](In<"x", Line<i8, 8>> x, Out<"y", f64> y) {
        return block(atomic_add(y[0_c], cast<f64>(packed_dot(x[0_c], x[1_c]))), atomic_max(y[1_c], 2_c));
    });
    const Code own = lower(k, vulkan);
    CHECK(std::array{own.count(Op::dot_i8), own.count(Op::atomic_add), own.count(Op::atomic_max)} ==
          std::array{2, 1, 1});
    const Code plain = lower(k, gen::vulkan::Profile(~0U));
    CHECK(plain.count(Op::dot_i8) + plain.count(Op::atomic_add) + plain.count(Op::atomic_max) == 0);
}

TEST_CASE("equal loads of an input are one, with their bounds checks") {
    constexpr auto k = kernel([](In<"at", u32> at, In<"x", u32> x, Out<"y", u32> y) {
        auto v = x[at[unit_pos]];
        return block(y[0_c] = v * v, if_(v > 3_c, y[1_c] = v));
    });
    CHECK(lower(k).accesses(Op::load) == Sizes{4, 4});
    CHECK(lower(kernel([](In<"x", u32, in_place> x, Out<"y", u32> y) {
              return block(y[0_c] = x[0_c] + 1_c, y[1_c] = x[0_c]);
          })).accesses(Op::load) == Sizes{4, 4});
}

TEST_CASE("accesses that fill an aligned range become one") {
    constexpr auto lanes = kernel([](In<"x", Line<u16, 16>> x, Out<"y", Line<u16, 16>> y) {
        return unroll(range(15_c), [=](auto j) { return y[unit_pos][j] += x[unit_pos][j]; });
    });
    CHECK(lower(lanes).accesses(Op::store) == Sizes{16, 8, 4, 2});
    CHECK(lower(lanes, vulkan).accesses(Op::load) == Sizes{16, 16, 8, 8, 4, 4, 2, 2});
    CHECK(lower(kernel([](In<"x", Pair<8>> x, Out<"y", Pair<8>> y) {
              return y[unit_pos] = x[unit_pos];
          })).accesses(Op::load) == Sizes{8});
}

TEST_CASE("accesses stay apart where they are not aligned, have different guards, or something could tell") {
    CHECK(lower(kernel([](In<"x", Pair<4>> x, Out<"y", Pair<4>> y) {
              return y[unit_pos] = x[unit_pos];
          })).accesses(Op::load) == Sizes{4, 4});
    CHECK(lower(unchecked(kernel([](In<"x", Line<u32, 4>> x, Out<"y", u32> y) {
              return y[0_c] = as_scalars(x)[unit_pos] + as_scalars(x)[unit_pos + 1_c];
          }))).accesses(Op::load) == Sizes{4, 4});
    CHECK(lower(kernel([](In<"x", Line<u32, 4>> x, Out<"y", u32> y) {
              return y[0_c] = as_scalars(x)[unit_pos * 2_c] + as_scalars(x)[unit_pos * 2_c + 1_c];
          })).accesses(Op::load) == Sizes{4, 4});
    CHECK(lower(kernel(cube<64>, [](Out<"y", Line<u32, 2>> y) {
              return block(y[unit_pos][0_c] = 1_c, sync_cube, y[unit_pos][1_c] = 2_c);
          })).accesses(Op::store) == Sizes{4, 4});
}

TEST_CASE("a cache hint stays on its access through merging and lowering") {
    constexpr auto k = kernel([](In<"x", Line<f16, 4>> x, Out<"y", Line<f16, 4>> y) {
        return unroll(range(4_c), [=](auto j) {
            return with_cache_hint<CacheHint::keep>(y)[0_c][j] = with_cache_hint<CacheHint::streaming>(x)[0_c][j];
        });
    });
    for (const gen::Lowering& target : {std::cref<gen::Lowering>(cuda), std::cref<gen::Lowering>(vulkan)}) {
        const Code code = lower(k, target);
        const auto hinted = [&](Op op, CacheHint hint) {
            return code.count_if(
                [=](const gen::Inst& inst) { return inst.op == op && inst.number == static_cast<u64>(hint); });
        };
        CHECK(hinted(Op::load, CacheHint::streaming) == 1);
        CHECK(hinted(Op::store, CacheHint::keep) == 1);
    }
}

TEST_CASE("a Sequence is indexed with no branch, and by an unrolled index with no choice") {
    const Code chosen = lower(
        unchecked(kernel([](Sequence<In<"x", u32>, 8> x, Out<"y", u32> y) { return y[0_c] = x[unit_pos][0_c]; })));
    CHECK(chosen.count(Op::if_) == 0);
    CHECK(chosen.accesses(Op::load) == Sizes{4});
    CHECK(lower(kernel([](Sequence<In<"x", u32>, 3> x, Out<"y", u32> y) {
              return unroll(range(3_c), [=](auto k) { return y[k] = x[k][0_c]; });
          })).count_if(gen::is_chosen_buffer) == 0);
}

TEST_CASE("a loop over the count of a sized array needs no bounds check") {
    const Code code = lower(kernel(cube<64>, [](In<"x", u32> x) {
        return let(shared<u8, 5>, shared_sized<u32>(x.len()), [=](auto fixed, auto all) {
            return for_(range(unit_pos, x.len(), cube_dim),
                        [=](auto i) { return all[i] = x[i] + cast<u32>(fixed[0_c]); });
        });
    }));
    CHECK(code.count(Op::if_) == 0);
    CHECK(code.shared_bytes == 16);
}

TEST_CASE("Vulkan fuses a product with a sum unless it is precise") {
    CHECK(lower(kernel([](Out<"y", f32> y) { return y[0_c] = y[1_c] - y[2_c] * y[3_c]; }), vulkan).count(Op::fma) == 1);
    CHECK(lower(kernel([](Out<"y", f32> y) { return y[0_c] = precise(y[1_c] - y[2_c] * y[3_c]); }), vulkan)
              .count(Op::fma) == 0);
}

TEST_CASE("on Vulkan a barrier orders buffers only where it stands between two accesses that may conflict") {
    const auto orders_buffers = [](auto k) {
        std::vector<bool> found;
        gen::walk(lower(k, vulkan).function.body, [&](const gen::Inst& inst) {
            if (inst.op == Op::sync_cube) found.push_back(inst.number != gen::orders_only_shared);
        });
        return found;
    };
    CHECK(orders_buffers(kernel(cube<64>, [](In<"x", u32> x, Out<"y", u32> y) {
              return let(x[unit_pos], [=](auto first) {
                  return block(sync_cube, y[unit_pos] = first, sync_cube, y[63_c - unit_pos] += 1_c, sync_cube);
              });
          })) == std::vector{false, true, false});
    CHECK(orders_buffers(kernel(cube<64>, [](In<"x", u32, in_place> x, Out<"y", u32> y) {
              return let(x[unit_pos], [=](auto first) { return block(sync_cube, y[63_c - unit_pos] = first); });
          })) == std::vector{true});
    CHECK(orders_buffers(kernel(cube<64>, [](Out<"y", u32> y) {
              return block(for_(range(y.len()), [=](auto) { return sync_cube; }),
                           for_(range(y.len()), [=](auto i) { return block(sync_cube, y[unit_pos ^ i] += 1_c); }));
          })) == std::vector{false, true});
    CHECK(orders_buffers(kernel(cube<64>, [](Out<"y", u32> y) {
              return block(y[unit_pos] = 1_c, sync_cube, fence);
          })) == std::vector{true});
}

TEST_CASE("on Vulkan a constant leaves an index only if their sum cannot wrap") {
    const auto has_offset = [](const gen::Inst& inst) {
        return inst.op == Op::address && gen::Step::of(inst).offset == 28;
    };
    CHECK(lower(kernel([](Scalar<"first", u32> first, Out<"y", u32> y) { return y.slice(first, y.len())[7_c] = 0_c; }),
                vulkan)
              .count_if(has_offset) == 1);
    CHECK(lower(kernel([](Scalar<"first", u32> first, Out<"y", u32> y) { return y[first + 7_c] = 0_c; }), vulkan)
              .count_if(has_offset) == 0);
}

TEST_CASE("an index that follows a loop is widened only if it cannot wrap") {
    const auto is_wide = [](const gen::Inst& inst) {
        return inst.op == Op::address && inst.args[1]->type == Elem::u64;
    };
    CHECK(lower(kernel([](Out<"y", u32> y) {
              return for_(range(unit_pos, y.len(), 256_c), [=](auto i) { return y[i] = 0_c; });
          })).count_if(is_wide) == 1);
    CHECK(lower(kernel([](Scalar<"shift", u32> shift, Out<"y", u32> y) {
              return for_(range(y.len()), [=](auto i) { return y[i + shift] = 0_c; });
          })).count_if(is_wide) == 0);
}

TEST_CASE("on the CPU, a cube that is all in bounds runs one straight loop of vectors") {
    const Code code = lower(copy, gen::cpu::Processor({}));
    const gen::Inst& test = *code.function.body.back();
    REQUIRE(test.op == Op::if_);
    const gen::Inst& units = *test.regions[0].back();
    REQUIRE(units.op == Op::for_);
    CHECK(units.number == gen::cpu::by_vectors);
    CHECK(!gen::contains(units.regions[0], Op::if_));
    CHECK(gen::contains(test.regions[1], Op::if_));
}

TEST_CASE("the verifier refuses a value out of scope, and operands of two types") {
    using Catch::Matchers::ContainsSubstring;
    gen::Builder leaks;
    gen::Value inner = nullptr;
    leaks.if_(leaks.truth(true), [&] { inner = leaks.emit(Op::unit_pos, Elem::u32); });
    leaks.apply(Op::neg, {inner});
    CHECK_THROWS_WITH(gen::verify(leaks.function), ContainsSubstring("not defined there"));

    gen::Builder mixes;
    mixes.apply(Op::add, {mixes.constant(Elem::u32, 1), mixes.constant(Elem::f32, 0)});
    CHECK_THROWS_WITH(gen::verify(mixes.function), ContainsSubstring("not well typed"));
}
