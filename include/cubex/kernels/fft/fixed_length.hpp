// The kernel for a pass of one length. Its stages are written out, so it takes about half the instructions, and in f32
// its radices go up to 32 where that saves a stage.
#pragma once
#include <cubex/kernels/common/tiers.hpp>
#include <cubex/kernels/fft/stages.hpp>

namespace cubex::detail::blocks::fourier {

struct Factors {
    std::array<u32, 16> all{};
    int count = 0;

    [[nodiscard]] constexpr u32 product(int first, int end) const {
        return first >= end ? 1 : all[static_cast<std::size_t>(first)] * product(first + 1, end);
    }
    [[nodiscard]] constexpr u32 operator[](int nth) const { return product(nth, nth + 1); }
};

constexpr bool is_smooth(u32 number) {
    for (u32 factor = 2; factor <= largest_radix; ++factor) {
        while (number > 1 && number % factor == 0) number /= factor;
    }
    return number == 1;
}

// What `first_factor` gives at run time, one after another.
constexpr Factors factors_of(u32 number, u32 most) {
    Factors factors;
    for (int parts = 1; number > 1; ++parts) {
        for (u32 factor = 2; factor <= most && parts != 0; ++factor) {
            u64 power = 1;
            for (int i = 0; i < parts && power < number; ++i) power *= factor;
            if (number % factor != 0 || power < number) continue;
            factors.all[static_cast<std::size_t>(factors.count++)] = factor;
            number /= factor;
            parts = 0;
        }
    }
    return factors;
}

template <class F> constexpr Factors radices_for(u32 length) {
    const Factors usual = factors_of(length, largest_radix);
    const Factors large = factors_of(length, sizeof(F) == 4 ? 2 * largest_radix : largest_radix);
    return large.count < usual.count ? large : usual;
}

inline constexpr Let<"line_pitch", u32> line_pitch{};

template <class L, u32 length, int nth> struct FixedLength {
    static constexpr Factors radices = radices_for<typename L::F>(length);
    static constexpr int most = radices[nth];
    static constexpr bool may_be_first = nth == 0;
    static constexpr bool may_be_last = nth + 1 == radices.count;
    static constexpr bool takes_all = false;  // it is not for Bluestein's algorithm, nor an odd number of real points

    static constexpr auto is_first = lit<may_be_first>;
    static constexpr auto is_last = lit<may_be_last>;
    static constexpr auto pitch = line_pitch;
    static constexpr auto radix = cast<u32>(lit<most>);
    static constexpr auto outer = cast<u32>(lit<radices.product(0, nth)>);
    static constexpr auto inner = cast<u32>(lit<radices.product(nth + 1, radices.count)>);

    // Lines that are taken across are a power of two.
    static constexpr auto each_butterfly(auto visit) {
        auto is_across = L::template is < nth == 0 ? Flag::reads_across : Flag::writes_across > ;
        auto split = [=](auto task) {
            return select(is_across, tuple(task & (L::width - 1_c), task >> trailing_zeros(L::width)),
                tuple(task / (outer * inner), task % (outer * inner)));
        };
        return L::each_of(L::width * (outer * inner), split,
            [=](auto line, auto index) { return if_(line < L::lines_here, visit(line, index)); });
    }
    static constexpr auto each_line(auto line, auto own, auto... statements) {
        return block(line = own, statements...);
    }

    template <int earlier = 0> static constexpr auto place_of(auto index) {
        if constexpr (earlier == nth) {
            return index;
        } else {
            constexpr u32 step = radices.product(earlier + 1, radices.count) | (earlier == 0 ? 1 : 0);
            return index % lit<radices[earlier]> * lit<step> + place_of<earlier + 1>(index / lit<radices[earlier]>);
        }
    }
    static constexpr auto find(auto index) { return tuple(place_of(index), index / outer); }
    static constexpr auto for_radix(auto make) { return make.template operator()<most>(); }
};

// What the plan aims at for a tile of such a kernel. Lines that lie side by side are taken at least 32 bytes at a time,
// and 64 if that makes no more than twice the points.
inline constexpr u32 fixed_tile_points = 2048;
template <class F> inline constexpr u32 least_width = 32 / sizeof(Complex<F>);

template <class L, u32 length, u32 most_width> constexpr auto pass_of_length(auto suits_width) {
    using F = typename L::F;
    constexpr Factors radices = radices_for<F>(length);
    constexpr u32 widest = std::ranges::max(radices.all);
    constexpr u32 dense = radices[0] * (length / radices[0] | 1);
    // A unit for each of the largest butterflies, and registers for those.
    constexpr int units = std::min<int>((most_width * length / widest + 31) / 32 * 32,
        dense * sizeof(F) > 24 << 10 ? 512 : 256);
    constexpr int units_in_sm = sizeof(F) == 8 || widest > largest_radix ? 512 : units == 256 ? 1024
                                                                                              : 768;
    auto is_across = L::template is<Flag::reads_across> || L::template is<Flag::writes_across>;
    auto pitch = select(is_across, pitch_across(cast<u32>(lit<dense>), L::width), lit<dense>);
    auto stages = []<int... nth>(std::integer_sequence<int, nth...>) {
        return block(Stage<L, FixedLength<L, length, nth>>::run()...);
    };
    auto suits = L::length == lit<length> && suits_width && L::first_factors.len() == 0_c &&
                 L::last_factors.len() == 0_c && (lit<L::kind == Kind::complex> || L::is_paired);
    auto body = over_tiles<L>(L::width * pitch, line_pitch = pitch,
        stages(std::make_integer_sequence<int, radices.count>{}));
    constexpr auto made = L::make_kernel(when(suits, body), cube<units>, resident<std::max(units_in_sm / units, 1)>);
    // Only CUDA has the shared memory for more.
    if constexpr (sizeof(Complex<F>) * most_width * dense > 48 << 10) {
        return only_for<target::cuda>(made);
    } else {
        return for_gpus(for_speed(made));
    }
}

// With a second kernel where lines that lie side by side make a larger tile.
template <class L, u32 length> constexpr auto passes_of_length() {
    constexpr u32 least = least_width<typename L::F>;
    constexpr u32 usual = std::max(fixed_tile_points / length, 1U);
    constexpr u32 across = std::clamp(std::bit_floor(2 * fixed_tile_points / length), least, 2 * least);
    if constexpr (L::kind == Kind::complex && across > usual && length <= fixed_tile_points) {
        return variants(pass_of_length<L, length, across>(L::width > lit<usual>),
            pass_of_length<L, length, usual>(lit<true>));
    } else {
        return pass_of_length<L, length, usual>(lit<true>);
    }
}

}  // namespace cubex::detail::blocks::fourier
