// Arrays at their limits, and indices whose sign a compiler could mistake.
#include <array>
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

template <class T>
constexpr auto large = [] {
    std::array<T, 16'384> entries{};
    for (std::size_t i = 0; i < entries.size(); ++i) entries[i] = static_cast<T>(i * 7);
    return entries;
}();

constexpr auto look_up = kernel([](In<"at", u32> at, Out<"y", Line<f64, 2>> y) {
    return over(at.len(),
                [=](auto i) { return y[i] = line(cast<f64>(table<large<i8>>[at[i]]), table<large<f64>>[at[i]]); });
});

template <u32 length>
constexpr auto long_local = kernel(cube<4>, [](Scalar<"step", u32> step, Out<"y", u32> y) {
    return let(local<u32, length>, [=](auto own) {
        return block(for_(range(0_c, lit<length>, step), [=](auto i) { return own[i] = i + cast<u32>(absolute_pos); }),
                     y[absolute_pos] = own[step * (cast<u32>(unit_pos) + 1_c)]);
    });
});

// Together they are more than a Vulkan driver is given.
constexpr auto many_locals = kernel(cube<4>, [](Scalar<"step", u32> step, Out<"y", u32> y) {
    return let(local<u32, 2000>,
               local<u8, 1900>,
               local<u64, 1000>,
               local<u32, 1500>,
               local<f32, 100>,
               [=](auto... own) {
                   auto put = [=](auto array) {
                       return array[step] = cast<element_t<decltype(array[0_c])>>(absolute_pos + 1_c);
                   };
                   return block(put(own)...,
                                y[absolute_pos] = (cast<u32>(own[step + cast<u32>(y[absolute_pos])]) + ...));
               });
});

constexpr auto eight = table<std::array<u32, 8>{1, 2, 3, 4, 5, 6, 7, 8}>;

// The host's isize has 64 bits, and the device's 32.
constexpr auto by_host_fact = kernel([](Scalar<"at", u32> at, Out<"y", u32> y) {
    return expects(cast<isize>(at) >= 0_c, over(1_c, [=](auto) { return y[0_c] = eight[min(cast<isize>(at), 7_c)]; }));
});

// Each branch is a signed test for less than 8, spelled with no sign.
constexpr auto by_moved_sign = kernel([](In<"at", u32> at, Out<"y", Line<u32, 4>> y) {
    return over(at.len(), [=](auto i) {
        return let(at[i], [=](auto x) {
            auto below = [=](auto is_less) { return if_(is_less, if_(x < 8_c, x + 1_c, 100_c), 200_c); };
            return y[i] = line(below((x ^ 0x8000'0000_c) < 0x8000'0008_c),
                               below(x + 0x8000'0000_c < 0x8000'0008_c),
                               below((x ^ 0x7FFF'FFFF_c) > 0x7FFF'FFF7_c),
                               below(x - 8_c >= 0x7FFF'FFF8_c));
        });
    });
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("look_up", look_up),
                           launcher("largest_local", long_local<32'768>),
                           launcher("long_local", long_local<2048>),
                           launcher("many_locals", many_locals),
                           launcher("by_host_fact", by_host_fact),
                           launcher("by_moved_sign", by_moved_sign));
}
