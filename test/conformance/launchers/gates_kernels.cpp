// Loops of steps that the device leaves.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>
#include <cubex/tiles.hpp>

using namespace cubex::lang;
using namespace cubex::tiles;

namespace {

using Counts = Out<"counts", u32>;
using Going = Out<"going", u32>;

constexpr auto count_to = kernel([](Counts counts, Going going, Scalar<"goal", u32> goal) {
    Let<"i", usize> i;
    return over(i, 1_c, counts[i] += 1_c, going[i] = cast<u32>(counts[i] < goal));
});

constexpr auto add_one = kernel([](Counts counts) {
    Let<"i", usize> i;
    return over(i, counts.len(), counts[i] += 1_c);
});

constexpr auto add_one_in_tiles = kernel([](Counts counts) {
    Let<"i", usize> i;
    return over_cubes(i, 1_c, store(load<1, 32>(counts, 0_c) + 1_c, counts, 0_c));
});

// The first count is of the turns that began, the next of those that ended, and the last of what came after.
constexpr auto until = steps([](Counts counts, Scalar<"goal", u32> goal, Scalar<"most", u32> most) {
    Let<"going", u32[]> going;
    Let<"turn", u32> turn;
    return block(going = scratch<u32>(1_c),
                 for_(turn,
                      range(most),
                      launch(count_to, counts, going, goal),
                      break_unless(going),
                      launch(add_one, counts.slice(1_c, 2_c)),
                      launch(add_one_in_tiles, counts.slice(2_c, 3_c))),
                 launch(add_one, counts.slice(3_c, 4_c)));
});

// Each outer turn runs the loop above, whose goal it has by then reached.
constexpr auto nested = steps([](Counts counts, Going going) {
    Let<"turn", u32> turn;
    return for_(turn,
                range(9_c),
                break_unless(going),
                launch(until, counts.slice(1_c, 5_c), 5_c, 20_c),
                if_(turn % 2_c == 1_c, launch(count_to, counts, going, 2_c)));
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("until", until), launcher("nested", nested));
}
