// Steps that turn a matmul into one that is quicker and gives the same, and pass it on to the later variants.
#pragma once
#include <cubex/kernels/matmul/problem.hpp>
#include <cubex/kernels/products/repack.hpp>

namespace cubex::detail::blocks {

template <class P> struct Rearranged {
    static constexpr auto down = lit<P::down>;
    static constexpr auto across = lit<P::across>;

    // An output that lies by columns is the transpose of the product of the transposes.
    static constexpr auto by_rows() {
        if constexpr (P::sees_row || P::sees_column) {
            return no_variants;
        } else {
            return wide_indices(steps(P::taking([] {
                return when(P::is_by_columns(), P::pass_on(swapped(P::b), swapped(P::a), swapped(P::output)));
            })));
        }
    }

    // A batch that shares `b` is one product, with the rows of all.
    static constexpr auto stacked() {
        if constexpr (P::down == 0 || P::sees_row || P::sees_batch) {
            return no_variants;
        } else {
            auto can_stack = [](auto x) {
                return x.shape(0_c) == P::batches() &&
                       (P::rows() == 1_c || x.stride(0_c) == P::rows() * x.stride(down));
            };
            auto as_one = [](auto x, auto rows, auto pitch) {
                return as_tensor(x.storage(), 1_c, rows, x.shape(across), 0_c, pitch, x.stride(across));
            };
            auto stack = [=](auto x) {
                return as_one(x, P::batches() * P::rows(), select(P::rows() == 1_c, x.stride(0_c), x.stride(down)));
            };
            return wide_indices(steps(P::taking([=] {
                auto shares_b = P::b.shape(0_c) == 1_c || P::b.stride(0_c) == 0_c;
                return when(P::batches() > 1_c && shares_b && can_stack(P::a) && can_stack(P::output),
                    P::pass_on(stack(P::a), as_one(P::b, P::depth(), P::b.stride(down)), stack(P::output)));
            })));
        }
    }

    // For TMA. Only f16 and bf16 may have their neighbours across the depth.
    template <bool of_a> static constexpr auto aligned() {
        return steps(P::taking([] {
            constexpr bool is_half = sizeof(typename P::T) == 2;
            // With fewer products than this for each element moved, a copy costs more than it saves.
            auto is_large = min(min(P::rows(), P::depth()), P::columns()) >= 48_c;
            auto repack = [=](auto x, auto swaps, auto pass_on) {
                return when(is_large && !has_aligned_rows(x, select(swaps, cast<usize>(down), across)),
                    let(swapped_if(swaps, x), [=](auto from) {
                        return with_aligned_room(from, [=](auto to) {
                            if constexpr (is_half) {
                                return block(copy_rows(from, to), pass_on(swapped_if(swaps, to)));
                            } else {
                                return block(copy_in(from, to), pass_on(swapped_if(swaps, to)));
                            }
                        });
                    }));
            };
            if constexpr (of_a) {
                return repack(P::a, lit<is_half> && P::a.stride(down) == 1_c, [](auto a) {
                    return P::pass_on(a, P::b, P::output);
                });
            } else {
                return repack(P::b, lit<!is_half> || P::b.stride(across) != 1_c, [](auto b) {
                    return P::pass_on(P::a, b, P::output);
                });
            }
        }));
    }
};

}  // namespace cubex::detail::blocks
