// The gradient of a convolution's filter, as an implicit GEMM whose rows are the features, whose columns are the taps
// by the channels, and whose depth is the pixels. That is cut into parts, which a second launch adds up in a fixed
// order.
#pragma once
#include <cubex/kernels/conv/rearranged.hpp>
#include <cubex/kernels/products/plan.hpp>
#include <cubex/kernels/products/repack.hpp>
#include <tuple>

namespace cubex::detail::blocks {

// The kernels' view of the problem.
template <class T> struct FilterSums {
    using Input = InTensor<"input", T, 5>;            // [group, image, y, x, channel]
    using Seeds = InTensor<"output_gradient", T, 3>;  // [group, pixel, feature]
    using Extents = Scalar<"sides", Line<u32, 4>>;    // of the output, and of the filter
    static constexpr Input input{};
    static constexpr Seeds seeds{};
    static constexpr Extents sides{};
    static constexpr PartCount parts{};
    static constexpr OutTensor<"partials", f32, 4> partials{};  // [group and part, tap, feature, channel]

    static constexpr auto taking(auto body) {
        return [=](Input, Seeds, Extents, ConvStride, ConvPadding, ConvDilation, Choice, PartCount,
                   OutTensor<"partials", f32, 4>) { return body; };
    }

    // Calls `use` with the image, y and x that a tap reads for a pixel. In the padding they wrap around.
    static constexpr auto at(auto pixel, auto tap, auto use) {
        auto row = pixel / sides[1_c];
        auto image = row / sides[0_c];
        auto down = tap / sides[3_c];
        auto place = [](auto axis, auto own, auto nth) {
            return own * ConvStride{}[axis] - ConvPadding{}[axis] + nth * ConvDilation{}[axis];
        };
        return use(image, place(0_c, row - image * sides[0_c], down),
            place(1_c, pixel - row * sides[1_c], tap - down * sides[3_c]));
    }

    // Columns that are a multiple of 3 are those of three taps, which share their loads of the output's gradient.
    static constexpr int taps_of(Tiling tiling) { return tiling.sides.columns % 3 == 0 ? 3 : 1; }

    // Plain rows need a filter of one tap, and an input that is one row.
    template <Tiling tiling> static constexpr auto in_tiles(auto suits) {
        constexpr int rows = tiling.sides.rows;
        constexpr int taps = taps_of(tiling);
        constexpr int columns = tiling.sides.columns / taps;
        constexpr int depth = tiling.sides.depth;
        using Sums = tiles::Tile<f32, rows, columns>;
        Let<"i", usize> i;
        Let<"j", usize> j;
        Let<"piece", usize> piece;
        Let<"step", usize> step;
        Let<"slopes", tiles::Tile<T, depth, rows>> slopes;
        Var<"sums", Sums> sums;
        Var<"second_sums", Sums> second_sums;
        Var<"third_sums", Sums> third_sums;
        auto across = div_ceil(input.shape(4_c), lit<columns>);
        auto left = j % across * lit<columns>;
        auto each_tap = [=](auto use) {
            auto first = j / across * lit<taps>;
            if constexpr (taps == 1) {
                return std::tuple(use(sums, first));
            } else {
                return std::tuple(use(sums, first), use(second_sums, first + 1_c), use(third_sums, first + 2_c));
            }
        };
        auto pixels_of = [=](auto tap) {
            if constexpr (tiling.rows == TileRows::plain) {
                return tiles::load<depth, columns>(input, piece / parts, 0_c, 0_c, step * lit<depth>, left);
            } else {
                return at(step * lit<depth> + tiles::row_index<depth>, tap, [=](auto... place) {
                    return tiles::load<depth, columns>(input, piece / parts, place..., left);
                });
            }
        };
        auto all = [](auto statements) { return std::apply([](auto... each) { return block(each...); }, statements); };
        auto declared = std::apply([](auto... own) { return var((own = 0_c)...); },
            each_tap([](auto own, auto) { return own; }));
        auto body = over_cubes(i, div_ceil(seeds.shape(2_c), lit<rows>),
            j, across * div_ceil(partials.shape(1_c), lit<taps>), piece, partials.shape(0_c),
            std::move(declared),
            for_(step, steps_of_part(div_ceil(seeds.shape(1_c), lit<depth>), piece % parts, parts),
                slopes = tiles::load<depth, rows>(seeds, piece / parts, step * lit<depth>, i * lit<rows>),
                all(each_tap([=](auto own, auto tap) {
                    return own += tiles::dot(transposed(slopes), pixels_of(tap));
                }))),
            all(each_tap([=](auto own, auto tap) {
                return tiles::store(own, partials, piece, tap, i * lit<rows>, left);
            })));
        return tiles::kernel(tiles::schedule<tiling.how>, taking(when(suits && is_in_whole_lines(partials), body)));
    }

    // For groups too small for a tile. A unit has one weight, and its neighbours have the next features.
    static constexpr auto by_units(auto... options) {
        Let<"feature", usize> feature;
        Let<"column", usize> column;
        Let<"part", usize> part;
        Let<"pixel", usize> pixel;
        Var<"sum", f32> sum;
        auto group = feature / seeds.shape(2_c);
        auto own = feature % seeds.shape(2_c);
        auto tap = column / partials.shape(3_c);
        auto channel = column % partials.shape(3_c);
        auto add = at(pixel, tap, [=](auto... place) {
            return sum += cast<f32>(seeds(group, pixel, own)) * cast<f32>(input(group, place..., channel));
        });
        return kernel(cube<32, 4>, options...,
            taking(over(feature, seeds.shape(0_c) * seeds.shape(2_c), column, partials.shape(1_c) * partials.shape(3_c),
                part, parts,
                var(sum = 0_c),
                if_(channel < input.shape(4_c), for_(pixel, steps_of_part(seeds.shape(1_c), part, parts), add)),
                partials(group * parts + part, tap, own, channel) = sum)));
    }

    // For a depthwise filter. A unit has one tap of some neighbouring groups, and a part is whole rows of the output.
    static constexpr auto by_lines() {
        constexpr int lanes = line_of<T>;
        Let<"i", usize> i;
        Let<"part", usize> part;
        Let<"row", usize> row;
        Let<"first", usize> first;
        Let<"nth", usize> nth;
        Let<"lane", u32> lane;
        Var<"sums", Line<f32, lanes>> sums;
        auto lines = seeds.shape(0_c) / lit<lanes>;
        auto group = i % lines * lit<lanes>;
        auto tap = i / lines;
        auto x = first + nth;
        auto read = [=](auto of, auto place, auto exists) {
            return cast<f32>(as_lines<lanes>(of.storage())[select(exists, (group + place) / lit<lanes>,
                limits<usize>::max)]);
        };
        auto add_row = at(row * sides[1_c], tap, [=](auto image, auto y, auto left) {
            auto own = left + x * ConvStride{}[1_c];
            auto pixel = image * input.stride(1_c) + y * input.stride(2_c) + own * input.stride(3_c);
            auto exists = x < sides[1_c] && own < input.shape(3_c);
            auto add = sums += read(seeds, (row * sides[1_c] + x) * seeds.stride(1_c), exists) * read(input, pixel,
                                                                                                     exists);
            return if_(y < input.shape(2_c), for_(first, range(0_c, sides[1_c], 4_c), unroll(nth, range(4_c), add)));
        });
        auto suits = input.shape(4_c) * seeds.shape(2_c) == 1_c && has_lines<lanes, 0, 4>(input) &&
                     has_lines<lanes, 0, 2>(seeds);
        auto body = over(i, lines * partials.shape(1_c), part, parts,
            var(sums = 0_c),
            for_(row, steps_of_part(seeds.shape(1_c) / sides[1_c], part, parts), std::move(add_row)),
            unroll(lane, range(lit<lanes>), partials((group + lane) * parts + part, tap, 0_c, 0_c) = sums[lane]));
        return kernel(cube<128>, resident<4>, taking(when(suits, std::move(body))));
    }
};

// It stores sums of `G`. In the partials the channels are padded, and may hold all the taps along x side by side.
template <class G>
inline constexpr auto join_filter_sums = kernel(cube<256>,
    [](PartCount, FinishedPartials<f32>, Scalar<"joined", u32> joined, OutTensor<"filter_gradient", G, 5> gradient) {
        return add_up_parts<f32>([=](auto sum, auto group, auto row, auto column) {
            auto beside = if_(joined == 1_c, cast<usize>(0_c), column / gradient.shape(3_c));
            auto tap = row / gradient.shape(4_c) * joined + beside;
            return if_(beside < joined,
                gradient(group, tap / gradient.shape(2_c), tap % gradient.shape(2_c),
                    column - beside * gradient.shape(3_c),
                    row % gradient.shape(4_c)) = cast<G>(sum));
        });
    });

template <class T, class G> struct FilterGradient {
    using Sums = FilterSums<T>;
    using Input = InTensor<"input", T, 4>;
    using Seeds = InTensor<"output_gradient", T, 4>;
    using Gradient = OutTensor<"filter_gradient", G, 4>;
    static constexpr int lanes = line_of<T>;
    static constexpr Input input{};
    static constexpr Seeds seeds{};
    static constexpr Gradient gradient{};

    static constexpr auto taking(auto suits, auto body) {
        return steps([=](Input, Seeds, Gradient, ConvStride, ConvPadding, ConvDilation) {
            return expects_sides(input, gradient, seeds, when(suits, body));
        });
    }

    static constexpr auto groups() { return groups_of(input, gradient); }
    static constexpr auto pixels() { return product_over<3>(shape_of(seeds)); }
    static constexpr auto features() { return seeds.shape(3_c) / groups(); }
    static constexpr Let<"joined", usize> joined{};  // the taps along x that are one tap's channels
    static constexpr Let<"taps", usize> taps{};
    static constexpr Let<"channels", usize> channels{};
    static constexpr Let<"is_pointwise", bool> is_pointwise{};
    static constexpr Let<"is_aligned", bool> is_aligned{};

    struct Model {
        template <Tiling tiling> static constexpr auto takes() {
            return lit<tiling.how.forms == Forms::general> ||
                   (is_aligned && (lit<tiling.rows != TileRows::plain> || is_pointwise));
        }
        template <Tiling tiling> static constexpr auto tiles() {
            constexpr int together = Sums::taps_of(tiling);
            return groups() * div_ceil(features(), lit<tiling.sides.rows>) * div_ceil(taps, lit<together>) *
                   div_ceil(channels, lit<tiling.sides.columns / together>);
        }
        template <Tiling tiling> static constexpr auto steps() { return div_ceil(pixels(), lit<tiling.sides.depth>); }
        template <Tiling tiling> static constexpr auto most_parts() { return steps<tiling>() / 2_c; }
        static constexpr int element_bytes = 0;  // so no edge costs anything
        template <Tiling> static constexpr auto rows() { return features(); }
        static constexpr auto columns() { return channels; }
        static constexpr auto bytes() { return (input.len() + seeds.len()) * lit<sizeof(T)>; }
        static constexpr auto sum_bytes() { return gradient.len() * 4_c; }
    };

    static constexpr auto run(auto kernels, auto image, auto choice, auto parts) {
        Let<"memory", f32[]> memory;
        auto pitch = div_ceil(channels, 4_c) * 4_c;
        auto of_part = taps * features() * pitch;
        auto or_plain = [](auto pair, auto plain) { return line(pair[0_c], select(joined > 1_c, plain, pair[1_c])); };
        return block(memory = scratch<f32>(groups() * parts * of_part),
            launch(kernels, in_groups(image, groups()),
                as_tensor(seeds.storage(), groups(), pixels(), features(), features() * seeds.stride(3_c),
                    seeds.stride(2_c), seeds.stride(3_c)),
                cast<u32>(line(select(is_pointwise, 1_c, seeds.shape(1_c)),
                    select(is_pointwise, pixels(), seeds.shape(2_c)),
                    gradient.shape(0_c), gradient.shape(1_c) / joined)),
                or_plain(ConvStride{}, 1_c), or_plain(ConvPadding{}, 0_c), ConvDilation{}, choice, parts,
                as_tensor(memory, groups() * parts, taps, features(), pitch, of_part, features() * pitch, pitch, 1_c)),
            launch(variants(for_gpus(strided(join_filter_sums<G>)), general(join_filter_sums<G>)), parts,
                as_tensor(memory, groups() * parts, taps * features(), pitch, of_part, pitch, 1_c), cast<u32>(joined),
                in_groups(gradient, groups())));
    }

    // The kernels take the output's pixels as one axis, and are quickest where those are aligned.
    static constexpr auto with_dense_seeds() {
        auto is_astray = groups() == 1_c && !has_aligned_rows(seeds, 3_c);
        return taking(seeds.len() != 0_c && (!is_one_row(seeds) || is_astray), with_aligned_room(seeds, [](auto copy) {
            return block(copy_in(seeds, copy),
                launch(later_variants, input, copy, gradient, ConvStride{}, ConvPadding{}, ConvDilation{}));
        }));
    }

    static constexpr auto for_small_groups() {
        Let<"parts", usize> parts;
        // Left to choose, ptxas gives the general form too few registers for sm_100.
        constexpr auto kernels = variants(for_gpus(for_speed(strided(Sums::by_lines())), strided(Sums::by_units())),
            general(Sums::by_units(resident<8>)));
        return taking(groups() > 1_c && gradient.shape(2_c) * features() <= 64_c,
            block(joined = 1_c,
                is_pointwise = lit<false>,
                taps = gradient.shape(0_c) * gradient.shape(1_c),
                channels = gradient.shape(2_c),
                parts = clamp(4096_c * device_cores / max(gradient.len(), 1_c), 1_c, max(pixels() / 64_c, 1_c)),
                run(kernels, input, cast<u32>(0_c), parts)));
    }

    // An image of few channels, or one that is not aligned, is copied as the forward pass copies it.
    template <Api api, Option... options> static constexpr auto planned() {
        Let<"copy", T[]> copy;
        Let<"copies", bool> copies;
        constexpr auto kernels = planned_kernels<options...>([]<Tiling tiling>(auto suits) {
            auto is_plain = Sums::input.shape(3_c) == Sums::seeds.shape(1_c) && Sums::partials.shape(1_c) == 1_c &&
                            Sums::input.shape(1_c) * Sums::input.shape(2_c) == 1_c && all(ConvStride{} == 1_c) &&
                            all(ConvPadding{} == 0_c);
            constexpr bool is_last = tiling.how.forms == Forms::general || tiling.how.forms == Forms::all;
            auto one = Sums::template in_tiles<tiling>(suits && (lit<tiling.rows != TileRows::plain> || is_plain));
            return pick<is_last>(wide_indices(one), one);
        });
        auto is_narrow = input.shape(3_c) < lit<4 * lanes> && gradient.shape(1_c) > 1_c && gradient.shape(1_c) <= 32_c;
        auto width = select(joined > 1_c, seeds.shape(2_c), input.shape(2_c));
        auto room = input.shape(0_c) * input.shape(1_c) * max(input.shape(2_c), seeds.shape(2_c)) *
                    (input.shape(3_c) * select(is_narrow, gradient.shape(1_c), 1_c) + lit<lanes>);
        auto dense = as_tensor(copy, input.shape(0_c), input.shape(1_c), width, channels,
            input.shape(1_c) * width * channels, width * channels, channels, 1_c);
        auto window = select(joined > 1_c,
            line(cast<u32>(joined), ConvStride{}[1_c], ConvPadding{}[1_c], ConvDilation{}[1_c]),
            line<u32>(1_c, 1_c, 0_c, 1_c));
        auto plan = with_plan<Model, api, options...>([=](auto choice, auto parts) {
            auto with = [=](auto image) { return run(kernels, image, choice, parts); };
            return if_(copies,
                block(copy = scratch<T>(input.shape(0_c) * input.shape(1_c) * width * channels),
                    launch(unfold<T>, input, dense, window),
                    let(dense, with)),
                if_(is_pointwise, let(as_one_row(input), with), with(input)));
        });
        return taking(lit<true>,
            block(copies = groups() == 1_c && input.len() != 0_c && room < 0x8000'0000_c &&
                           input.storage().len() < 0x8000'0000_c && (is_narrow || !has_aligned_rows(input, 3_c)),
                joined = select(copies && is_narrow, gradient.shape(1_c), 1_c),
                taps = gradient.shape(0_c) * gradient.shape(1_c) / joined,
                channels = select(copies, div_ceil(joined * input.shape(3_c), lit<lanes>) * lit<lanes>,
                    gradient.shape(2_c)),
                is_pointwise = !copies && taps == 1_c && all(ConvStride{} == 1_c) && all(ConvPadding{} == 0_c) &&
                               is_one_row(input) && pixels() < 0x8000'0000_c,
                is_aligned = (copies || has_aligned_rows(input, 3_c)) && has_aligned_rows(seeds, 3_c) &&
                             channels % lit<lanes> == 0_c && (groups() == 1_c || features() % lit<lanes> == 0_c),
                std::move(plan)));
    }

    static constexpr TileRows gathered = TileRows::gathered;
    static constexpr Option in_planes(Sides sides, int units, Times times) {
        return {{sides, {.units = units, .hopper = false, .tensor_cores = true, .forms = Forms::nn}, gathered}, times};
    }
    static constexpr Option in_groups_of(Sides sides, TileRows kind, Times times) {
        return {{sides, {.cluster = 1, .forms = Forms::nn}, kind}, times};
    }
    static constexpr Option anything{
        {{64, 64, 16}, {.units = 256, .resident = 2, .hopper = false, .tensor_cores = false, .forms = Forms::general},
            gathered},
        {1000, 1500, 300}};

    static constexpr auto make() {
        constexpr TileRows plain = TileRows::plain;
        constexpr auto first = variants(with_dense_seeds(), for_small_groups(),
            only_for<target::cpu>(planned<Api::cuda, Option{{{64, 64, 64}, {}, gathered}, {9000, 9000, 2000}}>()));
        if constexpr (sizeof(T) == 2) {
            return variants(first,
                only_for<target::hopper>(planned<Api::cuda,
                    in_groups_of({128, 256, 64}, plain, {620, 620, 3500}),
                    in_groups_of({128, 128, 64}, plain, {360, 360, 2000}),
                    in_groups_of({64, 128, 128}, plain, {500, 500, 1300}),
                    in_groups_of({128, 256, 64}, gathered, {700, 700, 3500}),
                    in_groups_of({128, 128, 64}, gathered, {480, 480, 2000}),
                    in_groups_of({64, 192, 64}, gathered, {520, 520, 1700}),
                    in_planes({64, 96, 32}, 128, {260, 450, 900}),
                    anything>()),
                except_for<target::hopper>(for_gpus(planned<Api::vulkan,
                    in_planes({128, 128, 32}, 256, {600, 950, 2000, 2}),
                    in_planes({64, 192, 32}, 256, {550, 900, 1700, 2}),
                    in_planes({64, 64, 64}, 128, {430, 720, 1310}),
                    anything>())));
        } else {
            return variants(first, for_gpus(planned<Api::cuda, anything>()));
        }
    }
};

}  // namespace cubex::detail::blocks
