// A plane is a warp, or a subgroup. Its units vote and shuffle with no barrier, at whatever size the device has.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

// Stream compaction: copies the odd values, in any order. Only units in the branch take part in its ballot.
constexpr auto keep_odd = kernel([](In<"values", u32> values, Out<"kept", u32> kept, Out<"count", u32> count) {
    Let<"i", usize> i;
    Let<"active", Line<u32, 4>> active;
    Var<"first", u32> first;
    return over(i, values.len(),
        if_(values[i] % 2_c == 1_c,
            block(
                active = plane_ballot(lit<true>),
                var(first = 0_c),
                // One atomic reserves room for the whole plane.
                if_(plane_elect(), first = atomic_add(count[0_c], ballot_count(active))),
                kept[plane_broadcast_first(first) + ballot_rank(active)] = values[i])));
});

int main(int argc, char** argv) { return cubex::generate(argc, argv, launcher("keep_odd", keep_odd)); }
