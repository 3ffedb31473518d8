// A generator whose kernels its environment chooses, so that one build serves every test of the command line.
#include <cstdlib>
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>
#include <string_view>

using namespace cubex::lang;

template <int amount>
constexpr auto add = kernel(
    [](Out<"values", u32> values) { return over(values.len(), [=](auto i) { return values[i] += lit<amount>; }); });

constexpr auto divergent =
    kernel(cube<64>, [](Out<"values", u32> values) { return if_(values[unit_pos] == 0_c, sync_cube); });

constexpr auto awkward_text = kernel([](Scalar<"stream", u32> stream, Scalar<"cube_count", u32> count) {
    return print_<"\"); */ \\ ?\?/ %s\n\xC3\xA9 {}">(stream + count);
});

constexpr auto roomy = kernel(cube<32>, [](Out<"values", u32> values) {
    return let(shared<u32, 20'000>,
               [=](auto all) { return block(all[values[0_c]] = 1_c, sync_cube, values[1_c] = all[0_c]); });
});

constexpr auto squared = fn<"squared">([](auto x) { return x * x; });

constexpr auto listed = kernel([](Out<"values", u32> values) {
    Let<"i", usize> i;
    Let<"turn", u32> turn;
    Var<"total", u32> total;
    return over(i,
                values.len(),
                var(total = 0_c),
                for_(turn, range(values[i]), total += squared(turn)),
                values[i] = total);
});

int main(int argc, char** argv) {
    const char* const wanted = std::getenv("KERNELS");
    const std::string_view set = wanted != nullptr ? wanted : "";
    if (set == "edited") return cubex::generate(argc, argv, launcher("first", add<1>), launcher("second", add<3>));
    if (set == "fewer") return cubex::generate(argc, argv, launcher("first", add<1>));
    if (set == "roomy") return cubex::generate(argc, argv, launcher("roomy", only_for<target::cuda>(roomy)));
    if (set == "none") return cubex::generate(argc, argv);
    if (set == "wrong") return cubex::generate(argc, argv, launcher("first", add<3>), launcher("second", divergent));
    if (set == "listed") return cubex::generate(argc, argv, launcher("squares", listed));
    if (set == "awkward") return cubex::generate(argc, argv, launcher("say", awkward_text));
    return cubex::generate(argc, argv, launcher("first", add<1>), launcher("second", add<2>));
}
