// Steps that give the later variants of attention an aligned copy of one tensor.
#pragma once
#include <cubex/kernels/attention/problem.hpp>
#include <cubex/kernels/products/repack.hpp>

namespace cubex::detail::blocks {

template <class P> constexpr auto aligned_attention() {
    using Query = typename P::Query;
    using Key = typename P::Key;
    using Value = typename P::Value;
    using Output = typename P::Output;
    return variants(types<Query, Key, Value, Output>, []<class X> {
        return steps(P::taking([] {
            return when(!has_aligned_rows(X{}, 3_c), with_aligned_room(X{}, [](auto copy) {
                auto choose = [=]<class Given>(Given given) {
                    if constexpr (std::is_same_v<Given, X>) {
                        return copy;
                    } else {
                        return given;
                    }
                };
                auto pass_on = launch(later_variants,
                    choose(Query{}),
                    choose(Key{}),
                    choose(Value{}),
                    choose(Output{}),
                    typename P::Scale{},
                    typename P::Causal{});
                if constexpr (std::is_same_v<X, Output>) {
                    return block(pass_on, copy_out(copy, X{}));
                } else {
                    return block(copy_in(X{}, copy), pass_on);
                }
            }));
        }));
    });
}

}  // namespace cubex::detail::blocks
