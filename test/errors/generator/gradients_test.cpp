// What cannot be differentiated is refused, in the user's names.
#include <cubex/autodiff.hpp>

#include "errors/generator/outcome.hpp"

namespace generator_errors {
namespace {

using namespace cubex::autodiff;

// `make(x, y)` gives the fn.
template <class Make> Outcome run_gradient(Make) {
    return run({launcher("slope", kernel(cube<32>, [](X x, Y y) { return y[0_c] = grad(Make{}(x, y))(x[0_c]); }))});
}

TEST_CASE("a gradient of a fn that stores") {
    const auto noting = [](X, Y y) { return fn([=](auto a) { return block(y[1_c] = a, a * a); }); };
    check_refused(run_gradient(noting), {"can have no effect", "y[1] ="});
}

TEST_CASE("a gradient across a plane") {
    const auto summing = [](X, Y) { return fn([](auto a) { return plane_sum(a); }); };
    check_refused(run_gradient(summing), {"cannot involve other units", "plane_sum", "with_gradient"});
}

TEST_CASE("a gradient through the bits of a float") {
    const auto halving = [](X, Y) {
        return fn([](auto a) {
            Let<"bits", u32> bits;
            return block(bits = bit_cast<u32>(a), bit_cast<f32>(bits >> 1_c));
        });
    };
    check_refused(run_gradient(halving), {"the bit_cast of a float has no derivative", "bits = "});
}

TEST_CASE("a gradient of a loop with no limit") {
    const auto growing = [](X, Y) {
        return fn([](auto a) {
            Var<"height", f32> height;
            return block(var(height = a), while_(height < 100_c, height *= height), height);
        });
    };
    check_refused(run_gradient(growing), {"nothing limits its turns", "at_most", "height"});
}

TEST_CASE("a gradient of a loop that leaves too much") {
    const auto growing = [](X, Y) {
        return fn([](auto a) {
            Let<"day", u32> day;
            Var<"height", f32> height;
            return block(var(height = a), for_(day, range(1000000_c), height *= height), height);
        });
    };
    check_refused(run_gradient(growing), {"a unit would keep more than", "day"});
}

TEST_CASE("a rule that would miss what its fn captures") {
    const auto capturing = [](X, Y) {
        return fn([](auto a) {
            return with_gradient(fn([=](auto b) { return a * b; }), fn([=](auto, auto seed) { return a * seed; }))(a);
        });
    };
    check_refused(run_gradient(capturing), {"what a fn with its own gradient captures has no derivative"});
}

TEST_CASE("accumulating outside a gradient") {
    constexpr auto k = kernel([](X x, Y y) { return y[0_c] = accumulating(x, y)[0_c]; });
    check_refused(run({launcher("lost", k)}), {"accumulating stands only as an argument of grad(f) or vjp(f)"});
}

}  // namespace
}  // namespace generator_errors
