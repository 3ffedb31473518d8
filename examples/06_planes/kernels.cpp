// A plane is the units that run in step. They vote and trade values with no barrier, at whatever size the device has.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

// Copies the odd values, in any order. Only units with an odd one enter the branch, and only they take part in it.
constexpr auto keep_odd = kernel([](In<"values", u32> values, Out<"kept", u32> kept, Out<"count", u32> count) {
    return over(values.len(), [=](auto i) {
        return if_(values[i] % 2_c == 1_c, let(plane_ballot(lit<true>), var(0_c), [=](auto active, auto first) {
            // One atomic reserves room for the whole plane.
            return block(if_(plane_elect(), first = atomic_add(count[0_c], ballot_count(active))),
                kept[plane_broadcast_first(first) + ballot_rank(active)] = values[i]);
        }));
    });
});

int main(int argc, char** argv) { return cubex::generate(argc, argv, launcher("keep_odd", keep_odd)); }
