// The steps of an FFT along one axis: how its length is cut into passes and stages, and what a cube takes of each.
#pragma once
#include <cubex/kernels/fft/any_length.hpp>
#include <cubex/kernels/fft/fixed_length.hpp>
#include <cubex/kernels/fft/others.hpp>

namespace cubex::detail::blocks::fourier {

// The first of as few factors of `number` as may be, none above `most`, that are as near to each other as may be.
inline constexpr auto first_factor = fn<"first_factor">([](auto number, auto most) {
    Let<"parts", u32> parts;
    Let<"factor", u32> factor;
    auto root = cast<u32>(pow(cast<f64>(number), 1_c / cast<f64>(parts)) + 0.999_c);
    return block(
        if_(number <= most, return_(number)),
        for_(parts, range(2_c, 33_c),
            for_(factor, range_inclusive(root, most), if_(number % factor == 0_c, return_(factor)))),
        number);
});

// What is left of a number without its prime factors up to `most`.
inline constexpr auto without_factors = fn<"without_factors">([](auto number, auto most) {
    Let<"factor", u32> factor;
    Var<"rest", u32> rest;
    return block(
        var(rest = number >> trailing_zeros(number)),
        for_(factor, range_inclusive(3_c, most, 2_c),
            if_(rest == 1_c, break_),
            while_(rest % factor == 0_c, rest /= factor)),
        rest);
});

inline constexpr auto radices_of = fn<"radices_of">([](auto length) {
    Let<"radix", u32> radix;
    Var<"rest", u32> rest;
    Var<"radices", u32> radices;
    Var<"shift", u32> shift;
    return block(
        var(rest = length, radices = 0_c, shift = 0_c),
        while_(rest > 1_c,
            radix = first_factor(rest, lit<largest_radix>),
            radices |= (radix - 1_c) << shift,
            shift += 4_c,
            rest /= radix),
        radices);
});

using NoLengths = std::remove_const_t<decltype(values<>)>;

inline constexpr u32 longest_of_several = 1100;

// The lengths of the passes that a GPU may take for transforms of these lengths.
template <Kind kind, class F, template <auto...> class Values, auto... lengths>
constexpr auto passes_for(Values<lengths...>) {
    struct {
        std::array<u32, 4 * sizeof...(lengths) + 1> all{};
        std::size_t count = 0;
    } found;
    [[maybe_unused]] const auto add = [&](u32 length) {
        if (length > largest_radix && std::ranges::count(found.all, length) == 0) found.all[found.count++] = length;
    };
    for (const u32 length : std::initializer_list<u32>{static_cast<u32>(lengths)...}) {
        const u32 points = kind == Kind::complex ? length : length % 2 == 0 ? length / 2
                                                                            : 0;
        if (!is_smooth(points)) continue;
        if (points * sizeof(Complex<F>) <= 226 << 10) add(points);
        if (points * sizeof(Complex<F>) > 47 << 10)
            std::ranges::for_each(factors_of(points, longest_of_several).all, add);
    }
    return found;
}

template <Kind kind, class T, int rank, int axis, class Lengths, class Load, class Store, class... Extra> struct Plan {
    using L = Lines<kind, T, rank, axis, Load, Store, Extra...>;
    using F = typename L::F;
    using C = typename L::C;
    static constexpr auto input = L::input;
    static constexpr auto output = L::output;
    static constexpr Scalar<"inverse", bool> inverse{};

    // Shared memory, in points. A line takes at most `padding` more than its length.
    static constexpr auto capacity = cast<u32>((device_shared_bytes - 1024_c) / lit<sizeof(C)>);
    static constexpr int padding = 32;
    static constexpr auto least_across = lit<least_width<F>>;
    static constexpr auto longest_across = capacity / least_across - lit<padding>;

    static constexpr auto fixed = passes_for<kind, F>(Lengths{});
    template <std::size_t... nth> static constexpr auto kernels(std::index_sequence<nth...>) {
        return variants(passes_of_length<L, fixed.all[nth]>()..., pass_of_any_length<L>());
    }
    template <std::size_t... nth>
    static constexpr auto is_fixed([[maybe_unused]] auto length, std::index_sequence<nth...>) {
        return (lit<false> || ... || (length == lit<fixed.all[nth]>));
    }

    static constexpr Let<"rows", u32> rows{};
    static constexpr Let<"input_is_across", bool> input_is_across{};
    static constexpr Let<"output_is_across", bool> output_is_across{};
    static constexpr Let<"total", u32> total{};  // the points of each row that the passes transform

    // Whether neighbouring rows lie closer together than the points of one.
    static constexpr auto is_across = fn<"is_across">([](auto x) {
        Let<"a", u32> a;
        Var<"closer", bool> closer;
        return block(
            var(closer = lit<false>),
            unroll(a, range(lit<rank>),
                if_(a != lit<axis> && x.shape(a) > 1_c, closer = x.stride(a) < x.stride(lit<axis>))),
            closer);
    });

    // Of the next pass, when the passes so far have left this factor of `total`.
    static constexpr auto next_length = fn<"next_length">([](auto rest) {
        Let<"rough", u32> rough;
        Let<"prime", u32> prime;
        auto longest_alone = select(input_is_across || output_is_across, min(longest_across, 2200_c),
            capacity - lit<padding>);
        return block(
            rough = without_factors(rest, lit<largest_radix>),
            for_(prime, range_inclusive(lit<largest_radix + 1>, rough), if_(rough % prime == 0_c, return_(prime))),
            if_(rest == total && rest <= longest_alone, rest,
                first_factor(rest, min(longest_across, lit<longest_of_several>))));
    });

    // The lines that a cube takes, and their pitch.
    static constexpr auto tile_for = fn<"tile_for">([](auto length, auto first_radix, auto lines, auto across) {
        Let<"width", u32> width;
        auto dense = first_radix * (length / first_radix | 1_c);
        auto spread = cast<u32>(div_ceil(cast<usize>(lines), device_cores));
        // Three of the largest fit an SM.
        auto points = select(is_fixed(length, std::make_index_sequence<fixed.count>{}), lit<fixed_tile_points>, 8192_c);
        auto room = min(capacity, lit<(72 << 10) / sizeof(C)>) - 128_c;
        auto usual = max(min(points / length, room / (dense + 1_c), spread), 1_c);
        auto wide = min(capacity / (dense + 15_c), clamp(2_c * points / length, least_across, 2_c * least_across));
        return block(
            width = select(across, power_of_two_in(max(usual, wide)), usual),
            tuple(width, select(across, pitch_across(dense, width), dense | cast<u32>(length == first_radix))));
    });

    // Bluestein's algorithm has three rounds of passes: for the chirp, forward and back. A plain FFT has only the last.
    static constexpr Let<"convolves", bool> convolves{};
    static constexpr Let<"round", u32> round{};
    static constexpr Let<"ends_apart", bool> ends_apart{};  // whether a launch of its own ends a real transform
    // Scratch has up to two sides, which passes write in turn, and then the chirp's transform.
    static constexpr Let<"work", C[]> work{};
    static constexpr Let<"chirp", C[]> chirp{};
    static constexpr Var<"side", usize> side{};  // that was written last
    static constexpr Var<"rest", u32> rest{};
    static constexpr auto side_size = cast<usize>(rows) * total;
    static constexpr auto rows_are_fastest = (input_is_across || output_is_across) && round != 0_c;

    static constexpr auto part(auto is_used, auto begin, auto count) {
        return work.slice(begin, select(is_used, begin + count, 0_c));
    }

    static constexpr auto pass() {
        Let<"length", u32> length;
        Let<"done", u32> done;
        Let<"read_side", usize> read_side;
        Let<"flags", u32> flags;
        Let<"radices", u32> radices;
        Let<"width", u32> width;
        Let<"pitch", u32> pitch;
        auto count = select(round == 0_c, 1_c, rows);
        auto per_row = total / length;
        auto is_first = done == 1_c;
        auto is_last = done == per_row;
        auto reads_input = is_first && round == select(convolves, 1_c, 2_c);
        auto is_final = is_last && round == 2_c;
        auto writes_output = is_final && !ends_apart;
        auto reads_across = per_row != 1_c || select(reads_input, input_is_across, rows_are_fastest);
        auto writes_across =
            done >= 4_c || select(writes_output, output_is_across, rows_are_fastest && rows * done >= 4_c);
        auto makes_spectrum = is_last && round == 0_c;
        auto spectrum_start = work.len() - total;
        // Slices of the same scratch, so that one launch serves for both.
        auto last_factors = part(is_last && convolves && round != 0_c,
            select(round == 1_c, spectrum_start, spectrum_start - L::points), select(round == 1_c, total, L::points));
        auto factor = select(writes_output, L::scale, select(makes_spectrum, 1_c / cast<F>(total), 1_c));
        auto by = [=](auto kernels, auto lines, auto tile_points) {
            return launch(kernels, input, output,
                part(!reads_input, read_side * side_size, side_size),
                part(!writes_output, select(makes_spectrum, spectrum_start, (1_c - read_side) * side_size), side_size),
                chirp.slice(0_c, select(is_first && round == 1_c, chirp.len(), 0_c)), last_factors,
                count, per_row, done, radices, length | lines << 16_c, pitch | flags, tile_points, factor, Extra{}...);
        };
        auto is_prime = without_factors(length, lit<largest_radix>) != 1_c;
        return block(
            length = next_length(rest),
            done = total / rest,
            read_side = side,
            flags = flag_if<Flag::reads_input>(reads_input) | flag_if<Flag::writes_output>(writes_output) |
                    flag_if<Flag::rows_are_fastest>(rows_are_fastest) | flag_if<Flag::reads_across>(reads_across) |
                    flag_if<Flag::writes_across>(writes_across) |
                    flag_if<Flag::conjugates_first>(reads_input && lit<kind == Kind::complex> && inverse) |
                    flag_if<Flag::conjugates_last>(is_last && select(is_final, inverse != convolves, lit<true>)),
            radices = if_(is_prime, 0_c, radices_of(length)),
            tuple(width, pitch) = tile_for(length, (radices & 15_c) + 1_c, count * per_row,
                reads_across || writes_across),
            if_(is_prime,
                by(prime_pass<L>(), lit<prime_tile_points> / length, 0_c),
                // Sizes are few, since Vulkan makes a pipeline for each.
                by(kernels(std::make_index_sequence<fixed.count>{}), width,
                    max(width * pitch, min(capacity, lit<(47 << 10) / sizeof(C)>)))),
            side = 1_c - read_side,
            rest /= length);
    }

    static constexpr auto untangle() {
        if constexpr (kind == Kind::from_real) {
            auto none = work.slice(0_c, 0_c);
            auto flags = flag_if<Flag::rows_are_fastest>(input_is_across || output_is_across);
            return if_(ends_apart,
                launch(untangle_rows<L>(), input, output, work.slice(side * side_size, (side + 1_c) * side_size), none,
                    none, none,
                    rows, total, 1_c, 0_c, 1_c, flags, 0_c, L::scale, Extra{}...));
        } else {
            return block();
        }
    }

    static constexpr auto make() {
        Var<"passes", u32> passes;
        auto points = L::points;
        // Any multiple of this from 8 to 16 has only small factors.
        auto grain = power_of_two_in(2_c * points) / 8_c;
        auto sides = select(convolves, 2_c, min(passes + cast<u32>(ends_apart) - 1_c, 2_c));
        auto extent = [](auto a) { return select(a == lit<axis>, 1_c, input.shape(a)); };
        auto run = block(
            rows = cast<u32>(product_over<rank>(extent)),
            input_is_across = is_across(input),
            output_is_across = is_across(output),
            convolves = without_factors(points, lit<largest_prime>) != 1_c,
            total = if_(convolves, div_ceil(2_c * points - 1_c, grain) * grain, points),
            var(passes = 0_c, rest = total, side = 1_c),
            while_(passes == 0_c || rest > 1_c, rest /= next_length(rest), passes += 1_c),
            ends_apart = lit<kind == Kind::from_real> && (passes > 1_c || convolves ||
                                                             without_factors(points, lit<largest_radix>) != 1_c),
            work = scratch<C>(cast<usize>(std::move(sides)) * side_size + select(convolves, points + total, 0_c)),
            chirp = part(convolves, work.len() - total - points, points),
            if_(convolves, launch(make_chirp<F>, chirp, work.slice(side_size, side_size + total))),
            for_(round, range(select(convolves, 0_c, 2_c), 3_c),
                rest = total,
                loop(pass(), if_(rest == 1_c, break_))),
            untangle());
        auto body = expects(input.shape(lit<axis>) < 0x4000'0000_c && output.shape(lit<axis>) < 0x4000'0000_c,
            if_(input.len() != 0_c && output.len() != 0_c, run));
        return any_plane_size(steps([](typename L::Input, typename L::Output, Scalar<"inverse", bool>,
                                        Scalar<"scale", F>, Extra...) { return decltype(body){}; }));
    }
};

}  // namespace cubex::detail::blocks::fourier
