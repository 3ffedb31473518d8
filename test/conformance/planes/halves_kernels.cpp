// Atomics on 16 bits, whose neighbours in a word are other elements.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

constexpr auto contend = fn([](auto cells) {
    using T = element_t<decltype(cells)>;
    auto own = cast<T>(unit_pos + 1_c);
    return block(
        atomic_add(cells[0_c], 1_c),
        atomic_sub(cells[1_c], 1_c),
        atomic_min(cells[2_c], own),
        atomic_max(cells[3_c], own),
        atomic_store(cells[4_c], 7_c),
        if_(atomic_exchange(cells[5_c], 9_c) != 9_c, atomic_add(cells[6_c], 1_c, order::acq_rel)),
        if_(atomic_compare_exchange(cells[7_c], 50_c, 3_c) == 50_c, atomic_add(cells[6_c], atomic_load(cells[7_c]))),
        atomic_add(cells[9_c], 1_c));
});

template <class T> constexpr auto in_buffer = kernel(cube<40>, [](Out<"cells", T> cells) { return contend(cells); });

template <class T>
constexpr auto in_shared = kernel(cube<40>, [](Out<"cells", T> cells) {
    return let(shared<T, 9>, [=](auto own) {
        return block(own[unit_pos] = cells[unit_pos],
                     sync_cube,
                     contend(own),
                     sync_cube,
                     cells[unit_pos] = own[unit_pos]);
    });
});

constexpr auto bits = kernel(cube<16>, [](Out<"cells", u16> cells) {
    auto bit = cast<u16>(1_c << unit_pos);
    return block(atomic_or(cells[0_c], bit & 0xFF0_c), atomic_and(cells[1_c], ~bit | 3_c), atomic_xor(cells[2_c], bit));
});

}  // namespace

int main(int argc, char** argv) {
    constexpr auto all = types<i16, u16, f16, bf16>;
    return cubex::generate(argc,
                           argv,
                           launcher("in_buffer", variants(all, []<class T> { return in_buffer<T>; })),
                           launcher("in_shared", variants(all, []<class T> { return in_shared<T>; })),
                           launcher("bits", bits));
}
