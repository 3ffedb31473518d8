// Mistakes in what is exported, in its names, and on the command line.
#include <algorithm>
#include <boost/hana/adapt_struct.hpp>

#include "errors/generator/outcome.hpp"
#include "support/system.hpp"

namespace generator_errors {
struct Point {
    f32 x, y;
};
}  // namespace generator_errors
BOOST_HANA_ADAPT_STRUCT(generator_errors::Point, x, y);

namespace generator_errors {
namespace {

template <std::size_t count>
constexpr auto staged = kernel([](Y y) {
    return let(shared<f32, count>,
               [=](auto tile) { return block(tile[unit_pos] = y[unit_pos], sync_cube, y[unit_pos] = tile[cube_pos]); });
});

TEST_CASE("a sound kernel is not refused, and its files are seen") {
    const Outcome outcome = run({launcher("clear", clear)});
    CHECK(outcome.status == 0);
    CHECK(outcome.message.empty());
    CHECK(std::ranges::count(outcome.files, "out.cubex.hpp") == 1);
}

TEST_CASE("a mistake in a later launcher leaves nothing of an earlier one") {
    check_refused(run({launcher("clear", clear), launcher("leave", kernel([](Y) { return break_; }))}),
                  {"in kernel leave"});
}

TEST_CASE("an indirect count for a kernel that has an extent") {
    constexpr auto ones = kernel([](Y y) { return over(y.len(), [=](auto i) { return y[i] = 1_c; }); });
    check_refused(run({launcher("ones", indirect(ones))}),
                  {"in kernel ones", "indirect is for kernels that take a CubeCount"});
}

TEST_CASE("too much shared memory") {
    check_refused(
        run({launcher("stage", staged<60'000>)}, {"--targets", "sm_90a"}),
        {"in kernel stage", "it needs 240000 bytes of shared memory, and there are 232448", "shared<f32, 60000>"});
    check_refused(run({launcher("stage", staged<16'384>)}, {"--targets", "vulkan"}),
                  {"in kernel stage", "it needs 65536 bytes of shared memory, and there are 49152"});
}

TEST_CASE("a launcher with nothing left for a target") {
    constexpr auto body = [](Y y) { return y[unit_pos] = plane_sum(y[unit_pos]); };
    check_refused(run({launcher("sum", kernel(plane<16>, body), kernel(plane<64>, body))}, {"--targets", "sm_80"}),
                  {"the launcher sum has nothing that runs on sm_80", "it is for planes of 16 units", "only_for"});
}

TEST_CASE("a launcher's name that is no name in C++") {
    for (const char* name : {"", "two words", "2d", "a::b", "naïve"}) {
        check_refused(run({launcher(name, clear)}), {"the launcher \"", "ASCII letters, digits and underscores"});
    }
    check_refused(run({launcher("delete", clear)}), {"the launcher \"delete\"", "a word that C++ keeps for itself"});
}

TEST_CASE("two launchers with one name") {
    check_refused(run({launcher("clear", clear), launcher("clear", clear)}), {"two launchers are named clear"});
}

TEST_CASE("a launcher of an empty product") {
    check_refused(run({launcher("none", variants(types<>, []<class> { return clear; }))}),
                  {"the launcher none has no kernel"});
}

TEST_CASE("a parameter's name that is no name in C++") {
    constexpr auto k = kernel([](Out<"new", f32> y) { return y[0_c] = 0_c; });
    check_refused(run({launcher("fresh", k)}), {"in kernel fresh", "the parameter \"new\"", "C++ keeps for itself"});
}

TEST_CASE("too many parameters") {
    constexpr auto k = kernel([](Sequence<In<"a", u8>, 64>,
                                 Sequence<In<"b", u8>, 64>,
                                 Sequence<In<"c", u8>, 64>,
                                 Sequence<In<"d", u8>, 64>,
                                 Y y) { return y[0_c] = 0_c; });
    check_refused(run({launcher("wide", k)}), {"in kernel wide", "at most 256 parameters"});
}

TEST_CASE("arguments that take too many bytes") {
    using Wide = Line<f64, 16>;
    constexpr auto k = kernel([](Sequence<Scalar<"terms", Wide>, 33> terms, Out<"sum", Wide> sum) {
        return static_for<33>([=](auto i) { return sum[0_c] += terms[i]; });
    });
    check_refused(run({launcher("add", k)}), {"in kernel add", "bytes, and the most is 4096"});
}

TEST_CASE("a struct that the header cannot name") {
    constexpr auto k = kernel([](Out<"points", Point> points) { return points[0_c] = empty<Point>(); });
    const auto exported = launcher("reset", k);
    check_refused(run({exported}), {"in kernel reset", "cannot name the struct of the parameter points", "host_type"});
    check_refused(run({exported, host_type<Point, "a point", "point.hpp">}), {"the host_type \"a point\""});
    check_refused(run({exported, host_type<Point, "Point", "">}), {"which #include cannot take"});
    check_refused(run({exported, host_type<float, "Real", "real.hpp">}), {"the host_type Real is neither an enum"});
    enum class Mode : u8 {};
    constexpr auto modal = kernel([](Scalar<"mode", Mode> mode, Y y) { return y[mode] = 0_c; });
    check_refused(run({launcher("modal", modal)}), {"cannot name the enum of the parameter mode", "host_type"});
}

TEST_CASE("a wrong command line") {
    const auto exported = launcher("clear", clear);
    check_refused(run({exported}, {"--fast"}), {"there is no option \"--fast\""});
    check_refused(run({exported}, {"--targets"}), {"--targets needs a value"});
    check_refused(run({exported}, {"--targets=metal"}), {"--targets has \"metal\""});
    check_refused(run({exported}, {"--targets="}), {"there is no target"});
    check_refused(run({exported}, {"--jobs=0"}), {"--jobs takes a positive number"});
    check_refused(run({exported}, {"fourth.cubex.hpp"}), {"the generator takes three outputs"});
    check_refused(run({exported}, {}, "my-kernels"), {"\"my-kernels\" becomes a name in C++"});
    check_refused(run({exported}, {}, "std"), {"it cannot be std, main or cubex"});
}

TEST_CASE("a C++ compiler that is missing, or that fails") {
    const auto exported = launcher("clear", clear);
    check_refused(run({exported}, {"--cxx=/no/such/compiler"}), {"cannot run the C++ compiler", "/no/such/compiler"});
    if (test::is_windows) return;  // which has no such program
    check_refused(run({exported}, {"--cxx=false"}), {"the C++ compiler \"false\" failed"});
}

}  // namespace
}  // namespace generator_errors
